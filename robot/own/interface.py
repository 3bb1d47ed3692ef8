"""What a user writes so that planproof can drive their arm, its hand and its cameras.

Lengths are in metres and angles in radians. The base frame is the description's world
frame: x points over the table, and z up.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose

PEAK = 1.5
"""A trajectory's greatest speed, over its mean."""


@dataclass(frozen=True, eq=False)
class RobotCamera:
    """A pinhole camera with depth. Its axes are x right, y down and z forward."""

    name: str
    fx: float
    fy: float
    cx: float
    cy: float
    pose: ArrayLike
    """4x4, from the camera's frame to the flange's if it is `on_hand`, or else to the
    base's.
    """
    on_hand: bool = False


@dataclass(frozen=True, eq=False)
class JointTrajectory:
    """Straight lines in joint space, from rest to rest. All of it has been checked."""

    waypoints: Floats
    """A row of joints each. The first is where the arm is."""
    leg_seconds: Floats
    """The least time from each waypoint to the next."""

    @property
    def seconds(self) -> float:
        """Of the whole motion, with its smooth start and end."""
        return PEAK * float(self.leg_seconds.sum())

    def at(self, time: float) -> Floats:
        """The joints so long after the start. After the end, it is the last waypoint."""
        phase = min(max(time / self.seconds, 0.0), 1.0)
        ends = np.concatenate([[0], np.cumsum(self.leg_seconds)])
        progress = phase**2 * (3 - 2 * phase) * ends[-1]
        return np.array([np.interp(progress, ends, each) for each in self.waypoints.T])


class Robot(ABC):
    """Derive from this. Each method returns when its motion has ended.

    Raise `Reflex` where the arm has stopped itself and may go on after `recover`.
    Anything else that is raised ends the run, with `stop` called and the grip kept.
    """

    description: Any
    """The path of an MJCF or URDF file, from the folder of the class's file, or a
    `mujoco.MjSpec`.
    """
    flange: str
    """The link or site that the hand is mounted on. Its z points along the fingers."""
    grip_distance: float
    """From the flange to the point between the fingers' pads."""
    ready: Sequence[float]
    """Joints with the hand pointing down over the table, and room to move."""
    hand_turn: float = 0.0
    """About the flange's z, to where the fingers close along y and a camera is at +x."""
    joint_speed: float | Sequence[float] = 2.0
    """The limit on each joint's velocity."""
    speed: float = 0.1
    """The share of that limit at which it is driven."""
    workspace: Workspace = Workspace()
    """The table, the work area, the hand's sizes and the keep-out boxes."""
    cameras: Sequence[RobotCamera] = ()
    """With none, the camera is the one that the cell's file names."""
    looks: Sequence[Pose] = ()
    """Where the hand goes for each look. With none, one is chosen."""
    is_simulated: bool = False
    """Only then does it move without the user's consent."""

    @property
    def name(self) -> str:
        return type(self).__name__

    @abstractmethod
    def joints(self) -> ArrayLike:
        """As measured, from the base to the flange."""

    @abstractmethod
    def follow(self, trajectory: JointTrajectory) -> None:
        """Servo to `trajectory.at(t)`, or make a joint move to each waypoint."""

    @abstractmethod
    def open(self, width: float) -> None:
        """Move the fingers to that gap."""

    @abstractmethod
    def close(self) -> None:
        """Close the fingers on whatever is between them, and keep squeezing."""

    @abstractmethod
    def opening(self) -> float:
        """The measured gap between the fingers."""

    @abstractmethod
    def stop(self) -> None:
        """End any motion, without letting go."""

    def capture(self, camera: str) -> tuple[ArrayLike, ArrayLike]:
        """A new picture in RGB bytes, and its depth along z, with 0 where unknown."""
        raise NotImplementedError("a robot with cameras needs a method capture(camera)")

    def connect(self) -> None:  # noqa: B027
        """Before any other call. It must move nothing."""

    def disconnect(self) -> None:  # noqa: B027
        """After the last call, however the run ends. The fingers keep their grip."""

    def recover(self) -> None:  # noqa: B027
        """Clear a reflex, without moving and without letting go."""
