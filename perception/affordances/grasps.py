"""Where the fingers fit around an object, and which neighbours are in their way."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.affordances.collisions import point_clearances
from planproof.perception.affordances.grasp import (
    CAMERA_ABOVE_PALM,
    CAMERA_WIDTH,
    SKIM,
    Grasp,
    facing,
)
from planproof.perception.affordances.point_grasps import TILTS, point_grasps
from planproof.perception.frame import Floats
from planproof.perception.geometry.body import solid_points
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Hand

BRUSH = -0.001
"""A finger may seem to overlap a neighbour by this much: it nudges it aside."""
WALL_MARGIN = 0.002
"""A wall gets more room, since nudging it moves all that it holds."""
FLAT_MARGIN = 0.0035
"""So does a flat top. What comes down on its edge stops there, where it would slide off
a round one."""
AMPLE = 0.005
HAND_REACH = 0.15
TIGHTEST = 0.002
"""The least space between an open finger and the object."""
PALM_GRID = 0.0145
"""No part of the palm or the camera is further than this from one of the points that
stand for it."""
PALM_MARGIN = 0.007
"""The palm nudges nothing aside: it would come down on top of it."""


def usual_height(thing: SceneObject, hand: Hand) -> float:
    return max(
        thing.position[2], thing.top - 0.025, thing.bottom + hand.tip_below_grip + SKIM
    )


def possible_grasps(thing: SceneObject, hand: Hand) -> list[Grasp]:
    """Every way to take hold of it, if it stood alone. Empty if it is too wide."""
    if thing.body:
        return list(point_grasps(thing, hand) or point_grasps(thing, hand, TILTS))
    outline = Footprint.of(thing)
    grasps = []
    for (degrees, turned), (z, raised) in itertools.product(
        _turns(outline).items(), _heights(thing, hand).items()
    ):
        yaw = thing.yaw + np.radians(degrees)
        width = outline.span(yaw + np.pi / 2)
        if width + 2 * TIGHTEST > hand.max_opening:
            continue
        # Taken far from its narrow side, a long thing swings round as the fingers
        # close.
        if width > 1.6 * min(outline.length, outline.width):
            continue
        openings = {
            min(width + 2 * margin, hand.max_opening) for margin in (0.008, 0.004, 1.0)
        }
        ahead = np.array([np.cos(yaw), np.sin(yaw)])
        for opening, shift in itertools.product(sorted(openings), (0.0, 0.003, -0.003)):
            x, y = (thing.position[:2] + shift * ahead).tolist()
            tight = 0.6 * max(0.008 - (opening - width) / 2, 0)
            penalty = turned + raised + tight + 0.4 * abs(shift) + 0.02 * opening
            grasps.append(Grasp((x, y, z), float(yaw), width, opening, penalty))
    return grasps


def _turns(outline: Footprint) -> dict[int, float]:
    """The hand's angles to the object, in degrees, each with its penalty."""
    if outline.outline == "square":
        if abs(outline.length - outline.width) < 0.008:
            return {0: 0.0, 90: 0.0, 45: 0.008, 135: 0.008}
        if outline.length > outline.width:
            return {0: 0.0, 90: 0.005}
        return {90: 0.0, 0: 0.005}
    if outline.length - outline.width < 0.004:
        return dict.fromkeys(range(0, 180, 10), 0.0)
    return {
        0: 0.0,
        15: 0.002,
        -15: 0.002,
        30: 0.005,
        -30: 0.005,
        90: 0.005,
        50: 0.008,
        -50: 0.008,
    }


def _heights(thing: SceneObject, hand: Hand) -> dict[float, float]:
    """The heights of the grip point, each with its penalty."""
    low = usual_height(thing, hand)
    if thing.flat_top:
        high = thing.top - 0.002
        risk = 0.004
    else:
        # A little above its widest, friction still holds a round object: a way to lift
        # one out of a corner.
        high = thing.position[2] + 0.17 * thing.extent[2] + hand.tip_below_grip
        risk = 0.007
    if high > low:
        return {low: 0.0, high: risk}
    return {low: 0.0}


