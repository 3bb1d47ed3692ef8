"""A state that can also tell what is true just after now, as its fluents move."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Binding,
    Compare,
    Fact,
    fluents_in,
)
from planproof.verifier.semantics.arithmetic import COMPARISONS, Undefined, calculate
from planproof.verifier.semantics.continuous.curves import Curves, ratio_of
from planproof.verifier.semantics.continuous.polynomials import (
    Polynomial,
    as_decimal,
    first_root,
    value_at,
)
from planproof.verifier.semantics.state import FALSE, TRUE, State
from planproof.verifier.semantics.task import PlanningTask

NEGLIGIBLE = Fraction(1, 10**20)
_EXACT_BITS = 256
_CREEPING = Fraction(1, 10**12)


class MovingState(State):
    """Once `is_rounded`, numbers that differ by a `NEGLIGIBLE` amount are equal.

    A fluent that only creeps towards a number is the exception: it is never there.

    While it looks ahead, it keeps each difference that it is asked to compare. All its
    answers then hold until the first of those is zero.
    """

    def __init__(self, task: PlanningTask) -> None:
        super().__init__(task)
        self.is_rounded = False
        self._integrated: set[Fact] = set()
        self._creeping: set[Fact] = set()
        self.on_a_boundary = False
        """Set when a comparison's two sides are found equal."""
        self._differences: set[tuple[Fraction, ...]] = set()

    def look_ahead(self, curves: Mapping[Fact, Polynomial]) -> None:
        """With no curves, it answers for now again."""
        self.ahead = curves
        self._differences = set()
        self.changed()

    def move(self, curves: Curves, most: Fraction) -> Fraction:
        """Move on while all answers hold, and return for how long."""
        span = min(most, curves.reach or most)
        is_exact = curves.reach is None
        is_root_exact = True
        for difference in self._differences:
            root = first_root(difference, span)
            if root and root[0] < span - NEGLIGIBLE:
                span, is_root_exact = root
        self.is_rounded |= not (is_exact and is_root_exact)
        self._integrated |= curves.integrated
        for fluent, curve in curves.of.items():
            self.values[fluent] = self._short(value_at(curve, span))
            if fluent in curves.integrated and max(map(abs, curve[1:])) < _CREEPING:
                self._creeping.add(fluent)
            else:
                self._creeping.discard(fluent)
        self.look_ahead({})
        return span

    def _short(self, value: Fraction) -> Fraction:
        if value.denominator.bit_length() <= _EXACT_BITS:
            return value
        self.is_rounded = True
        return Fraction(as_decimal(value))

    def compare(self, comparison: Compare, binding: Binding, positive: bool) -> int:
        difference = Arithmetic("-", (comparison.left, comparison.right))
        fluents = {each.ground(binding) for each in fluents_in(difference)}
        integrated = fluents & self._integrated
        is_creeping = len(integrated) == 1 and integrated <= self._creeping
        least = NEGLIGIBLE if self.is_rounded and not is_creeping else 0
        try:
            if is_creeping or not fluents.isdisjoint(self.ahead):
                top, bottom = ratio_of(difference, binding, self._curve)
                sign = self._sign(top, least) * self._sign(bottom, least)
            else:
                sign = self._sign([calculate(difference, binding, self.value)], least)
        except Undefined:
            return FALSE
        self.on_a_boundary |= sign == 0
        if COMPARISONS[comparison.operator](sign, 0) == positive:
            return TRUE
        return FALSE

    def _curve(self, fluent: Fact) -> Polynomial:
        return list(map(Fraction, self.ahead.get(fluent) or [self.value(fluent) or 0]))

    def _sign(self, polynomial: Polynomial, least: Fraction | int) -> int:
        """Just after now: that of its lowest term that is not zero."""
        for power, coefficient in enumerate(polynomial):
            if abs(coefficient) > least:
                if power + 1 < len(polynomial):
                    self._differences.add(tuple(polynomial[power:]))
                return 1 if coefficient > 0 else -1
        return 0
