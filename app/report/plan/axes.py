"""Where a number lies along an axis, and the round ones to mark."""

import math
from typing import NamedTuple


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, low: float, high: float) -> "Axis":
        if high - low <= 1e-9 * max(1, abs(high)):
            return cls(low, low + max(1, abs(low) / 10))
        return cls(low, high)

    def share(self, value: float) -> float:
        """In per cent of its length."""
        return round(
            100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 3
        )

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Each one's share and label."""
        least = (self.high - self.low) / most
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(each * unit for each in (1, 2, 5, 10) if each * unit >= least)
        numbers = range(
            math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1
        )
        return [
            (self.share(number * step), f"{number * step:.9g}") for number in numbers
        ]
