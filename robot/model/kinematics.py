"""From the hand's pose to the joints of a Franka arm, and back."""

import math
from dataclasses import replace
from typing import Any

import mink
import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Hand
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.model import fr3
from planproof.robot.model.fr3 import new_spec

ELBOW = 2
"""The joint that swings the elbow out: the one motion that a grip pose leaves free."""


class Kinematics:
    def __init__(self, hand: Hand, limits: Floats | None = None) -> None:
        """`limits` has each joint's lowest and highest angle.

        By default they are an FR3's.
        """
        spec = new_spec()
        fr3.add_arm(spec, hand)
        model = spec.compile()
        if limits is not None:
            model.jnt_range[:7] = limits
        self._joints = mink.Configuration(model)
        self._limits = [mink.ConfigurationLimit(model)]
        self._reach = mink.FrameTask(
            "grip", "site", position_cost=1.0, orientation_cost=0.5, lm_damping=0.1
        )
        self._posture = mink.PostureTask(model, cost=np.eye(9)[ELBOW] * 0.02)

    def pose(self, joints: Floats) -> Pose:
        grip = self._at(joints).site("grip")
        pose = Pose.of(grip.xpos, grip.xmat.reshape(3, 3))
        # Past half a turn the yaw must not wrap, or the way back would wind the wrist
        # further.
        wound = joints[0] + joints[2] - joints[6] + math.pi / 4
        return replace(
            pose, yaw=pose.yaw + math.tau * round((wound - pose.yaw) / math.tau)
        )

    def flange(self, joints: Floats) -> Floats:
        wrist = self._at(joints).body("link7")
        flange = np.eye(4)
        flange[:3, :3] = wrist.xmat.reshape(3, 3)
        flange[:3, 3] = wrist.xpos + fr3.FLANGE * flange[:3, 2]
        return flange

    def lowest_joint(self, joints: Floats) -> float:
        """The height of the elbow or the wrist, whichever is lower."""
        data = self._at(joints)
        return min(float(data.body(f"link{number}").xpos[2]) for number in (4, 5, 7))

    def solve(self, pose: Pose, near: Floats, elbow: float = 0.0) -> Floats:
        """A pose's joints, searched from `near`.

        With `elbow` 0 it is upright. Raises `MotionRefused`.
        """
        self._at(near)
        rotation = mink.SO3.from_matrix(pose.rotation())
        self._reach.set_target(
            mink.SE3.from_rotation_and_translation(rotation, np.array(pose.position))
        )
        self._posture.set_target(np.eye(9)[ELBOW] * elbow)
        for _ in range(30):
            tasks = [self._reach, self._posture]
            velocity = mink.solve_ik(
                self._joints, tasks, 1.0, "daqp", damping=1e-6, limits=self._limits
            )
            self._joints.integrate_inplace(velocity, 1.0)
            if np.abs(self._reach.compute_error(self._joints)).max() < 3e-4:
                return np.array(self._joints.q[:7])
        raise MotionRefused(f"the arm cannot reach {pose.where()}")

    def _at(self, joints: Floats) -> Any:
        self._joints.update(np.array([*joints, 0, 0]))
        return self._joints.data
