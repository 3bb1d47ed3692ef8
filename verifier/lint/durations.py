"""Durative actions that can never run, for their duration or their own effects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import branches, hides
from planproof.verifier.finding import Finding
from planproof.verifier.lint.contradictions import contradiction, written
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Condition,
    Parameter,
    Signed,
    conjuncts,
    fluents_in,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, Update, simple_effects

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction


def durative_findings(source: Reading, domain: Domain) -> Iterator[Finding]:
    for action in domain.durative_actions.values():
        if source.is_whole(action):
            yield from _contradictory_duration(source, domain, action)
            yield from _broken_over_all(source, domain, action)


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


def _broken_over_all(
    source: Reading, domain: Domain, action: DurativeAction
) -> Iterator[Finding]:
    during = list(conjuncts(action.condition.during))
    if not during or contradiction(during):
        return
    for effect, outcome in _outcomes(domain, action, during):
        if not (found := contradiction([outcome, *during])):
            continue
        message = (
            f"'{action.name}' breaks its own condition (over all {written(found[0])}) "
            f"as it starts, with {effect}"
        )
        fix = "make the condition 'at start', or the effect 'at end'"
        yield source.finding("broken-over-all", message, fix, effect, action)


def _outcomes(
    domain: Domain, action: DurativeAction, during: Sequence[Signed]
) -> Iterator[tuple[Change | Update, Signed]]:
    """Effects at the start, each with what is sure to hold just after it."""
    for variables, guards, effects in branches(action.start_effects):
        if guards or hides(variables, action.parameters):
            continue
        for effect in effects:
            if isinstance(effect, Update):
                if effect.operator == "assign" and isinstance(effect.amount, float):
                    yield effect, (Compare("=", effect.fluent, effect.amount), True)
                continue
            for needed, _ in during:
                if not _covers(domain, action, variables, effect.atom, needed):
                    continue
                assert isinstance(needed, Atom)
                # Adds come last.
                if effect.value or Change(needed, True) not in simple_effects(
                    action.start_effects
                ):
                    yield effect, (needed, effect.value)


def _covers(
    domain: Domain,
    action: DurativeAction,
    variables: Sequence[Parameter],
    changed: Atom,
    needed: Condition,
) -> bool:
    """Whether an effect on the one atom, for all of the variables, is one on the other."""
    if not isinstance(needed, Atom) or needed.predicate != changed.predicate:
        return False
    types = {
        **domain.constants,
        **{each.name: each.types[0] for each in action.parameters},
    }
    binding = {}
    for variable in variables:
        if variable.name in changed.args:
            term = binding[variable.name] = needed.args[
                changed.args.index(variable.name)
            ]
            if not domain.fits(types.get(term, ""), variable):
                return False
    return changed.ground(binding) == needed.ground({})
