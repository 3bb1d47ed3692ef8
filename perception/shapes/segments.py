"""The points that belong to each mask, despite ragged edges and holes in the depth."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, spatial

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import Cloud, Indices, cloud_at, clusters
from planproof.perception.naming.colors import same_color

EDGE = 3
"""Pixels by which a mask's edge may be wrong, either way."""
REACH = 0.005
"""A point at the edge belongs to the object if it is this near an inner point, or has its colour."""
VOXEL = 0.008
STRAY = 0.15
"""Points that hang together, apart from the rest, and are fewer than this share of it, are another's."""


def exclusive(masks: Sequence[Mask]) -> list[Mask]:
    """A pixel goes to the smallest mask that has it, since a container's often covers its contents."""
    if not masks:
        return []
    owner = np.full(masks[0].shape, -1)
    for index in np.argsort([-int(mask.sum()) for mask in masks], kind="stable"):
        owner[masks[index]] = index
    return [owner == index for index in range(len(masks))]


def points_under(mask: Mask, others: Mask, cloud: Cloud, frame: Frame) -> Indices:
    """Which of the raised points are the object's. `others` is what other masks cover.

    The table is not among the points, so a mask that spills onto it does no harm.
    """
    inner = _inner(mask)
    core = np.flatnonzero(inner[cloud.rows, cloud.columns])
    # A thin object is all edge.
    if len(core) < 0.3 * len(every := np.flatnonzero(mask[cloud.rows, cloud.columns])):
        core = every
    if not len(core):
        return core
    core = core[_together(cloud.points[core])]
    around = np.flatnonzero((_outer(mask) & ~others)[cloud.rows, cloud.columns])
    distances, nearest = spatial.KDTree(cloud.points[core]).query(cloud.points[around])
    alike = same_color(cloud.colors[around], cloud.colors[core[nearest]])
    rim = (2 * EDGE + 1) * cloud.depth[around] / frame.fx
    return np.asarray(around[(distances < REACH) | (alike & (distances < rim))])


def walls_under(mask: Mask, others: Mask, cloud: Cloud) -> Indices:
    """The same for a container, whose rim is so thin that a mask's edge may miss it altogether."""
    around = np.flatnonzero((_outer(mask) & ~others)[cloud.rows, cloud.columns])
    return around[_together(cloud.points[around])] if len(around) else around


def with_holes_filled(own: Cloud, mask: Mask, frame: Frame) -> Cloud:
    """Where it has no depth, as most edges have none, it is taken to be as far away as its nearest point."""
    rows, columns = np.nonzero(_outer(mask) & (frame.depth <= 0))
    pixels, nearest = spatial.KDTree(np.column_stack([own.rows, own.columns])).query(
        np.column_stack([rows, columns])
    )
    alike = same_color(frame.color[rows, columns].astype(np.float32), own.colors[nearest])
    its = _inner(mask)[rows, columns] | (alike & (mask[rows, columns] | (pixels <= EDGE)))
    rows, columns = np.append(own.rows, rows[its]), np.append(own.columns, columns[its])
    depth = np.append(own.depth, own.depth[nearest[its]])
    return cloud_at(frame, rows, columns, depth)


def shadow_of(mask: Mask, frame: Frame) -> Floats:
    """Where the mask's rays meet the table."""
    rows, columns = np.nonzero(mask)
    origin = frame.camera_to_base[:3, 3]
    rays = frame.unproject(columns, rows, np.ones(len(rows), np.float32)) - origin
    rays = rays[rays[:, 2] < -0.05]
    return np.asarray(origin - rays * (origin[2] / rays[:, 2:]))


def is_uncut(mask: Mask) -> bool:
    """Whether it keeps clear of the picture's border."""
    return bool(mask[EDGE:-EDGE, EDGE:-EDGE].sum() == mask.sum())


def _inner(mask: Mask) -> Mask:
    return np.asarray(ndimage.minimum_filter(mask, 2 * EDGE + 1))


def _outer(mask: Mask) -> Mask:
    return np.asarray(ndimage.maximum_filter(mask, 2 * EDGE + 1))


def _together(points: Floats) -> Mask:
    labels = clusters(points, VOXEL)
    sizes = np.bincount(labels)
    return np.asarray(sizes[labels] >= STRAY * sizes.max())
