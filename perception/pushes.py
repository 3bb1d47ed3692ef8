"""Straight pushes with closed fingers that move one object, keep it upright, and touch nothing else."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planproof.perception.footprint import Footprint
from planproof.perception.frame import Floats
from planproof.perception.grasps import AMPLE, Grasp, clearances, facing, possible_grasps
from planproof.perception.room import blind_spots
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.workspace import Hand, Workspace

SIDES = {"left": 1, "right": -1}
"""The sign of y."""
PAST_THE_MIDDLE = 0.02
RUN_UP = 0.012
"""Between the fingers and the object as they come down."""
SKIM = 0.005
"""Between the fingertips and the table, and between the palm and the object."""
DRIFT, DRIFT_RATE = 0.012, 0.1
"""How far an object may stray from its line: at most, and for each metre pushed."""
SLANT = math.radians(32)
"""The most that a push may differ from square on. Beyond it the fingers would slide along the side."""
BROAD_ENOUGH = 0.016
"""A narrower pusher is no wider than the error in an object's position."""
STEP = 0.008


@dataclass(frozen=True)
class Push:
    """The grip point goes from `start` to `end`, which leaves the object's centre at `centre`."""

    start: Vector
    end: Vector
    yaw: float
    centre: Vector


def why_unsteady(thing: SceneObject, hand: Hand) -> str | None:
    """Why a push would not just slide it along. None if it would."""
    base, height = min(thing.extent[:2]), thing.extent[2]
    if thing.holds:
        return f"{thing.name} is a container"
    if not thing.flat_top:
        return f"{thing.name} is not flat, and may roll away"
    # A thing tips when it is pushed higher up than half its base over the friction, which may be up to 1.
    if height > 2 * base or _tip_height(thing, hand) > base / 2:
        return f"{thing.name} is so tall that it may topple"
    if height < 2 * SKIM:
        return f"{thing.name} is so thin that the fingers would pass over it"
    return None


def push_to_side(thing: SceneObject, side: str, scene: Scene, workspace: Workspace) -> Push | None:
    """The surest push that takes all of it across the table's middle."""
    sign = SIDES[side]
    across = Footprint.of(thing).radius + PAST_THE_MIDDLE - sign * thing.position[1]
    slants = np.radians(np.arange(-55, 56, 5)).tolist()
    lines = [(sign * math.pi / 2 + slant, across / math.cos(slant)) for slant in slants if across > 0]
    return next(_clear_pushes(thing, lines, scene, workspace), None)


def push_away(thing: SceneObject, item: SceneObject, scene: Scene, workspace: Workspace) -> Push | None:
    """The surest push after which it is in the way of no grasp of the item. It stays on its side."""
    hand, outline = workspace.hand, Footprint.of(thing)
    if not (grasps := possible_grasps(item, hand)):
        return None
    is_high = thing.top + AMPLE > min(grasp.position[2] for grasp in grasps) + hand.palm_above_grip
    fingers = (hand.finger_width, hand.max_opening + 2 * hand.finger_thickness)
    reach = math.hypot(*(hand.palm if is_high else fingers)) / 2 + DRIFT
    lengths, lines = np.arange(0.02, 0.3, 0.005), []
    for direction in np.radians(np.arange(0, 360, 10)).tolist():
        far_enough = outline.distance(item.position[:2] - lengths[:, None] * _unit(direction)) > reach
        if far_enough.any():
            lines.append((direction, float(lengths[far_enough.argmax()])))
    pushes = _clear_pushes(thing, lines, scene, workspace)
    sign = math.copysign(1, thing.position[1])
    return next(
        (push for push in pushes if sign * push.centre[1] >= min(abs(thing.position[1]), DRIFT)), None
    )


def _clear_pushes(
    thing: SceneObject, lines: Iterable[tuple[float, float]], scene: Scene, workspace: Workspace
) -> Iterator[Push]:
    """Of the lines, each a direction and a length, those that can be pushed: short and square ones first."""
    if thing.on or thing.inside or thing.presence == "held":
        return
    outline = Footprint.of(thing)
    # What stands on it has to come off first, so that is no obstacle.
    obstacles = [
        other
        for other in (*scene.objects, *blind_spots(scene))
        if other.name != thing.name
        and other.presence != "held"
        and not (other.bottom > thing.top - SKIM and outline.distance(other.position) < 0)
    ]
    options = [option for line in lines for option in _pushes_along(thing, *line, workspace.hand)]
    for _, push in sorted(options, key=lambda option: option[0]):
        if (
            _stays_within(push, outline, workspace)
            and _corridor_is_clear(push, outline, obstacles)
            and _hand_is_clear(push, obstacles, workspace.hand)
        ):
            yield push


