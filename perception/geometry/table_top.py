"""The part of the table that one frame shows: its outline, its colour and how rough its
depth is."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import (
    LOWEST,
    Cloud,
    cloud_at,
    clusters,
    smoothed,
)
from planproof.perception.geometry.table import FARTHEST, no_table
from planproof.perception.workspace import Area

SAMPLES = 20_000
CELL = 0.025
BAND = 0.02
"""Points this near the plane are the table's."""
BUMP = 10
"""In spreads of the table's heights."""
FEWEST = 30
STRAY = 0.2
"""A separate surface in the plane that shows less than this share of the largest may be
another table."""


@dataclass(frozen=True, eq=False)
class TableTop:
    """Its outline is convex, because objects hide parts of it."""

    sides: Floats
    """a, b, c for each side, where ax + by + c is the distance outside it."""
    area: Area
    color: Floats
    roughness: float
    """The spread of the heights measured on it: noise and warp."""

    @property
    def lowest(self) -> float:
        """The least height that is not noise."""
        return max(LOWEST, 3 * self.roughness)

    def inset(self, points: Floats) -> Floats:
        """How far inside the outline each x, y is: negative outside."""
        sides = self.sides.astype(np.float32)
        outside = sides[:, :2] @ points[:, :2].T.astype(np.float32) + sides[:, 2:]
        return np.asarray(-outside.max(axis=0))

    def is_bump(self, cloud: Cloud) -> bool:
        """Whether those points are the table itself.

        Its depth is worst far away and in the corners.
        """
        low = np.quantile(cloud.points[:, 2], 0.95) < BUMP * self.roughness
        return bool(low and self.could_be(cloud.colors).mean() > 0.7)

    def could_be(self, colors: Floats) -> Mask:
        """Which colours are the table's own, in shade or glare."""
        totals = colors @ np.ones(3, np.float32) + 1
        own = self.color.sum() + 1
        tint = colors / totals[:, None] - self.color / own
        alike = np.sqrt(np.einsum("ij,ij->i", tint, tint)) < 0.08 + 6 / totals
        return np.asarray(alike & (totals > 0.4 * own))


def table_top(frame: Frame, table: Area | None) -> TableTop:
    """In a levelled frame.

    With no `table` to keep to, it reaches as far as the surface goes.
    """
    step = max(round((frame.depth.size / SAMPLES) ** 0.5), 1)
    rows, columns = (
        axis * step + 1 for axis in np.nonzero(frame.depth[1:-1:step, 1:-1:step])
    )
    cloud = cloud_at(frame, rows, columns, smoothed(frame.depth, rows, columns))
    x, y, z = cloud.points.T
    within = table.contains(x, y) if table else cloud.depth < FARTHEST
    cloud = cloud[(np.abs(z) < BAND) & within]
    if not len(cloud):
        raise no_table(table)
    roughness = 1.48 * float(np.median(np.abs(cloud.points[:, 2])))
    cloud = cloud[np.abs(cloud.points[:, 2]) < max(3 * roughness, 0.005)]
    if len(cloud) < 3:
        raise no_table(table)
    labels = clusters(cloud.points[:, :2], CELL)
    sizes = np.bincount(labels)
    belongs = sizes >= STRAY * sizes.max()
    largest = cloud.points[labels == sizes.argmax()]
    for label in np.flatnonzero(~belongs & (sizes >= FEWEST)):
        belongs[label] = _joined_out_of_sight(
            cloud.points[labels == label], largest, frame
        )
    cloud = cloud[belongs[labels]]
    flat = cloud.points[:, :2].astype(float)
    x1, y1 = flat.min(axis=0).tolist()
    x2, y2 = flat.max(axis=0).tolist()
    # Joggled, so that points on one line still have a hull.
    sides = ConvexHull(flat, qhull_options="QJ").equations
    return TableTop(
        sides,
        table or Area((x1, x2), (y1, y2)),
        np.median(cloud.colors, axis=0),
        roughness,
    )


def _joined_out_of_sight(piece: Floats, rest: Floats, frame: Frame) -> bool:
    """Whether only low things on the table part a piece from the rest, and no gap that
    shows the floor."""
    start = piece.mean(axis=0)
    end = rest[np.linalg.norm(rest - start, axis=1).argmin()]
    beyond = frame.depth_beyond(np.linspace(start, end, 40))
    return bool(np.mean((beyond < BAND) & (beyond > -0.35)) > 0.85)
