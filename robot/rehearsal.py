"""An arm that only notes its motions, after the checks that a real one would make."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose
from planproof.robot.franka.path import PathPlanner


@dataclass(frozen=True)
class Motion:
    kind: str
    """move, move gently, open or close."""
    pose: Pose | None = None
    width: float | None = None

    def __str__(self) -> str:
        if self.pose:
            return f"{self.kind} to {self.pose.where()}, yaw {round(np.degrees(self.pose.yaw))} degrees"
        return f"{self.kind} {'to' if self.kind == 'open' else 'on'} {(self.width or 0) * 1000:.0f} mm"

    def to_json(self) -> dict[str, Any]:
        if self.pose is None:
            return {"kind": self.kind, "width": round(self.width or 0, 4)}
        return {"kind": self.kind, **{key: np.round(at, 4).tolist() for key, at in vars(self.pose).items()}}


class RehearsalArm:
    name = "no arm (dry run)"
    is_simulated = True

    def __init__(self, workspace: Workspace, start: Pose, meets: Callable[[], float | None]) -> None:
        """`meets` gives the width that closing fingers would stop at."""
        self._planner, self._meets = PathPlanner(workspace, speed=1.0), meets
        self._joints, self._opening = self._planner.joints_at(start), workspace.hand.max_opening
        self.motions: list[Motion] = []

    def pose(self) -> Pose:
        return self._planner.kinematics.pose(self._joints)

    def flange(self) -> Floats:
        return self._planner.kinematics.flange(self._joints)

    def move(self, target: Pose, *, gently: bool = False) -> None:
        if legs := self._planner.legs(self._joints, target, gently):
            self._joints = legs[-1].joints
            self.motions.append(Motion("move gently" if gently else "move", target))

    def open(self, width: float) -> None:
        self._opening = width
        self.motions.append(Motion("open", width=width))

    def close(self) -> None:
        self._opening = self._meets() or 0.0
        self.motions.append(Motion("close", width=self._opening))

    def opening(self) -> float:
        return self._opening

    def recover(self) -> None:
        """It has no reflexes."""

    def stop(self) -> None:
        """It never moves."""
