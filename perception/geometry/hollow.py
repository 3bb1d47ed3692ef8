"""Whether an object can hold things: a rim all round, and a floor below it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.footprint import Footprint, turn

SECTORS = 24
MOST_POINTS = 8000
SHALLOWEST = 0.009
NARROWEST = 0.035
RIM_BAND = 0.008
"""Points this near the top, or a quarter of the height, are the rim."""
PLATE, PLATE_BAND = 0.2, 0.003
"""A thing whose height is less than this share of its width may be a plate."""
SEEN_ROUND = 0.62
"""The share of the rim that has to show."""
BASE = 0.005
"""The thickness of a floor that cannot be seen."""


@dataclass(frozen=True, eq=False)
class Hollow:
    centre: Floats
    opening: Floats
    """x and y of the rim's inner edge, at even angles round the centre."""
    rim: float
    floor: float

    @classmethod
    def rectangular(cls, inside: Footprint, rim: float, floor: float) -> "Hollow":
        angles = np.arange(SECTORS) * 2 * np.pi / SECTORS
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        shares = np.abs(turn(rays, -inside.yaw)) / (inside.length / 2, inside.width / 2)
        centre = np.array(inside.centre)
        return cls(centre, centre + rays / shares.max(axis=1)[:, None], rim, floor)

    def inset(self, points: Floats) -> Floats:
        """How far inside the rim each x, y is, along the line from the centre: negative
        outside."""
        spokes = self.opening - self.centre
        offsets = points[..., :2] - self.centre
        radii = np.interp(
            _bearing(offsets),
            _bearing(spokes),
            np.linalg.norm(spokes, axis=1),
            period=2 * np.pi,
        )
        return np.asarray(radii - np.linalg.norm(offsets, axis=-1))

    def is_bridged_by(self, points: Floats) -> Mask:
        """Whether they reach over the rim on opposite sides.

        The last but one axis runs over the points.
        """
        offsets = (points[..., :2] - self.centre) * (self.inset(points) < 0)[..., None]
        farthest = np.linalg.norm(offsets, axis=-1).argmax(axis=-1)[..., None, None]
        along = (offsets * np.take_along_axis(offsets, farthest, axis=-2)).sum(axis=-1)
        return np.asarray(along.min(axis=-1) < -0.5 * (self.spans[0] / 2) ** 2)

    @property
    def spans(self) -> tuple[float, float]:
        """The opening's least and greatest width."""
        widths = np.linalg.norm(
            self.opening[: SECTORS // 2] - self.opening[SECTORS // 2 :], axis=1
        )
        return float(widths.min()), float(widths.max())

    @property
    def is_shallow(self) -> bool:
        """Like a plate or a tray: what is on it is in it."""
        return self.rim - self.floor < PLATE * self.spans[0]

    @property
    def area(self) -> float:
        return float(np.pi * np.mean(np.sum((self.opening - self.centre) ** 2, axis=1)))


def hollow_of(points: Floats, bottom: float) -> Hollow | None:
    points = points[:: len(points) // MOST_POINTS + 1]
    rim = float(np.quantile(points[:, 2], 0.98))
    band = max(RIM_BAND, 0.25 * (rim - bottom))
    hollow = _hollow_below(points, bottom, rim, band)
    is_low = rim - bottom < PLATE * np.ptp(points[:, :2], axis=0).min()
    if hollow is None and is_low:
        # A plate's rim slopes so gently that the usual band takes in most of it.
        return _hollow_below(points, bottom, rim, PLATE_BAND)
    return hollow


def _hollow_below(
    points: Floats, bottom: float, rim: float, band: float
) -> Hollow | None:
    edge = points[points[:, 2] > rim - band, :2]
    centre = np.asarray(np.quantile(edge, [0.02, 0.98], axis=0).mean(axis=0))
    # A handle pulls the first guess aside.
    for _ in range(3):
        opening = _inner_edge(edge, centre)
        if opening is None:
            return None
        centre = (opening.min(axis=0) + opening.max(axis=0)) / 2
    assert opening is not None
    hollow = Hollow(centre, opening, rim, bottom + BASE)
    width = hollow.spans[0]
    # A rim is the outside of its thing, but for a handle or a spout.
    if (
        np.mean(hollow.inset(points) < -max(0.3 * width, 0.02)) > 0.25
        or hollow.spans[1] > 4 * width
    ):
        return None
    inner = points[hollow.inset(points) > 0.04 * width, 2]
    lower = inner[inner < rim - band - SHALLOWEST / 2]
    if width < NARROWEST or len(lower) < 15 or len(lower) < 0.3 * len(inner):
        return None
    middle = points[hollow.inset(points) > 0.3 * width, 2]
    floor = hollow.floor
    if len(middle) > 20:
        floor = float(np.quantile(middle, 0.3))
    if rim - floor > SHALLOWEST:
        rim = min(rim, _height_all_round(points[points[:, 2] > rim - band], centre))
        return Hollow(centre, opening, rim, max(floor, bottom))
    return None


def _height_all_round(edge: Floats, centre: Floats) -> float:
    """A handle that sticks up on one side does not make the vessel deeper."""
    sectors = _sectors(edge[:, :2] - centre)
    tops = [edge[sectors == each, 2].max() for each in np.unique(sectors)]
    return float(np.median(tops))


def _inner_edge(edge: Floats, centre: Floats) -> Floats | None:
    offsets = edge - centre
    sectors = _sectors(offsets)
    distances = np.linalg.norm(offsets, axis=1)
    seen = np.unique(sectors)
    if len(seen) < SEEN_ROUND * SECTORS:
        return None
    # The 15th percentile of each sector's distances.
    ordered = distances[np.lexsort((distances, sectors))]
    counts = np.bincount(sectors)[seen]
    ranks = np.cumsum(counts) - counts + 0.15 * (counts - 1)
    radii = np.interp(ranks, np.arange(len(ordered)), ordered)
    radii = np.median([np.roll(radii, step) for step in (-1, 0, 1)], axis=0)
    radii = np.interp(np.arange(SECTORS), seen, radii, period=SECTORS)
    angles = np.arange(SECTORS) * 2 * np.pi / SECTORS
    return np.asarray(
        centre + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    )


def _sectors(offsets: Floats) -> NDArray[np.intp]:
    nearest = np.rint(_bearing(offsets) / (2 * np.pi) * SECTORS).astype(np.intp)
    return nearest % SECTORS


def _bearing(offsets: Floats) -> Floats:
    return np.asarray(np.arctan2(offsets[..., 1], offsets[..., 0]))
