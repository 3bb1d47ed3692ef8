"""What no motion may do, whichever skill asks for it.

None of this is a certified safety function.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Hand, Workspace
from planproof.robot.arm import MotionRefused, Pose

GRASP_SHIFT = 0.004
"""How far from an object's measured centre a grasp may be."""
ASTRAY = 0.03
"""From this far out of bounds, the hand may still be brought back."""
STEEPEST_LEAN, STEEPEST_ROLL = 1.2, 1.5
"""Forward, and to the side, as for a drawer's handle."""
A_LINK = "the arm's"
"""How a refusal begins that is about a link, and not about the hand."""


@dataclass(frozen=True)
class SafetyRules:
    recoveries: int = 3
    """How many reflexes a run may recover from."""
    oldest_look: float = 120.0
    """Seconds after which a look's poses are stale."""


def leeway(workspace: Workspace) -> float:
    """How far beyond the work area the hand may be, to take a thing on its edge."""
    return workspace.position_error + GRASP_SHIFT


def out_of_bounds(pose: Pose, workspace: Workspace, slack: float = 0.0) -> str | None:
    """Why the hand may not be there.

    Whether the arm can reach it, only the arm knows.
    """
    x, y, z = pose.position
    if not all(map(math.isfinite, (x, y, z, *pose.angles))):
        return "the pose is not a number"
    if not workspace.work_area.contains(x, y, leeway(workspace) + slack):
        return f"({x:.3f}, {y:.3f}) is outside the work area ({workspace.work_area})"
    if lowest_point(pose, workspace.hand) < workspace.table_height - slack:
        return f"at a height of {z:.3f} m the hand would hit the table"
    if abs(pose.lean_forward) > STEEPEST_LEAN or abs(pose.lean_left) > STEEPEST_ROLL:
        return "the hand does not point down"
    return None


def check_ends(start: Pose, target: Pose, workspace: Workspace) -> None:
    if reason := out_of_bounds(target, workspace):
        raise MotionRefused(reason)
    if reason := out_of_bounds(start, workspace, ASTRAY):
        raise MotionRefused(
            f"the arm cannot start from where it is: {reason}; "
            "guide it over the work area"
        )


def check_line(start: Pose, target: Pose, workspace: Workspace) -> None:
    """Raises `MotionRefused` unless the hand stays in bounds, or comes back in."""
    check_ends(start, target, workspace)
    # A hand that turns on its way can dip below both ends.
    floor = min(lowest_point(start, workspace.hand), workspace.table_height)
    for share in np.linspace(0, 1, 12)[1:-1]:
        between = start.towards(target, share)
        if lowest_point(between, workspace.hand) < floor:
            raise MotionRefused(
                f"on its way, at {between.where()}, the hand would hit the table"
            )


def lowest_point(pose: Pose, hand: Hand) -> float:
    return float((_corners(hand) @ pose.rotation()[2]).min() + pose.position[2])


def _corners(hand: Hand) -> Floats:
    """Of the open fingers' tips and of the palm, from the grip point.

    z runs out along the fingers.
    """
    tips = (
        hand.finger_width / 2,
        hand.max_opening / 2 + hand.finger_thickness,
        hand.tip_below_grip,
    )
    palm = (hand.palm[0] / 2, hand.palm[1] / 2, -hand.palm_above_grip)
    signs = [(*each, 1) for each in itertools.product((-1, 1), repeat=2)]
    return np.concatenate([np.multiply(signs, tips), np.multiply(signs, palm)])
