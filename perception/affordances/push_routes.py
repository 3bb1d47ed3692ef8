"""Where to push an object: across the table's middle, or out of the way of a grasp."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from planproof.perception.affordances.grasps import AMPLE, possible_grasps
from planproof.perception.affordances.pushes import (
    DRIFT,
    Push,
    heading,
    obstacles_met,
    pushes_along,
)
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace

SIDES = {"left": 1, "right": -1}
"""The sign of y."""
DEPTHS = (0.02, 0.1, 0.18)
"""How far past the middle an object may be left. The greater ones leave room for what
follows it."""
TRIED = 4
"""For each depth, how many pushes are compared by the room that they leave."""


def push_to_side(
    thing: SceneObject,
    side: str,
    scene: Scene,
    workspace: Workspace,
    followers: Collection[str] = (),
) -> Push | None:
    """The surest push that takes all of it across the middle, and leaves most of the
    followers a way."""

    def stranded(push: Push) -> int:
        moved = push.result(thing)
        objects = [moved if each is thing else each for each in scene.objects]
        after = replace(scene, objects=tuple(objects))
        count = 0
        for name in followers:
            in_the_way = barriers(after[name], side, after, workspace)
            if in_the_way is None or not in_the_way <= set(followers):
                count += 1
        return count

    best = None
    fewest = math.inf
    for depth in DEPTHS:
        pushes = _crossings(thing, side, depth, workspace)
        for push in islice(_clear(thing, pushes, scene, workspace), TRIED):
            count = stranded(push)
            if count == 0:
                return push
            if count < fewest:
                best, fewest = push, count
    return best


def barriers(
    thing: SceneObject, side: str, scene: Scene, workspace: Workspace
) -> frozenset[str] | None:
    """The items that must go before it can be pushed to a side.

    None if that would open no way either.
    """
    items = {each.name: each for each in scene.objects if not each.holds}

    def staying(names: frozenset[str]) -> tuple[int, int]:
        # Its look-alikes on this half are the likeliest to be sent the same way.
        count = 0
        for name in names:
            item = items[name]
            is_alike = (item.category, item.color) == (thing.category, thing.color)
            if not (is_alike and SIDES[side] * item.position[1] < 0):
                count += 1
        return count, len(names)

    options = []
    for push in _crossings(thing, side, DEPTHS[0], workspace):
        met = frozenset(obstacles_met(thing, push, scene, workspace.hand))
        if not met:
            return met
            return met
        if met <= items.keys():
            options.append(met)
    return min(options, key=staying, default=None)


def push_away(
    thing: SceneObject, item: SceneObject, scene: Scene, workspace: Workspace
) -> Push | None:
    """The surest push after which it is in the way of no grasp of the item.

    It stays on its side.
    """
    hand = workspace.hand
    outline = Footprint.of(thing)
    grasps = possible_grasps(item, hand)
    if not grasps:
        return None
    palm = min(grasp.position[2] for grasp in grasps) + hand.palm_above_grip
    if thing.top + AMPLE > palm:
        sides = hand.palm
    else:
        sides = (hand.finger_width, hand.max_opening + 2 * hand.finger_thickness)
    reach = math.hypot(*sides) / 2 + DRIFT
    lengths = np.arange(0.02, 0.3, 0.005)
    lines = []
    for direction in np.radians(np.arange(0, 360, 5)).tolist():
        relative = item.position[:2] - lengths[:, None] * heading(direction)
        far_enough = outline.distance(relative) > reach
        if far_enough.any():
            lines.append((direction, float(lengths[far_enough.argmax()])))
    sign = math.copysign(1, thing.position[1])
    least = min(abs(thing.position[1]), DRIFT)
    pushes = [
        push
        for push in pushes_along(thing, lines, workspace)
        if sign * push.centre[1] >= least
    ]
    return next(_clear(thing, pushes, scene, workspace), None)


def _crossings(
    thing: SceneObject, side: str, depth: float, workspace: Workspace
) -> list[Push]:
    sign = SIDES[side]
    if sign * thing.position[1] > workspace.position_error:
        return []
    across = Footprint.of(thing).radius + depth - sign * thing.position[1]
    slants = np.radians(np.arange(-55, 56, 5)).tolist()
    lines = [(sign * math.pi / 2 + by, across / math.cos(by)) for by in slants]
    return pushes_along(thing, lines, workspace)


def _clear(
    thing: SceneObject, pushes: list[Push], scene: Scene, workspace: Workspace
) -> Iterator[Push]:
    for push in pushes:
        if not any(obstacles_met(thing, push, scene, workspace.hand)):
            yield push
