"""Conditions that cannot hold together, as far as their text shows it."""

from __future__ import annotations

import math
from collections.abc import Iterable

from planproof.verifier.pddl.conditions import (
    Compare,
    Condition,
    Equals,
    Not,
    Signed,
    substitute,
)
from planproof.verifier.semantics.arithmetic import COMPARISONS

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


def written(part: Signed) -> Condition:
    return part[0] if part[1] else Not(part[0])


def contradiction(parts: Iterable[Signed]) -> tuple[Signed, Signed | None] | None:
    """The first part that cannot hold, with the earlier one that rules it out if it takes one."""
    parts = list(parts)
    same: dict[str, str] = {}
    for part in parts:
        if isinstance(test := part[0], Equals) and part[1]:
            kept, merged = sorted(
                (same.get(test.left, test.left), same.get(test.right, test.right)),
                key=_rank,
            )
            if kept != merged and merged[0] != "?":
                return part, None
            same = {
                name: kept if other == merged else other for name, other in same.items()
            } | {merged: kept}
    seen: dict[tuple[Condition, bool], Signed] = {}
    bounds: dict[object, list[tuple[str, float, Signed]]] = {}
    for part in parts:
        condition, positive = substitute(part[0], same) if same else part[0], part[1]
        if (
            isinstance(condition, Equals)
            and condition.left == condition.right
            and not positive
        ):
            equalities = (
                each for each in parts if isinstance(each[0], Equals) and each[1]
            )
            return part, next(equalities, None)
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


def _rank(term: str) -> tuple[bool, str]:
    return term[0] == "?", term


def _bound(comparison: Compare, positive: bool) -> tuple[object, str, float] | None:
    """As `subject operator number`. Two expressions compare as their difference does with 0."""
    operator = comparison.operator if positive else _NEGATED.get(comparison.operator)
    left, right = comparison.left, comparison.right
    if operator is None:
        return None
    if isinstance(right, float | int):
        return left, operator, right
    if isinstance(left, float | int):
        return right, _MIRRORED[operator], left
    return (
        ((left, right), operator, 0)
        if str(left) <= str(right)
        else ((right, left), _MIRRORED[operator], 0)
    )


def _overlap(*bounds: tuple[str, float]) -> bool:
    numbers = [number for _, number in bounds]
    trials = [*numbers, sum(numbers) / 2, math.inf, -math.inf]
    return any(
        all(COMPARISONS[operator](value, number) for operator, number in bounds)
        for value in trials
    )
