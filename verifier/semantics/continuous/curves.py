"""How the fluents move while a set of rates applies.

Where the solution is a polynomial in time, it is exact and holds for ever. Any other is
a Taylor series, which holds for a while.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Binding,
    Expression,
    Fact,
    Fluent,
    fluents_in,
    form,
)
from planproof.verifier.pddl.durative import DURATION, ELAPSED
from planproof.verifier.pddl.effects import Update
from planproof.verifier.semantics.arithmetic import Undefined, exact
from planproof.verifier.semantics.continuous.polynomials import (
    DIGITS,
    Polynomial,
    as_decimal,
    integral,
    negated,
    product,
    quotient,
    total,
)
from planproof.verifier.semantics.events import Event

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_TERMS = 30
_ERROR = Decimal("1e-28")
"""Of one series, as a share of how far its fluent moves."""
_HIGHEST_DEGREE = 60
_SETTLED = Decimal("1e-45")

Ratio = tuple[Polynomial, Polynomial]


class Rate(NamedTuple):
    """One continuous effect. Its `owner` is a step's start, or stands for a process."""

    owner: Event
    effect: Update
    binding: Binding

    @property
    def fluent(self) -> Fact:
        return self.effect.fluent.ground(self.binding)


class UndefinedRate(Exception):
    def __init__(self, rate: Rate, reason: Undefined) -> None:
        self.rate = rate
        self.reason = reason


class Curves(NamedTuple):
    """Each moving fluent as a polynomial in the time from now.

    They hold for `reach`, or for ever if that is None.
    """

    of: Mapping[Fact, Polynomial]
    reach: Fraction | None = None
    integrated: frozenset[Fact] = frozenset()
    """The fluents that are no polynomials."""


def ratio_of(
    expression: Expression,
    binding: Binding,
    read: Callable[[Fact], Polynomial],
    number: Callable[[Any], Any] = Fraction,
    terms: int | None = None,
) -> Ratio:
    """The expression over time. Raises `Undefined`."""
    if isinstance(expression, Fluent):
        return read(expression.ground(binding)), [number(1)]
    if not isinstance(expression, Arithmetic):
        return [number(exact(expression))], [number(1)]
    operands = [
        ratio_of(each, binding, read, number, terms) for each in expression.operands
    ]
    if len(operands) == 1:
        return negated(operands[0][0]), operands[0][1]
    return reduce(lambda a, b: _combined(expression.operator, a, b, terms), operands)


def _combined(operator: str, left: Ratio, right: Ratio, terms: int | None) -> Ratio:
    (a, b), (c, d) = left, right
    if operator == "/":
        if not any(c):
            raise Undefined("it divides by zero")
        c, d = d, c
    if operator in "*/":
        top = product(a, c, terms)
    else:
        second = product(c, b, terms)
        if operator == "-":
            second = negated(second)
        top = total(product(a, d, terms), second)
    bottom = product(b, d, terms)
    if len(bottom) == 1 and bottom[0] not in (0, 1):
        return [each / bottom[0] for each in top], [bottom[0] / bottom[0]]
    return top, bottom


def curves_of(rates: Iterable[Rate], values: Mapping[Fact, Number]) -> Curves:
    """Rates on one fluent add up. Raises `UndefinedRate`."""
    pending: dict[Fact, list[Rate]] = defaultdict(list)
    for rate in rates:
        for fluent in (rate.fluent, *_reads(rate)):
            if fluent not in values:
                raise UndefinedRate(rate, Undefined(f"{form(*fluent)} has no value"))
        pending[rate.fluent].append(rate)
    curves: dict[Fact, Polynomial] = {}
    count = -1
    while count != len(curves):
        count = len(curves)
        for fluent, own in list(pending.items()):
            is_next = all(pending.keys().isdisjoint(_reads(rate)) for rate in own)
            if is_next and (curve := _exact_curve(fluent, own, curves, values)):
                curves[fluent] = curve
                del pending[fluent]
    reach = None
    if pending:
        with localcontext(DIGITS):
            series = _series(pending, curves, values)
            series = {
                each: terms for each, terms in series.items() if not _has_settled(terms)
            }
            reaches = list(filter(None, map(_reach, series.values())))
        reach = min(reaches, default=None)
        for fluent, (_, *higher) in series.items():
            curves[fluent] = [values[fluent], *map(Fraction, higher)]
    moving = {fluent: curve for fluent, curve in curves.items() if len(curve) > 1}
    return Curves(moving, reach, frozenset(pending))


