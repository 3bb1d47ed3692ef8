"""From the hand's pose to an arm's joints, and back."""

import copy
import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import mink
import mujoco
import numpy as np

from planproof.perception.frame import Floats
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.model.arm_model import FLANGE, GRIP, ArmModel

REACH_STEP = 0.02
FARTHEST = 2.0


class Kinematics:
    def __init__(self, arm: ArmModel) -> None:
        self.arm = arm
        model = copy.copy(arm.compiled)
        self._ids = [model.joint(name).id for name in arm.joints]
        model.jnt_limited[:] = False
        model.jnt_limited[self._ids] = True
        model.jnt_range[self._ids] = arm.limits
        self._model = model
        self._data = mujoco.MjData(model)
        self._joints = mink.Configuration(model)
        self._limits = [mink.ConfigurationLimit(model)]
        self._reach = mink.FrameTask(
            GRIP, "site", position_cost=1.0, orientation_cost=0.5, lm_damping=0.1
        )
        cost = np.zeros(model.nv)
        if arm.elbow is not None:
            cost[model.jnt_dofadr[self._ids[arm.elbow]]] = 0.02
        self._posture = mink.PostureTask(model, cost=cost)

        data = self._at(arm.ready)
        self._ready_yaw = self._wrapped(data).yaw
        is_hinge = model.jnt_type[self._ids] == int(mujoco.mjtJoint.mjJNT_HINGE)
        self._yaw_rates = data.xaxis[self._ids, 2].round() * is_hinge

    def pose(self, joints: Floats) -> Pose:
        pose = self._wrapped(self._at(joints))
        # Past half a turn the yaw must not wrap, or the way back would wind the wrist
        # further.
        wound = self._ready_yaw + self._yaw_rates @ (joints - self.arm.ready)
        turns = round(float(wound - pose.yaw) / math.tau)
        elbow = 0.0
        if self.arm.elbow is not None:
            elbow = float((joints - self.arm.ready)[self.arm.elbow])
        return replace(pose, yaw=pose.yaw + math.tau * turns, elbow=elbow)

    def flange(self, joints: Floats) -> Floats:
        site = self._at(joints).site(FLANGE)
        flange = np.eye(4)
        flange[:3, :3] = site.xmat.reshape(3, 3)
        flange[:3, 3] = site.xpos
        return flange

    def solve(self, pose: Pose, near: Floats) -> Floats:
        """A pose's joints, searched from `near`. Raises `MotionRefused`."""
        self._joints.update(self._positions(np.clip(near, *self.arm.limits.T)))
        rotation = mink.SO3.from_matrix(pose.rotation())
        self._reach.set_target(
            mink.SE3.from_rotation_and_translation(rotation, np.array(pose.position))
        )
        posture = self.arm.ready.copy()
        if self.arm.elbow is not None:
            posture[self.arm.elbow] += pose.elbow
        self._posture.set_target(self._positions(posture))
        for _ in range(30):
            tasks = [self._reach, self._posture]
            velocity = mink.solve_ik(
                self._joints, tasks, 1.0, "daqp", damping=1e-6, limits=self._limits
            )
            self._joints.integrate_inplace(velocity, 1.0)
            if np.abs(self._reach.compute_error(self._joints)).max() < 3e-4:
                return np.array(self._joints.q[self.arm.addresses])
        raise MotionRefused(f"the arm cannot reach {pose.where()}")

    def follow(self, near: Floats, start: Pose, end: Pose) -> Floats:
        """The joints at the end of a line, from those at its start.

        It goes in small steps, so that the solver stays on the arm's own branch.
        """
        size = max(
            math.dist(start.position, end.position) / 0.1, start.turn_to(end) / 0.4
        )
        for share in np.linspace(0, 1, math.ceil(size) + 2)[1:]:
            near = self.solve(start.towards(end, share), near)
        return near

    def joints_at(self, pose: Pose) -> Floats:
        """As the arm would come there from its ready pose. Raises `MotionRefused`."""
        return self.follow(self.arm.ready, self.pose(self.arm.ready), pose)

    @cached_property
    def upright_reach(self) -> tuple[float, float]:
        """From and to where, from the base's axis, the hand can point straight down."""
        if self.arm.upright_reach:
            return self.arm.upright_reach
        x, y, _ = self.pose(self.arm.ready).position
        start = math.hypot(x, y)
        return self._last_within(start, -REACH_STEP), self._last_within(
            start, REACH_STEP
        )

    def _last_within(self, radius: float, step: float) -> float:
        try:
            joints = self.joints_at(Pose((radius, 0, 0.05)))
            while 0 < radius + step < FARTHEST:
                joints = self.solve(Pose((radius + step, 0, 0.05)), joints)
                radius += step
        except MotionRefused:
            pass
        return radius - step / 2

    def _positions(self, joints: Floats) -> Floats:
        positions: Floats = self._model.qpos0.copy()
        positions[self.arm.addresses] = joints
        return positions

    def _at(self, joints: Floats) -> Any:
        self._data.qpos[self.arm.addresses] = joints
        mujoco.mj_kinematics(self._model, self._data)
        return self._data

    def _wrapped(self, data: Any) -> Pose:
        grip = data.site(GRIP)
        return Pose.of(grip.xpos, grip.xmat.reshape(3, 3))
