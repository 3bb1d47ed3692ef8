"""How low and high a number can ever be, by the directions in which actions move it."""

from __future__ import annotations

import math
from collections.abc import Collection

from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Binding,
    Compare,
    Expression,
    Fluent,
)
from planproof.verifier.pddl.effects import Effect, Update, simple_effects
from planproof.verifier.semantics.arithmetic import Undefined
from planproof.verifier.semantics.task import PlanningTask

Range = tuple[float, float]
_ANY: Range = (-math.inf, math.inf)
_SLACK = 1e-9
"""These are floats, and the validator is exact: a comparison this close may hold."""


class Ranges:
    def __init__(self, task: PlanningTask, unsure: Collection[str]) -> None:
        """The `unsure` functions may have any value."""
        self._values = task.values
        self._static = task.domain.static_functions
        self._free = {"?duration", "#t", *unsure}
        self._rising: set[str] = set()
        self._falling: set[str] = set()
        effects: list[Effect] = []
        for action in task.domain.all_actions.values():
            effects += action.effects
        effects += [literal.effect for literal in task.problem.timed_literals]
        updates = [
            effect for effect in simple_effects(effects) if isinstance(effect, Update)
        ]
        self._free.update(
            update.fluent.function for update in updates if update.operator == "assign"
        )
        for update in updates:
            is_additive = update.operator in ("increase", "decrease")
            is_steady = is_additive and self._is_never_negative(update.amount)
            if not is_steady or update.operator == "increase":
                self._rising.add(update.fluent.function)
            if not is_steady or update.operator == "decrease":
                self._falling.add(update.fluent.function)

    def _is_never_negative(self, amount: Expression) -> bool:
        if isinstance(amount, Fluent):
            if amount.function not in self._static - self._free:
                return False
            return all(
                value >= 0
                for fluent, value in self._values.items()
                if fluent[0] == amount.function
            )
        if isinstance(amount, Arithmetic):
            return amount.operator != "-" and all(
                map(self._is_never_negative, amount.operands)
            )
        return amount >= 0

    def may_hold(self, comparison: Compare, binding: Binding, positive: bool) -> bool:
        try:
            left = self._of(comparison.left, binding)
            right = self._of(comparison.right, binding)
        except Undefined:
            return False
        low, high = left[0] - right[1], left[1] - right[0]
        finite = [value for value in (*left, *right) if not math.isinf(value)]
        slack = 0.0
        if not all(value.is_integer() for value in finite):
            slack = _SLACK * max(1, *map(abs, finite))
        possible = {
            "<": low < slack,
            "=": low <= slack and high >= -slack,
            ">": high > -slack,
        }
        wanted = [
            sign for sign in possible if (sign in comparison.operator) == positive
        ]
        return any(possible[sign] for sign in wanted)

    def _of(self, expression: Expression, binding: Binding) -> Range:
        if isinstance(expression, Fluent):
            name = expression.function
            if name in self._free:
                return _ANY
            if (value := self._values.get(expression.ground(binding))) is None:
                raise Undefined
            low = -math.inf if name in self._falling else float(value)
            high = math.inf if name in self._rising else float(value)
            return low, high
        if not isinstance(expression, Arithmetic):
            return float(expression), float(expression)
        ranges = [self._of(operand, binding) for operand in expression.operands]
        if expression.operator == "+":
            return sum(low for low, _ in ranges), sum(high for _, high in ranges)
        if expression.operator == "-":
            first, second = [(0.0, 0.0), *ranges][-2:]
            return first[0] - second[1], first[1] - second[0]
        if any(low != high for low, high in ranges):
            return _ANY
        points = [low for low, _ in ranges]
        if expression.operator == "*":
            point = math.prod(points)
        elif points[1]:
            point = points[0] / points[1]
        else:
            return _ANY
        if not math.isfinite(point):
            return _ANY
        return point, point