def _reads(rate: Rate) -> list[Fact]:
    fluents = fluents_in(rate.effect.amount)
    return [
        each.ground(rate.binding) for each in fluents if each not in (ELAPSED, DURATION)
    ]


def _rate_over_time(
    rate: Rate,
    curves: Mapping[Fact, Polynomial],
    values: Mapping[Fact, Number],
    number: Callable[[Any], Any],
    terms: int | None = None,
) -> Ratio:
    """The amount is in proportion to `#t`, so the rate is its value for one unit."""
    own = {(ELAPSED.function,): 1, (DURATION.function,): rate.owner.duration}

    def read(fluent: Fact) -> Polynomial:
        if fluent in own:
            return [number(own[fluent])]
        return curves.get(fluent) or [number(values[fluent])]

    try:
        top, bottom = ratio_of(rate.effect.amount, rate.binding, read, number, terms)
    except Undefined as reason:
        raise UndefinedRate(rate, reason) from None
    if not bottom[0]:
        raise UndefinedRate(rate, Undefined("it divides by zero"))
    if rate.effect.operator == "decrease":
        return negated(top), bottom
    return top, bottom


def _exact_curve(
    fluent: Fact,
    rates: Sequence[Rate],
    curves: Mapping[Fact, Polynomial],
    values: Mapping[Fact, Number],
) -> Polynomial | None:
    """None if it is no polynomial."""
    speed: Polynomial = [0]
    for rate in rates:
        top, bottom = _rate_over_time(rate, curves, values, Fraction)
        if len(bottom) > 1 or len(top) > _HIGHEST_DEGREE:
            return None
        speed = total(speed, top)
    return integral(speed, values[fluent])


def _series(
    rates: Mapping[Fact, Sequence[Rate]],
    known: Mapping[Fact, Polynomial],
    values: Mapping[Fact, Number],
) -> dict[Fact, Polynomial]:
    """By Picard's iteration, each round of which gets one more term right."""
    curves: dict[Fact, Polynomial] = {}
    for fluent, curve in known.items():
        curves[fluent] = list(map(as_decimal, curve))
    for terms in range(1, _TERMS):
        better = {}
        for fluent, own in rates.items():
            speed: Polynomial = [0]
            for rate in own:
                top, bottom = _rate_over_time(rate, curves, values, as_decimal, terms)
                if len(bottom) > 1:
                    top = quotient(top, bottom, terms)
                speed = total(speed, top[:terms])
            better[fluent] = integral(speed, as_decimal(values[fluent]))
        curves.update(better)
    return better


def _has_settled(series: Polynomial) -> bool:
    """It is then held just short of where it tends, which it must never reach."""
    least = max(abs(series[0]) * _SETTLED, _SETTLED**2)
    return all(abs(each) < least for each in series[1:])


def _reach(series: Polynomial) -> Fraction | None:
    """How long its last terms stay negligible beside its first. None if it has ended."""
    sizes = [(power, abs(each)) for power, each in enumerate(series) if power and each]
    last = [(power, size) for power, size in sizes if power >= _TERMS - 6]
    first = [(power, size) for power, size in sizes if power < _TERMS - 6][:3]
    if not last:
        return None
    rough = Context(prec=3)
    reaches = []
    for high, late in last[-2:]:
        shares = [(_ERROR * size / late, high - low) for low, size in first or [(0, 1)]]
        reaches.append(
            max(
                rough.power(rough.plus(share), rough.divide(1, gap))
                for share, gap in shares
            )
        )
    return Fraction(min(reaches))
