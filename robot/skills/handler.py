"""The motions that skills are made of, and the knowledge of what is in the hand."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from planproof.perception.affordances.grasp import Grasp, facing, standoff
from planproof.perception.frame import Frame
from planproof.perception.geometry.blocks import (
    Obstacle,
    Surroundings,
    blocks_of,
    clutter_of,
)
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.arm import Halted, LinkLost, MotionRefused, Pose, Reflex
from planproof.robot.cell import Cell
from planproof.robot.guarded_arm import guarded
from planproof.robot.safety import A_LINK, lowest_point

EMPTY = 0.008
"""Fingers closer than this hold nothing."""
EMPTY_AT_RIM = 0.001
LET_GO = 0.004
"""The fingers open by at least this, in case the object is wider than measured."""
HEADROOM = 0.04
LOWEST_TRAVEL = 0.17
HAND_LENGTH, MOST_LEAN = 0.255, 0.07
"""Where the arm can fold or stretch no further, the hand leans by a few degrees."""
HEIGHT_STEP = 0.04
REACH_TO_SPARE = 0.005
SWINGS = (0.0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2)
"""Of the elbow, to take the forearm past something tall."""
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
    gap: float = 0.0
    """Between the fingers, where that is more than the grasp's width."""

    @property
    def least_gap(self) -> float:
        return EMPTY_AT_RIM if self.grasp.at_rim else EMPTY

    @property
    def hanging(self) -> float:
        """How far the object reaches below the grip point."""
        return self.grasp.position[2] - self.thing.bottom + self.grasp.sag


