"""Values that a problem gives for some objects, and forgets for others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import precondition, values_read
from planproof.verifier.analysis.relaxation import Relaxation, TooLarge
from planproof.verifier.finding import Finding
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import (
    Compare,
    Fact,
    Fluent,
    Signed,
    conjuncts,
    fluents_in,
    form,
)
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.effects import Update, simple_effects
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction

_WORK = 100_000
_NAMED = 4


def unset_findings(reading: Reading, task: PlanningTask) -> Iterator[Finding]:
    """One for each function that steps would read where it has no value."""
    skipped = _assigned(task)
    relaxation = Relaxation(task, (), _WORK)
    for action in task.domain.all_actions.values():
        for fluent in _fluents(action):
            if fluent.function in skipped:
                continue
            try:
                unset = _unset(relaxation, task, action, fluent)
            except TooLarge:
                return
            if unset:
                skipped.add(fluent.function)
                yield _finding(reading, action, unset)


def _assigned(task: PlanningTask) -> set[str]:
    effects = [literal.effect for literal in task.problem.timed_literals]
    for action in task.domain.all_actions.values():
        effects += simple_effects(action.effects)
    assigned = {"?duration", "#t"}
    for effect in effects:
        if isinstance(effect, Update) and effect.operator == "assign":
            assigned.add(effect.fluent.function)
    return assigned


def _fluents(action: Action | DurativeAction) -> list[Fluent]:
    fluents = values_read(action)
    for part, _ in conjuncts(precondition(action)):
        if isinstance(part, Compare):
            fluents += fluents_in(part.left, part.right)
    return fluents


def _unset(
    relaxation: Relaxation,
    task: PlanningTask,
    action: Action | DurativeAction,
    fluent: Fluent,
) -> list[Fact]:
    needs = conjuncts(precondition(action))
    parts = [part for part in needs if not isinstance(part[0], Compare)]
    unchanging = [part for part in parts if task.domain.is_static(part[0])]
    # The unchanging facts settle it for most problems, and cost far less.
    if _read(relaxation, action, unchanging, fluent) <= task.values.keys():
        return []
    for _ in relaxation.rounds():
        pass
    read = _read(relaxation, action, parts, fluent)
    unset = sorted(read - task.values.keys())
    # A table of pairs may be sparse on purpose, to say which pairs are joined.
    if len(fluent.args) > 1 and len(unset) > max(1, len(read) // 4):
        return []
    return unset


def _read(
    relaxation: Relaxation,
    action: Action | DurativeAction,
    parts: list[Signed],
    fluent: Fluent,
) -> set[Fact]:
    """A step from a place to itself is left out: nobody gives its distance."""
    facts = set()
    for binding in relaxation.matches(action.parameters, parts, fluent.args):
        fact = fluent.ground(binding)
        if len(set(fact[1:])) == len(set(fluent.args)):
            facts.add(fact)
    return facts


def _finding(
    reading: Reading, action: Action | DurativeAction, unset: list[Fact]
) -> Finding:
    names = ", ".join(form(*fact) for fact in unset[:_NAMED])
    if len(unset) > _NAMED:
        names += f" and {len(unset) - _NAMED} more"
    message = (
        f"there is no value for {names}\n"
        f"a step of '{action.name}' that reads such a value cannot run"
    )
    fix = f"add (= {form(*unset[0])} NUMBER) to :init"
    return reading.finding("unset-fluent", message, fix, ":init")
