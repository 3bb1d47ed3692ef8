"""The places on the table where an object could stand without any frame showing it."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import ndimage

from planproof.domains.category import WALL
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.table_top import TableTop
from planproof.perception.scene import SceneObject

CELL = 0.004
TILE = 0.2
"""A blind area that is longer than this is reported as several spots."""

Spot = tuple[float, float]


def blind_spots(
    frames: Sequence[Frame],
    top: TableTop,
    things: Iterable[SceneObject],
    radius: float,
    within_edge: bool,
) -> tuple[Spot, ...]:
    """Where a ball of that radius could hide from levelled frames.

    The table is its whole area, or `within_edge` only as much of it as is seen.
    """
    x = np.arange(*top.area.x, CELL)
    y = np.arange(*top.area.y, CELL)
    heights = np.full((len(x), len(y)), radius + WALL)
    cells = np.stack([*np.meshgrid(x, y, indexing="ij"), heights], axis=-1)
    unseen = np.ones(heights.shape, bool)
    for frame in frames:
        unseen[unseen] = ~(frame.depth_beyond(cells[unseen]) > 0.006)
    if within_edge:
        unseen[unseen] = top.inset(cells[unseen]) > 0
    for thing in things:
        distance = Footprint.of(thing).distance(cells[unseen])
        if thing.holds:
            unseen[unseen] = np.abs(distance + WALL / 2) > WALL
        else:
            unseen[unseen] = distance > 0
    return _spots(cells, ndimage.binary_opening(unseen, _disc(radius - 0.002)))


def _disc(radius: float) -> Mask:
    steps = int(radius / CELL)
    return np.asarray(
        np.hypot(*np.mgrid[-steps : steps + 1, -steps : steps + 1]) <= steps + 0.2
    )


def _spots(cells: Floats, blind: Mask) -> tuple[Spot, ...]:
    labels, count = ndimage.label(blind)
    spots = []
    for label in range(1, count + 1):
        area = cells[labels == label][:, :2]
        tiles = ((area - area.min(axis=0)) // TILE).astype(int)
        for tile in np.unique(tiles, axis=0):
            part = area[(tiles == tile).all(axis=1)]
            # The middle of a bent area is not in it.
            x, y = part[np.linalg.norm(part - part.mean(axis=0), axis=1).argmin()]
            spots.append((float(x), float(y)))
    return tuple(spots)