def grasps_among(
    thing: SceneObject, obstacles: Sequence[SceneObject], hand: Hand
) -> list[Grasp]:
    """Its possible grasps, with the tilted ones where none from above has room."""
    grasps = possible_grasps(thing, hand)
    if (
        thing.body
        and grasps
        and not grasps[0].tilt
        and best_grasp(grasps, obstacles, hand)[1] <= BRUSH
    ):
        grasps += point_grasps(thing, hand, TILTS)
    return grasps


def best_grasp(
    grasps: Sequence[Grasp], obstacles: Sequence[SceneObject], hand: Hand
) -> tuple[Grasp, float]:
    """The surest grasp among those with room, and its clearance."""
    return next(ranked_grasps(grasps, obstacles, hand))


def ranked_grasps(
    grasps: Sequence[Grasp], obstacles: Sequence[SceneObject], hand: Hand
) -> Iterator[tuple[Grasp, float]]:
    """Each with its clearance. Those with room come first, and of those the surest."""
    clearance = clearances(grasps, obstacles, hand).min(axis=1, initial=1.0)
    merit = (
        np.minimum(clearance, AMPLE)
        - [grasp.penalty for grasp in grasps]
        + (clearance > BRUSH)
    )
    for index in np.argsort(-merit, kind="stable"):
        yield grasps[index], float(clearance[index])


def clearances(
    grasps: Sequence[Grasp],
    obstacles: Sequence[SceneObject],
    hand: Hand,
    yaw: float | None = None,
) -> Floats:
    """For each grasp and obstacle, how near the open hand and its camera come on their
    way down.

    Unless it keeps one `yaw`, the hand faces away from the base at each.
    """
    positions = np.array([grasp.position for grasp in grasps])
    if yaw is None:
        yaws = np.array([facing(each.yaw, *each.position[:2]) for each in grasps])
    else:
        yaws = np.full(len(grasps), yaw)
    fingers = finger_points(np.array([grasp.opening for grasp in grasps]), hand)
    palm = _grid(np.linspace(-0.5, 0.5, 4), np.linspace(-0.5, 0.5, 11)) * hand.palm
    camera = _grid(
        np.linspace(hand.palm[0] / 2, hand.camera_reach, 4),
        np.linspace(-0.5, 0.5, 6) * CAMERA_WIDTH,
    )

    def at_each_grasp(points: Floats) -> Floats:
        return np.asarray(turn(points, yaws[:, None]) + positions[:, None, :2])

    # Each has its points, the height of its underside, and their spacing.
    parts = [
        (at_each_grasp(fingers), -hand.tip_below_grip, 0.0),
        (at_each_grasp(palm[None]), hand.palm_above_grip, PALM_GRID),
        (
            at_each_grasp(camera[None]),
            hand.palm_above_grip + CAMERA_ABOVE_PALM,
            PALM_GRID,
        ),
    ]
    is_tilted = any(grasp.tilt for grasp in grasps)
    result = np.ones((len(grasps), len(obstacles)))
    for column, obstacle in enumerate(obstacles):
        if obstacle.body or is_tilted:
            result[:, column] = point_clearances(
                grasps, yaws, solid_points(obstacle), hand
            )
            continue
        for points, lowest, spacing in parts:
            above = positions[:, 2] + lowest - obstacle.top
            if above.min() < AMPLE:
                beside = _gaps_beside(obstacle, points, spacing, positions)
                clearance = np.where(above > 0.003, AMPLE, beside)
                result[:, column] = np.minimum(result[:, column], clearance)
    return result


def _gaps_beside(
    obstacle: SceneObject, points: Floats, spacing: float, positions: Floats
) -> Floats:
    """For each grip position, how far one part of the hand is from the obstacle, seen
    from above."""
    outline = Footprint.of(obstacle)
    # A thin obstacle could stand between the points.
    unsampled = max(spacing - min(obstacle.extent[:2]) / 2, 0)
    distance = outline.distance(points) - unsampled
    distance -= PALM_MARGIN if spacing else flat_margin(obstacle)
    if obstacle.holds:
        within = outline.distance(positions)[:, None] < 0
        distance = np.where(within, -distance - WALL, distance) - WALL_MARGIN
    return np.asarray(distance.min(axis=1))


