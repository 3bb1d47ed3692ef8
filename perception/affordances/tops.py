"""Where a thing can stand on something with a wide top."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from planproof.perception.affordances.room import Spot
from planproof.perception.frame import Floats
from planproof.perception.geometry.body import column_tops, solid_points
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace

WIDE = 0.13
"""A top on which a disc of this diameter fits has room for several things."""
CELL = 0.01
LEVEL = 0.008
MOST_SPOTS, SPOT_SPACING = 8, 0.025


def has_wide_top(thing: SceneObject) -> bool:
    if thing.holds or min(thing.extent[:2]) < WIDE:
        return False
    if thing.body is None:
        return thing.flat_top
    return bool(2 * _plateau(thing)[1].max() >= WIDE)


def top_of(base: SceneObject) -> float:
    """The height at which things stand on it. A knob or a back wall may be higher."""
    if base.body and has_wide_top(base):
        return _plateau(base)[2]
    return base.top


def spots_on(
    thing: SceneObject, base: SceneObject, scene: Scene, workspace: Workspace
) -> list[Spot]:
    """Those that are free, from the middle of its top outwards."""
    if not has_wide_top(base):
        return [base.position[:2]]
    if base.body:
        points, inset, _ = _plateau(base)
    else:
        line = np.arange(-max(base.extent), max(base.extent), CELL)
        points = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
        points += base.position[:2]
        inset = -Footprint.of(base).distance(points)
    radius = Footprint.of(thing).radius
    is_free = (inset > 0.6 * radius) & workspace.work_area.contains(*points.T)
    for other in scene.objects:
        if other.on == base.name and other.name != thing.name:
            is_free &= Footprint.of(other).distance(points) > radius + CELL
    middle = points[inset > 0.9 * inset.max()].mean(axis=0)
    points = points[is_free]
    spots: list[Spot] = []
    while len(points) and len(spots) < MOST_SPOTS:
        x, y = points[np.linalg.norm(points - middle, axis=1).argmin()].tolist()
        spots.append((x, y))
        points = points[np.linalg.norm(points - (x, y), axis=1) > SPOT_SPACING]
    return spots


@lru_cache(maxsize=64)
def _plateau(thing: SceneObject) -> tuple[Floats, Floats, float]:
    """Its largest level area: x and y of each cell, how far that is from the area's
    edge, and the area's height.
    """
    tops = column_tops(solid_points(thing), CELL)
    heights = tops[:, 2]
    levels = np.arange(heights.min(), heights.max() + LEVEL, LEVEL / 2)
    is_level = np.abs(heights - levels[:, None]) < LEVEL
    own = tops[is_level[is_level.sum(axis=1).argmax()]]
    cells = np.floor(own[:, :2] / CELL).astype(int)
    corner = cells.min(axis=0) - 2
    area = np.zeros(cells.max(axis=0) - corner + 3, bool)
    area[tuple((cells - corner).T)] = True
    if thing.body and thing.body.hollow is None:
        # What stands on it hides some of it.
        area = ndimage.binary_fill_holes(area | ndimage.binary_closing(area))
    inset = (ndimage.distance_transform_edt(area)[area] - 0.5) * CELL
    points = (np.argwhere(area) + corner + 0.5) * CELL
    return points, inset, float(np.quantile(own[:, 2], 0.9))
