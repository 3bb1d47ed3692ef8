"""Shares with their confidence intervals, and a paired test."""

import math
from typing import Any, NamedTuple

from planproof.verifier.batch.summary import wilson


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(*self)

    def __str__(self) -> str:
        if self.value is None:
            return "-"
        low, high = (round(100 * end) for end in self.interval)
        return f"{self.part}/{self.whole} {self.value:.1%} [{low}-{high}]"

    def to_json(self) -> dict[str, Any]:
        low = high = None
        if self.whole:
            low, high = (round(end, 6) for end in self.interval)
        return {
            "count": self.part,
            "of": self.whole,
            "rate": self.value,
            "low": low,
            "high": high,
        }


def f_score(precision: Share, recall: Share) -> float | None:
    if recall.value is None:
        return None
    if not precision.value:
        return 0.0
    return 2 * precision.value * recall.value / (precision.value + recall.value)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the cases that just one of two checkers got
    right."""
    fewer = min(only_first, only_second)
    both = only_first + only_second
    if not fewer:
        return min(1.0, math.ldexp(2, -both))
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(fewer, both, 0.5)))
