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
    best = ranked[0].placed
    glimpsed = ranked[0].shown < GLIMPSE or (
        ranked[0].covered and ranked[0].score < COVERED_GLIMPSE
    )
    margin = 0.5 if glimpsed else max(MARGIN, ranked[0].score ** -0.5)
    close = [
        each.placed.solid
        for each in ranked
        if each.score >= ranked[0].score * (1 - margin)
    ]
    candidates = frozenset((solid.category.name, solid.size) for solid in close)
    # From above, a small cube under a cube is as tall as a can, and nearly the same shape.
    stacks = [
        each
        for each in ranked
        if each.placed.bottom > best.bottom + THINNEST and each.quality > GOOD_FIT
    ]
    doubtful = any(each.evidence > ranked[0].evidence * (1 - DOUBT) for each in stacks)
    candidates |= {
        (each.placed.solid.category.name, each.placed.solid.size)
        for each in stacks
        if each.evidence > ranked[0].evidence
    }
    seen = patch.own[np.abs(best.distance(patch.own.points)) < 0.003]
    upward = best.normals(seen.points)[:, 2] > 0.75
    from_above = upward.mean() > 0.15
    color = name_color(
        seen.colors[upward] if from_above else seen.colors,
        lit_from_above=bool(from_above),
    )
    thing = replace(_geometry(best), color=color, doubtful=doubtful)
    if not glimpsed and len({category for category, _ in candidates}) == 1:
        size = best.solid.size if len(candidates) == 1 else None
        thing = replace(thing, category=best.solid.category.name, size=size)
    return Detection(
        thing, candidates, best, ranked[0].score, ranked[0].quality, glimpsed
    )


def _geometry(placed: Placed) -> SceneObject:
    shape, axes = placed.solid.category.shape, placed.rotation.T
    level = np.hypot(axes[:, 0], axes[:, 1])
    longest = axes[(level * placed.solid.half).argmax()]
    yaw = float(np.arctan(longest[1] / (longest[0] or 1e-9)))
    extent = placed.solid.extent(yawed(-yaw) @ placed.rotation)
    upright = abs(axes[2, 2]) > 0.99
    flat_top = bool(
        np.abs(axes[:, 2]).max() > 0.99
        if shape == "box"
        else shape == "cylinder" and upright
    )
    is_round = shape == "ellipsoid" or (shape == "cylinder" and upright)
    position, size = tuple(placed.centre.tolist()), tuple(extent.tolist())
    return SceneObject(
        "",
        None,
        None,
        None,
        position,
        size,
        yaw,
        "round" if is_round else "square",
        flat_top,
    )


def unidentified(lump: Cloud, containers: Sequence[SceneObject]) -> Detection:
    """A box around the points, down to the ground."""
    firm = lump[lump.firm] if lump.firm.any() else lump
    # Specks that only border on it in the picture would stretch it along the rays.
    labels = clusters(firm.points[:, :2], 0.008)
    sizes = np.bincount(labels)
    firm = firm[sizes[labels] > 0.04 * sizes.max()]
    thing = boxed(firm.points, containers, name_main_color(firm.colors))
    return Detection(thing, box=lump.box, cloud=lump)


def boxed(
    points: Floats, containers: Sequence[SceneObject], color: str | None
) -> SceneObject:
    yaw = box_yaw(points)
    low, high = np.quantile(turn(points[:, :2], -yaw), [0.01, 0.99], axis=0)
    x, y = turn((low + high) / 2, yaw).tolist()
    floor, top = floor_at((x, y), containers), float(np.quantile(points[:, 2], 0.99))
    length, width = (high - low).tolist()
    return SceneObject(
        "",
        None,
        color,
        None,
        (x, y, (top + floor) / 2),
        (length, width, top - floor),
        yaw,
        "square",
    )
