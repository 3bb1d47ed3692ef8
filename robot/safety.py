"""What no motion may do, whichever skill asks for it. None of this is a certified safety function."""

import itertools
import math
from dataclasses import astuple, dataclass

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Hand, Workspace
from planproof.robot.arm import Pose

GRASP_SHIFT = 0.004
"""How far from an object's measured centre a grasp may be."""


@dataclass(frozen=True)
class Rules:
    recoveries: int = 3
    """How many reflexes a run may recover from."""
    oldest_look: float = 120.0
    """Seconds after which a look's poses are stale."""


def out_of_bounds(pose: Pose, workspace: Workspace) -> str | None:
    """Why the hand may not be there. Whether the arm can reach it, only the arm knows."""
    (x, y, z), *angles = astuple(pose)
    if not all(map(math.isfinite, (x, y, z, *angles))):
        return "the pose is not a number"
    if not workspace.work_area.contains(x, y, workspace.position_error + GRASP_SHIFT):
        return f"({x:.3f}, {y:.3f}) is outside the work area ({workspace.work_area})"
    if lowest_point(pose, workspace.hand) < workspace.table_height:
        return f"at a height of {z:.3f} m the hand would hit the table"
    return None


def lowest_point(pose: Pose, hand: Hand) -> float:
    return float((_corners(hand) @ pose.rotation()[2]).min() + pose.position[2])


def _corners(hand: Hand) -> Floats:
    """Of the open fingers' tips and of the palm, from the grip point. z runs out along the fingers."""
    tips = (hand.finger_width / 2, hand.max_opening / 2 + hand.finger_thickness, hand.tip_below_grip)
    palm = (hand.palm[0] / 2, hand.palm[1] / 2, -hand.palm_above_grip)
    signs = [(*each, 1) for each in itertools.product((-1, 1), repeat=2)]
    return np.concatenate([np.multiply(signs, tips), np.multiply(signs, palm)])
