"""Applying steps to a state."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from planproof.verifier.pddl.conditions import Binding, Fact, form
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When
from planproof.verifier.semantics.arithmetic import Undefined, calculate, updated
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN, State
from planproof.verifier.semantics.task import GroundStep

if TYPE_CHECKING:
    from planproof.verifier.pddl.problem import Step
    from planproof.verifier.semantics.arithmetic import Number


def run(state: State, steps: Iterable[GroundStep]) -> int | None:
    """Apply the steps in turn.

    Returns the index of the first that cannot run, leaving the state before it.

    Deletes come before adds, so a fact that a step both deletes and adds ends up true.
    """
    facts = state.facts
    unknown = state.unknown
    # Bound once, since the loop below is the validator's innermost.
    has = facts.issuperset
    delete = facts.difference_update
    add = facts.update
    try:
        for index, (needs, deletes, adds, rest) in enumerate(steps):
            if not has(needs):
                return index
            if rest is None and not unknown:
                delete(deletes)
                add(adds)
                continue
            state.changed()
            binding, conditions, effects = rest or ({}, (), ())
            for part, positive in conditions:
                if state.truth(part, binding, positive) != TRUE:
                    return index
            try:
                outcome = GroundEffects(state, effects, binding)
            except Undefined:
                return index
            outcome.apply(deletes, adds)
        return None
    finally:
        state.changed()


def try_step(state: State, step: Step) -> bool:
    """Apply the step if it fits the task and can run."""
    [ground] = state.task.ground_all([step])
    return ground is not None and run(state, [ground]) is None


class GroundEffects:
    """What effects come to.

    All of them read the state before the step; raises `Undefined` if one cannot.

    `decided` are further effects whose conditions were settled earlier, with the truth
    that those had.
    """

    def __init__(
        self,
        state: State,
        effects: Sequence[Effect],
        binding: Binding,
        decided: Iterable[tuple[Sequence[Effect], Binding, int]] = (),
    ) -> None:
        self._state = state
        self.adds: dict[Fact, int] = {}
        self.deletes: dict[Fact, int] = {}
        self.updates: dict[Fact, list[tuple[str, Number | None]]] = {}
        self._collect(effects, binding, TRUE)
        for more in decided:
            self._collect(*more)
        self.values = {fluent: self._new_value(fluent) for fluent in self.updates}

    def _collect(
        self, effects: Sequence[Effect], binding: Binding, certainty: int
    ) -> None:
        state = self._state
        for effect in effects:
            if isinstance(effect, Change):
                table = self.adds if effect.value else self.deletes
                fact = effect.atom.ground(binding)
                table[fact] = max(certainty, table.get(fact, FALSE))
            elif isinstance(effect, Update):
                amount = None
                if certainty == TRUE:
                    amount = calculate(effect.amount, binding, state.value)
                fluent = effect.fluent.ground(binding)
                self.updates.setdefault(fluent, []).append((effect.operator, amount))
            elif isinstance(effect, When):
                if truth := state.truth(effect.condition, binding):
                    self._collect(effect.effects, binding, min(certainty, truth))
            else:
                state.afford(self._extent(effect))
                for inner in state.bindings(effect.variables, binding):
                    self._collect(effect.effects, inner, certainty)

    def _extent(self, effect: ForEach) -> int:
        """How many bindings it and the quantifiers directly inside are sure to try."""
        inside = 0
        for inner in effect.effects:
            if isinstance(inner, ForEach):
                inside += self._extent(inner)
        return self._state.task.combinations(effect.variables) * (1 + inside)

    def _new_value(self, fluent: Fact) -> Number | None:
        try:
            return updated(partial(self._state.value, fluent), self.updates[fluent])
        except Undefined as reason:
            name = form(*fluent)
            why = str(reason).removeprefix(name).lstrip()
            raise Undefined(f"{name} {why}") from None

    def apply(self, deletes: Iterable[Fact], adds: Iterable[Fact]) -> None:
        """Change the state, together with the step's unconditional deletes and adds."""
        state = self._state
        self.deletes.update(dict.fromkeys(deletes, TRUE))
        self.adds.update(dict.fromkeys(adds, TRUE))
        for fact in self.deletes.keys() | self.adds.keys():
            truth = after(
                state.fact(fact),
                self.deletes.get(fact, FALSE),
                self.adds.get(fact, FALSE),
            )
            if truth == TRUE:
                state.facts.add(fact)
            else:
                state.facts.discard(fact)
            if truth == UNKNOWN:
                state.unknown.add(fact)
            else:
                state.unknown.discard(fact)
        for fluent, value in self.values.items():
            if value is None:
                state.unknown.add(fluent)
            else:
                state.unknown.discard(fluent)
                state.values[fluent] = value


def after(before: int, deleted: int, added: int) -> int:
    """A fact holds after a step if it is added, or if it held and is not deleted."""
    return max(added, min(before, TRUE - deleted))
