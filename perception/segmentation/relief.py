"""What the depth says of each pixel: bare table, something on it, the robot, or the
room."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import climb_of, slope_is_gentle
from planproof.perception.geometry.table_top import TableTop
from planproof.perception.segmentation.foreground import foreground

THINNEST = 0.003
"""What is lower than this is a sheet of paper or a stain."""
CREASE_WIDTH, CREASE_DEPTH = 0.008, 0.003
"""A crease lies this far behind the line between the points that far to each side of
it."""
GAP = 0.012
SPECK = 0.005
"""Metres across. A patch of missing depth that is narrower is noise."""


@dataclass(frozen=True, eq=False)
class Relief:
    """Each array has the frame's size. Heights are measured from the table."""

    frame: Frame
    top: TableTop
    points: Floats
    """From smoothed depth. NaN where there is none."""
    standing: Mask
    """On the table, and above it."""
    missing_depth: Mask
    """In front of the table, with no depth and another colour: something black, shiny
    or clear."""
    arm: Mask
    """The robot, with anything that it holds."""
    background: Mask
    """Bare table, or the room."""
    enclosed: Mask
    """As low as the table, with something standing all round: the floor of a tray, or a
    gap in a crowd."""
    plain: Mask
    """Of the table's colour."""
    creases: Mask
    """Where two things could meet: at a hollow fold, behind a step in the depth, or
    with no depth."""
    firm: Mask
    """False on a slope along the rays. A camera makes those up, between an edge and
    what is behind it."""
    pixel: float
    """The width of a pixel on the table, in metres."""

    @property
    def occupied(self) -> Mask:
        return self.standing | self.missing_depth

    @cached_property
    def nearest(self) -> Floats:
        """The least depth around each pixel, which forgives an edge that is a pixel
        off; or NaN."""
        depth = np.where(
            self.frame.depth > 0, self.frame.project(self.points)[2], np.inf
        )
        nearest = ndimage.minimum_filter(depth, 3)
        return np.where(np.isfinite(nearest), nearest, np.nan)

    @cached_property
    def exposure(self) -> float:
        """The gain that would make the brightest of the table and its things nearly
        white."""
        shown = (self.standing | self.plain)[::4, ::4]
        brightness = self.frame.color[::4, ::4].max(axis=-1)[shown]
        if not len(brightness):
            return 1.0
        brightest = float(np.quantile(brightness, 0.995))
        return float(np.clip(235 / max(brightest, 1), 1, 2))

    def exposed(self, pixels: Mask | tuple[np.ndarray, np.ndarray]) -> Floats:
        return np.asarray(
            np.minimum(self.frame.color[pixels] * np.float32(self.exposure), 255)
        )

    def on_the_table(self, pixels: Mask) -> Floats:
        """Where those pixels' rays come down to just above the table: a guess for what
        has no depth."""
        rows, columns = np.nonzero(pixels)
        descent = np.maximum(-climb_of(self.frame)[pixels], 0.05)
        depth = (self.frame.camera_to_base[2, 3] - self.top.lowest) / descent
        return self.frame.unproject(columns, rows, depth.astype(np.float32))


def relief_of(frame: Frame, top: TableTop) -> Relief:
    """Of a levelled frame."""
    known = frame.depth > 0
    depth = _smoothed(frame.depth)
    rows, columns = np.ogrid[: depth.shape[0], : depth.shape[1]]
    points = frame.unproject(columns, rows, np.where(known, depth, np.nan))
    heights = points[..., 2]

    parts = foreground(frame, top, find_edge=True)
    raised = np.zeros(depth.shape, bool)
    raised[parts.standing.rows, parts.standing.columns] = True
    pixel = _pixel_width(frame, raised)

    colors = frame.color.reshape(-1, 3).astype(np.float32)
    plain = top.could_be(colors).reshape(depth.shape)
    over_table = _over_table(frame, top)
    low = over_table & (np.abs(heights) < top.lowest + 0.002)
    thin = low & ~plain & (heights > max(THINNEST, 2 * top.roughness))
    standing = raised | _without_specks(thin, pixel)
    holes = _without_specks(~known & ~plain, pixel)
    missing_depth = over_table & _clear_of_border(holes)
    walled = ndimage.binary_fill_holes(
        ndimage.grey_closing(standing, size=round(GAP / pixel) + 1)
    )
    enclosed = walled & low & ~standing
    background = known & ~standing & ~parts.arm & ~(low & ~plain) & ~enclosed
    creases = _creases(depth, pixel, top.roughness) | ~known
    firm = np.zeros(depth.shape, bool)
    firm[1:-1, 1:-1] = slope_is_gentle(frame, rows[1:-1], columns[:, 1:-1])
    return Relief(
        frame,
        top,
        points,
        standing,
        missing_depth,
        parts.arm,
        background,
        enclosed,
        plain,
        creases,
        firm,
        pixel,
    )


def _smoothed(depth: Floats) -> Floats:
    """Without blurring a step: each pixel is averaged with those of its neighbours that
    are as deep."""
    padded = np.pad(depth, 2)
    height, width = depth.shape
    total, count = np.zeros_like(depth), np.zeros_like(depth)
    for down, right in np.ndindex(5, 5):
        neighbour = padded[down : down + height, right : right + width]
        alike = np.abs(neighbour - depth) < 0.008
        total += neighbour * alike
        count += alike
    return np.asarray(np.where(depth > 0, total / count, 0))


def _pixel_width(frame: Frame, raised: Mask) -> float:
    among = raised if raised.any() else frame.depth > 0
    return float(np.median(frame.depth[among])) / frame.fx


def _over_table(frame: Frame, top: TableTop) -> Mask:
    """The pixels whose rays would meet the table if nothing stood on it."""
    step = 4
    climb = climb_of(frame)[::step, ::step]
    rows, columns = np.ogrid[: climb.shape[0], : climb.shape[1]]
    depth = frame.camera_to_base[2, 3] / np.maximum(-climb, 1e-3)
    points = frame.unproject(step * columns, step * rows, depth.astype(np.float32))
    inside = top.inset(points.reshape(-1, 3)).reshape(climb.shape) > 0.015
    height, width = frame.depth.shape
    return np.asarray(inside.repeat(step, axis=0).repeat(step, axis=1)[:height, :width])


def _without_specks(mask: Mask, pixel: float) -> Mask:
    width = max(round(SPECK / pixel), 2)
    return np.asarray(ndimage.grey_opening(mask, size=(width, width)))


def _clear_of_border(mask: Mask) -> Mask:
    """What reaches in from the picture's edge with no depth is too near the camera, or
    beyond its view."""
    labels, _ = ndimage.label(mask)
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return np.asarray(mask & ~np.isin(labels, border))


def _creases(depth: Floats, pixel: float, roughness: float) -> Mask:
    # A plane is a straight line in inverse depth, whichever way it slopes.
    nearness = 1 / np.where(depth > 0, depth, np.nan)
    reach = max(round(CREASE_WIDTH / pixel), 2)
    slant = round(reach * 0.7)
    padded = np.pad(nearness, reach, constant_values=np.nan)
    height, width = depth.shape

    def shifted(down: int, right: int) -> Floats:
        return padded[
            reach + down : reach + down + height, reach + right : reach + right + width
        ]

    creases = np.zeros(depth.shape, bool)
    for down, right in ((0, reach), (reach, 0), (slant, slant), (slant, -slant)):
        chord = 2 / (shifted(down, right) + shifted(-down, -right))
        creases |= depth - chord > max(CREASE_DEPTH, 1.5 * roughness)
    return creases
