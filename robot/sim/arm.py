"""The simulated FR3 behind the arm interface."""

import math

import numpy as np
from scipy.interpolate import CubicSpline

from planproof.perception.frame import Floats
from planproof.robot.arm import Pose, Reflex
from planproof.robot.model import fr3
from planproof.robot.model.arm_model import franka_model
from planproof.robot.motion.arm import Arm
from planproof.robot.motion.path import PathPlanner
from planproof.robot.sim.world import TICK, PhysicsWorld

SPEED, GENTLE_SPEED, TURN_SPEED = 0.35, 0.12, 1.1
"""Averages over a move, in m/s and rad/s."""
FINGER_SPEED = 0.1
REFLEX_FORCE = 45.0
"""Newtons at the wrist."""
KNOT_SPACING = 0.2
"""Seconds between the poses that are solved for joints."""


class SimArm(Arm):
    name = "simulated FR3 (MuJoCo)"
    is_simulated = True

    def __init__(self, world: PhysicsWorld) -> None:
        self._world = world
        self._stopped: Reflex | None = None
        model = franka_model(world.workspace.hand, any_franka=False)
        self.planner = PathPlanner(world.workspace, 1.0, model)
        self._kinematics = self.planner.kinematics

    def start_at(self, pose: Pose) -> None:
        """Set the arm up at a pose, before anything else happens."""
        data = self._world.data
        data.qpos[:7] = data.ctrl[:7] = self._kinematics.solve(pose, data.qpos[:7])
        self._world.wait(0.3)

    def joints(self) -> Floats:
        return np.array(self._world.data.qpos[:7])

    def line(self, joints: Floats, target: Pose, gently: bool = False) -> list[Floats]:
        """Evenly spaced, for a smooth motion through them."""
        if self._stopped:
            raise self._stopped
        start = self._kinematics.pose(joints)
        count = int(_seconds(start, target, gently) / KNOT_SPACING) + 2
        stops = [joints]
        for share in np.linspace(0, 1, count)[1:]:
            stops.append(
                self._kinematics.solve(start.towards(target, share), stops[-1])
            )
        return stops[1:]

    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        if self._stopped:
            raise self._stopped
        seconds = _seconds(self.pose(), self._kinematics.pose(stops[-1]), gently)
        joints = [self.joints(), *stops]
        knots = np.linspace(0, 1, len(joints))
        phase = np.linspace(0, 1, round(seconds / TICK))
        path = CubicSpline(knots, joints)(phase**3 * (10 - 15 * phase + 6 * phase**2))
        commands = path + fr3.SERVO_LAG * np.gradient(path, TICK, axis=0)
        for command in (*commands, *[path[-1]] * 8):
            self._world.data.ctrl[:7] = command
            self._world.tick()
            self._watch_force()

    def open(self, width: float) -> None:
        self._drive_fingers(min(width, self._world.workspace.hand.max_opening))

    def close(self) -> None:
        # Aiming past closed keeps the servo at its force limit, whatever the object's
        # width.
        self._drive_fingers(-0.01)

    def opening(self) -> float:
        return max(float(self._world.data.qpos[7:9].sum()), 0.0)

    def recover(self) -> None:
        self._stopped = None
        self._world.wait(0.5)

    def stop(self) -> None:
        self._world.data.ctrl[:7] = self._world.data.qpos[:7]

    def _drive_fingers(self, width: float) -> None:
        start = self.opening()
        ticks = round(abs(width - start) / FINGER_SPEED / TICK) + 2
        for gap in np.linspace(start, width, ticks):
            self._world.data.ctrl[7:9] = gap / 2
            self._world.tick()
        self._world.wait(0.1)

    def _watch_force(self) -> None:
        data = self._world.data
        force = float(data.sensordata @ data.sensordata) ** 0.5
        if force > REFLEX_FORCE:
            data.ctrl[:7] = data.qpos[:7]
            self._stopped = Reflex("contact", f"{force:.0f} N at the wrist")
            raise self._stopped


def _seconds(start: Pose, end: Pose, gently: bool) -> float:
    speed = GENTLE_SPEED if gently else SPEED
    travel = math.dist(start.position, end.position) / speed
    return max(travel, start.turn_to(end) / TURN_SPEED) + 0.25
