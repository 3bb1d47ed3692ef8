"""The state that a failure is seen in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from planproof.verifier import Fact
from planproof.verifier.explanation.unmet import short_text
from planproof.verifier.pddl.conditions import form
from planproof.verifier.pddl.effects import Change
from planproof.verifier.semantics.state import State

_LISTED = 300


@dataclass(frozen=True)
class FactList:
    """`items` has each text, and whether the failure names its objects."""

    title: str
    items: Sequence[tuple[str, bool]]
    left_out: int
    is_open: bool


@dataclass(frozen=True)
class StateShown:
    title: str
    reasons: Sequence[str]
    lists: Sequence[FactList]


def snapshot_of(
    title: str, state: State, reasons: Sequence[str], step: str = ""
) -> StateShown:
    """What concerns the step or the reasons comes first, so that it is never left out."""
    task = state.task
    concerned = set(re.findall(r"[^\s()]+", step))
    for inside in re.findall(r"\(([^()]+)\)", " ".join(reasons)):
        concerned.update(inside.split())

    def rank(fact: Fact) -> tuple[float, Fact]:
        return -len(concerned.intersection(fact)) / len(fact), fact

    def listed(
        name: str, facts: Iterable[Fact], is_open: bool, values: bool = False
    ) -> FactList:
        ranked = sorted(facts, key=rank)
        items = []
        for fact in sorted(ranked[:_LISTED]):
            text = form(*fact)
            if values:
                text += f" = {short_text(state.values[fact])}"
            items.append((text, not concerned.isdisjoint(fact[1:] or fact)))
        return FactList(name, items, len(ranked) - len(items), is_open)

    static = set(task.domain.static_predicates)
    for _, effect in task.problem.timed_literals:
        if isinstance(effect, Change):
            static.discard(effect.atom.predicate)
    fixed = {fact for fact in state.facts if fact[0] in static}
    fluents = {
        each for each in state.values if each[0] in task.domain.functions
    } - state.unknown
    lists = [
        listed("True", state.facts - fixed, True),
        listed("Unknown", state.unknown, True),
        listed("Values", fluents, len(fluents) < 60, values=True),
        listed("True throughout", fixed, len(fixed) < 20),
    ]
    return StateShown(title, reasons, [each for each in lists if each.items])