def _pushes_along(
    thing: SceneObject, direction: float, length: float, hand: Hand
) -> Iterator[tuple[float, Push]]:
    """With the fingers flat on its side, where the line through its centre leaves it, it does not turn."""
    outline, ahead = Footprint.of(thing), _unit(direction)
    behind = outline.centre - np.arange(0, outline.radius + 0.001, 0.0005)[:, None] * ahead
    contact = behind[(outline.distance(behind) >= 0).argmax()]
    slope = outline.distance(contact + 1e-4 * np.eye(2)) - outline.distance(contact)
    normal = math.atan2(slope[1], slope[0])
    slant = abs(math.remainder(normal + math.pi - direction, math.tau))
    edges = contact + np.outer((-0.006, 0.006), _unit(normal + math.pi / 2))
    if slant > SLANT or (outline.outline == "square" and outline.distance(edges).max() > 0.001):
        return
    z = thing.bottom + _tip_height(thing, hand) + hand.tip_below_grip
    centre = _at(outline.centre + length * ahead, thing.position[2])
    closed = (hand.finger_width, 2 * hand.finger_thickness)
    for yaw, (depth, breadth) in ((normal, closed), (normal + math.pi / 2, closed[::-1])):
        if breadth >= min(BROAD_ENOUGH, max(closed)):
            touching = contact + depth / 2 * _unit(normal)
            start, end = _at(touching - RUN_UP * ahead, z), _at(touching + length * ahead, z)
            yield length * (1 + slant) - breadth, Push(start, end, yaw, centre)


def _stays_within(push: Push, outline: Footprint, workspace: Workspace) -> bool:
    area, border = workspace.work_area, replace(outline, centre=push.centre[:2]).border()
    return bool(
        area.contains(*push.start[:2])
        and area.contains(*push.end[:2])
        and area.contains(*push.centre[:2], -DRIFT)
        and workspace.table.contains(border[:, 0], border[:, 1], -DRIFT).all()
    )


def _corridor_is_clear(push: Push, outline: Footprint, obstacles: Sequence[SceneObject]) -> bool:
    """It may start close to a neighbour, if it draws away faster than it could drift."""
    shifts = _along(outline.centre, push.centre[:2]) - outline.centre
    pushed = np.linalg.norm(shifts, axis=1)
    mine = np.vstack([outline.border(), outline.centre]) + shifts[:, None]
    for other in map(Footprint.of, obstacles):
        if other.distance(outline.centre + shifts).min() < outline.radius + 2 * DRIFT:
            theirs = other.border() - shifts[:, None]
            gaps = np.minimum(other.distance(mine).min(axis=1), outline.distance(theirs).min(axis=1))
            if (gaps < np.minimum(gaps[0] + DRIFT_RATE * pushed, DRIFT) - 1e-4).any():
                return False
    return True


def _hand_is_clear(push: Push, obstacles: Sequence[SceneObject], hand: Hand) -> bool:
    # The hand keeps its yaw all the way, so it must not end up facing the base.
    if abs(facing(push.yaw, *push.start[:2]) - facing(push.yaw, *push.end[:2])) > 1:
        return False
    poses = [Grasp(_at(point, push.start[2]), push.yaw, 0, 0) for point in _along(push.start, push.end)]
    return bool(clearances(poses, obstacles, hand).min(initial=AMPLE) >= AMPLE)


def _tip_height(thing: SceneObject, hand: Hand) -> float:
    """As low as can be, with the palm above the object."""
    return max(SKIM, thing.extent[2] + SKIM - hand.palm_above_grip - hand.tip_below_grip)


def _along(start: Sequence[float], end: Sequence[float]) -> Floats:
    return np.linspace(start[:2], end[:2], int(math.dist(start[:2], end[:2]) / STEP) + 2)


def _unit(angle: float) -> Floats:
    return np.array([math.cos(angle), math.sin(angle)])


def _at(point: Floats, z: float) -> Vector:
    return float(point[0]), float(point[1]), z
