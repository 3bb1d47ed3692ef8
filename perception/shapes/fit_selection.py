"""Decide which of a body's fits to believe.

What they leave over is unknown, and still in the arm's way.
"""

from collections.abc import Sequence

import numpy as np

from planproof.perception.frame import Mask
from planproof.perception.geometry.cloud import Cloud
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.support import CONTACT, floor_at
from planproof.perception.scene import SceneObject
from planproof.perception.shapes.bodies import bodies
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.ranking import GOOD_FIT
from planproof.perception.shapes.slabs import without_tiles
from planproof.perception.shapes.unknown_objects import area

SOUND_FIT = 0.8
SKIN = 0.005
SUNK = 0.008
"""A fit that reaches this far into the table covers something flatter."""
FOREIGN = 0.3
"""Where the fits leave more than this share of a body over, it holds something that the
pack lacks."""


def select_fits(
    fits: list[Detection],
    body: Cloud,
    known: Sequence[Detection],
    containers: Sequence[SceneObject],
    fewest: int,
) -> tuple[list[Detection], list[Cloud]]:
    """The fits to believe, and the clusters of points that they leave unexplained.

    A bottle's neck fits a can, and a box's corner a cube. So beside something foreign,
    a fit must be sound and stand on its own.
    """
    whole = len(body)
    body = body[~_on(known, body)]
    fits = without_tiles([fit for fit in fits if fit.thing.bottom > -SUNK], body)
    convincing = [fit for fit in fits if is_convincing(fit)]
    left = ~_on(convincing, body)
    unexplained = left
    # One doubtful fit may well be a glimpse of a known thing. It takes several to cover
    # a foreign one.
    if len(fits) - len(convincing) == 1:
        unexplained = ~_on(fits, body)
    if (unexplained & body.firm).sum() > FOREIGN * body.firm.sum():
        fits = _sound_and_supported(convincing, body[left], containers)
    rest = body[~_on(fits, body)]
    parts = [rest] if len(rest) == whole else bodies(rest, fewest)
    return fits, [part for part in parts if part.firm.sum() >= 2 * fewest]


def _sound_and_supported(
    fits: list[Detection], rest: Cloud, containers: Sequence[SceneObject]
) -> list[Detection]:
    believed: list[Detection] = []
    for fit in sorted(fits, key=lambda fit: fit.thing.bottom):
        is_sound = fit.quality > SOUND_FIT
        if is_sound and _is_supported(fit.thing, believed, rest, containers):
            believed.append(fit)
    return believed


def is_convincing(item: Detection) -> bool:
    return not item.glimpsed and item.quality > GOOD_FIT


def _on(fits: Sequence[Detection], cloud: Cloud) -> Mask:
    on = np.zeros(len(cloud), bool)
    if not len(cloud):
        return on
    middle = cloud.points.mean(axis=0)
    span = float(np.linalg.norm(np.ptp(cloud.points, axis=0)))
    for fit in fits:
        placed = fit.placed
        if not placed:
            continue
        if np.linalg.norm(placed.centre - middle) < span + 2 * placed.solid.half.max():
            on |= placed.distance(cloud.points) < SKIN
    return on


def _is_supported(
    thing: SceneObject,
    believed: Sequence[Detection],
    rest: Cloud,
    containers: Sequence[SceneObject],
) -> bool:
    """On the ground, another fit or a level top, with nothing foreign rising out of
    it."""
    outline = Footprint.of(thing)
    off = outline.distance(rest.points)
    heights = rest.points[:, 2]
    rising = rest.points[(off < -SKIN) & (heights > thing.top)]
    if area(rising) > 0.1 * outline.length * outline.width:
        return False
    supports = [floor_at(thing.position, containers)]
    for fit in believed:
        if Footprint.of(fit.thing).gap(outline) < 0:
            supports.append(fit.thing.top)
    if any(abs(thing.bottom - top) < CONTACT for top in supports):
        return True
    shelf = rest.points[(off < 0.03) & (np.abs(heights - thing.bottom) < SKIN)]
    return area(shelf) > 0.7 * outline.length * outline.width
