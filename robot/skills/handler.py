"""The motions that skills are made of, and the knowledge of what is in the hand."""

import math
from dataclasses import dataclass, replace

from planproof.perception.affordances.grasp import CAMERA_REACH, Grasp, facing, standoff
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.arm import Halted, LinkLost, MotionRefused, Pose, Reflex
from planproof.robot.cell import Cell

EMPTY = 0.008
"""Fingers closer than this hold nothing."""
EMPTY_AT_RIM = 0.001
LET_GO = 0.004
"""The fingers open by at least this, in case the object is wider than measured."""
HEADROOM = 0.04
LOWEST_TRAVEL = 0.17
FOLDED, HAND_LENGTH = 0.308, 0.255
"""Nearer to the base than FOLDED the elbow can bend no further.

The hand then leans in, by a degree or two.
"""
STRETCHED, MOST_LEAN = 0.79, 0.07
"""Further out than STRETCHED it leans out, to reach the work area's far corners."""
APPROACH = 0.04
"""The last stretch of a descent, which is taken gently."""
BOUNDS_SLACK = 0.02
RESTING = 0.005


class SkillFailed(Exception):
    """A skill did not have its effect. The arm is free to move."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(detail or kind)
        self.kind = kind


@dataclass(frozen=True)
class Grip:
    """An object as it lay, and how it was taken."""

    thing: SceneObject
    grasp: Grasp

    @property
    def least_gap(self) -> float:
        return EMPTY_AT_RIM if self.grasp.at_rim else EMPTY

    @property
    def hanging(self) -> float:
        """How far the object reaches below the grip point."""
        return self.grasp.position[2] - self.thing.bottom + self.grasp.sag


class Handler:
    """Every motion goes through the cell's arm, and so through whatever guards it."""

    def __init__(self, cell: Cell, tracker: Tracker) -> None:
        self._arm = cell.arm
        self._tracker = tracker
        self.workspace = cell.workspace
        self.grip: Grip | None = None
        self.closing_on: float | None = None
        """The width that the fingers should meet as they close.

        None if they close on nothing.
        """
        self._yaw: float | None = None
        self._tilt = 0.0
        self._became: dict[SceneObject, SceneObject] = {}

    def travel_to(
        self, position: Vector, scene: Scene, yaw: float = 0.0, tilt: float = 0.0
    ) -> None:
        """Cross over everything on the table, and stop above a position.

        It must be one that the hand could go down to.
        """
        self._yaw = facing(yaw, *position[:2])
        self._tilt = tilt
        pose = self._pose(position, scene)
        if tilt:
            pose = self._pose(standoff(position, self._yaw, tilt), scene)
        height = self._travel_height(scene, self.grip.hanging if self.grip else 0.0)
        if (now := self._arm.pose()).position[2] < height - RESTING:
            self._arm.move(now.at_height(height), gently=True)
        self._arm.move(pose.at_height(max(height, position[2] + APPROACH)))
        self._still_holding()

    def move_to(self, position: Vector, scene: Scene, *, gently: bool = True) -> None:
        """In a straight line, turned as for the last `travel_to`.

        Nothing checks what is in the way.
        """
        self._arm.move(self._pose(position, scene), gently=gently)

    def open(self, width: float | None = None) -> None:
        """All the way, unless a width is given. Whatever is held falls."""
        self._arm.open(self.workspace.hand.max_opening if width is None else width)
        if self.grip:
            self._lost()

    def close(self, on: float | None = None) -> float:
        """`on` is the width that the fingers should meet.

        Returns the gap that they stop at.
        """
        self.closing_on = on
        self._arm.close()
        return self._arm.opening()

    def take(self, thing: SceneObject, grasp: Grasp, scene: Scene) -> None:
        self.travel_to(grasp.position, scene, grasp.yaw, grasp.tilt)
        self.open(grasp.opening)
        pose = self.come_down(grasp.position, scene)
        # Noted first, since the fingers go on closing if the run ends meanwhile.
        grip = self.grip = Grip(thing, grasp)
        try:
            closed_on_it = self.close(grasp.width) > grip.least_gap
        except (Halted, Reflex) as error:
            if not isinstance(error, LinkLost):
                self.grip = None
            raise
        if closed_on_it:
            self._tracker.picked_up(thing.name)
        else:
            self.grip = None
        self._arm.move(pose.at_height(self._travel_height(scene, grip.hanging)))
        if not self.check_grip():
            raise SkillFailed(
                "empty-grasp", f"the gripper is empty after grasping {thing.name}"
            )
        self._expect(
            replace(thing, presence="held", box=None, on=None, inside=None), scene
        )

    def release(self, grip: Grip, at: Grasp, centre: Vector, scene: Scene) -> None:
        """Open the fingers at a pose that should centre the object on `centre`."""
        self.travel_to(at.position, scene, at.yaw, at.tilt)
        pose = self.come_down(at.position, scene)
        self._still_holding()
        wider = min(self._arm.opening() + LET_GO, self.workspace.hand.max_opening)
        self._arm.open(max(at.opening, wider))
        self.grip = None
        turned = replace(grip.thing, yaw=grip.thing.yaw + at.yaw - grip.grasp.yaw)
        self.moved(turned, centre, scene)
        if at.tilt:
            pose = self._pose(standoff(at.position, pose.yaw, at.tilt), scene)
            self._arm.move(pose, gently=True)
        height = max(self._travel_height(scene, 0.0), at.position[2] + 0.08)
        self._arm.move(pose.at_height(height))

    def come_down(self, position: Vector, scene: Scene) -> Pose:
        """From above it, with the last stretch taken gently."""
        pose = self._pose(position, scene)
        if self._tilt:
            self._arm.move(self._pose(standoff(position, pose.yaw, self._tilt), scene))
        else:
            self._arm.move(pose.at_height(position[2] + APPROACH))
        self._arm.move(pose, gently=True)
        return pose

    def retreat(self, scene: Scene) -> None:
        """Straight up, out from among the objects."""
        pose = self._arm.pose()
        hanging = self.grip.thing.extent[2] if self.grip else 0.0
        height = self._travel_height(scene, hanging)
        if pose.position[2] < height:
            self._arm.move(pose.at_height(height), gently=True)

    def moved(self, thing: SceneObject, centre: Vector, scene: Scene) -> None:
        """Say where an object should now be.

        The next look can then tell it from its look-alikes.
        """
        self._tracker.picked_up(thing.name)
        self._tracker.let_go(centre)
        if self.grip:
            self._tracker.picked_up(self.grip.thing.name)
        self._expect(_resting(replace(thing, position=centre, box=None), scene), scene)

    def expected(self, scene: Scene) -> Scene:
        """The scene as it should be after what the hand has done since it was seen."""
        return replace(
            scene,
            objects=tuple(self._became.get(thing, thing) for thing in scene.objects),
        )

    def check_grip(self) -> bool:
        """Whether something is held."""
        if self.grip and self._arm.opening() <= self.grip.least_gap:
            self._lost()
        return self.grip is not None

    def _lost(self) -> None:
        x, y, _ = self._arm.pose().position
        self._tracker.dropped(x, y)
        self.grip = None

    def _expect(self, thing: SceneObject, scene: Scene) -> None:
        # Keyed by how the object was, so that a later look, which has measured it anew,
        # is left as it is.
        for earlier in (*self._became, *scene.objects):
            if earlier.name == thing.name:
                self._became[earlier] = thing

    def _pose(self, position: Vector, scene: Scene) -> Pose:
        x, y, z = position
        if not self.workspace.work_area.contains(x, y, BOUNDS_SLACK):
            raise MotionRefused(
                f"({x:.3f}, "
                f"{y:.3f}) is outside the work area ({self.workspace.work_area})"
            )
        if z < scene.table_height + self.workspace.hand.tip_below_grip:
            raise MotionRefused(
                f"at a height of {z:.3f} m the fingers would hit the table"
            )
        yaw = self._arm.pose().yaw if self._yaw is None else self._yaw
        turned = yaw - math.atan2(y, x)
        reach = math.hypot(x, y)
        upright_reach = min(max(reach, FOLDED), STRETCHED)
        inward = max((upright_reach - reach) / HAND_LENGTH, -MOST_LEAN)
        return Pose(
            (x, y, z),
            yaw,
            self._tilt - inward * math.cos(turned),
            inward * math.sin(turned),
        )

    def _still_holding(self) -> None:
        if (grip := self.grip) and not self.check_grip():
            raise SkillFailed(
                "dropped", f"{grip.thing.name} is no longer in the gripper"
            )

    def _travel_height(self, scene: Scene, hanging: float) -> float:
        below_grip = max(
            hanging,
            self.workspace.hand.tip_below_grip,
            CAMERA_REACH * abs(math.sin(self._tilt)),
        )
        tops = [
            thing.top + below_grip + HEADROOM
            for thing in scene.objects
            if thing.presence != "held"
        ]
        return max([scene.table_height + LOWEST_TRAVEL, *tops])


def _resting(thing: SceneObject, scene: Scene) -> SceneObject:
    """With what it then stands on and in."""
    base: str | None = None
    container: str | None = None
    for other in scene.objects:
        if other.name == thing.name or other.presence == "held":
            continue
        if Footprint.of(other).distance(thing.position) < 0:
            if other.holds:
                container = container or other.name
            elif abs(other.top - thing.bottom) < RESTING:
                base = base or other.name
    return replace(thing, presence="seen", on=base, inside=container)
