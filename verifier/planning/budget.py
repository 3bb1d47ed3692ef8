"""The two ways in which planning ends without an answer."""

import time


class GaveUp(Exception):
    """Time or room ran out. The argument is the reason."""


class Unsupported(Exception):
    """The task cannot be put in STRIPS. The argument is the reason."""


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

    def passed(self) -> GaveUp:
        return GaveUp(f"no plan was found within {self._seconds:g} s")
