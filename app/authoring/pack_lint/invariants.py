"""Findings about actions that break a pack's invariants, or are ruled out by them."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from planproof.authoring.pack_lint.counterexamples import (
    Counterexample,
    Search,
    Unsearchable,
)
from planproof.domains.pack import Pack
from planproof.verifier import Finding, InputError, Problem
from planproof.verifier.lint.reading import Reading
from planproof.verifier.semantics.task import PlanningTask

_NEAR_MOVES = 1500
_WALKS = 10
_WALK_LENGTH = 60
Problems = Sequence[tuple[Reading, Problem]]


def invariant_findings(
    pack: Pack, source: Reading, problems: Problems, are_all: bool
) -> Iterator[Finding]:
    """A breach is an error if a problem leads to it, or every run of the action does.

    Otherwise its state may be one that never occurs. Such a one is left out unless the
    invariants `are_all`.
    """
    try:
        search = Search(pack)
    except (Unsearchable, InputError) as reason:
        message = f"the invariants were not checked: {reason}"
        fix = "`domain test` tries them on the examples"
        yield source.finding("not-checked", message, fix, severity="note")
        return
    examples: list[Counterexample] = []
    for action in pack.domain.actions.values():
        if not source.is_whole(action):
            continue
        found, chance = search.examine(action)
        examples += found
        if chance == "no room":
            message = (
                "among a few objects, the invariants leave no state in which to try "
                f"'{action.name}'"
            )
            fix = "`domain test` walks on larger ones"
            yield source.finding("not-checked", message, fix, action, severity="note")
        elif chance == "ruled out":
            message = (
                f"'{action.name}' can never run: "
                "the invariants rule its precondition out"
            )
            yield source.finding("never-runs", message, "check both", action)
    for timed in pack.domain.durative_actions.values():
        message = (
            f"'{timed.name}' takes time, so it is not checked against the invariants"
        )
        yield source.finding(
            "not-checked", message, "check it by hand", timed, severity="note"
        )
    if examples:
        yield from _breach_findings(pack, source, problems, examples, are_all)


def _breach_findings(
    pack: Pack,
    source: Reading,
    problems: Problems,
    examples: list[Counterexample],
    are_all: bool,
) -> Iterator[Finding]:
    from planproof.authoring.pack_lint.breaches import breach_finding

    doubtful = {_key(each) for each in examples if not each.is_certain}
    reached = _reached(pack, () if source.errors else problems, doubtful)
    told = set()
    for example in sorted(
        examples, key=lambda each: not (each.is_certain or _key(each) in reached)
    ):
        example = reached.get(_key(example), example)
        is_error = bool(example.is_certain or example.problem)
        name = example.step.action
        where = source.where(pack.domain.actions[name])
        finding = breach_finding(example, where, "error" if is_error else "warning")
        # One forgotten effect often breaks several invariants.
        mistake = (name, (finding.fix or "").split(",")[0])
        if mistake not in told and (is_error or are_all):
            told.add(mistake)
            yield finding


def _key(example: Counterexample) -> tuple[str, str]:
    return example.step.action, example.instance[0].name


def _reached(
    pack: Pack, problems: Problems, wanted: set[tuple[str, str]]
) -> dict[tuple[str, str], Counterexample]:
    from random import Random

    from planproof.authoring.pack_lint.breaches import Watch
    from planproof.verifier.analysis.walks import Walker

    found: dict[tuple[str, str], Counterexample] = {}
    # One sure breach of an action's is enough to act on, and the search for more would
    # run to its end.
    actions = {action for action, _ in wanted}
    for reading, problem in problems:
        task = PlanningTask(pack.domain, problem)
        walker = Walker(task)
        watch = Watch(pack, task, reading.name)
        walks = (walker.at_random(Random(seed), _WALK_LENGTH) for seed in range(_WALKS))
        for move in chain(islice(walker.breadth_first(), _NEAR_MOVES), *walks):
            if not actions:
                return found
            if move.steps[-1].action not in actions:
                continue
            for example in watch.breaches([move]):
                if _key(example) in wanted:
                    found.setdefault(_key(example), example)
                    actions.discard(example.step.action)
    return found
