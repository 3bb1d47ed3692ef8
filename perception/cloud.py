"""The points that stand above the table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.workspace import Area

LOWEST = 0.009
"""Clears the depth noise on a container's floor."""
HIGHEST = 0.33
"""Above this is the arm."""
OVERHANG = 0.03

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points with the pixels that they came from."""

    rows: Indices
    columns: Indices
    depth: Floats
    points: Floats
    colors: Floats

    def __getitem__(self, chosen: Mask | Indices) -> "Cloud":
        parts = (self.rows, self.columns, self.depth, self.points, self.colors)
        return Cloud(*(part[chosen] for part in parts))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.rows)

    def thinned(self, count: int) -> "Cloud":
        """At most so many of the points, the same ones each time."""
        return self[np.random.default_rng(0).permutation(len(self))[:count]] if len(self) > count else self


def raised_points(frame: Frame, table: Area) -> Cloud:
    """Everything above the table in a levelled frame, with its depth smoothed."""
    height, width = frame.depth.shape
    up = frame.camera_to_base[2].astype(np.float32)
    right = (np.arange(width, dtype=np.float32) - frame.cx) / frame.fx
    down = (np.arange(height, dtype=np.float32)[:, None] - frame.cy) / frame.fy
    heights = (right * up[0] + down * up[1] + up[2]) * frame.depth + up[3]
    raised = (frame.depth > 0) & (heights > LOWEST - 0.002) & (heights < HIGHEST)
    rows, columns = (axis + 1 for axis in np.nonzero(raised[1:-1, 1:-1]))
    depth = _smoothed(frame.depth, rows, columns)
    points = frame.unproject(columns, rows, depth)
    cloud = Cloud(rows, columns, depth, points, frame.color[rows, columns].astype(np.float32))
    return cloud[(points[:, 2] > LOWEST) & table.contains(points[:, 0], points[:, 1], OVERHANG)]


def _smoothed(depth: Floats, rows: Indices, columns: Indices) -> Floats:
    """Average opposite neighbours in pairs, which keeps slopes, and leave out pairs that span an edge."""
    centre = depth[rows, columns]
    total, count = centre.copy(), np.ones_like(centre)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        one, other = depth[rows + down, columns + right], depth[rows - down, columns - right]
        usable = (np.abs(one + other - 2 * centre) < 0.012) & (np.abs(one - other) < 0.016)
        total += (one + other) * usable
        count += 2 * usable
    return total / count
