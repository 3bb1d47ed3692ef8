"""Decide which of a body's fits to believe. What they leave over is unknown, and still in the arm's way."""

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
"""Where the fits leave more than this share of a body over, it holds something that the pack lacks."""


def sifted(
    fits: list[Detection],
    body: Cloud,
    known: Sequence[Detection],
    containers: Sequence[SceneObject],
    fewest: int,
) -> tuple[list[Detection], list[Cloud]]:
    """A bottle's neck fits a can, and a box's corner a cube. So beside something foreign, a fit must be
    sound and stand on its own."""
    whole, body = len(body), body[~_on(known, body)]
    fits = without_tiles([each for each in fits if each.thing.bottom > -SUNK], body)
    named = [each for each in fits if is_convincing(each)]
    left, most = ~_on(named, body), FOREIGN * body.firm.sum()
    # One doubtful fit may well be a glimpse of a known thing. It takes several to cover a foreign one.
    unexplained = ~_on(fits, body) if len(fits) - len(named) == 1 else left
    if (unexplained & body.firm).sum() > most:
        rest, believed = body[left], list[Detection]()
        for each in sorted(named, key=lambda each: each.thing.bottom):
            if each.quality > SOUND_FIT and _is_supported(
                each.thing, believed, rest, containers
            ):
                believed.append(each)
        fits = believed
    rest = body[~_on(fits, body)]
    parts = [rest] if len(rest) == whole else bodies(rest, fewest)
    lumps = [each for each in parts if each.firm.sum() >= 2 * fewest]
    return fits, lumps


def is_convincing(item: Detection) -> bool:
    return not item.glimpsed and item.quality > GOOD_FIT


def _on(fits: Sequence[Detection], cloud: Cloud) -> Mask:
    on = np.zeros(len(cloud), bool)
    middle = cloud.points.mean(axis=0) if len(cloud) else np.zeros(3)
    span = float(np.linalg.norm(np.ptp(cloud.points, axis=0))) if len(cloud) else 0.0
    for each in fits:
        if (
            each.placed
            and np.linalg.norm(each.placed.centre - middle)
            < span + 2 * each.placed.solid.half.max()
        ):
            on |= each.placed.distance(cloud.points) < SKIN
    return on


def _is_supported(
    thing: SceneObject,
    believed: Sequence[Detection],
    rest: Cloud,
    containers: Sequence[SceneObject],
) -> bool:
    """On the ground, another fit or a level top, with nothing foreign rising out of it."""
    outline = Footprint.of(thing)
    off, heights = outline.distance(rest.points), rest.points[:, 2]
    if (
        area(rest.points[(off < -SKIN) & (heights > thing.top)])
        > 0.1 * outline.length * outline.width
    ):
        return False
    below = [
        each.thing.top for each in believed if Footprint.of(each.thing).gap(outline) < 0
    ]
    if any(
        abs(thing.bottom - top) < CONTACT
        for top in [floor_at(thing.position, containers), *below]
    ):
        return True
    shelf = rest.points[(off < 0.03) & (np.abs(heights - thing.bottom) < SKIN)]
    return area(shelf) > 0.7 * outline.length * outline.width
