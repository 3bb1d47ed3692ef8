"""The dimensions of a cell that facts are measured against."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Area:
    """A rectangle in the robot's base frame."""

    x: tuple[float, float]
    y: tuple[float, float]

    def contains(
        self, x: ArrayLike, y: ArrayLike, slack: float = 0.0
    ) -> NDArray[np.bool_]:
        """Whether each point is inside, or at most `slack` outside."""
        x, y = np.asarray(x), np.asarray(y)
        along = (x >= self.x[0] - slack) & (x <= self.x[1] + slack)
        return np.asarray(along & (y >= self.y[0] - slack) & (y <= self.y[1] + slack))

    def __str__(self) -> str:
        (x1, x2), (y1, y2) = self.x, self.y
        return f"x {x1:.2f} to {x2:.2f}, y {y1:.2f} to {y2:.2f}"


@dataclass(frozen=True)
class KeepOut:
    """A box in the base frame that no part of the arm may enter, nor what it holds."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float]
    name: str = ""

    @property
    def label(self) -> str:
        if self.name:
            return f"the keep-out box {self.name!r}"
        return f"the keep-out box at {Area(self.x, self.y)}"

    def contains(self, point: tuple[float, float, float]) -> bool:
        spans = self.x, self.y, self.z
        return all(
            low <= at <= high for at, (low, high) in zip(point, spans, strict=True)
        )

    @property
    def corners(self) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
        return (self.x[0], self.y[0], self.z[0]), (self.x[1], self.y[1], self.z[1])


@dataclass(frozen=True)
class Hand:
    """By default, a Franka Hand as it is delivered."""

    max_opening: float = 0.08
    finger_width: float = 0.0175
    finger_thickness: float = 0.0152
    tip_below_grip: float = 0.0095
    """How far the fingertips reach past the grip point."""
    palm_above_grip: float = 0.0374
    palm: tuple[float, float] = (0.064, 0.204)
    """Across and along the direction in which the fingers close."""
    camera_reach: float = 0.08
    """How far a wrist camera sticks out in front of the palm, from the grip point."""


STOCK_HAND = Hand()
SLIM_HAND = Hand(
    finger_width=0.016,
    finger_thickness=0.006,
    tip_below_grip=0.008,
    palm_above_grip=0.082,
)
"""With thin fingers, 45 mm longer than the stock ones, that reach between cans."""


@dataclass(frozen=True)
class Workspace:
    """Where the camera looks, where the arm may work, and with what."""

    table: Area = Area((0.20, 0.92), (-0.55, 0.55))
    work_area: Area = Area((0.30, 0.70), (-0.38, 0.38))
    hand: Hand = STOCK_HAND
    position_error: float = 0.008
    """How far off a measured position may be. A thing on the work area's edge counts as
    inside it."""
    table_height: float = 0.0
    """As the user gave it. No motion goes lower, whatever a camera measures."""
    keep_out: tuple[KeepOut, ...] = ()
