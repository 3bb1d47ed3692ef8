"""Making a STRIPS task smaller without changing whether it can be solved."""

from collections import defaultdict

from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.planning.strips.task import Operator, Strips, bits


def pruned(task: Strips, deadline: Deadline) -> Strips | None:
    """None if the goal is out of reach even when nothing is ever deleted."""
    while True:
        deadline.left()
        reachable = _reachable(task)
        if reachable is None:
            return None
        smaller = _relevant(reachable)
        smaller = smaller._replace(operators=_undominated(smaller.operators, deadline))
        if smaller == task:
            return task
        task = smaller


def _reachable(task: Strips) -> Strips | None:
    """Without the operators that can never apply, and the propositions that always hold."""
    reached, before = task.init, -1
    while reached != before:
        before = reached
        for operator in task.operators:
            if operator.needs & reached == operator.needs:
                reached |= operator.adds
    if task.goal & ~reached:
        return None
    operators = [
        operator
        for operator in task.operators
        if operator.needs & reached == operator.needs
    ]
    always = task.init
    for operator in operators:
        always &= ~operator.deletes
    return _restricted(task._replace(operators=operators), reached & ~always)


def _relevant(task: Strips) -> Strips:
    """Without what leads to no goal."""
    wanted, before = task.goal, -1
    while wanted != before:
        before = wanted
        for operator in task.operators:
            if operator.adds & ~operator.needs & wanted:
                wanted |= operator.needs
    useful = [
        operator
        for operator in task.operators
        if operator.adds & ~operator.needs & wanted
    ]
    return _restricted(task._replace(operators=useful), wanted)


def _restricted(task: Strips, kept: int) -> Strips:
    operators = [
        Operator(step, needs & kept, adds & kept & ~needs, deletes & kept)
        for step, needs, adds, deletes in task.operators
    ]
    return Strips(task.init & kept, task.goal & kept, operators)


def _undominated(operators: list[Operator], deadline: Deadline) -> list[Operator]:
    """Drop one if another needs no more, adds no less and deletes no more. Of equals, the first stays."""
    kept: list[int] = []
    adders: dict[int, list[Operator]] = defaultdict(list)

    def merit(index: int) -> tuple[int, int, int]:
        _, needs, adds, deletes = operators[index]
        return needs.bit_count(), deletes.bit_count(), -adds.bit_count()

    for index in sorted(range(len(operators)), key=merit):
        deadline.left()
        _, needs, adds, deletes = operators[index]
        rivals = min((adders[bit] for bit in bits(adds)), key=len)
        if not any(
            not (r.needs & ~needs or adds & ~r.adds or r.deletes & ~deletes)
            for r in rivals
        ):
            kept.append(index)
            for bit in bits(adds):
                adders[bit].append(operators[index])
    return [operators[index] for index in sorted(kept)]
