"""Measure an object from its points alone, where no shape is known for it. Heights are from the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from planproof.perception.color.names import name_color
from planproof.perception.frame import Floats
from planproof.perception.geometry.cloud import LOWEST, Cloud
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.geometry.support import CONTACT, floor_at
from planproof.perception.scene import Outline, SceneObject
from planproof.perception.shapes.containers import fitted_to_wall

CELL = 0.004
LEVEL = 0.004
"""Points this near the top belong to it."""
RIM = 0.012
LID = 0.5
"""With more than this share of its middle at the rim's height, a container is shut or upside down."""


def footprint_of(points: Floats) -> Footprint:
    """The smallest rectangle around nearly all of the points, rounded if they leave its corners empty."""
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


def lump(cloud: Cloud, category: str | None) -> SceneObject:
    """It reaches down to the table, until `lowered_onto` finds what it stands on."""
    outline, heights = footprint_of(cloud.points), cloud.points[:, 2]
    peak = float(np.quantile(heights, 0.98))
    cap = heights > peak - LEVEL
    flat = area(cloud.points[cap]) > 0.6 * outline.length * outline.width
    top = float(np.median(heights[cap])) if flat else peak
    color = name_color(cloud.colors[cap] if flat else cloud.colors)
    position, extent = (*outline.centre, top / 2), (outline.length, outline.width, top)
    return SceneObject(
        "", category, color, None, position, extent, outline.yaw, outline.outline, flat
    )


def vessel(cloud: Cloud, category: str) -> SceneObject | None:
    """An open container, or None if the points close it at the top."""
    outline = footprint_of(cloud.points)
    wall = cloud[outline.distance(cloud.points) > -RIM]
    # The rim is as high as most of the wall is, whatever leans on it.
    x, y = (wall.points[:, :2] - outline.centre).T
    sectors = np.floor(np.arctan2(y, x) / np.pi * 12)
    top = float(
        np.median(
            [
                np.quantile(wall.points[sectors == each, 2], 0.95)
                for each in np.unique(sectors)
            ]
        )
    )
    high = cloud[np.abs(cloud.points[:, 2] - top) < 2 * LEVEL]
    inset = outline.width / 4
    middle = high.points[outline.distance(high.points) < -inset]
    if not len(high) or area(middle) > LID * (outline.length - 2 * inset) * (
        outline.width - 2 * inset
    ):
        return None
    outline, color = fitted_to_wall(outline, high, top), name_color(high.colors)
    position, extent = (*outline.centre, top / 2), (outline.length, outline.width, top)
    return SceneObject(
        "",
        category,
        color,
        None,
        position,
        extent,
        outline.yaw,
        outline.outline,
        holds=True,
    )


def lowered_onto(
    thing: SceneObject, lowest: float, others: Sequence[SceneObject]
) -> SceneObject:
    """With its underside on what is below its middle. `lowest` is the height of its lowest point in view."""
    tops = [
        each.top
        for each in others
        if not each.holds
        and each.top < min(lowest + CONTACT, thing.top - LOWEST)
        and Footprint.of(each).distance(thing.position) < 0
    ]
    ground = max(
        [floor_at(thing.position, (each for each in others if each.holds)), *tops]
    )
    return with_height(thing, thing.top - ground)


def with_height(thing: SceneObject, height: float) -> SceneObject:
    """Its top stays where it is."""
    position = (*thing.position[:2], thing.top - height / 2)
    return replace(thing, position=position, extent=(*thing.extent[:2], height))


def area(points: Floats) -> float:
    """How much of the table the points cover, in square metres."""
    return (
        len(
            np.unique(
                np.floor(points[:, :2] / CELL).astype(int) @ np.array([1, 1 << 20])
            )
        )
        * CELL**2
    )
