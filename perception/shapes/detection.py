"""Describe an object from its fits, leaving open what they don't decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from planproof.perception.color.names import name_color, name_main_color
from planproof.perception.frame import Floats
from planproof.perception.geometry.cloud import Cloud, clusters
from planproof.perception.geometry.footprint import turn
from planproof.perception.geometry.support import THINNEST, floor_at
from planproof.perception.scene import Box, SceneObject
from planproof.perception.shapes.fitting import Placed
from planproof.perception.shapes.guesses import box_yaw, yawed
from planproof.perception.shapes.patch import Patch
from planproof.perception.shapes.ranking import GOOD_FIT, Scored

MARGIN = 0.04
"""A rival that scores within this share of the best fit leaves the category open."""
DOUBT = 0.15
"""A reading as a stack that comes within this share calls for a view from the side."""
GLIMPSE = 0.25
"""Less than this of an object does not say what it is."""
COVERED_GLIMPSE = 350
"""Nor do fewer points than this, of the side of an object that is under another."""


@dataclass(frozen=True)
class Detection:
    """An object in one frame, as yet without a name."""

    thing: SceneObject
    candidates: frozenset[tuple[str, str]] = frozenset()
    """Each category and size that fits about as well as the best."""
    placed: Placed | None = None
    score: float = 0.0
    quality: float = 0.0
    glimpsed: bool = False
    box: Box | None = None
    """In the frame that it was read from."""
    uncut: bool = False
    """Whether it keeps clear of that frame's border."""
    cloud: Cloud | None = None
    """Its points, where no solid says what it is."""

    @property
    def is_settled(self) -> bool:
        return self.thing.size is not None


def identified(ranked: list[Scored], patch: Patch) -> Detection:
    best = ranked[0]
    placed = best.placed
    glimpsed = best.shown < GLIMPSE or (best.covered and best.score < COVERED_GLIMPSE)
    margin = 0.5 if glimpsed else max(MARGIN, best.score**-0.5)
    candidates = set()
    doubtful = False
    for fit in ranked:
        solid = fit.placed.solid
        if fit.score >= best.score * (1 - margin):
            candidates.add((solid.category.name, solid.size))
        # From above, a small cube under a cube is as tall as a can, and nearly the same
        # shape.
        if fit.placed.bottom > placed.bottom + THINNEST and fit.quality > GOOD_FIT:
            if fit.evidence > best.evidence * (1 - DOUBT):
                doubtful = True
            if fit.evidence > best.evidence:
                candidates.add((solid.category.name, solid.size))
    thing = replace(_geometry(placed), color=_color(placed, patch), doubtful=doubtful)
    if not glimpsed and len({category for category, _ in candidates}) == 1:
        thing = replace(thing, category=placed.solid.category.name)
        if len(candidates) == 1:
            thing = replace(thing, size=placed.solid.size)
    return Detection(
        thing, frozenset(candidates), placed, best.score, best.quality, glimpsed
    )


def _color(placed: Placed, patch: Patch) -> str | None:
    """That of its top, if enough of that shows."""
    seen = patch.own[np.abs(placed.distance(patch.own.points)) < 0.003]
    upward = placed.normals(seen.points)[:, 2] > 0.75
    if upward.mean() > 0.15:
        return name_color(seen.colors[upward], lit_from_above=True)
    return name_color(seen.colors, lit_from_above=False)


def _geometry(placed: Placed) -> SceneObject:
    shape = placed.solid.category.shape
    axes = placed.rotation.T
    level = np.hypot(axes[:, 0], axes[:, 1])
    longest = axes[(level * placed.solid.half).argmax()]
    yaw = float(np.arctan(longest[1] / (longest[0] or 1e-9)))
    extent = placed.solid.extent(yawed(-yaw) @ placed.rotation)
    upright_cylinder = shape == "cylinder" and abs(axes[2, 2]) > 0.99
    level_box = shape == "box" and np.abs(axes[:, 2]).max() > 0.99
    is_round = shape == "ellipsoid" or upright_cylinder
    return SceneObject(
        name="",
        category=None,
        color=None,
        size=None,
        position=tuple(placed.centre.tolist()),
        extent=tuple(extent.tolist()),
        yaw=yaw,
        outline="round" if is_round else "square",
        flat_top=bool(level_box or upright_cylinder),
    )


def unidentified(cloud: Cloud, containers: Sequence[SceneObject]) -> Detection:
    """A box around the points, down to the ground."""
    firm = cloud[cloud.firm] if cloud.firm.any() else cloud
    # Specks that only border on it in the picture would stretch it along the rays.
    labels = clusters(firm.points[:, :2], 0.008)
    sizes = np.bincount(labels)
    firm = firm[sizes[labels] > 0.04 * sizes.max()]
    thing = boxed(firm.points, containers, name_main_color(firm.colors))
    return Detection(thing, box=cloud.box, cloud=cloud)


def boxed(
    points: Floats, containers: Sequence[SceneObject], color: str | None
) -> SceneObject:
    yaw = box_yaw(points)
    low, high = np.quantile(turn(points[:, :2], -yaw), [0.01, 0.99], axis=0)
    x, y = turn((low + high) / 2, yaw).tolist()
    floor = floor_at((x, y), containers)
    top = float(np.quantile(points[:, 2], 0.99))
    length, width = (high - low).tolist()
    return SceneObject(
        name="",
        category=None,
        color=color,
        size=None,
        position=(x, y, (top + floor) / 2),
        extent=(length, width, top - floor),
        yaw=yaw,
        outline="square",
    )