class Handler:
    """Every motion passes the guards, which are told of the scene that it is given."""

    def __init__(self, cell: Cell, tracker: Tracker) -> None:
        self._arm = guarded(cell.arm, cell.workspace, cell.rules)
        self._tracker = tracker
        self.workspace = cell.workspace
        self.grip: Grip | None = None
        self.closing_on: float | None = None
        """The width that the fingers should meet as they close.

        None if they close on nothing.
        """
        self._yaw: float | None = None
        self._tilt = 0.0
        self._elbow = 0.0
        self._became: dict[SceneObject, SceneObject] = {}

    def travel_to(
        self, position: Vector, scene: Scene, yaw: float = 0.0, tilt: float = 0.0
    ) -> None:
        """Stop above a position, which must be one that the hand could go down to.

        It crosses over everything on the table, or where it cannot, goes round.
        """
        self._yaw = facing(yaw, *position[:2])
        self._tilt = tilt
        self._avoid(scene)
        self._elbow = self._elbow_for(position, self._yaw, tilt)[0]
        pose = self._pose(position, scene)
        if tilt:
            pose = self._pose(standoff(position, self._yaw, tilt), scene)
        height = self._travel_height(scene, self.grip.hanging if self.grip else 0.0)
        hover = self._hover(pose, max(height, position[2] + APPROACH))
        if self._arm.pose().position[2] < height - RESTING:
            self._make_for(height)
        self._arm.travel(hover)
        self._still_holding()

    def go_to_look(self, pose: Pose, scene: Scene) -> None:
        self.retreat(scene)
        self._arm.travel(pose)

    def obstacle_to(self, grasp: Grasp, scene: Scene) -> str | None:
        """Why the whole arm cannot bring the hand down to that pose."""
        self._avoid(scene)
        yaw = facing(grasp.yaw, *grasp.position[:2])
        return self._elbow_for(grasp.position, yaw, grasp.tilt)[1]

    def move_to(self, position: Vector, scene: Scene, *, gently: bool = True) -> None:
        """In a straight line, turned as for the last `travel_to`.

        The hand may touch things on its way. The rest of the arm keeps clear.
        """
        self._avoid(scene)
        self._arm.move(self._pose(position, scene), gently=gently)

    def pose(self) -> Pose:
        return self._arm.pose()

    def pointing_down(self, position: Vector, yaw: float) -> Pose:
        """As nearly as the arm can there."""
        return self._leaning(position, yaw, 0.0)

    def with_elbow_for(self, poses: Sequence[Pose], scene: Scene) -> list[Pose] | str:
        """With one swing of the elbow that suits them all, or else why none does."""
        self._avoid(scene)
        elbow, reason = self._least_swing(poses, for_reach=True)
        return reason or [replace(pose, elbow=elbow) for pose in poses]

    def go_to(self, pose: Pose, scene: Scene) -> None:
        """For any way of holding the hand: over what is on the table, and then down."""
        self.retreat(scene)
        hanging = pose.position[2] - lowest_point(pose, self.workspace.hand)
        above = pose.at_height(self._travel_height(scene, hanging))
        if above.position[2] > pose.position[2] and not self._arm.obstacle_at(
            above, True
        ):
            self._arm.travel(above)
        self._arm.travel(pose)

    def move_straight(self, pose: Pose, scene: Scene) -> None:
        """Gently. The hand may touch things, and the rest of the arm keeps clear."""
        self._avoid(scene)
        self._arm.move(pose, gently=True)

    def recover(self) -> None:
        """From a reflex, without moving."""
        self._arm.recover()

    def without_robot(self, frame: Frame, scene: Scene) -> Frame:
        """A frame that was just taken, with the robot and its load marked."""
        self._avoid(scene)
        return replace(frame, robot=self._arm.pixels_in(frame))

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
            gap = self.close(grasp.width)
        except (Halted, Reflex) as error:
            if not isinstance(error, LinkLost):
                self.grip = None
            raise
        if gap > grip.least_gap:
            self._tracker.picked_up(thing.name)
            if thing.body and gap > grasp.width:
                # It is thicker than it looked, and the fingers will have to clear that.
                self.grip = replace(grip, gap=gap)
        else:
            self.grip = None
        self._avoid(scene)
        self._rise(pose, self._travel_height(scene, grip.hanging))
        if not self.check_grip():
            raise SkillFailed(
                "empty-grasp", f"the gripper is empty after grasping {thing.name}"
            )
        self.expect(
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
        self._avoid(scene)
        if at.tilt:
            pose = self._pose(standoff(at.position, pose.yaw, at.tilt), scene)
            self._arm.move(pose, gently=True)
        height = max(self._travel_height(scene, 0.0), at.position[2] + 0.08)
        self._rise(pose, height)

    def come_down(self, position: Vector, scene: Scene) -> Pose:
        """From above it, with the last stretch taken gently."""
        self._avoid(scene)
        pose = self._pose(position, scene)
        if self._tilt:
            self._arm.move(self._pose(standoff(position, pose.yaw, self._tilt), scene))
        else:
            self._arm.move(pose.at_height(position[2] + APPROACH))
        self._arm.move(pose, gently=True)
        return pose

    def retreat(self, scene: Scene) -> None:
        """Straight up, out from among the objects."""
        hanging = self.grip.thing.extent[2] if self.grip else 0.0
        height = self._travel_height(scene, hanging)
        self._avoid(scene)
        if self._arm.pose().position[2] < height:
            self._make_for(height)

    def moved(self, thing: SceneObject, centre: Vector, scene: Scene) -> None:
        """Say where an object should now be.

        The next look can then tell it from its look-alikes.
        """
        self._tracker.picked_up(thing.name)
        self._tracker.let_go(centre)
        if self.grip:
            self._tracker.picked_up(self.grip.thing.name)
        self.expect(_resting(replace(thing, position=centre, box=None), scene), scene)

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

    def expect(self, thing: SceneObject, scene: Scene) -> None:
        """Say how an object should now be, until the next look."""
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
        return replace(self._leaning(position, yaw, self._tilt), elbow=self._elbow)

    def _elbow_for(
        self, position: Vector, yaw: float, tilt: float
    ) -> tuple[float, str | None]:
        """The least swing that lets the hand down there, or else why none does."""
        x, y, z = position
        before = (x, y, z + APPROACH)
        if tilt:
            before = standoff(position, yaw, tilt)
        # At the very edge of its reach, the arm may not get there on a straight line.
        outward = 1 + REACH_TO_SPARE / max(math.hypot(x, y), 0.1)
        beyond = (before[0] * outward, before[1] * outward, before[2] + REACH_TO_SPARE)
        if not self._arm.reaches(self._leaning(beyond, yaw, tilt)):
            return 0.0, f"the arm cannot reach ({x:.3f}, {y:.3f}, {z:.3f})"
        poses = [self._leaning(each, yaw, tilt) for each in (position, before)]
        return self._least_swing(poses)

    def _least_swing(
        self, poses: Sequence[Pose], for_reach: bool = False
    ) -> tuple[float, str | None]:
        """A swing takes a link past something. It adds reach only to a level hand."""
        reasons = []
        for elbow in SWINGS:
            found = (self._arm.obstacle_at(replace(p, elbow=elbow)) for p in poses)
            reason = next(filter(None, found), None)
            if reason is None:
                return elbow, None
            reasons.append(reason)
            has_elbow = self._arm.planner.kinematics.arm.elbow is not None
            if not has_elbow or not (for_reach or reasons[0].startswith(A_LINK)):
                break
        return 0.0, reasons[0]

    def _leaning(self, position: Vector, yaw: float, tilt: float) -> Pose:
        x, y, _ = position
        turned = yaw - math.atan2(y, x)
        reach = math.hypot(x, y)
        folded, stretched = self._arm.planner.kinematics.upright_reach
        upright_reach = min(max(reach, folded), stretched)
        inward = max((upright_reach - reach) / HAND_LENGTH, -MOST_LEAN)
        return Pose(
            position, yaw, tilt - inward * math.cos(turned), inward * math.sin(turned)
        )

    def _avoid(self, scene: Scene) -> None:
        load = None
        if grip := self.grip:
            grasp = grip.grasp
            yaw = facing(grasp.yaw, *grasp.position[:2])
            taken_at = self._leaning(grasp.position, yaw, grasp.tilt)
            load = Obstacle.around(grip.thing).seen_from(
                grasp.position, taken_at.rotation()
            )
        seen: list[Obstacle] = []
        for thing in self.expected(scene).objects:
            if thing.presence != "held" and not (load and load.name == thing.name):
                seen += blocks_of(thing)
        self._arm.avoid(Surroundings(tuple(seen), load, clutter_of(scene)))

    def _hover(self, pose: Pose, height: float) -> Pose:
        """As near to that height as the arm can be, and come straight down from."""
        hover = None
        for z in _heights(pose.position[2], height):
            if self._arm.obstacle_at(pose.at_height(z)):
                break
            hover = pose.at_height(z)
        return hover or pose.at_height(height)

    def _rise(self, pose: Pose, height: float, gently: bool = False) -> None:
        """Straight up, and less far where the arm cannot go so high."""
        lowest, *higher = _heights(pose.position[2], height)
        for z in reversed(higher):
            with suppress(MotionRefused):
                self._arm.move(pose.at_height(z), gently=gently)
                return
        self._arm.move(pose.at_height(lowest), gently=gently)

    def _make_for(self, height: float) -> None:
        """Before a transit, which finds its own way if the hand cannot rise."""
        with suppress(MotionRefused):
            self._rise(self._arm.pose(), height, gently=True)

    def _still_holding(self) -> None:
        if (grip := self.grip) and not self.check_grip():
            raise SkillFailed(
                "dropped", f"{grip.thing.name} is no longer in the gripper"
            )

    def _travel_height(self, scene: Scene, hanging: float) -> float:
        below_grip = max(
            hanging,
            self.workspace.hand.tip_below_grip,
            self.workspace.hand.camera_reach * abs(math.sin(self._tilt)),
        )
        tops = [
            thing.top + below_grip + HEADROOM
            for thing in scene.objects
            if thing.presence != "held"
        ]
        tops += [top + below_grip + HEADROOM for _, _, top in scene.clutter]
        return max([scene.table_height + LOWEST_TRAVEL, *tops])


def _heights(low: float, high: float) -> list[float]:
    """In even steps from above `low`, up to `high`."""
    count = max(int((high - low) / HEIGHT_STEP), 1)
    return [low + (high - low) * step / count for step in range(1, count + 1)]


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
