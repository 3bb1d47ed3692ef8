"""The points that stand above the table."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.scene import Box

LOWEST = 0.009
"""Clears the depth noise on a container's floor."""
CEILING = 1.3
"""The arm reaches no higher."""
GRAZING = 3.5
"""The steepest slope, in depth over width, at which a surface is still trusted."""

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points with the pixels that they came from."""

    rows: Indices
    columns: Indices
    depth: Floats
    points: Floats
    colors: Floats
    firm: Mask
    """False on a slope along the rays. A camera makes those up, between an edge and
    what is behind it."""

    def __getitem__(self, chosen: Mask | Indices) -> "Cloud":
        return Cloud(
            self.rows[chosen],
            self.columns[chosen],
            self.depth[chosen],
            self.points[chosen],
            self.colors[chosen],
            self.firm[chosen],
        )

    def __len__(self) -> int:
        return len(self.rows)

    def thinned(self, count: int) -> "Cloud":
        """At most so many of the points, the same ones each time."""
        if len(self) <= count:
            return self
        return self[np.random.default_rng(0).permutation(len(self))[:count]]

    @property
    def box(self) -> Box:
        rows, columns = self.rows, self.columns
        return (
            int(columns.min()),
            int(rows.min()),
            int(columns.max()) + 1,
            int(rows.max()) + 1,
        )


def joined(clouds: Sequence[Cloud]) -> Cloud:
    arrays = []
    for field in fields(Cloud):
        arrays.append(np.concatenate([getattr(cloud, field.name) for cloud in clouds]))
    return Cloud(*arrays)


def cloud_at(frame: Frame, rows: Indices, columns: Indices, depth: Floats) -> Cloud:
    """Those pixels, at a depth that is taken on trust."""
    points = frame.unproject(columns, rows, depth)
    colors = frame.color[rows, columns].astype(np.float32)
    return Cloud(rows, columns, depth, points, colors, np.ones(len(rows), bool))


def climb_of(frame: Frame) -> Floats:
    """How much each pixel's ray rises over a metre of depth."""
    height, width = frame.depth.shape
    up = frame.camera_to_base[2].astype(np.float32)
    columns = np.arange(width, dtype=np.float32)
    rows = np.arange(height, dtype=np.float32)[:, None]
    right = (columns - np.float32(frame.cx)) / np.float32(frame.fx)
    down = (rows - np.float32(frame.cy)) / np.float32(frame.fy)
    return np.asarray(right * up[0] + (down * up[1] + up[2]))


def raised_points(frame: Frame, lowest: float = LOWEST) -> Cloud:
    """Everything above the table's plane in a levelled frame, with its depth
    smoothed."""
    heights = climb_of(frame) * frame.depth + np.float32(frame.camera_to_base[2, 3])
    raised = (frame.depth > 0) & (heights > lowest - 0.002) & (heights < CEILING)
    rows, columns = (axis + 1 for axis in np.nonzero(raised[1:-1, 1:-1]))
    cloud = cloud_at(frame, rows, columns, smoothed(frame.depth, rows, columns))
    cloud.firm[:] = slope_is_gentle(frame, rows, columns)
    return cloud[cloud.points[:, 2] > lowest]


def smoothed(depth: Floats, rows: Indices, columns: Indices) -> Floats:
    """Average opposite neighbours in pairs, which keeps slopes, and leave out pairs
    that span an edge."""
    centre = depth[rows, columns]
    total, count = centre.copy(), np.ones_like(centre)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        one = depth[rows + down, columns + right]
        other = depth[rows - down, columns - right]
        is_straight = np.abs(one + other - 2 * centre) < 0.012
        usable = is_straight & (np.abs(one - other) < 0.016)
        total += (one + other) * usable
        count += 2 * usable
    return total / count


def slope_is_gentle(frame: Frame, rows: Indices, columns: Indices) -> Mask:
    """One level neighbour each way is enough: a true edge has a step on one side
    only."""
    centre = frame.depth[rows, columns]
    limit = GRAZING * centre / frame.fx + 0.003
    gentle = np.ones(centre.shape, bool)
    for down, right in ((0, 1), (1, 0)):
        one = frame.depth[rows + down, columns + right]
        other = frame.depth[rows - down, columns - right]
        gentle &= np.minimum(np.abs(one - centre), np.abs(other - centre)) < limit
    return gentle


def clusters(points: Floats, cell: float) -> Indices:
    """A number for each point, shared by those that hang together through neighbouring
    cells of a grid."""
    if not len(points):
        return np.zeros(0, np.intp)
    cells = tuple(((points - points.min(axis=0)) / cell).astype(int).T)
    grid = np.zeros([axis.max() + 1 for axis in cells], bool)
    grid[cells] = True
    return np.asarray(ndimage.label(grid, np.ones((3,) * grid.ndim))[0][cells], np.intp)


def pieces(cloud: Cloud, fewest: int) -> list[Cloud]:
    """The parts that hang together in the image, without specks."""
    if len(cloud) < fewest:
        return []
    labels = piece_labels(cloud)
    return [
        cloud[labels == label]
        for label in np.flatnonzero(np.bincount(labels) >= fewest)
    ]


def piece_labels(cloud: Cloud) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
    mask, top, left = as_image(cloud, 0)
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    return np.asarray(labels[cloud.rows - top, cloud.columns - left], np.intp)


def as_image(cloud: Cloud, border: int) -> tuple[Mask, int, int]:
    top, left = int(cloud.rows.min()) - border, int(cloud.columns.min()) - border
    mask = np.zeros(
        (cloud.rows.max() - top + border + 1, cloud.columns.max() - left + border + 1),
        bool,
    )
    mask[cloud.rows - top, cloud.columns - left] = True
    return mask, top, left
