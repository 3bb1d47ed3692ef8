"""An arm, its camera and the space that they work in."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from planproof.perception.frame import Camera
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose
from planproof.robot.guarded_arm import guarded
from planproof.robot.motion.arm import Arm
from planproof.robot.motion.viewpoints import OVERVIEW
from planproof.robot.safety import SafetyRules


@dataclass(frozen=True)
class Cell:
    """All that the loop may touch. A simulator's true state is not part of it."""

    arm: Arm
    camera: Camera
    workspace: Workspace
    clock: Callable[[], float]
    """Seconds, on the arm's own time."""
    looks: tuple[Pose, ...] = (OVERVIEW,)
    """Where the hand goes for each look, in turn.

    With a fixed camera, one pose out of its way.
    """
    camera_on_wrist: bool = True
    rules: SafetyRules = field(default_factory=SafetyRules)
    still_views: int = 0
    """If not 0, a look is this many frames, and the arm does not move for it."""
    primitive: bool = False
    """Whether all that its camera shows are the simulator's plain shapes."""
    is_known: bool = True
    """False for stored frames with no cell's file.

    They have to show the table's edge and the hand's load.
    """
    other_cameras: tuple[Camera, ...] = ()
    """They are fixed, and each adds a frame to every look."""

    def guarded(self) -> "Cell":
        return replace(self, arm=guarded(self.arm, self.workspace, self.rules))
