"""A user's robot behind the arm interface, and its cameras behind the camera's."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Reflex
from planproof.robot.model.arm_model import ArmModel
from planproof.robot.motion.arm import Arm
from planproof.robot.motion.path import GENTLE_SPEED, PathPlanner
from planproof.robot.own.interface import JointTrajectory, RobotCamera
from planproof.robot.own.robot import OwnRobot
from planproof.verifier import InputError

ARRIVED, TURNED = 0.015, 0.1
"""A hand that ends further than this from its target has met something."""
GENTLE_SHARE = 0.3
"""Metres a second of a gentle motion, at full speed."""
SHORTEST = 0.2
"""Seconds for a motion, however small."""


class OwnArm(Arm):
    def __init__(
        self, robot: OwnRobot, model: ArmModel, workspace: Workspace, speed: float
    ) -> None:
        self.name = robot.name
        if robot.is_simulated and "simulat" not in robot.name.lower():
            self.name = f"simulated {robot.name}"
        self.is_simulated = robot.is_simulated
        self.planner = PathPlanner(workspace, speed, model)
        self._robot = robot
        self._driver = robot.driver
        self._model = model
        self._hand = workspace.hand
        self._speed = speed

    def joints(self) -> Floats:
        return self._robot.joints(self._model)

    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        if not stops:
            return
        waypoints = np.array([self.joints(), *stops])
        trajectory = JointTrajectory(waypoints, self._leg_seconds(waypoints, gently))
        self._robot.call(self._driver.follow, trajectory)
        # Many arms have no reflex of their own, and merely stay behind.
        now, target = self.pose(), self.planner.kinematics.pose(stops[-1])
        miss = math.dist(now.position, target.position)
        if miss > ARRIVED or now.turn_to(target) > TURNED:
            self.stop()
            raise Reflex(
                "tracking",
                f"the hand ended {miss * 1000:.0f} mm and "
                f"{math.degrees(now.turn_to(target)):.0f} degrees from its target",
            )

    def open(self, width: float) -> None:
        self._robot.call(self._driver.open, min(width, self._hand.max_opening))

    def close(self) -> None:
        self._robot.call(self._driver.close)

    def opening(self) -> float:
        return self._robot.opening(self._hand)

    def recover(self) -> None:
        self._robot.call(self._driver.recover)

    def stop(self) -> None:
        with suppress(Exception):
            self._driver.stop()

    def _leg_seconds(self, waypoints: Floats, gently: bool) -> Floats:
        travel = np.abs(np.diff(waypoints, axis=0))
        seconds = (travel / (self._speed * self._model.velocity)).max(axis=1) + 1e-6
        if gently:
            places = [self.planner.kinematics.pose(each).position for each in waypoints]
            ways = np.linalg.norm(np.diff(places, axis=0), axis=1)
            speed = max(GENTLE_SPEED, GENTLE_SHARE * self._speed)
            seconds = np.maximum(seconds, ways / speed)
        return np.asarray(seconds * max(SHORTEST / seconds.sum(), 1))


class OwnCamera:
    def __init__(self, robot: OwnRobot, camera: RobotCamera, arm: Arm) -> None:
        self.name = f"{camera.name} camera of the {arm.name}"
        self.on_hand = camera.on_hand
        self._robot = robot
        self._camera = camera
        self._arm = arm
        self._last: Floats | None = None

    def capture(self) -> Frame:
        frame = self._robot.frame(self._camera)
        # No real sensor gives the same noise twice.
        is_same = self._last is not None and np.array_equal(frame.depth, self._last)
        if is_same and not self._robot.is_simulated:
            message = f"the {self.name} gave the same depth twice, so it is stale"
            raise InputError.of("camera-lost", message)
        self._last = frame.depth
        if not self.on_hand:
            return frame
        return replace(frame, camera_to_base=self._arm.flange() @ frame.camera_to_base)