def flat_margin(obstacle: SceneObject) -> float:
    if obstacle.flat_top and not obstacle.holds:
        return FLAT_MARGIN
    return 0.0


def finger_points(openings: Floats, hand: Hand) -> Floats:
    """For each opening, points around both fingers, in the hand's frame."""
    finger = _grid(
        np.linspace(-0.5, 0.5, 5) * hand.finger_width,
        np.array([0, hand.finger_thickness]),
    )
    finger = finger + np.outer(openings / 2, (0, 1))[:, None]
    return np.concatenate([finger, -finger], axis=1)


def _grid(x: Floats, y: Floats) -> Floats:
    return np.array(list(itertools.product(x, y)))


def obstacles_to(thing: SceneObject, scene: Scene) -> list[SceneObject]:
    """The objects that the hand could meet near it.

    Those in its own stack are gone or below by then.
    """
    if thing.body:
        return [other for other in scene.objects if _is_beside(other, thing, scene)]
    reach = max(0.13, Footprint.of(thing).radius + AMPLE)
    obstacles = []
    for other in scene.objects:
        if other.name == thing.name or other.presence == "held":
            continue
        distance = Footprint.of(other).distance(thing.position)
        if (other.holds or distance > -0.003) and distance < reach:
            obstacles.append(other)
    return obstacles


def _is_beside(other: SceneObject, thing: SceneObject, scene: Scene) -> bool:
    if other.name == thing.name or other.presence == "held":
        return False
    base = other
    for _ in scene.objects:
        if base.on == thing.name:
            return False
        if base.on:
            base = scene[base.on]
    distance = Footprint.of(other).distance(thing.position)
    return bool(distance < Footprint.of(thing).radius + HAND_REACH)


def obstructions(scene: Scene, hand: Hand) -> set[tuple[str, str]]:
    """Pairs of a neighbour and an item: the neighbour must go before the fingers fit
    around the item.

    Items are cleared from the outside of a crowd inwards, so that the pairs form no
    cycle if an order exists.
    """
    options: dict[str, list[frozenset[str]]] = {}
    for thing in scene.objects:
        if thing.holds or thing.presence == "held":
            continue
        if possible_grasps(thing, hand):
            options[thing.name] = _blocking_sets(thing, scene, hand)
    chosen: dict[str, frozenset[str]] = {}
    for _ in options:
        cleared = set(chosen)
        for name in options.keys() - cleared:
            if possible := [names for names in options[name] if names <= cleared]:
                chosen[name] = possible[0]
    pairs = set()
    for name in options:
        for neighbour in chosen.get(name, options[name][0]):
            pairs.add((neighbour, name))
    return pairs


def _blocking_sets(
    thing: SceneObject, scene: Scene, hand: Hand
) -> list[frozenset[str]]:
    """For its grasps that clear the walls best, the items in the way: the fewest
    first."""
    others = obstacles_to(thing, scene)
    if not _is_crowded(thing, others, hand):
        return [frozenset()]
    clearance = clearances(grasps_among(thing, others, hand), others, hand)
    is_wall = [other.holds for other in others]
    from_walls = clearance[:, is_wall].min(axis=1, initial=1.0)
    usable = (from_walls > BRUSH) | (from_walls == from_walls.max())
    hits = (clearance[usable] <= BRUSH).tolist()
    blocking = []
    for row in set(map(tuple, hits)):
        met = itertools.compress(others, row)
        blocking.append(frozenset(other.name for other in met if not other.holds))
    return sorted(blocking, key=lambda names: (len(names), sorted(names)))


def _is_crowded(thing: SceneObject, others: Sequence[SceneObject], hand: Hand) -> bool:
    """False where no item is near the fingers or as high as the palm, whatever the
    grasp."""
    finger_room = max(hand.finger_width, hand.finger_thickness + 2 * AMPLE)
    fingers = Footprint.of(thing).radius + finger_room
    palm = thing.position[2] + hand.palm_above_grip - AMPLE
    for other in others:
        if other.holds:
            continue
        if Footprint.of(other).distance(thing.position) < fingers or other.top > palm:
            return True
    return False
