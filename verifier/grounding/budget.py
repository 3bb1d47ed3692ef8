"""The two ways in which planning ends without an answer."""

import time


class GaveUp(Exception):
    """Time or room ran out. The argument is the reason."""


class Unsupported(Exception):
    """A planner cannot take the task. The argument is the reason."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises `GaveUp` if there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise self.passed()
        return left

    def spare(self) -> float:
        """The seconds that remain, which may be none."""
        return max(0.0, self._end - time.monotonic())

    def passed(self) -> GaveUp:
        return GaveUp(f"no plan was found within {round(self._seconds, 1):g} s")
