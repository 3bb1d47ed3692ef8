"""An arm that only notes its motions, after the checks that a real one would make."""

from collections.abc import Callable

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Motion, Pose
from planproof.robot.motion.path import PathPlanner


class RehearsalArm:
    name = "no arm (dry run)"
    is_simulated = True

    def __init__(
        self, workspace: Workspace, start: Pose, meets: Callable[[], float | None]
    ) -> None:
        """`meets` gives the width that closing fingers would stop at."""
        self._planner = PathPlanner(workspace, speed=1.0)
        self._meets = meets
        self._joints = self._planner.joints_at(start)
        self._opening = workspace.hand.max_opening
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
