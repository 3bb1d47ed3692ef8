"""An object's outline on the table, and distances to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from planproof.perception.frame import Floats
from planproof.perception.scene import Outline, SceneObject


@dataclass(frozen=True)
class Footprint:
    """A rectangle, or a round outline: a disc, drawn out into a stadium where it is
    longer than wide."""

    centre: tuple[float, float]
    length: float
    width: float
    yaw: float
    outline: Outline

    @classmethod
    def of(cls, thing: SceneObject) -> "Footprint":
        return cls(
            thing.position[:2],
            thing.extent[0],
            thing.extent[1],
            thing.yaw,
            thing.outline,
        )

    @property
    def corner_radius(self) -> float:
        if self.outline == "round":
            return min(self.length, self.width) / 2
        return 0.0

    @property
    def radius(self) -> float:
        """Of the smallest disc around it."""
        corner = self.corner_radius
        return (
            float(np.hypot(self.length / 2 - corner, self.width / 2 - corner)) + corner
        )

    def distance(self, points: ArrayLike) -> Floats:
        """From each x, y to the outline: negative inside."""
        local = turn(np.asarray(points)[..., :2] - self.centre, -self.yaw)
        x = np.abs(local[..., 0]) - self.length / 2 + self.corner_radius
        y = np.abs(local[..., 1]) - self.width / 2 + self.corner_radius
        outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
        return np.asarray(
            outside + np.minimum(np.maximum(x, y), 0) - self.corner_radius
        )

    def span(self, direction: float) -> float:
        """Its width when measured along that direction."""
        angle = direction - self.yaw
        corner = 2 * self.corner_radius
        along = (self.length - corner) * np.cos(angle)
        across = (self.width - corner) * np.sin(angle)
        return float(abs(along) + abs(across) + corner)

    def border(self, count: int = 64) -> Floats:
        """Points around the outline."""
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        rays = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        half = np.array([self.length, self.width]) / 2
        if self.outline == "square":
            local = rays / np.abs(rays).max(axis=-1, keepdims=True) * half
        else:
            corner = self.corner_radius
            local = rays * corner + np.sign(rays.round(9)) * (half - corner)
        return np.asarray(turn(local, self.yaw) + self.centre)

    def gap(self, other: "Footprint") -> float:
        """The space between two outlines: negative where they overlap."""
        mine = np.vstack([self.border(), self.centre])
        theirs = np.vstack([other.border(), other.centre])
        return float(min(self.distance(theirs).min(), other.distance(mine).min()))


def turn(points: Floats, angle: ArrayLike) -> Floats:
    """Rotate x, y about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = points[..., 0], points[..., 1]
    return np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def tightest_yaw(flat: Floats, step: float = 2.0) -> float:
    """Along the longer side of the smallest rectangle round the points, to within
    `step` degrees."""
    yaws = np.radians(np.arange(-44, 46, step))
    turned = turn(flat[:: len(flat) // 600 + 1], -yaws[:, None])
    sides = np.ptp(np.quantile(turned, [0.01, 0.99], axis=1), axis=0)
    best = int(sides.prod(axis=1).argmin())
    if sides[best, 0] >= sides[best, 1]:
        return float(yaws[best])
    return float(yaws[best] - np.copysign(np.pi / 2, yaws[best]))
