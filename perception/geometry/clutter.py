"""What depth shows to stand tall, beyond the objects that were made out.

A tall thing near the camera may show only in part, or fit no shape. The arm has to keep
clear of it all the same, and of as much as it could hide.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from planproof.perception.detectors.masks import dilated
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.body import column_tops
from planproof.perception.geometry.cloud import slope_is_gentle
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, Vector
from planproof.perception.workspace import Area

TALL, TALLEST = 0.15, 0.5
CELL, RUNG = 0.03, 0.025
STRIDE = 3
FEWEST_POINTS = 8
BEHIND = 3
"""For how many cells a thing may go on, behind the side that shows."""
KNOWN, SEEN_PAST = 0.02, 0.01


def clutter(frames: Sequence[Frame], scene: Scene, table: Area) -> tuple[Vector, ...]:
    """x, y and the top of each column of the side `CELL`."""
    floor = scene.table_height
    points = np.vstack([_tall_points(frame, round(floor, 2)) for frame in frames])
    points = points[table.contains(points[:, 0], points[:, 1])]
    if not len(points):
        return ()
    cells = np.floor(points[:, :2] / CELL)
    _, labels, counts = np.unique(
        cells, axis=0, return_inverse=True, return_counts=True
    )
    points = points[counts[labels.ravel()] >= FEWEST_POINTS]
    if not len(points):
        return ()
    tops = column_tops(points, CELL)
    free_from = _free_from(tops[:, :2], frames, floor)
    is_cut = ~_is_free(tops + np.array([0, 0, 3 * RUNG]), frames) & (
        free_from > tops[:, 2] + 3 * RUNG
    )
    hangs = free_from < tops[:, 2] - TALL
    seeds = tops[(is_cut | ~_is_known(tops, scene)) & ~hangs]
    seeds = seeds[~_is_furniture(seeds, scene)]

    steps = np.indices((2 * BEHIND + 1,) * 2).reshape(2, -1).T - BEHIND
    own = np.floor(seeds[:, :2] / CELL)
    near = np.unique((own[:, None] + steps).reshape(-1, 2), axis=0)
    centres = (near + 0.5) * CELL
    heights = _free_from(centres, frames, floor)
    for cell, top in zip(own, seeds[:, 2], strict=True):
        is_it = (near == cell).all(axis=1)
        heights[is_it] = np.maximum(heights[is_it], top)
    columns = np.column_stack([centres, heights])[heights > floor + TALL]
    return tuple((x, y, z) for x, y, z in columns.tolist())


@lru_cache(maxsize=12)
def _tall_points(frame: Frame, floor: float) -> Floats:
    usable = frame.depth > 0
    if frame.robot is not None:
        usable &= ~dilated(frame.robot, round(frame.fx / 40))
    rows, columns = np.nonzero(usable[1:-1:STRIDE, 1:-1:STRIDE])
    rows, columns = rows * STRIDE + 1, columns * STRIDE + 1
    points = frame.unproject(columns, rows, frame.depth[rows, columns])
    is_tall = points[:, 2] > floor + TALL
    is_firm = slope_is_gentle(frame, rows[is_tall], columns[is_tall])
    return np.asarray(points[is_tall][is_firm])


def _is_free(points: Floats, frames: Sequence[Frame]) -> Mask:
    seen_past = [frame.depth_beyond(points) > SEEN_PAST for frame in frames]
    return np.asarray(np.any(seen_past, axis=0))


def _free_from(places: Floats, frames: Sequence[Frame], floor: float) -> Floats:
    """The least height at which some frame shows each place empty."""
    rungs = floor + np.arange(RUNG, TALLEST + RUNG / 2, RUNG)
    ladders = np.empty((len(places), len(rungs), 3))
    ladders[..., :2] = places[:, None]
    ladders[..., 2] = rungs
    return np.asarray(np.where(_is_free(ladders, frames), rungs, rungs[-1]).min(axis=1))


def _is_known(points: Floats, scene: Scene) -> Mask:
    known = np.zeros(len(points), bool)
    for thing in scene.objects:
        if thing.presence != "held":
            is_over = Footprint.of(thing).distance(points) < KNOWN
            known |= is_over & (points[:, 2] < thing.top + KNOWN)
    return known


def _is_furniture(points: Floats, scene: Scene) -> Mask:
    """A cabinet with drawers has been measured whole, however little of it shows now."""
    known = np.zeros(len(points), bool)
    for thing in scene.objects:
        if drawer := thing.drawer:
            front = drawer.front
            outline = front.strip(-front.depth, drawer.outermost(drawer.extension))
            is_low = points[:, 2] < scene.table_height + front.top + KNOWN
            known |= is_low & (outline.distance(points) < KNOWN)
    return known
