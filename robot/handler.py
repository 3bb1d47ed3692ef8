"""The motions that skills are made of, and the knowledge of what is in the hand."""

import math
from dataclasses import dataclass

from planproof.perception.grasps import Grasp
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.tracker import Tracker
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.cell import Cell

EMPTY = 0.008
"""Fingers closer than this hold nothing."""
HEADROOM = 0.04
LOWEST_TRAVEL = 0.17
FOLDED, HAND_LENGTH = 0.308, 0.255
"""Nearer to the base than FOLDED the elbow can bend no further, so the hand leans in, by a degree or two."""
APPROACH = 0.04
"""The last stretch of a descent, which is taken gently."""
BOUNDS_SLACK = 0.02


class SkillFailed(Exception):
    """A skill did not have its effect. The arm is free to move."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


@dataclass(frozen=True)
class Grip:
    """An object as it lay, and how it was taken."""

    thing: SceneObject
    grasp: Grasp


class Handler:
    def __init__(self, cell: Cell, tracker: Tracker) -> None:
        self._arm, self._tracker = cell.arm, tracker
        self.workspace = cell.workspace
        self.grip: Grip | None = None

    def take(self, thing: SceneObject, grasp: Grasp, scene: Scene) -> None:
        pose = self._come_down(grasp, scene, hanging=0.0, opening=grasp.opening)
        self._arm.close()
        if self._arm.opening() > EMPTY:
            self.grip = Grip(thing, grasp)
            self._tracker.picked_up(thing.name)
        self._arm.move(pose.at_height(self._travel_height(scene, grasp.position[2] - thing.bottom)))
        if not self.check_grip():
            raise SkillFailed("empty-grasp", f"the gripper is empty after grasping {thing.name}")

    def release(self, grip: Grip, at: Grasp, centre: Vector, scene: Scene) -> None:
        """Open the fingers at a pose, which should leave the object's centre at `centre`."""
        pose = self._come_down(at, scene, hanging=grip.grasp.position[2] - grip.thing.bottom)
        self._still_holding()
        self._arm.open(at.opening)
        self.grip = None
        self._tracker.let_go(centre)
        self._arm.move(pose.at_height(max(self._travel_height(scene, 0.0), at.position[2] + 0.08)))

    def check_grip(self) -> bool:
        """Whether something is held."""
        if self.grip and self._arm.opening() <= EMPTY:
            x, y, _ = self._arm.pose().position
            self._tracker.dropped(x, y)
            self.grip = None
        return self.grip is not None

    def retreat(self, scene: Scene) -> None:
        """Straight up, out from among the objects."""
        pose = self._arm.pose()
        height = self._travel_height(scene, self.grip.thing.extent[2] if self.grip else 0.0)
        if pose.position[2] < height:
            self._arm.move(pose.at_height(height), gently=True)

    def _come_down(self, target: Grasp, scene: Scene, hanging: float, opening: float | None = None) -> Pose:
        x, y, z = target.position
        if not self.workspace.work_area.contains(x, y, BOUNDS_SLACK):
            raise MotionRefused(f"({x:.3f}, {y:.3f}) is outside the work area ({self.workspace.work_area})")
        if z < scene.table_height + self.workspace.hand.tip_below_grip:
            raise MotionRefused(f"at a height of {z:.3f} m the fingers would hit the table")
        # Half a turn is the same grasp. Facing away from the base keeps the last joint far from its limits.
        bearing = math.atan2(y, x)
        turned = math.remainder(target.yaw - bearing, math.pi)
        inward = max(FOLDED - math.hypot(x, y), 0) / HAND_LENGTH
        pose = Pose(target.position, bearing + turned, -inward * math.cos(turned), inward * math.sin(turned))
        self._arm.move(pose.at_height(max(self._travel_height(scene, hanging), z + APPROACH)))
        self._still_holding()
        if opening is not None:
            self._arm.open(opening)
        self._arm.move(pose.at_height(z + APPROACH))
        self._arm.move(pose, gently=True)
        return pose

    def _still_holding(self) -> None:
        if (grip := self.grip) and not self.check_grip():
            raise SkillFailed("dropped", f"{grip.thing.name} is no longer in the gripper")

    def _travel_height(self, scene: Scene, hanging: float) -> float:
        below_grip = max(hanging, self.workspace.hand.tip_below_grip)
        tops = [thing.top + below_grip + HEADROOM for thing in scene.objects if thing.presence != "held"]
        return max([scene.table_height + LOWEST_TRAVEL, *tops])
