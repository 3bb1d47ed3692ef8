"""Making a STRIPS task smaller without changing whether it can be solved."""

from collections import defaultdict

from planproof.verifier.analysis.reachability import reachable_facts
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.planning.strips.task import Operator, Strips, bits


def pruned(task: Strips, deadline: Deadline) -> Strips | None:
    """None if the goal is out of reach even when nothing is ever deleted."""
    while True:
        deadline.left()
        reachable = _without_unreachable(task)
        if reachable is None:
            return None
        smaller = _relevant(reachable)
        smaller = smaller._replace(operators=_undominated(smaller.operators, deadline))
        if smaller == task:
            return task
        task = smaller


def _without_unreachable(task: Strips) -> Strips | None:
    """Without operators that can never apply, and propositions that always hold."""
    reached = reachable_facts(task.init, task.operators)
    if task.goal & ~reached:
        return None
    operators = [each for each in task.operators if not each.needs & ~reached]
    always = task.init
    for operator in operators:
        always &= ~operator.deletes
    return _restricted(task._replace(operators=operators), reached & ~always)


def _relevant(task: Strips) -> Strips:
    """Without what leads to no goal."""
    wanted = task.goal
    before = -1
    while wanted != before:
        before = wanted
        for operator in task.operators:
            if operator.adds & ~operator.needs & wanted:
                wanted |= operator.needs
    useful = [each for each in task.operators if each.adds & ~each.needs & wanted]
    return _restricted(task._replace(operators=useful), wanted)


def _restricted(task: Strips, kept: int) -> Strips:
    operators = [
        Operator(step, needs & kept, adds & kept & ~needs, deletes & kept)
        for step, needs, adds, deletes in task.operators
    ]
    return Strips(task.init & kept, task.goal & kept, operators)


def _undominated(operators: list[Operator], deadline: Deadline) -> list[Operator]:
    """Drop one if another needs no more, adds no less and deletes no more.

    Of equals, the first stays.
    """
    kept: list[int] = []
    adders: dict[int, list[Operator]] = defaultdict(list)

    def merit(index: int) -> tuple[int, int, int]:
        _, needs, adds, deletes = operators[index]
        return needs.bit_count(), deletes.bit_count(), -adds.bit_count()

    for index in sorted(range(len(operators)), key=merit):
        deadline.left()
        _, needs, adds, deletes = operators[index]
        rivals = min((adders[bit] for bit in bits(adds)), key=len)
        for rival in rivals:
            if not (
                rival.needs & ~needs or adds & ~rival.adds or rival.deletes & ~deletes
            ):
                break
        else:
            kept.append(index)
            for bit in bits(adds):
                adders[bit].append(operators[index])
    return [operators[index] for index in sorted(kept)]
