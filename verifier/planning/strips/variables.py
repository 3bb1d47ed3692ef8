"""Which facts and fluents the planner has to follow, and the values that each can take."""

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

    So only those in `counted` are followed, with those that decide an effect. A comparison that reads any
    other is assumed to hold.
    """

    def __init__(
        self,
        initial: State,
        actions: Sequence[GroundAction],
        goal: Formula,
        counted: Collection[Fact],
    ) -> None:
        self._initial = initial
        inputs: dict[Fact, set[Fact]] = defaultdict(set)
        for effect in (effect for action in actions for effect in action.effects):
            if effect.guard != TRUE or effect.amount != 0:
                inputs[effect.target].update(variables_of(effect.guard))
                inputs[effect.target].update(
                    fluent.ground({}) for fluent in fluents_in(effect.amount)
                )
        conditions = {goal, *(action.precondition for action in actions)}
        read = {
            leaf.fact
            for f in conditions
            for leaf in leaves_of(f)
            if isinstance(leaf, Literal)
        }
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
            return (
                TRUE
                if isinstance(leaf, Test) and not self.counters.issuperset(leaf.fluents)
                else leaf
            )

        return rewrite(formula, relax)

    def initial(self, variable: Fact) -> Value:
        return (
            self._initial.value(variable)
            if variable in self.counters
            else self._initial.fact(variable)
        )

    def values(self, variable: Fact) -> Sequence[Value]:
        if variable in self.counters:
            return self._values[variable]
        return (TRUE, FALSE, UNKNOWN) if variable in self._doubtful else (TRUE, FALSE)

    def _spread_doubt(
        self, actions: Sequence[GroundAction], inputs: dict[Fact, set[Fact]]
    ) -> None:
        """A variable can become unknown if an effect on it rests on something unknown."""
        if not self._doubtful:
            return
        outputs = defaultdict(list)
        for target, sources in inputs.items():
            for source in sources:
                outputs[source].append(target)
        self._doubtful.update(
            e.target
            for action in actions
            for e in action.effects
            if has_unknown(e.guard)
        )
        self._doubtful = reachable(self._doubtful, outputs)

    def _range(self, counter: Fact) -> list[Value]:
        initial = self._initial
        if counter not in initial.values and counter not in initial.unknown:
            raise Unsupported(
                f"{form(*counter)} matters to the plan, and has no initial value"
            )
        unknown: list[Value] = [None] if counter in self._doubtful else []
        start = 0 if counter in initial.unknown else initial.values[counter]
        if counter[0] in initial.task.domain.static_functions:
            return unknown or [start]
        return [
            start + change for change in range(-COUNTER_RANGE, COUNTER_RANGE + 1)
        ] + unknown
