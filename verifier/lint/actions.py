"""Mistakes within one action: contradictions, repetitions, effects that do nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import (
    Branch,
    Moment,
    branches,
    hides,
    moments,
)
from planproof.verifier.finding import Finding, Severity
from planproof.verifier.lint.contradictions import contradiction, written
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import And, Signed, conjuncts
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, Update, simple_effects
from planproof.verifier.pddl.problem import Problem

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction

_NEUTRAL = {"increase": 0, "decrease": 0, "scale-up": 1, "scale-down": 1}


def action_findings(source: Reading, domain: Domain) -> Iterator[Finding]:
    for action in domain.all_actions.values():
        whole = source.is_whole(action)
        place = source.place(action)
        # What stands in the wrong list would be taken for what it is not.
        if (
            not whole
            and place
            and any(error.kind == "syntax" for error in source.errors_in(place[0]))
        ):
            continue
        if whole and not any(simple_effects(action.effects)):
            message = f"'{action.name}' has no effect"
            yield source.finding(
                "no-effect", message, "say what it changes, or remove it", action
            )
        for moment in moments(action):
            yield from _of_moment(source, action, moment, whole)
    for name, rules in domain.derived.items():
        for rule in rules:
            parts = list(conjuncts(rule.body))
            yield from _contradiction(
                source,
                "contradictory-condition",
                f"this rule never derives '{name}'",
                parts,
            )


def goal_findings(source: Reading, problem: Problem) -> Iterator[Finding]:
    yield from _contradiction(
        source,
        "contradictory-goal",
        "the goal can never hold",
        [*conjuncts(problem.goal)],
    )


def _of_moment(
    source: Reading, action: Action | DurativeAction, moment: Moment, whole: bool
) -> Iterator[Finding]:
    needs = list(conjuncts(moment.condition))
    outcome = f"'{action.name}' can never run"
    found = _contradiction(source, "contradictory-precondition", outcome, needs)
    yield from found
    seen = set()
    for part in needs:
        if part in seen and part[0] != And():
            fix = "remove it, or check its arguments"
            yield source.finding(
                "repeated-condition",
                f"{written(part)} is required twice",
                fix,
                part[0],
                action,
            )
        seen.add(part)
    if found:
        return
    every = list(branches(moment.effects))
    for branch in every:
        if hides(branch.variables, action.parameters):
            continue
        known = list(needs)
        for condition in branch.conditions:
            known += conjuncts(condition)
        if branch.conditions:
            outcome = "this effect never happens"
            never = _contradiction(source, "contradictory-condition", outcome, known)
            if never:
                yield from never
                continue
        # What could not be read may be just what gives an effect its point.
        if whole:
            yield from _idle_effects(source, branch, every, known)


def _contradiction(
    source: Reading, kind: str, outcome: str, parts: Sequence[Signed]
) -> list[Finding]:
    """A finding for the first contradiction among the parts, if there is one."""
    found = contradiction(parts)
    if not found:
        return []
    part, other = found
    if other:
        why = f"contradicts {written(other)}"
        fix = "remove one of the two, or check their arguments"
    else:
        why = "is never true"
        fix = "check its arguments"
    return [source.finding(kind, f"{outcome}: {written(part)} {why}", fix, part[0])]


def _idle_effects(
    source: Reading, branch: Branch, every: Sequence[Branch], known: Sequence[Signed]
) -> Iterator[Finding]:
    changes: list[Change] = []
    for each in every:
        changes += [effect for effect in each.effects if isinstance(effect, Change)]
    holds = set(known)
    here = set(branch.effects)
    earlier = set()
    for effect in branch.effects:
        if isinstance(effect, Update):
            # Generated domains give each action a cost, also where it is none.
            if _is_neutral(effect) and effect.fluent.function != "total-cost":
                message = f"{effect} leaves the value as it is"
                yield source.finding(
                    "no-effect", message, "remove it, or check the amount", effect
                )
            continue
        atom = effect.atom
        if effect in earlier:
            fix = "remove it, or check its arguments"
            yield source.finding(
                "repeated-effect", f"{effect} is an effect twice", fix, effect
            )
        elif not effect.value and Change(atom, True) in here:
            message = f"{effect} does nothing: {atom} is added too, and adds come last"
            # Needing, deleting and adding a fact is a known way to keep steps from
            # running at once.
            severity: Severity = "note" if (atom, True) in holds else "warning"
            fix = "remove one, or check their arguments"
            yield source.finding(
                "cancelled-effect", message, fix, effect, severity=severity
            )
        elif (atom, effect.value) in holds and not any(
            _undoes(other, effect) for other in changes
        ):
            message = f"{effect} does nothing: it is required to hold already"
            fix = f"remove it; or did you mean {Change(atom, not effect.value)}?"
            yield source.finding("no-effect", message, fix, effect)
        earlier.add(effect)


def _is_neutral(update: Update) -> bool:
    if update.operator == "assign":
        return update.amount == update.fluent
    return update.amount == _NEUTRAL[update.operator]


def _undoes(other: Change, effect: Change) -> bool:
    """An add of what holds still matters if a delete may hit the same fact."""
    terms = zip(other.atom.args, effect.atom.args, strict=False)
    alike = all(a == b or "?" in (a[0], b[0]) for a, b in terms)
    return (
        effect.value
        and not other.value
        and other.atom.predicate == effect.atom.predicate
        and alike
    )
