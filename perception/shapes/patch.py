"""Cut a cloud into connected pieces, and take from a piece the evidence about its
topmost object."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from planproof.perception.color.names import name_color, same_color
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import Cloud, as_image, piece_labels

REGROWTH = 3
CAP = 0.005
"""The thickness of the slice that counts as an object's top."""


@dataclass(frozen=True, eq=False)
class Patch:
    own: Cloud
    """Points of the top's colour, near enough to belong to the same object. Neighbours
    may be among them."""
    cap: Floats
    empty: Floats
    """Points just past the silhouette, where the camera saw through."""
    color: Floats
    eye: Floats
    sights: Floats
    """Where the camera's rays ended, in and around the patch. Up to there, space is
    free."""

    @cached_property
    def top(self) -> float:
        return float(np.quantile(self.cap[:, 2], 0.7))

    @cached_property
    def rays(self) -> tuple[Floats, Floats]:
        """The direction and the length of each sight."""
        lengths = np.linalg.norm(self.sights - self.eye, axis=1)
        return (self.sights - self.eye) / lengths[:, None], lengths

    @cached_property
    def color_name(self) -> str | None:
        return name_color(self.color[None])


def under(cloud: Cloud, chosen: Mask) -> Mask:
    """The points that are above or below the chosen ones."""
    flat = cloud.points[:, :2]
    cells = tuple(((flat - flat.min(axis=0)) / CAP).astype(int).T)
    grid = np.zeros([axis.max() + 1 for axis in cells], bool)
    grid[cells[0][chosen], cells[1][chosen]] = True
    return np.asarray(ndimage.maximum_filter(grid, 3)[cells])


def topmost(
    piece: Cloud, spare: Cloud, frame: Frame, reach: float, from_far_end: bool = False
) -> Patch:
    """`spare` has the piece's points and others that no object has claimed.

    `reach` is the widest object.
    """
    heights = piece.points[:, 2]
    high = piece[heights > np.sort(heights)[-min(6, len(piece))] - CAP]
    color = np.median(_largest(high).colors, axis=0)
    # The median of two colours that share a top may be neither; the pixel nearest to it
    # is one of them.
    color = high.colors[np.abs(high.colors - color).sum(axis=1).argmin()]
    color = high.colors[same_color(high.colors, color)].mean(axis=0)
    # Taking an object away also shaves its neighbours, which would make them look
    # small.
    alike = _regrown(piece, spare)
    alike = alike[same_color(alike.colors, color)]
    cap = _largest(high[same_color(high.colors, color)]).points
    end = cap[np.linalg.norm(cap[:, :2] - cap[:, :2].mean(axis=0), axis=1).argmax()]
    if from_far_end:
        end = cap[np.linalg.norm(cap[:, :2] - end[:2], axis=1).argmax()]
    cap = cap[np.argsort(np.linalg.norm(cap[:, :2] - end[:2], axis=1))]
    own = alike[np.linalg.norm(alike.points[:, :2] - end[:2], axis=1) < reach]
    return Patch(
        own,
        cap,
        _past_silhouette(own, frame),
        color,
        frame.camera_to_base[:3, 3],
        _sights(own, frame),
    )


def _regrown(piece: Cloud, spare: Cloud) -> Cloud:
    """The piece, with the spare points that border on it."""
    mask, top, left = as_image(piece, REGROWTH)
    near = ndimage.binary_dilation(mask, iterations=REGROWTH)
    rows, columns = spare.rows - top, spare.columns - left
    within = (
        (rows >= 0)
        & (rows < mask.shape[0])
        & (columns >= 0)
        & (columns < mask.shape[1])
    )
    return spare[within & near[rows * within, columns * within]]


def _largest(cloud: Cloud) -> Cloud:
    labels = piece_labels(cloud)
    return cloud[labels == np.bincount(labels).argmax()]


def _past_silhouette(cloud: Cloud, frame: Frame) -> Floats:
    mask, top, left = as_image(cloud, 4)
    depth = np.zeros(mask.shape, np.float32)
    depth[cloud.rows - top, cloud.columns - left] = cloud.depth
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    ring = (distance > 0) & (distance <= 3)
    beside = depth[tuple(nearest)][ring] + 0.003
    rows, columns = np.nonzero(ring)
    points = frame.unproject(columns + left, rows + top, beside)
    points = points[frame.depth_beyond(points) > 0.007]
    return points[:: len(points) // 80 + 1]


def _sights(cloud: Cloud, frame: Frame) -> Floats:
    border = int(0.025 * frame.fx / cloud.depth.min())
    top = max(int(cloud.rows.min()) - border, 0)
    left = max(int(cloud.columns.min()) - border, 0)
    window = frame.depth[
        top : cloud.rows.max() + border, left : cloud.columns.max() + border
    ]
    rows, columns = np.nonzero(window)
    return frame.unproject(columns + left, rows + top, window[rows, columns])
