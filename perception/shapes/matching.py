"""Tell which fitted shape is which known object, by its category, colour and place."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from planproof.perception.geometry.support import gap_under
from planproof.perception.scene import SceneObject, Vector
from planproof.perception.shapes.detection import Detection
from planproof.perception.tracking.matching import NO_MATCH, off_the_line

SAME_PLACE = 0.02
HEIGHT_ERROR = 0.005
BOUNCE = 0.08
"""How far from the hand's path a dropped object is expected."""
OTHER_SIZE = 2.0


def recognised(
    detections: Sequence[Detection],
    known: Mapping[str, SceneObject],
    fell_from: Mapping[str, Vector],
) -> list[SceneObject]:
    """The detections, named where they are a known object, and what must be hidden
    under them."""
    missing = dict(known)
    things = _matched(detections, missing, fell_from)
    for thing in list(things):
        things += _hidden_under(thing, things, missing)
    return things


def _matched(
    detections: Sequence[Detection],
    missing: dict[str, SceneObject],
    fell_from: Mapping[str, Vector],
) -> list[SceneObject]:
    """The detections, named where they are a known object.

    Those are taken out of `missing`.
    """
    things = [detection.thing for detection in detections]
    known = list(missing.values())
    moved, costs = np.zeros((2, len(things), len(known)))
    for (row, detection), (column, earlier) in itertools.product(
        enumerate(detections), enumerate(known)
    ):
        start = fell_from.get(earlier.name, earlier.position)
        moved[row, column] = off_the_line(
            detection.thing.position, start, earlier.position
        )
        costs[row, column] = _cost(detection, earlier, moved[row, column])
    pairs = []
    stayed = set()
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < NO_MATCH:
            pairs.append((row, column))
            if moved[row, column] < SAME_PLACE and known[column].name not in fell_from:
                stayed.add(row)
    for row, column in pairs:
        earlier = missing.pop(known[column].name)
        rivals = []
        for other in range(len(things)):
            if (
                other != row
                and other not in stayed
                and costs[other, column] < OTHER_SIZE
            ):
                rivals.append(moved[other, column])
        nearest_rival = min(rivals, default=math.inf)
        fell_here = (
            earlier.name in fell_from and moved[row, column] < BOUNCE < nearest_rival
        )
        mistakable = earlier.mistakable
        if rivals and row not in stayed and not fell_here:
            mistakable = True
        things[row] = replace(_merged(things[row], earlier), mistakable=mistakable)
    return things


def _merged(thing: SceneObject, earlier: SceneObject) -> SceneObject:
    """What this look leaves open comes from the earlier one."""
    category = thing.category or earlier.category
    color = thing.color or earlier.color
    tracked = (category, color) != (thing.category, thing.color)
    if (
        thing.size is None
        and earlier.size
        and math.dist(thing.position, earlier.position) < SAME_PLACE
    ):
        lacks_depth = thing.lacks_depth or earlier.lacks_depth
        return replace(
            earlier, presence="seen", tracked=tracked, lacks_depth=lacks_depth
        )
    size = thing.size or earlier.size
    return replace(
        thing,
        name=earlier.name,
        category=category,
        color=color,
        size=size,
        tracked=tracked,
    )


def _cost(detection: Detection, earlier: SceneObject, distance: float) -> float:
    thing = detection.thing
    if thing.holds != earlier.holds or (thing.color and thing.color != earlier.color):
        return NO_MATCH
    if thing.category is None:
        possible = [category for category, _ in detection.candidates]
        fits = earlier.category is None or earlier.category in possible
    else:
        fits = thing.category == earlier.category
    certain = thing.category is not None and thing.color is not None
    if not fits or (distance > SAME_PLACE and not certain):
        return NO_MATCH
    # The root prefers one object that moved far to a row of objects that each moved
    # along by one.
    cost = math.sqrt(distance)
    if thing.size and thing.size != earlier.size:
        cost += OTHER_SIZE
    return cost


def _hidden_under(
    thing: SceneObject, things: list[SceneObject], missing: dict[str, SceneObject]
) -> list[SceneObject]:
    """What fills the space under an object: those last known there if their heights add
    up, or an unknown."""
    gap = gap_under(thing, things)
    if not gap:
        return []
    ground = thing.bottom - gap
    there = [
        each
        for each in missing.values()
        if not each.holds
        and math.dist(each.position[:2], thing.position[:2]) < SAME_PLACE
        and ground < each.position[2] < thing.bottom
    ]
    if there and abs(_height(there) - gap) < HEIGHT_ERROR:
        return [
            replace(missing.pop(each.name), presence="hidden", tracked=True)
            for each in there
        ]
    unknown = SceneObject(
        name="",
        category=None,
        color=None,
        size=None,
        position=(*thing.position[:2], ground + gap / 2),
        extent=(*thing.extent[:2], gap),
        yaw=thing.yaw,
        outline=thing.outline,
        flat_top=True,
        presence="hidden",
    )
    return [unknown]


def _height(stack: Iterable[SceneObject]) -> float:
    return sum(each.extent[2] for each in stack)
