"""An arm that only notes its motions, after the checks that a real one would make."""

from collections.abc import Callable

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Motion, Pose
from planproof.robot.model.arm_model import ArmModel
from planproof.robot.motion.arm import Arm
from planproof.robot.motion.path import PathPlanner


class RehearsalArm(Arm):
    name = "no arm (dry run)"
    is_simulated = True

    def __init__(
        self,
        workspace: Workspace,
        start: Pose,
        meets: Callable[[], float | None],
        model: ArmModel | None = None,
    ) -> None:
        """`meets` gives the width that closing fingers would stop at."""
        self.planner = PathPlanner(workspace, 1.0, model)
        self._meets = meets
        self._joints = self.planner.kinematics.joints_at(start)
        self._opening = workspace.hand.max_opening
        self.motions: list[Motion] = []

    def joints(self) -> Floats:
        return self._joints

    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        if stops:
            self._joints = stops[-1]
            self.motions.append(
                Motion("move gently" if gently else "move", self.pose())
            )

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
