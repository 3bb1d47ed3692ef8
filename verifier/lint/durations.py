"""Durative actions that can never run, for their duration or their own effects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from planproof.verifier.finding import Finding
from planproof.verifier.lint.contradictions import contradiction, written
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import Compare, Signed, conjuncts, fluents_in
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, Update, simple_effects

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction


def durative_findings(source: Reading, domain: Domain) -> Iterator[Finding]:
    for action in domain.durative_actions.values():
        if source.is_whole(action):
            yield from _contradictory_duration(source, domain, action)
            yield from _broken_over_all(source, action)


def has_contradictory_duration(domain: Domain, action: Action | DurativeAction) -> bool:
    return not isinstance(action, Action) and bool(_clash(domain, action))


def _clash(
    domain: Domain, action: DurativeAction
) -> tuple[Signed, Signed | None] | None:
    from planproof.verifier.pddl.durative import START

    parts: list[Signed] = []
    for moment, comparison in action.duration:
        is_negative = isinstance(comparison.right, float) and comparison.right < 0
        if is_negative and ">" not in comparison.operator:
            return (comparison, True), None
        functions = {fluent.function for fluent in fluents_in(comparison.right)}
        if moment == START or functions <= domain.static_functions:
            parts.append((comparison, True))
    return contradiction(parts)


def _contradictory_duration(
    source: Reading, domain: Domain, action: DurativeAction
) -> Iterator[Finding]:
    if not (found := _clash(domain, action)):
        return
    part, other = found
    why = "asks for a negative duration"
    if other:
        why = f"contradicts {written(other)}"
    message = f"'{action.name}' can never run: {written(part)} {why}"
    fix = "correct a bound, or the direction of its comparison"
    yield source.finding("contradictory-duration", message, fix, part[0], action)


def _broken_over_all(source: Reading, action: DurativeAction) -> Iterator[Finding]:
    during = list(conjuncts(action.condition.during))
    if not during or contradiction(during):
        return
    for effect in action.start_effects:
        if not isinstance(effect, Change | Update):
            continue
        outcome = _outcome(effect, action)
        if not outcome or not (found := contradiction([outcome, *during])):
            continue
        message = (
            f"'{action.name}' breaks its own condition (over all {written(found[0])}) "
            f"as it starts, with {effect}"
        )
        fix = "make the condition 'at start', or the effect 'at end'"
        yield source.finding("broken-over-all", message, fix, effect, action)


def _outcome(effect: Change | Update, action: DurativeAction) -> Signed | None:
    """What is sure to hold just after the start, because of this effect."""
    if isinstance(effect, Update):
        if effect.operator == "assign" and isinstance(effect.amount, float):
            return Compare("=", effect.fluent, effect.amount), True
        return None
    # Adds come last.
    if not effect.value and Change(effect.atom, True) in simple_effects(
        action.start_effects
    ):
        return None
    return effect.atom, effect.value
