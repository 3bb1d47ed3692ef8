"""An object's shape as points, for things that no category has a shape for."""

from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.geometry.hollow import Hollow
from planproof.perception.scene import SceneObject

COLUMN = 0.005
"""The spacing of the points that fill the space under what was seen."""


@dataclass(frozen=True, eq=False)
class Body:
    """In the object's own frame: from its centre, with x along its yaw.

    It moves with the object.
    """

    surface: Floats
    """What was seen, and the far side where that is hidden and the near side's mirror
    image fits."""
    solid: Floats
    """The surface, with walls from its outline down to what it stands on."""
    balance: Floats
    """x and y of its centre of mass, were it of one density."""
    hollow: Hollow | None


def body_of(points: Floats, thing: SceneObject, hollow: Hollow | None) -> Body:
    """From points and a hollow in the frame that `thing` is in."""
    local = to_local(points, thing)
    bottom = -thing.extent[2] / 2
    tops = column_tops(local)
    balance = np.average(
        tops[:, :2], axis=0, weights=np.maximum(tops[:, 2] - bottom, 1e-3)
    )
    if hollow:
        centre = to_local(np.array([*hollow.centre, hollow.rim]), thing)
        rim = to_local(hollow.opening, thing)
        hollow = Hollow(
            centre[:2], rim, float(centre[2]), hollow.floor - thing.position[2]
        )
        balance = centre[:2]
    return Body(
        local,
        np.vstack([voxels(local, COLUMN), _walls(tops, bottom, hollow)]),
        balance,
        hollow,
    )


def to_local(points: Floats, thing: SceneObject) -> Floats:
    offsets = points - np.array(thing.position[: points.shape[-1]])
    return np.concatenate([turn(offsets, -thing.yaw), offsets[..., 2:]], axis=-1)


def to_base(points: Floats, thing: SceneObject) -> Floats:
    """Of x, y and z, or of x and y."""
    turned = np.concatenate([turn(points, thing.yaw), points[..., 2:]], axis=-1)
    return np.asarray(turned + thing.position[: points.shape[-1]])


def solid_points(thing: SceneObject) -> Floats:
    """In the base frame. Without a body, they lie on the prism over its footprint."""
    if thing.body:
        return to_base(thing.body.solid, thing)
    outline = Footprint.of(thing)
    rings = [
        outline.centre + share * (outline.border() - outline.centre)
        for share in (1, 0.66, 0.33)
    ]
    lid = np.column_stack([np.vstack(rings), np.full(3 * len(rings[0]), thing.top)])
    return np.vstack([lid, _down_from(lid[: len(rings[0])], thing.bottom)])


def voxels(points: Floats, size: float) -> Floats:
    return np.asarray(points[one_in_each_cell(points, size)])


def one_in_each_cell(points: Floats, size: float) -> np.ndarray:
    """The index of the first point in each cell of a grid."""
    cells = np.floor(points / size).astype(np.int64) + 2**19
    keys = cells @ (2 ** (20 * np.arange(cells.shape[1])))
    return np.unique(keys, return_index=True)[1]


def column_tops(points: Floats, size: float = COLUMN) -> Floats:
    """The highest point over each cell."""
    ordered = points[np.argsort(-points[:, 2], kind="stable")]
    return np.asarray(ordered[one_in_each_cell(ordered[:, :2], size)])


def _walls(tops: Floats, bottom: float, hollow: Hollow | None) -> Floats:
    cells = np.floor(tops[:, :2] / COLUMN).astype(int)
    cells -= cells.min(axis=0) - 1
    heights = np.full(cells.max(axis=0) + 2, bottom)
    x, y = cells.T
    heights[x, y] = tops[:, 2]
    beside = np.minimum.reduce(
        [heights[x - 1, y], heights[x + 1, y], heights[x, y - 1], heights[x, y + 1]]
    )
    is_edge = tops[:, 2] - beside > 3 * COLUMN
    if hollow:
        # A bowl's wall slopes in under its rim, so a wall straight down would make it
        # seem thick.
        is_edge &= tops[:, 2] < hollow.rim - 2 * COLUMN
    return _down_from(tops[is_edge], bottom)


def _down_from(tops: Floats, bottom: float) -> Floats:
    drops = np.arange(1, 40) * 2 * COLUMN
    below = tops[:, None] - drops[:, None] * np.array([0, 0, 1])
    return np.asarray(below[below[..., 2] > bottom])
