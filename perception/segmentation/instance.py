"""All that the frames so far have shown of one object."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from planproof.perception.color.histogram import histogram
from planproof.perception.detectors.masks import around, eroded
from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.body import one_in_each_cell
from planproof.perception.geometry.cloud import clusters
from planproof.perception.segmentation.relief import Relief
from planproof.perception.segmentation.sighting import Sighting

SPACING = 0.0025
LEAST_DEPTH = 0.5
"""With depth for less than this share of its pixels, an object's pose is a guess."""
MOST_SIGHTINGS = 5
GLIMPSE = 0.5
DENSE = 2.6
"""Pixels' widths within which a point on a true surface has six neighbours."""


@dataclass(frozen=True, eq=False)
class Instance:
    """Heights are measured from the table."""

    points: Floats
    colors: Floats
    """Of the points, as they would be in a well exposed picture."""
    lacks_depth: bool = False
    name: str = ""
    """Empty until a look has ended with it."""
    sightings: tuple[Sighting, ...] = ()
    phrases: Mapping[str, float] = field(default_factory=dict)
    """What a detector that knows words has called it, and how surely."""
    answers: Mapping[str, bool] = field(default_factory=dict)
    """Whether it is of a category, as a person has said."""
    mask: Mask | None = None
    """In this look's first frame."""

    @classmethod
    def of(cls, mask: Mask, relief: Relief) -> "Instance":
        known = np.isfinite(relief.points[..., 2])
        area = np.count_nonzero(mask)
        lacks_depth = np.count_nonzero(mask & known) < LEAST_DEPTH * area
        # The table shows at a mask's edge, and within it only as the floor of
        # something.
        low = relief.points[..., 2] < relief.top.lowest
        is_thin = np.count_nonzero(mask & low) > 0.5 * area
        is_ground = (
            low & _edge(mask, relief) & ~(is_thin & relief.standing & ~relief.plain)
        )
        solid = mask & known & relief.firm & ~is_ground
        if lacks_depth or np.count_nonzero(solid) < 10:
            points, colors = relief.on_the_table(mask), relief.exposed(mask)
            return cls(*_thinned(points, colors), lacks_depth=True)
        part = around(solid, 1)
        solid[part][solid[part]] = _is_dense(
            relief.points[part], solid[part], relief.pixel
        )
        points, colors = relief.points[solid], relief.exposed(solid)
        holes = mask & relief.missing_depth
        if holes.any():
            points = np.vstack([points, _behind(holes, solid, relief)])
            colors = np.vstack([colors, relief.exposed(holes)])
        labels = clusters(points, 0.006)
        sizes = np.bincount(labels)
        connected = sizes[labels] > 0.04 * sizes.max()
        return cls(*_thinned(points[connected], colors[connected]))

    @property
    def histogram(self) -> Floats:
        return histogram(self.colors)

    @property
    def length(self) -> float:
        """Along its longest axis."""
        centred = self.points - self.points.mean(axis=0)
        along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
        return float(np.ptp(np.quantile(along, [0.01, 0.99])))

    @property
    def pixels(self) -> Floats:
        """Its colours as people would see it, with each side counting for as much as
        shows of it."""
        samples = []
        for sighting in self.sightings:
            pixels = np.asarray(sighting.picture)
            own = pixels[pixels[..., 3] == 255][:, :3]
            step = max(round(len(own) / (sighting.area * 2e5 + 1)), 1)
            samples.append(own[::step])
        together = np.vstack([np.empty((0, 3)), *samples])
        if not len(together):
            return self.colors
        return together

    def joined(self, other: "Instance") -> "Instance":
        """With another view of the same object. Points with depth beat guessed ones."""
        if self.lacks_depth == other.lacks_depth:
            points, colors = _thinned(
                np.vstack([self.points, other.points]),
                np.vstack([self.colors, other.colors]),
            )
        elif self.lacks_depth:
            points, colors = other.points, other.colors
        else:
            points, colors = self.points, self.colors
        return replace(
            self,
            points=points,
            colors=colors,
            lacks_depth=self.lacks_depth and other.lacks_depth,
        )

    def only(self, kept: Mask) -> "Instance":
        return replace(self, points=self.points[kept], colors=self.colors[kept])

    def with_sighting(self, sighting: Sighting) -> "Instance":
        """A view of a small part of it, or one like an earlier view, adds nothing."""
        if any(sighting.is_like(each) and not each.is_cut for each in self.sightings):
            return self
        every = [*self.sightings, sighting]
        views = [each for each in every if not each.is_cut]
        if not views:
            views = [max(every, key=lambda each: each.area)]
        largest = max(each.area for each in views)
        views = [each for each in views if each.area > GLIMPSE * largest]
        return replace(self, sightings=tuple(views[:MOST_SIGHTINGS]))


def _is_dense(grid: Floats, solid: Mask, pixel: float) -> Mask:
    """At an edge, a depth camera trails points off towards what is behind.

    They lie far apart.
    """
    reach = DENSE * pixel
    points = grid[solid]
    # Most have enough neighbours among the pixels around them, which is quick to tell.
    padded = np.pad(np.where(solid[..., None], grid, np.nan), [(1, 1), (1, 1), (0, 0)])
    rows, columns = np.nonzero(solid)
    near = np.zeros(len(points), int)
    for down, right in np.ndindex(3, 3):
        offsets = padded[rows + down, columns + right] - points
        near += np.einsum("ij,ij->i", offsets, offsets) < reach**2
    is_core = near >= 7
    tree = KDTree(points, balanced_tree=False)
    gaps, neighbours = tree.query(points[~is_core], 7, distance_upper_bound=reach)
    doubtful = np.flatnonzero(~is_core)
    is_core[doubtful] = np.isfinite(gaps[:, -1])
    if np.count_nonzero(is_core) < 0.3 * len(points):
        return np.ones(len(points), bool)
    is_dense = is_core.copy()
    is_dense[doubtful] = np.append(is_core, False)[neighbours].any(axis=1)
    return is_dense


def _behind(holes: Mask, solid: Mask, relief: Relief) -> Floats:
    """Points for pixels with no depth, each as deep as the nearest that has one."""
    wanted, known = np.argwhere(holes), np.argwhere(solid)
    depth = relief.frame.depth[solid][KDTree(known).query(wanted)[1]]
    return relief.frame.unproject(wanted[:, 1], wanted[:, 0], depth)


def _edge(mask: Mask, relief: Relief) -> Mask:
    return ~eroded(mask, round(0.012 / relief.pixel))


def _thinned(points: Floats, colors: Floats) -> tuple[Floats, Floats]:
    kept = one_in_each_cell(points, SPACING)
    return points[kept], colors[kept]
