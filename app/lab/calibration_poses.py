"""The poses that the arm visits to calibrate, around the one that a person chose."""

import math
from dataclasses import replace

import numpy as np

from planproof.perception.cameras.settings import Mount
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Pose
from planproof.robot.safety import out_of_bounds
from planproof.verifier import InputError

AROUND = 16
TILTS, SPINS, RISES = (0.38, 0.26), (-0.5, 0.0, 0.5, 0.0), (0.0, 0.06, 0.03)
"""Radians, radians and metres.

Each is gone through in turn, so that the poses differ in every way.
"""
SWAY = 0.04
CAMERA_BEHIND = 0.04
"""Roughly how far behind the grip point a wrist camera is.

It only keeps the board in the picture.
"""
CLEARANCE = {"wrist": 0.2, "fixed": 0.35}
"""Of the grip point over the table.

No check knows the camera's bracket, or a board in the hand.
"""


def tour(
    start: Pose, mount: Mount, board_distance: float, workspace: Workspace
) -> list[Pose]:
    """A wrist camera circles the board; a board in the hand is turned where it is.

    The last is `start`.
    """
    if reason := out_of_bounds(start, workspace):
        fix = "guide the hand over the work area, pointing down"
        raise InputError.of(
            "bad-start", f"the arm cannot start from where it is: {reason}", fix=fix
        )
    if (height := start.position[2] - workspace.table_height) < CLEARANCE[mount]:
        message = (
            f"the hand is {height:.2f} m above the table, "
            "which is too low to turn it safely"
        )
        raise InputError.of(
            "bad-start", message, fix=f"guide it up to {CLEARANCE[mount]:.2f} m or more"
        )
    reach = max(board_distance - CAMERA_BEHIND, 0) if mount == "wrist" else 0
    pivot = start.position + reach * start.rotation()[:, 2]
    area = workspace.work_area
    poses = []
    for number in range(AROUND):
        tilt = TILTS[number % len(TILTS)]
        spin = SPINS[number % len(SPINS)]
        rise = RISES[number % len(RISES)]
        bearing = math.tau * number / AROUND
        forward, left = math.cos(bearing), math.sin(bearing)
        angles = np.add(start.angles, (spin, tilt * forward, tilt * left))
        turned = Pose(start.position, *angles.tolist())
        place = (
            pivot
            - reach * turned.rotation()[:, 2]
            + (SWAY * left, SWAY * forward, rise)
        )
        lowest = (area.x[0], area.y[0], workspace.table_height + CLEARANCE[mount])
        x, y, z = np.clip(place, lowest, (area.x[1], area.y[1], math.inf)).tolist()
        poses.append(replace(turned, position=(x, y, z)))
    return [*(pose for pose in poses if not out_of_bounds(pose, workspace)), start]
