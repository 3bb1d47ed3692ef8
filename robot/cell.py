"""An arm, its camera and the space that they work in."""

from collections.abc import Callable
from dataclasses import dataclass

from planproof.perception.frame import Camera
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Arm


@dataclass(frozen=True)
class Cell:
    """All that the loop may touch. A simulator's true state is not part of it."""

    arm: Arm
    camera: Camera
    workspace: Workspace
    clock: Callable[[], float]
    """Seconds, on the arm's own time."""
