"""Exact arithmetic, so that 0.1 + 0.2 is 0.3 and a comparison needs no tolerance."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, Any

from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Binding,
    Expression,
    Fact,
    Fluent,
    substitute_in,
)

if TYPE_CHECKING:
    from fractions import Fraction

    Number = int | Fraction

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_UPDATES = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}
_BITS = 1000


class Undefined(Exception):
    """A value does not exist. The argument says why, as a sentence."""


@lru_cache(maxsize=4096)
def exact(value: float) -> Number:
    """The decimal that the float was written as."""
    if value == int(value) and abs(value) < 2**53:
        return int(value)
    from fractions import Fraction

    return Fraction(repr(float(value)))


def calculate(
    expression: Expression, binding: Binding, read: Callable[[Fact], Number | None]
) -> Number | None:
    """The value, or None where it rests on an unknown one.

    `read` gives a fluent's value.
    """
    if isinstance(expression, Fluent):
        return read(expression.ground(binding))
    if not isinstance(expression, Arithmetic):
        return exact(expression)
    operands = [calculate(operand, binding, read) for operand in expression.operands]
    if len(operands) == 1:
        operands.insert(0, 0)
    try:
        return reduce(
            lambda left, right: _combine(expression.operator, left, right), operands
        )
    except Undefined as reason:
        raise Undefined(f"{substitute_in(expression, binding)} {reason}") from None


def updated(
    old: Callable[[], Number | None], updates: list[tuple[str, Number | None]]
) -> Number | None:
    """A fluent's value after all of one step's updates to it.

    They must not depend on their order.
    """
    if len(updates) > 1 and not _commute(updates):
        raise Undefined("is set in conflicting ways")
    name, amount = updates[0]
    if name == "assign":
        if any(other is None for _, other in updates):
            return None
        return amount
    value = old()
    for name, amount in updates:
        value = _combine(_UPDATES[name], value, amount)
    return value


def _commute(updates: list[tuple[str, Number | None]]) -> bool:
    """Whether all of them add, all of them scale, or all assign the same amount."""
    names = {name for name, _ in updates}
    if names == {"assign"}:
        return len({amount for _, amount in updates} - {None}) <= 1
    return names <= {"increase", "decrease"} or names <= {"scale-up", "scale-down"}


def _combine(symbol: str, left: Number | None, right: Number | None) -> Number | None:
    if left is None or right is None:
        return None
    result: Number
    if symbol != "/":
        result = _OPERATIONS[symbol](left, right)
    elif right == 0:
        raise Undefined("divides by zero")
    else:
        from fractions import Fraction

        result = Fraction(left) / right
    if max(result.numerator.bit_length(), result.denominator.bit_length()) < _BITS:
        return result
    # Repeated multiplication would otherwise grow the digits, and the time for each
    # step, without end.
    if abs(result) >= 2**_BITS:
        raise Undefined("overflows")
    return exact(float(result))
