"""How well the depth agrees with a mask, and what shape it has there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from planproof.perception.color.histogram import histogram
from planproof.perception.color.names import same_color
from planproof.perception.detectors.masks import dilated, eroded
from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.hollow import Hollow, hollow_of
from planproof.perception.segmentation.prompts import CloseUp
from planproof.perception.segmentation.relief import Relief

MISALIGNED = 0.004
"""Metres by which a depth camera's edges may lie beside the picture's."""
TOUCHING = 0.015
DARK = 45
RAISED = 0.1
"""A vessel that shows only above this stands on something, and is measured from there."""
HOLLOW = 0.002
"""A surface whose middle lies this far behind its edge is the inside of something."""


class Surfaces:
    """The depth in one window, cut along its creases into smooth surfaces."""

    def __init__(self, relief: Relief, window: CloseUp) -> None:
        part = window.slices
        self.pixel = relief.pixel
        self.wanted = window.wanted
        self.points = relief.points[part]
        self.color = relief.frame.color[part]
        self.plain = relief.plain[part]
        self.missing_depth = relief.missing_depth[part]
        self.enclosed = relief.enclosed[part]
        self.eye = relief.frame.camera_to_base[:3, 3]
        self.slack = max(round(MISALIGNED / relief.pixel), 1)
        self.background = self.shrunk(relief.background[part])
        self.solid = (
            window.wanted & relief.firm[part] & np.isfinite(self.points[..., 2])
        )
        smooth = ndimage.minimum_filter(window.wanted & ~relief.creases[part], 3)
        self.labels: NDArray[np.integer] = ndimage.label(smooth)[0]
        # Near an edge, a mask and the depth need not agree.
        self.labels[~self.shrunk(window.wanted)] = 0
        self.sizes = np.bincount(self.labels.ravel())

    def shrunk(self, mask: Mask) -> Mask:
        return eroded(mask, self.slack)

    def grown(self, mask: Mask) -> Mask:
        return dilated(mask, self.slack)


@dataclass(frozen=True, eq=False)
class Region:
    """A candidate mask, measured against the depth."""

    mask: Mask
    score: float
    surfaces: Surfaces

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def share_in(self, other: Mask) -> float:
        return int(np.count_nonzero(self.mask & other)) / max(self.area, 1)

    @cached_property
    def overlaps(self) -> NDArray[np.integer]:
        """How many of its pixels each smooth surface has."""
        return np.bincount(
            self.surfaces.labels[self.mask], minlength=len(self.surfaces.sizes) + 1
        )[1:]

    @cached_property
    def cut(self) -> float:
        """How much of it is a piece out of a larger smooth surface, as a label or a
        box's face is."""
        inside = self.overlaps[:-1]
        outside = self.surfaces.sizes[1:] - inside
        return float(np.minimum(inside, outside).sum() / max(inside.sum(), 1))

    @property
    def is_one_surface(self) -> bool:
        return bool(self.overlaps.max() > 0.85 * max(self.overlaps.sum(), 1))

    @property
    def weight(self) -> float:
        """The larger counts for more, and of two that are much alike the surer."""
        return self.area * self.score * (1 - self.cut)

    @cached_property
    def surroundings(self) -> Mask:
        return self.surfaces.grown(self.surfaces.grown(self.mask))

    @cached_property
    def middle(self) -> Floats:
        """Row and column."""
        return np.asarray(np.argwhere(self.mask).mean(axis=0))

    @cached_property
    def colors(self) -> Floats:
        return histogram(self.surfaces.color[self.mask][::3].astype(float))

    @cached_property
    def paint(self) -> Floats | None:
        """Its colour, if it is of one in light and shade."""
        pixels = self.surfaces.color[self.mask][::3].astype(np.float32)
        median = np.median(pixels, axis=0)
        if same_color(pixels, median).mean() > 0.7:
            return np.asarray(median)
        return None

    def has_paint_of(self, other: "Region") -> bool:
        if self.paint is None or other.paint is None:
            return False
        dimmer, brighter = sorted((self.paint, other.paint), key=np.sum)
        # Shade makes a dark red of a red, but a black is no white.
        is_grey = np.ptp(brighter) < 0.25 * brighter.max()
        is_as_light = not is_grey or brighter.sum() < 2.2 * dimmer.sum()
        return bool(same_color(dimmer, brighter)) and bool(is_as_light)

    def touches(self, other: "Region") -> bool:
        return int(_near(self._outer_points, other._outer_points).sum()) > 2

    def share_continuing(self, other: "Region") -> float:
        """How much of it lies on smooth surfaces that a fair part of the other lies on
        too."""
        own = self.overlaps
        return float(own[other.overlaps > 0.15 * own].sum() / max(own.sum(), 1))

    def share_under(self, other: "Region") -> float:
        """How much of it would touch the other if they were at one height."""
        near = _near(self._outer_points[:, :2], other._outer_points[:, :2])
        return np.count_nonzero(near) / max(len(near), 1)

    @cached_property
    def _outer_points(self) -> Floats:
        surfaces = self.surfaces
        known = surfaces.wanted & np.isfinite(surfaces.points[..., 2])
        trusted = surfaces.solid if self.share_in(surfaces.solid) > 0.3 else known
        return np.asarray(surfaces.points[self.mask & trusted][::3])

    def is_cut_by(self, cover: "Region") -> bool:
        """Whether much of its edge runs along the cover's."""
        surfaces = self.surfaces
        edge = self.mask & ~surfaces.shrunk(self.mask)
        along = edge & surfaces.grown(cover.surroundings)
        return bool(np.count_nonzero(along) > 0.2 * np.count_nonzero(edge))

    @cached_property
    def points(self) -> Floats:
        """Without those at its edge, unless it is all edge."""
        own = self.mask & self.surfaces.solid
        inner = own & self.surfaces.shrunk(self.mask)
        if np.count_nonzero(inner) > 20:
            return np.asarray(self.surfaces.points[inner])
        return np.asarray(self.surfaces.points[own])

    @cached_property
    def top(self) -> float:
        points = self._outer_points
        if not len(points):
            return 0.0
        return float(np.quantile(points[:, 2], 0.97))

    @cached_property
    def thickness(self) -> float:
        """Of its thickest part, as it shows."""
        inward = ndimage.distance_transform_cdt(self.mask, metric="taxicab")
        return 2 * float(inward.max()) * self.surfaces.pixel

    @cached_property
    def length(self) -> float:
        rows, columns = np.nonzero(self.mask)
        return float(max(np.ptp(rows), np.ptp(columns))) * self.surfaces.pixel

    @cached_property
    def is_wall(self) -> bool:
        """Whether it is all side and no top, so that its top must be some other
        region."""
        if len(self.points) < 30 or self.share_in(self.surfaces.solid) < 0.3:
            # It is seen at a graze.
            return not self.lacks_depth
        points = self.points[:: len(self.points) // 400 + 1]
        neighbours = points[KDTree(points).query(points, 10)[1]]
        centred = neighbours - neighbours.mean(axis=1, keepdims=True)
        normals = np.linalg.svd(centred, full_matrices=False)[2][:, 2]
        return bool((np.abs(normals[:, 2]) > 0.75).mean() < 0.1)

    @cached_property
    def hollow(self) -> Hollow | None:
        """Where it shows a whole rim."""
        points = self.surfaces.points[self.mask & self.surfaces.solid]
        if len(points) <= 30:
            return None
        hollow = hollow_of(points, 0.0)
        lowest = float(np.quantile(points[:, 2], 0.02))
        if hollow is None and lowest > RAISED:
            return hollow_of(points, lowest)
        return hollow

    @property
    def is_dark(self) -> bool:
        return bool(np.median(self.surfaces.color[self.mask].max(axis=1)) < DARK)

    @property
    def lacks_depth(self) -> bool:
        return self.share_in(self.surfaces.missing_depth) > 0.4

    @cached_property
    def is_hollow(self) -> bool:
        """Whether it curves away from the camera, as the inside of a cup does."""
        if len(self.points) < 30:
            return False
        centred = self.points[:: len(self.points) // 500 + 1] - self.points.mean(axis=0)
        axes = np.linalg.svd(centred, full_matrices=False)[2]
        to_camera = self.surfaces.eye - self.points.mean(axis=0)
        towards = axes[2] * np.sign(axes[2] @ to_camera)
        across = centred @ axes[:2].T
        height = centred @ towards
        outward = np.linalg.norm(across / np.maximum(across.std(axis=0), 1e-6), axis=1)
        middle = outward < np.median(outward)
        return bool(height[~middle].mean() - height[middle].mean() > HOLLOW)


def _near(some: Floats, others: Floats) -> Mask:
    if not (len(some) and len(others)):
        return np.zeros(len(some), bool)
    gaps = KDTree(others).query(some, distance_upper_bound=TOUCHING)[0]
    return np.asarray(np.isfinite(gaps))
