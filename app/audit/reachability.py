"""Two quick arguments against a goal whose parts can each be reached."""

from collections import Counter
from collections.abc import Iterator, Sequence

from planproof.audit.consistency import Consistency
from planproof.verifier import Fact
from planproof.verifier.analysis.reachability import RelaxedTask
from planproof.verifier.grounding.formula import (
    Formula,
    Literal,
    conjuncts_of,
    leaves_of,
)


def deadlock(
    relaxed: RelaxedTask, goal: Formula, consistency: Consistency
) -> list[Literal]:
    """Parts of the goal of which none can be the last to come true.

    A ring of stacked blocks is an example.
    """
    derived = relaxed.initial.task.domain.derived
    parts = []
    for part in conjuncts_of(goal):
        if isinstance(part, Literal) and part.fact[0] not in derived:
            parts.append(part)
    while not all(map(relaxed.may_hold_initially, parts)):
        for part in parts:
            if _can_be_last(relaxed, part, parts, consistency):
                parts.remove(part)
                break
        else:
            return parts
    return []


def scarce_counters(relaxed: RelaxedTask, goal: Formula) -> list[Fact]:
    """Counters that more of the goal's facts could draw on than their value covers."""
    draws: Counter[Fact] = Counter()
    for leaf in set(leaves_of(goal)):
        if isinstance(leaf, Literal) and not relaxed.may_hold_initially(leaf):
            draws.update(set(_used_up(relaxed, leaf)))
    values = relaxed.initial.values
    return sorted(fluent for fluent in draws if draws[fluent] > values.get(fluent, 0))


def _used_up(relaxed: RelaxedTask, literal: Literal) -> Iterator[Fact]:
    for action, _ in relaxed.achievers[literal]:
        for effect in action.effects:
            if effect.operator == "decrease":
                yield effect.target


def _can_be_last(
    relaxed: RelaxedTask,
    part: Literal,
    parts: Sequence[Literal],
    consistency: Consistency,
) -> bool:
    """Before the last step its precondition holds, with the parts it does not make."""
    for action, effect in relaxed.achievers[part]:
        made = {each.literal for each in action.effects}
        before = [*conjuncts_of(action.precondition), *conjuncts_of(effect.guard)]
        before += [other for other in parts if other not in made]
        if not consistency.clash(before):
            return True
    return False
