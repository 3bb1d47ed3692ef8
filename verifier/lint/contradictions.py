"""Conditions that cannot hold together, as far as their text shows it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress

from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Compare,
    Condition,
    Equals,
    Expression,
    Not,
    Signed,
    fluents_in,
    substitute,
)
from planproof.verifier.semantics.arithmetic import COMPARISONS, Undefined, calculate

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


def written(part: Signed) -> Condition:
    condition, positive = part
    return condition if positive else Not(condition)


def contradiction(parts: Iterable[Signed]) -> tuple[Signed, Signed | None] | None:
    """The first part that cannot hold, with any earlier one that rules it out."""
    parts = list(parts)
    equalities = []
    same: dict[str, str] = {}
    for part in parts:
        condition, positive = part
        if positive and isinstance(condition, Equals):
            if not _merge(same, condition):
                return part, None
            equalities.append(part)
    seen: dict[tuple[Condition, bool], Signed] = {}
    bounds: dict[object, list[tuple[str, float, Signed]]] = {}
    for part in parts:
        condition, positive = part
        if same:
            condition = substitute(condition, same)
        if (
            isinstance(condition, Equals)
            and condition.left == condition.right
            and not positive
        ):
            return part, next(iter(equalities), None)
        if other := seen.get((condition, not positive)):
            return part, other
        seen.setdefault((condition, positive), part)
        if isinstance(condition, Compare) and (bound := _bound(condition, positive)):
            subject, operator, number = bound
            for earlier, limit, other in bounds.setdefault(subject, []):
                if not _overlap((operator, number), (earlier, limit)):
                    return part, other
            bounds[subject].append((operator, number, part))
    return None


def _merge(same: dict[str, str], equality: Equals) -> bool:
    """Let one term stand for both sides. False if they are two different constants."""
    left = same.get(equality.left, equality.left)
    right = same.get(equality.right, equality.right)
    kept, merged = sorted((left, right), key=_rank)
    if kept != merged and merged[0] != "?":
        return False
    for name, other in same.items():
        if other == merged:
            same[name] = kept
    same[merged] = kept
    return True


def _rank(term: str) -> tuple[bool, str]:
    return term[0] == "?", term


def _bound(comparison: Compare, positive: bool) -> tuple[object, str, float] | None:
    """As `subject operator number`.

    Two expressions compare as their difference does with 0.
    """
    operator = comparison.operator if positive else _NEGATED.get(comparison.operator)
    left, right = _folded(comparison.left), _folded(comparison.right)
    if operator is None:
        return None
    if isinstance(right, float | int):
        return left, operator, right
    if isinstance(left, float | int):
        return right, _MIRRORED[operator], left
    if str(left) <= str(right):
        return (left, right), operator, 0
    return (right, left), _MIRRORED[operator], 0


def _folded(expression: Expression) -> Expression:
    """`(* 2 3)` as 6."""
    if isinstance(expression, Arithmetic) and not any(fluents_in(expression)):
        with suppress(Undefined, OverflowError):
            return float(calculate(expression, {}, lambda _: None) or 0)
    return expression


def _overlap(*bounds: tuple[str, float]) -> bool:
    numbers = [number for _, number in bounds]
    trials = [*numbers, sum(numbers) / 2, math.inf, -math.inf]

    def is_within(value: float) -> bool:
        return all(COMPARISONS[operator](value, number) for operator, number in bounds)

    return any(map(is_within, trials))
