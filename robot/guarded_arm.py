"""The one way to an arm: every motion is checked before it starts."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.blocks import Surroundings
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Halted, MotionRefused, Pose, Reflex
from planproof.robot.motion.arm import Arm
from planproof.robot.safety import SafetyRules, check_ends, check_line, out_of_bounds

# This loads MuJoCo, which `observe` on a stored frame should not wait for.
if TYPE_CHECKING:
    from planproof.robot.motion.collisions import CollisionChecker

BACK_OFF = 0.04


class GuardedArm(Arm):
    """Any arm, held to a cell's bounds and rules, and kept from what it is told of.

    A `locked` one can only be read.
    """

    def __init__(
        self,
        arm: Arm,
        workspace: Workspace,
        rules: SafetyRules,
        *,
        locked: bool = False,
    ) -> None:
        self._arm = arm
        self._workspace = workspace
        self._rules = rules
        self._locked = locked
        self.name = arm.name
        self.is_simulated = arm.is_simulated
        self.planner = arm.planner
        self._recovered = 0
        self._reflex: Reflex | None = None
        self._surroundings = Surroundings()
        self._checker: CollisionChecker | None = None

    def avoid(self, surroundings: Surroundings) -> None:
        """From now on."""
        if surroundings != self._surroundings:
            self._surroundings = surroundings
            self._checker = None

    def travel(self, target: Pose) -> None:
        """With the hand and its load clear of everything, straight if that is free."""
        self._check_unlocked()
        joints = self.joints()
        try:
            lines = [self._checked(joints, target, gently=False, with_hand=True)]
        except MotionRefused as refusal:
            lines = self._detour(joints, target, refusal)
        for stops in lines:
            self.follow(stops)

    def reaches(self, pose: Pose) -> bool:
        try:
            self.planner.kinematics.joints_at(pose)
        except MotionRefused:
            return False
        return True

    def obstacle_at(self, pose: Pose, with_hand: bool = False) -> str | None:
        """Why the arm cannot be there, however it comes."""
        if reason := out_of_bounds(pose, self._workspace):
            return reason
        try:
            joints = self.planner.kinematics.joints_at(pose)
        except MotionRefused:
            return f"the arm cannot reach {pose.where()}"
        return self._collisions().hit(joints, with_hand)

    def pixels_in(self, frame: Frame) -> Mask:
        """Where a frame that was just taken shows the robot, or what it holds."""
        return self._collisions().pixels_in(frame, self.joints())

    def joints(self) -> Floats:
        return self._arm.joints()

    def pose(self) -> Pose:
        return self._arm.pose()

    def flange(self) -> Floats:
        return self._arm.flange()

    def line(self, joints: Floats, target: Pose, gently: bool = False) -> list[Floats]:
        self._check_unlocked()
        return self._checked(joints, target, gently, with_hand=False)

    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        self._check_unlocked()
        try:
            self._arm.follow(stops, gently)
        except Reflex as reflex:
            self._reflex = reflex
            raise

    def open(self, width: float) -> None:
        self._check_unlocked()
        if not 0 <= width < math.inf:
            raise MotionRefused(f"the fingers cannot open to {width} m")
        self._arm.open(width)

    def close(self) -> None:
        self._check_unlocked()
        self._arm.close()

    def opening(self) -> float:
        return self._arm.opening()

    def recover(self) -> None:
        self._check_unlocked()
        if self._recovered >= self._rules.recoveries:
            limit = f"the cell allows no more than {self._rules.recoveries} in a run"
            raise Halted(
                f"{self._reflex or 'a reflex'}; no recovery was tried, as {limit}"
            )
        self._recovered += 1
        self._arm.recover()

    def stop(self) -> None:
        self._arm.stop()

    def _checked(
        self, joints: Floats, target: Pose, gently: bool, with_hand: bool
    ) -> list[Floats]:
        check_line(self.planner.kinematics.pose(joints), target, self._workspace)
        stops = self._arm.line(joints, target, gently)
        if hit := self._collisions().first_hit(joints, stops, with_hand):
            raise MotionRefused(f"on the way to {target.where()}, {hit}")
        return stops

    def _detour(
        self, joints: Floats, target: Pose, refusal: MotionRefused
    ) -> list[list[Floats]]:
        """All of its lines are checked before the first is begun."""
        from planproof.robot.motion.detours import detour

        kinematics = self.planner.kinematics
        check_ends(kinematics.pose(joints), target, self._workspace)
        if reason := self.obstacle_at(target, with_hand=True):
            if target.where() not in reason:
                reason = f"at {target.where()}, {reason}"
            raise MotionRefused(reason)
        lines: list[list[Floats]] = []

        def is_sound(poses: list[Pose]) -> bool:
            lines.clear()
            here = joints
            try:
                for pose in poses:
                    lines.append(self._checked(here, pose, False, with_hand=True))
                    here = [here, *lines[-1]][-1]
            except MotionRefused:
                return False
            return True

        checker = self._collisions()
        if not detour(joints, target, kinematics, checker, self._workspace, is_sound):
            raise MotionRefused(f"{refusal}, and no way round was found")
        return lines

    def _collisions(self) -> "CollisionChecker":
        from planproof.robot.motion.collisions import CollisionChecker

        if self._checker is None:
            self._checker = CollisionChecker(
                self.planner.kinematics.arm, self._workspace, self._surroundings
            )
        return self._checker

    def _check_unlocked(self) -> None:
        if self._locked:
            raise MotionRefused("the arm was opened only to be read")


def guarded(arm: Arm, workspace: Workspace, rules: SafetyRules) -> GuardedArm:
    """The arm itself, if it is guarded already."""
    if isinstance(arm, GuardedArm):
        return arm
    return GuardedArm(arm, workspace, rules)


def back_off(arm: Arm) -> None:
    """After a reflex: recover, and rise from whatever was touched.

    A guarded arm bounds how often.
    """
    while True:
        arm.recover()
        pose = arm.pose()
        try:
            # At the edge of its reach the arm may not be able to rise.
            with suppress(MotionRefused):
                arm.move(pose.at_height(pose.position[2] + BACK_OFF), gently=True)
            return
        except Reflex:
            continue
