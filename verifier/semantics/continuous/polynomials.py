"""Polynomials in time, as lists of coefficients from the constant one up."""

from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from itertools import pairwise, zip_longest
from typing import Any

Polynomial = Sequence[Any]
"""Its coefficients are all exact, or all `Decimal`."""

DIGITS = Context(prec=60)
_HALVINGS = 170
_TOUCHING = Decimal("1e-30")
_SIMPLEST = 10**18
"""The largest denominator that is tried for a root."""


def total(first: Polynomial, second: Polynomial) -> Polynomial:
    return _trimmed([a + b for a, b in zip_longest(first, second, fillvalue=0)])


def negated(polynomial: Polynomial) -> Polynomial:
    return [-coefficient for coefficient in polynomial]


def product(
    first: Polynomial, second: Polynomial, terms: int | None = None
) -> Polynomial:
    """With `terms`, only so many of the lowest."""
    length = len(first) + len(second) - 1
    result = [0] * min(length, terms or length)
    for i, a in enumerate(first):
        for j, b in enumerate(second[: max(len(result) - i, 0)]):
            result[i + j] += a * b
    return _trimmed(result)


def quotient(top: Polynomial, bottom: Polynomial, terms: int) -> Polynomial:
    """The first terms of the power series. `bottom` must not be zero at time 0."""
    result: list[Any] = []
    for power in range(terms):
        rest = top[power] if power < len(top) else 0
        for other in range(1, min(power + 1, len(bottom))):
            rest -= bottom[other] * result[power - other]
        result.append(rest / bottom[0])
    return _trimmed(result)


def integral(rate: Polynomial, start: Any) -> Polynomial:
    terms = [start]
    for power, coefficient in enumerate(rate, 1):
        terms.append(coefficient / power if coefficient else 0)
    return _trimmed(terms)


def value_at(polynomial: Polynomial, time: Any) -> Any:
    value = 0
    for coefficient in reversed(polynomial):
        value = value * time + coefficient
    return value


def as_decimal(number: int | Fraction) -> Decimal:
    return DIGITS.divide(number.numerator, number.denominator)


def first_root(
    polynomial: Polynomial, horizon: Fraction
) -> tuple[Fraction, bool] | None:
    """The least time up to the horizon at which it is zero, and whether that is exact.

    It must not be zero at time 0. A root that is not exact has some 50 digits.
    """
    if len(polynomial) == 2:
        root = -Fraction(polynomial[0]) / polynomial[1]
        if 0 < root <= horizon:
            return root, True
        return None
    with localcontext(DIGITS):
        terms = list(map(as_decimal, polynomial))
        largest = max(map(abs, terms))
        roots = _roots([each / largest for each in terms], as_decimal(horizon))
    if not roots:
        return None
    root = Fraction(roots[0])
    simple = root.limit_denominator(_SIMPLEST)
    if value_at(polynomial, simple) == 0:
        return simple, True
    return root, False


def _roots(polynomial: Polynomial, horizon: Decimal) -> list[Decimal]:
    """In order. Between two turning points a polynomial has one root at most.

    So none is missed, however briefly it crosses zero, and nor is a touch.
    """
    while len(polynomial) > 1 and not polynomial[0]:
        polynomial = polynomial[1:]
    most_change = value_at([0, *map(abs, polynomial[1:])], horizon)
    if len(polynomial) < 2 or abs(polynomial[0]) > most_change + _TOUCHING:
        return []
    slope = [power * each for power, each in enumerate(polynomial)][1:]
    times = [Decimal(0), *_roots(slope, horizon), horizon]
    roots = []
    for early, late in pairwise(times):
        before, after = value_at(polynomial, early), value_at(polynomial, late)
        if abs(after) <= _TOUCHING:
            roots.append(late)
        elif before * after < 0 and early not in roots:
            roots.append(_bisected(polynomial, early, late, before > 0))
    return roots


def _bisected(
    polynomial: Polynomial, early: Decimal, late: Decimal, falls: bool
) -> Decimal:
    for _ in range(_HALVINGS):
        middle = (early + late) / 2
        if (value_at(polynomial, middle) > 0) == falls:
            early = middle
        else:
            late = middle
    return late


def _trimmed(terms: list[Any]) -> Polynomial:
    while len(terms) > 1 and not terms[-1]:
        terms.pop()
    return terms
