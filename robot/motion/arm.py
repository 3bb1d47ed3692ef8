"""What skills need from an arm: simulated, a Franka, or a user's own."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from planproof.perception.frame import Floats
from planproof.robot.arm import Pose

if TYPE_CHECKING:
    from planproof.robot.motion.path import PathPlanner


class Arm(ABC):
    """Each call returns when its motion has ended."""

    name: str
    is_simulated: bool
    """Only an arm that can harm nothing takes a plan that is not validated."""
    planner: "PathPlanner"

    # Both come from the joints, so that no setting in a robot's controller can shift
    # them.
    def pose(self) -> Pose:
        return self.planner.kinematics.pose(self.joints())

    def flange(self) -> Floats:
        """The measured pose of the flange in the base frame, as a 4x4 matrix."""
        return self.planner.kinematics.flange(self.joints())

    def move(self, target: Pose, *, gently: bool = False) -> None:
        """Move the grip point in a straight line.

        Raises `Reflex` or `MotionRefused`.
        """
        self.follow(self.line(self.joints(), target, gently), gently)

    def line(self, joints: Floats, target: Pose, gently: bool = False) -> list[Floats]:
        """The joints that it would pass on a straight line. Raises `MotionRefused`."""
        return self.planner.stops(joints, target, gently)

    @abstractmethod
    def joints(self) -> Floats:
        """As measured."""

    @abstractmethod
    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        """Go through those of a `line`. Raises `Reflex`."""

    @abstractmethod
    def open(self, width: float) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Close the fingers on whatever is between them, and keep squeezing."""

    @abstractmethod
    def opening(self) -> float:
        """The measured gap between the fingers."""

    @abstractmethod
    def recover(self) -> None:
        """Clear a reflex, without moving and without letting go."""

    @abstractmethod
    def stop(self) -> None:
        """End any motion, without letting go. It never raises."""
