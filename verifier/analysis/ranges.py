"""How low and how high a number can ever be, judged by the directions in which actions change it."""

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
from planproof.verifier.pddl.effects import Update, simple_effects
from planproof.verifier.semantics.arithmetic import Undefined
from planproof.verifier.semantics.task import PlanningTask

Range = tuple[float, float]
_ANY: Range = (-math.inf, math.inf)
_SLACK = 1e-9
"""These are floats, and the validator is exact: a comparison this close may hold."""


class Ranges:
    def __init__(self, task: PlanningTask, unsure: Collection[str]) -> None:
        """The `unsure` functions may have any value."""
        self._values, self._static = task.values, task.domain.static_functions
        self._free = {"?duration", *unsure}
        self._rising: set[str] = set()
        self._falling: set[str] = set()
        effects = [
            effect
            for action in task.domain.all_actions.values()
            for effect in action.effects
        ]
        effects += [literal.effect for literal in task.problem.timed_literals]
        updates = [
            effect for effect in simple_effects(effects) if isinstance(effect, Update)
        ]
        self._free.update(
            update.fluent.function for update in updates if update.operator == "assign"
        )
        for update in updates:
            is_steady = update.operator in (
                "increase",
                "decrease",
            ) and self._is_never_negative(update.amount)
            if not is_steady or update.operator == "increase":
                self._rising.add(update.fluent.function)
            if not is_steady or update.operator == "decrease":
                self._falling.add(update.fluent.function)

    def _is_never_negative(self, amount: Expression) -> bool:
        if isinstance(amount, Fluent):
            values = (
                value
                for fluent, value in self._values.items()
                if fluent[0] == amount.function
            )
            return amount.function in self._static - self._free and all(
                value >= 0 for value in values
            )
        if isinstance(amount, Arithmetic):
            return amount.operator != "-" and all(
                map(self._is_never_negative, amount.operands)
            )
        return amount >= 0

    def may_hold(self, comparison: Compare, binding: Binding, positive: bool) -> bool:
        try:
            left, right = (
                self._of(comparison.left, binding),
                self._of(comparison.right, binding),
            )
        except Undefined:
            return False
        low, high = left[0] - right[1], left[1] - right[0]
        exact = all(
            value.is_integer() or math.isinf(value) for value in (*left, *right)
        )
        slack = (
            0
            if exact
            else _SLACK * max(1, *(abs(v) for v in (*left, *right) if math.isfinite(v)))
        )
        possible = {
            "<": low < slack,
            "=": low <= slack and high >= -slack,
            ">": high > -slack,
        }
        return any(
            can
            for sign, can in possible.items()
            if (sign in comparison.operator) == positive
        )

    def _of(self, expression: Expression, binding: Binding) -> Range:
        if isinstance(expression, Fluent):
            name = expression.function
            if name in self._free:
                return _ANY
            if (value := self._values.get(expression.ground(binding))) is None:
                raise Undefined
            low = -math.inf if name in self._falling else float(value)
            return low, math.inf if name in self._rising else float(value)
        if not isinstance(expression, Arithmetic):
            return float(expression), float(expression)
        ranges = [self._of(operand, binding) for operand in expression.operands]
        if expression.operator == "+":
            return sum(low for low, _ in ranges), sum(high for _, high in ranges)
        if expression.operator == "-":
            first, second = [(0.0, 0.0), *ranges][-2:]
            return first[0] - second[1], first[1] - second[0]
        if any(low != high for low, high in ranges) or (
            expression.operator == "/" and not ranges[1][0]
        ):
            return _ANY
        points = [low for low, _ in ranges]
        point = (
            math.prod(points) if expression.operator == "*" else points[0] / points[1]
        )
        return (point, point) if math.isfinite(point) else _ANY
