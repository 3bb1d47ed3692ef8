"""The shapes of categories, as signed distances."""

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from planproof.domains.category import LOBE, SIZES, Category
from planproof.perception.frame import Floats

UPRIGHT = np.eye(3)
ON_ITS_SIDE = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])
ON_ITS_EDGE = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Solid:
    """One category, in one size, resting one way."""

    category: Category
    size: str
    resting: Floats

    @cached_property
    def half(self) -> Floats:
        return np.array([side * SIZES[self.size] / 2 for side in self.category.size])

    @cached_property
    def surface(self) -> Floats:
        """Points spread over it, in its own frame."""
        steps = (-1, -0.5, 0, 0.5, 1)
        grid = itertools.product(steps, repeat=3)
        on_cube = [point for point in grid if max(map(abs, point)) == 1]
        points = np.array(on_cube) * self.half
        for _ in range(4):
            distance, normal = distance_and_normal(
                self.category.shape, points, self.half
            )
            points = points - distance[:, None] * normal
        return np.asarray(points)

    @property
    def has_flat_top(self) -> bool:
        return self.category.shape == "box" or (
            self.category.shape == "cylinder" and self.resting is UPRIGHT
        )

    @cached_property
    def resting_extent(self) -> Floats:
        return self.extent(self.resting)

    def extent(self, rotation: Floats) -> Floats:
        """Its size along x, y and z when turned so."""
        return np.asarray(np.ptp(self.surface @ rotation.T, axis=0))


@lru_cache(maxsize=64)
def solids_of(category: Category) -> list[Solid]:
    """Every size and way of resting that looks different."""
    length, width, height = category.size
    restings = [UPRIGHT]
    if category.shape == "ellipsoid":
        # It rolls until its shortest axis is upright.
        shortest = int(np.argmin([height, width, length]))
        restings = [(UPRIGHT, ON_ITS_EDGE, ON_ITS_SIDE)[shortest]]
    elif category.shape != "box" or length != height:
        restings.append(ON_ITS_SIDE)
    if category.shape == "box" and width not in (length, height):
        restings.append(ON_ITS_EDGE)
    pairs = itertools.product(SIZES, restings)
    return [Solid(category, size, resting) for size, resting in pairs]


def signed_distance(shape: str, points: Floats, half: Floats) -> Floats:
    """From points in a shape's own frame to its surface: negative inside.

    `half` broadcasts against them.
    """
    x, y, z = np.abs(points[..., 0]), np.abs(points[..., 1]), np.abs(points[..., 2])
    a, b, c = half[..., 0], half[..., 1], half[..., 2]
    if shape == "ellipsoid":
        x, y, z = (x / a) ** 2, (y / b) ** 2, (z / c) ** 2
        scale = np.sqrt(x + y + z) + 1e-9
        # The implicit function over its gradient: exact for a sphere, close near any
        # ellipsoid.
        return np.asarray(
            scale * (scale - 1) / (np.sqrt(x / a**2 + y / b**2 + z / c**2) + 1e-9)
        )
    if shape == "lobed":
        radius = np.minimum(LOBE * np.minimum(a, b), c)
        x, y, z = x - a + radius, y - b + radius, np.maximum(z - c + radius, 0)
        return np.asarray(np.sqrt(x * x + y * y + z * z) - radius)
    if shape == "cylinder":
        x, z = np.sqrt(x * x + y * y) - a, z - c
        y = np.minimum(x, z)
        outside = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(z, 0) ** 2)
    else:
        x, y, z = x - a, y - b, z - c
        outside = np.sqrt(
            np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2 + np.maximum(z, 0) ** 2
        )
    return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0))


def distance_and_normal(
    shape: str, points: Floats, half: Floats
) -> tuple[Floats, Floats]:
    step = 1e-4
    nudges = (
        (np.eye(4, 3, -1) * step)
        .astype(points.dtype)
        .reshape(4, *[1] * (points.ndim - 1), 3)
    )
    distances = signed_distance(shape, points + nudges, half)
    return distances[0], np.moveaxis(distances[1:] - distances[0], 0, -1) / step
