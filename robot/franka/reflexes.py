"""Why a robot ended a motion, from libfranka's words for it."""

import re
from collections.abc import Sequence

from planproof.robot.arm import Halted, Reflex

USER_STOPPED_FIX = (
    "release the user stop and the emergency stop, open the brakes, put an FR3 in"
    " Execution mode, and see in Desk whether a Watchman rule holds it"
)
"""The robot reports the mode `UserStopped` for any of these."""

# In order of blame: lost packets also show as a discontinuity.
_KINDS = {
    "contact": ("joint_reflex", "cartesian_reflex", "force_control_safety"),
    "communication": ("communication_constraints",),
    "discontinuity": ("discontinuity", "start_pose_invalid"),
}


def reflex_of(errors: Sequence[str]) -> Reflex:
    """What is of no other kind has broken a position, speed, torque or power limit."""
    names = ", ".join(errors)
    detail = f"the robot reports {names or 'no cause'}"
    for kind, marks in _KINDS.items():
        if any(mark in names for mark in marks):
            return Reflex(kind, detail)
    return Reflex("limit", detail)


def interruption(said: str) -> Reflex | Halted:
    """A person's stop, or a safety function's, is not ours to recover from."""
    if "aborted by reflex" in said:
        return reflex_of(re.findall(r'"(\w+)"', said))
    if "User Stop" in said:
        return Halted("the user stop was pressed, or a safety rule stopped the robot")
    if "User stopped" in said:
        return Halted(f"the robot is stopped: {USER_STOPPED_FIX}")
    return Halted(f"the robot ended the motion: {said}")
