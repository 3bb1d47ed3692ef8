"""Teach the poses from which a cell looks at its table, by guiding the arm to them."""

import math
from collections.abc import Iterator

from planproof.environments.arm import devices
from planproof.lab.calibrating import enter_pressed, tell
from planproof.lab.calibration_views import Ready, Say
from planproof.robot.arm import Halted, Pose, Reflex
from planproof.robot.motion.viewpoints import unfit_look
from planproof.verifier import InputError

STEEPEST = 1.0
"""Radians: the most that a look in planproof.toml may lean."""
PURPOSE = {
    "wrist": "Guide the arm to each pose "
    "from which the camera should look at the table.",
    "fixed": "Guide the arm to one pose over the work area "
    "in which it hides little of the table.",
}


def teach_looks(
    cell: devices.CellSource = None,
    *,
    robot: str | None = None,
    ready: Ready = enter_pressed,
    say: Say = tell,
) -> Iterator[Pose]:
    """Each pose as it is taught, if the cell's file would take it.

    The arm is only read.
    """
    described = devices.described(cell, robot, None)
    try:
        with devices.arm_of(described, moving=False) as arm:
            say(PURPOSE[described.camera.mount])
            while ready():
                pose = _rounded(arm.pose())
                if max(abs(pose.lean_forward), abs(pose.lean_left)) > STEEPEST:
                    say("  not taken: the hand leans too far")
                    continue
                if reason := unfit_look(pose, described.workspace):
                    say(f"  not taken: {reason}")
                    continue
                yield pose
                if described.camera.mount == "fixed":
                    return
    except (Halted, Reflex) as stop:
        raise InputError.of("halted", str(stop)) from None


def look_entry(pose: Pose) -> str:
    """As planproof.toml spells it."""
    angles = (
        f"{key} = {getattr(pose, key)}" for key in ("yaw", "lean_forward", "lean_left")
    )
    return "\n".join(["[[looks]]", f"position = {list(pose.position)}", *angles, ""])


def _rounded(pose: Pose) -> Pose:
    # Towards zero for the angles, as half a turn would round to more than pi.
    x, y, z = (round(value, 3) + 0.0 for value in pose.position)
    return Pose((x, y, z), *(math.trunc(angle * 1000) / 1000 for angle in pose.angles))
