"""Straight pushes with the fingers that move one object, keep it upright, and touch
nothing else."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planproof.perception.affordances.grasp import Grasp, facing
from planproof.perception.affordances.grasps import AMPLE, clearances
from planproof.perception.affordances.room import blind_spots
from planproof.perception.frame import Floats
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.workspace import Hand, Workspace

RUN_UP = 0.012
"""Between the fingers and the object as they come down."""
SKIM = 0.005
"""Between the fingertips and the table, and between the palm and the object."""
DRIFT, DRIFT_RATE = 0.012, 0.1
"""How far an object may stray from its line: at most, and for each metre pushed."""
SWING = 0.007
"""Pushed at a slant, a box first turns flat onto the fingers. Its sides may swing out
this far."""
SPREAD = 0.45
"""The gap between the fingers, as a share of the object's width. Two points keep it
from rolling off."""
MOST_TWIST = 2.0
"""How far the hand may come to face away from its bearing, since it keeps its yaw all
the way."""
STEP = 0.008


@dataclass(frozen=True)
class Push:
    """The grip point goes from `start` to `end`, which leaves the object's centre at
    `centre`."""

    start: Vector
    end: Vector
    yaw: float
    opening: float
    centre: Vector
    turn: float
    """How far the object turns."""

    def result(self, thing: SceneObject) -> SceneObject:
        return replace(thing, position=self.centre, yaw=thing.yaw + self.turn)


def why_unsteady(thing: SceneObject, hand: Hand) -> str | None:
    """Why a push would not just slide it along. None if it would."""
    base, height = min(thing.extent[:2]), thing.extent[2]
    if thing.holds:
        return f"{thing.name} is a container"
    if thing.category is None:
        return f"{thing.name} could not be identified, and may be heavy or fixed"
    if not thing.flat_top:
        return f"{thing.name} is not flat, and may roll away"
    # A thing tips when it is pushed higher up than half its base over the friction,
    # which may be up to 1.
    if height > 2 * base or _tip_height(thing, hand) > base / 2:
        return f"{thing.name} is so tall that it may topple"
    if height < 2 * SKIM:
        return f"{thing.name} is so thin that the fingers would pass over it"
    return None


def pushes_along(
    thing: SceneObject, lines: Iterable[tuple[float, float]], workspace: Workspace
) -> list[Push]:
    """For lines, each a direction and a length, the pushes within bounds: short and
    square ones first."""
    if (
        thing.on
        or thing.inside
        or thing.presence == "held"
        or why_unsteady(thing, workspace.hand)
    ):
        return []
    options = []
    for direction, length in lines:
        option = _along_one(thing, direction, length, workspace.hand)
        if option:
            options.append(option)
    options.sort(key=lambda option: option[0])
    outline = Footprint.of(thing)
    return [push for _, push in options if _stays_within(push, outline, workspace)]


def obstacles_met(
    thing: SceneObject, push: Push, scene: Scene, hand: Hand
) -> Iterator[str]:
    """The names of what the object or the hand would come too near to, blind spots
    included."""
    outline = Footprint.of(thing)
    outlines = {outline, replace(outline, yaw=outline.yaw + push.turn)}
    path = _along(push.start, push.end)
    reach = max(hand.palm) / 2 + 2 * outline.radius
    passed = []
    for other in (*scene.objects, *blind_spots(scene)):
        if other.name == thing.name or other.presence == "held":
            continue
        if Footprint.of(other).distance(path).min() >= reach:
            continue
        # What stands on it has to come off first, so that is no obstacle.
        if other.bottom > thing.top - SKIM and outline.distance(other.position) < 0:
            continue
        if all(_passes(push, each, Footprint.of(other)) for each in outlines):
            passed.append(other)
        else:
            yield other.name
    poses = [
        Grasp(_at(point, push.start[2]), push.yaw, 0, push.opening) for point in path
    ]
    gaps = clearances(poses, passed, hand, push.yaw).min(axis=0)
    for other, gap in zip(passed, gaps, strict=True):
        if gap < AMPLE:
            yield other.name


def _along_one(
    thing: SceneObject, direction: float, length: float, hand: Hand
) -> tuple[float, Push] | None:
    """With its cost. The fingers stand either side of the line through its centre."""
    outline = Footprint.of(thing)
    ahead = heading(direction)
    is_disc = outline.outline == "round" and abs(outline.length - outline.width) < AMPLE
    slant = 0.0 if is_disc else math.remainder(direction - outline.yaw, math.pi / 2)
    square = direction - slant
    depth = outline.span(square)
    width = outline.span(square + math.pi / 2)
    if abs(math.sin(slant)) * max(depth, width) / 2 > SWING:
        return None
    opening = min(SPREAD * width, hand.max_opening)
    # A round side bulges in between the fingers.
    edge = depth / 2 * heading(square) + opening / 2 * heading(square + math.pi / 2)
    bulge = float(outline.distance(outline.centre - edge))
    touching = outline.centre - (depth / 2 + hand.finger_width / 2 - bulge) * ahead
    run_up = RUN_UP + (opening / 2 + hand.finger_thickness) * abs(math.sin(slant))
    z = thing.bottom + _tip_height(thing, hand) + hand.tip_below_grip
    start, end = _at(touching - run_up * ahead, z), _at(touching + length * ahead, z)
    centre = _at(outline.centre + length * ahead, thing.position[2])
    push = Push(start, end, facing(direction, *start[:2]), opening, centre, slant)
    return length + 0.3 * abs(slant), push


def _stays_within(push: Push, outline: Footprint, workspace: Workspace) -> bool:
    area = workspace.work_area
    border = replace(outline, centre=push.centre[:2]).border()
    return bool(
        abs(push.yaw - math.atan2(push.end[1], push.end[0])) < MOST_TWIST
        and area.contains(*push.start[:2])
        and area.contains(*push.end[:2])
        and area.contains(*push.centre[:2], -DRIFT)
        and workspace.table.contains(border[:, 0], border[:, 1], -DRIFT).all()
    )


def _passes(push: Push, outline: Footprint, other: Footprint) -> bool:
    """It may start close to a neighbour, if it draws away faster than it could
    drift."""
    shifts = _along(outline.centre, push.centre[:2]) - outline.centre
    if other.distance(outline.centre + shifts).min() > outline.radius + DRIFT:
        return True
    mine = np.vstack([outline.border(), outline.centre]) + shifts[:, None]
    theirs = other.border() - shifts[:, None]
    gaps = np.minimum(
        other.distance(mine).min(axis=1), outline.distance(theirs).min(axis=1)
    )
    needed = min(gaps[0], AMPLE) + DRIFT_RATE * np.linalg.norm(shifts, axis=1)
    return bool((gaps > np.minimum(needed, DRIFT) - 1e-4).all())


def _tip_height(thing: SceneObject, hand: Hand) -> float:
    """As low as can be, with the palm above the object."""
    return max(
        SKIM, thing.extent[2] + SKIM - hand.palm_above_grip - hand.tip_below_grip
    )


def _along(start: Sequence[float], end: Sequence[float]) -> Floats:
    return np.linspace(
        start[:2], end[:2], int(math.dist(start[:2], end[:2]) / STEP) + 2
    )


def heading(angle: float) -> Floats:
    return np.array([math.cos(angle), math.sin(angle)])


def _at(point: Floats, z: float) -> Vector:
    return float(point[0]), float(point[1]), z
