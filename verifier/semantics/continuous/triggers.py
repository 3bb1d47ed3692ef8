"""The ground processes and events of a task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planproof.verifier import limits
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Condition,
    Fact,
    conjuncts,
    substitute,
)
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.state import TRUE, State


class Trigger(NamedTuple):
    """It acts whenever its condition holds. `needs` are the plain facts in that."""

    name: Step
    needs: frozenset[Fact]
    condition: Condition
    effects: tuple[Effect, ...]
    binding: Binding

    def holds(self, state: State) -> bool:
        return (
            self.needs <= state.facts
            and state.truth(self.condition, self.binding) == TRUE
        )


def ground_events(state: State) -> list[Trigger]:
    return list(_ground(state, state.task.domain.events.values()))


def ground_processes(state: State) -> list[Trigger]:
    """One for each continuous effect that has a condition or variables of its own."""
    found: list[Trigger] = []
    for process in _ground(state, state.task.domain.processes.values()):
        found += _split(state, process)
    return found


def _split(state: State, process: Trigger) -> Iterator[Trigger]:
    if updates := [each for each in process.effects if isinstance(each, Update)]:
        yield process._replace(effects=tuple(updates))
    for effect in process.effects:
        if isinstance(effect, When):
            condition = And((process.condition, effect.condition))
            yield from _split(
                state, process._replace(condition=condition, effects=effect.effects)
            )
        elif isinstance(effect, ForEach):
            # The variables may hide those of the condition.
            condition = And((substitute(process.condition, process.binding),))
            for binding in state.bindings(effect.variables, process.binding):
                inner = Trigger(
                    process.name, process.needs, condition, effect.effects, binding
                )
                yield from _split(state, inner)


def _ground(state: State, actions: Iterable[Action]) -> Iterator[Trigger]:
    """Only for the objects that meet the facts which never change."""
    task = state.task
    static = set(task.domain.static_predicates)
    for _, effect in task.problem.timed_literals:
        if isinstance(effect, Change):
            static.discard(effect.atom.predicate)
    facts = Facts(fact for fact in state.facts if fact[0] in static)
    count = 0
    for action in actions:
        atoms = []
        for part, positive in conjuncts(action.precondition):
            if (
                positive
                and isinstance(part, Atom)
                and part.predicate not in task.domain.derived
            ):
                atoms.append(part)
        fixed = [atom for atom in atoms if atom.predicate in static]
        for binding in Pattern(task, action.parameters, fixed, ()).matches(
            facts, lambda *_: True
        ):
            count += 1
            if count > limits.TRIGGERS:
                message = f"'{action.name}' makes over {limits.TRIGGERS:,} ground processes or events"
                raise InputError.of(
                    "too-much-work", message, fix="give its parameters narrower types"
                )
            name = Step(
                action.name, tuple(binding[each.name] for each in action.parameters)
            )
            needs = frozenset(atom.ground(binding) for atom in atoms)
            yield Trigger(
                name, needs, action.precondition, action.effects, dict(binding)
            )
