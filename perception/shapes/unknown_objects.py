"""Measure an object from its points alone, where no shape is known for it.

Heights are from the table.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from planproof.perception.frame import Floats
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.scene import Outline, SceneObject

CELL = 0.004
LEVEL = 0.004
"""Points this near the top belong to it."""


def footprint_of(points: Floats) -> Footprint:
    """The smallest rectangle around nearly all of the points, rounded if they leave its
    corners empty."""
    flat = points[:: len(points) // 1500 + 1, :2].astype(float)
    yaws = np.radians(np.arange(-45, 45, 1.5))
    lows, highs = np.quantile(turn(flat[:, None], -yaws), [0.005, 0.995], axis=0)
    best = int((highs - lows).prod(axis=-1).argmin())
    yaw, low, high = float(yaws[best]), lows[best], highs[best]
    x, y = turn((low + high) / 2, yaw).tolist()
    length, width = np.maximum(high - low, CELL).tolist()
    # Joggled, so that points on one line still have a hull.
    filled = ConvexHull(np.clip(turn(flat, -yaw), low, high), qhull_options="QJ").volume
    corners = (1 - np.pi / 4) * min(length, width) ** 2
    outline: Outline = "round" if length * width - filled > 0.6 * corners else "square"
    if width > length:
        return Footprint(
            (x, y), width, length, yaw - float(np.copysign(np.pi / 2, yaw)), outline
        )
    return Footprint((x, y), length, width, yaw, outline)


def with_height(thing: SceneObject, height: float) -> SceneObject:
    """Its top stays where it is."""
    position = (*thing.position[:2], thing.top - height / 2)
    return replace(thing, position=position, extent=(*thing.extent[:2], height))


def area(points: Floats) -> float:
    """How much of the table the points cover, in square metres."""
    cells = np.floor(points[:, :2] / CELL).astype(int)
    keys = cells @ np.array([1, 1 << 20])
    return len(np.unique(keys)) * CELL**2
