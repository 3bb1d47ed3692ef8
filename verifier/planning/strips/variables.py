"""Which facts and fluents the planner must follow, and the values each can take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from planproof.verifier.grounding.budget import Unsupported
from planproof.verifier.grounding.formula import (
    Formula,
    Leaf,
    Literal,
    Test,
    has_unknown,
    leaves_of,
    rewrite,
    variables_of,
)
from planproof.verifier.grounding.grounder import GroundAction
from planproof.verifier.pddl.conditions import Fact, fluents_in, form
from planproof.verifier.pddl.domain import reachable
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN, State

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

    Value = Number | None
    """A fact's truth, or a counter's value (None where it is unknown)."""

COUNTER_RANGE = 16
"""How far from its initial value a counter is followed."""


class Variables:
    """Counters multiply the operators, and seldom get in a plan's way.

    So only those in `counted` are followed, with those that decide an effect. A
    comparison that reads any other is assumed to hold.
    """

    def __init__(
        self,
        initial: State,
        actions: Sequence[GroundAction],
        goal: Formula,
        counted: Collection[Fact],
    ) -> None:
        self._initial = initial
        inputs = _inputs(actions)
        read = set()
        for condition in {goal, *(action.precondition for action in actions)}:
            for leaf in leaves_of(condition):
                if isinstance(leaf, Literal):
                    read.add(leaf.fact)
        self.relevant = reachable(read.union(counted), inputs)

        domain = initial.task.domain
        self.counters = {
            variable for variable in self.relevant if variable[0] in domain.functions
        }
        self._doubtful = set(initial.unknown)
        self._spread_doubt(actions, inputs)
        self._values = {
            counter: self._range(counter) for counter in sorted(self.counters)
        }

    def relaxed(self, formula: Formula) -> Formula:
        def relax(leaf: Leaf) -> Formula:
            if isinstance(leaf, Test) and not self.counters.issuperset(leaf.fluents):
                return TRUE
            return leaf

        return rewrite(formula, relax)

    def initial(self, variable: Fact) -> Value:
        if variable in self.counters:
            return self._initial.value(variable)
        return self._initial.fact(variable)

    def values(self, variable: Fact) -> Sequence[Value]:
        if variable in self.counters:
            return self._values[variable]
        if variable in self._doubtful:
            return (TRUE, FALSE, UNKNOWN)
        return (TRUE, FALSE)

    def _spread_doubt(
        self, actions: Sequence[GroundAction], inputs: dict[Fact, set[Fact]]
    ) -> None:
        """A variable can become unknown if an effect on it rests on an unknown."""
        if not self._doubtful:
            return
        outputs = defaultdict(list)
        for target, sources in inputs.items():
            for source in sources:
                outputs[source].append(target)
        for action in actions:
            for effect in action.effects:
                if has_unknown(effect.guard):
                    self._doubtful.add(effect.target)
        self._doubtful = reachable(self._doubtful, outputs)

    def _range(self, counter: Fact) -> list[Value]:
        initial = self._initial
        if counter not in initial.values and counter not in initial.unknown:
            raise Unsupported(
                f"{form(*counter)} matters to the plan, and has no initial value"
            )
        start = 0 if counter in initial.unknown else initial.values[counter]
        if counter[0] in initial.task.domain.static_functions:
            return [None] if counter in self._doubtful else [start]
        changes = range(-COUNTER_RANGE, COUNTER_RANGE + 1)
        values: list[Value] = [start + change for change in changes]
        if counter in self._doubtful:
            values.append(None)
        return values


def _inputs(actions: Sequence[GroundAction]) -> dict[Fact, set[Fact]]:
    """For each variable, those that the guards and amounts of its effects read."""
    inputs: dict[Fact, set[Fact]] = defaultdict(set)
    for action in actions:
        for effect in action.effects:
            if effect.guard != TRUE or effect.amount != 0:
                inputs[effect.target].update(variables_of(effect.guard))
                for fluent in fluents_in(effect.amount):
                    inputs[effect.target].add(fluent.ground({}))
    return inputs
