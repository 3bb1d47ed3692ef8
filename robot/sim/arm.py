"""The simulated FR3 behind the arm interface."""

from dataclasses import astuple

import mink
import numpy as np
from scipy.interpolate import CubicSpline

from planproof.perception.frame import Floats
from planproof.robot.arm import MotionRefused, Pose, Reflex
from planproof.robot.sim import fr3
from planproof.robot.sim.world import TICK, World, new_spec

SPEED, GENTLE_SPEED, TURN_SPEED = 0.35, 0.12, 1.1
"""Averages over a move, in m/s and rad/s."""
FINGER_SPEED = 0.1
REFLEX_FORCE = 45.0
"""Newtons at the wrist."""
KNOT_SPACING = 0.2
"""Seconds between the poses that are solved for joints."""


class SimArm:
    name = "simulated FR3 (MuJoCo)"
    is_simulated = True

    def __init__(self, world: World) -> None:
        self._world = world
        self._stopped: Reflex | None = None
        spec = new_spec()
        fr3.add_arm(spec, world.workspace.hand)
        model = spec.compile()
        self._joints = mink.Configuration(model)
        self._limits = [mink.ConfigurationLimit(model)]
        self._reach = mink.FrameTask("grip", "site", position_cost=1.0, orientation_cost=0.5, lm_damping=0.1)
        # Keeps the elbow up, out of the one motion that the grip's pose leaves free.
        self._posture = mink.PostureTask(model, cost=[0, 0, 0.02, 0, 0, 0, 0, 0, 0])
        self._posture.set_target(np.array([*fr3.READY, 0, 0]))

    def start_at(self, pose: Pose) -> None:
        """Set the arm up at a pose, before anything else happens."""
        data = self._world.data
        self._joints.update(data.qpos[:9].copy())
        data.qpos[:7] = data.ctrl[:7] = self._solve(_numbers(pose))
        self._world.wait(0.3)

    def pose(self) -> Pose:
        grip = self._world.data.site("grip")
        turned = grip.xmat.reshape(3, 3)
        return Pose(
            tuple(grip.xpos.tolist()),
            yaw=float(np.arctan2(turned[1, 0], turned[0, 0])),
            lean_forward=float(np.arcsin(turned[2, 0])),
            lean_left=float(np.arctan2(-turned[2, 1], -turned[2, 2])),
        )

    def flange(self) -> Floats:
        wrist = self._world.data.body("link7")
        pose = np.eye(4)
        pose[:3, :3] = wrist.xmat.reshape(3, 3)
        pose[:3, 3] = wrist.xpos + fr3.FLANGE * pose[:3, 2]
        return pose

    def move(self, target: Pose, *, gently: bool = False) -> None:
        if self._stopped:
            raise self._stopped
        start, end = _numbers(self.pose()), _numbers(target)
        travel = np.linalg.norm(end[:3] - start[:3]) / (GENTLE_SPEED if gently else SPEED)
        seconds = float(max(travel, np.abs(end[3:] - start[3:]).max() / TURN_SPEED) + 0.25)
        knots = np.linspace(0, 1, int(seconds / KNOT_SPACING) + 2)
        self._joints.update(self._world.data.qpos[:9].copy())
        joints = [self._joints.q[:7], *(self._solve(start + (end - start) * knot) for knot in knots[1:])]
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
        # Aiming past closed keeps the servo at its force limit, whatever the object's width.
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
        for gap in np.linspace(start, width, round(abs(width - start) / FINGER_SPEED / TICK) + 2):
            self._world.data.ctrl[7:9] = gap / 2
            self._world.tick()
        self._world.wait(0.1)

    def _solve(self, numbers: Floats) -> Floats:
        x, y, z, *angles = numbers.tolist()
        rotation = mink.SO3.from_matrix(Pose((x, y, z), *angles).rotation())
        self._reach.set_target(mink.SE3.from_rotation_and_translation(rotation, numbers[:3]))
        for _ in range(30):
            tasks = [self._reach, self._posture]
            velocity = mink.solve_ik(self._joints, tasks, 1.0, "daqp", damping=1e-6, limits=self._limits)
            self._joints.integrate_inplace(velocity, 1.0)
            if np.abs(self._reach.compute_error(self._joints)).max() < 3e-4:
                return np.array(self._joints.q[:7])
        raise MotionRefused(f"the arm cannot reach ({x:.3f}, {y:.3f}, {z:.3f})")

    def _watch_force(self) -> None:
        data = self._world.data
        force = float(data.sensordata @ data.sensordata) ** 0.5
        if force > REFLEX_FORCE:
            data.ctrl[:7] = data.qpos[:7]
            self._stopped = Reflex("contact", f"{force:.0f} N at the wrist")
            raise self._stopped


def _numbers(pose: Pose) -> Floats:
    position, *angles = astuple(pose)
    return np.array([*position, *angles])
