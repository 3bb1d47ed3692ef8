"""A pose of the hand at an object."""

import math
from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.scene import Vector

CAMERA_WIDTH, CAMERA_ABOVE_PALM = 0.09, 0.006
SKIM = 0.004
"""The least space between the fingertips and what the object stands on. A leaning hand
uses it up."""
STANDOFF = 0.07
"""A tilted hand comes down this far short of its grasp, and then goes in along its
fingers."""


@dataclass(frozen=True)
class Grasp:
    """The fingers close across the direction `yaw`."""

    position: Vector
    yaw: float
    width: float
    opening: float
    penalty: float = 0.0
    """How much less sure it is than a centred grasp across flat faces, in metres of
    clearance."""
    tilt: float = 0.0
    """From straight down, towards the direction `yaw`."""
    at_rim: bool = False
    """Whether one finger is inside the object. The wall between them is then thinner
    than `width`."""
    sag: float = 0.0
    """How much lower the object may hang than it stood, because it turns in the
    fingers."""


def facing(yaw: float, x: float, y: float) -> float:
    """Half a turn is the same grasp.

    Facing away from the base keeps the last joint far from its limits.
    """
    bearing = math.atan2(y, x)
    return bearing + math.remainder(yaw - bearing, math.pi)


def suits_wrist(x: float, y: float, yaw: float, tilt: float) -> bool:
    """Whether a Franka can tilt so, low over that place.

    Tilted away from the base, its wrist would pass through straight or wind its last
    joint to the stop, unless the hand is turned well to the left. Tilted towards the
    base, its arm may be too short.
    """
    turned = math.remainder(yaw - math.atan2(y, x), math.tau)
    if tilt > 0:
        return turned >= math.pi / 4
    limit = float(np.interp(math.hypot(x, y), (0.52, 0.6, 0.68), (1.1, 0.7, 0.3)))
    return -tilt * math.cos(turned) <= limit


def hand_axes(yaw: float, tilt: float) -> Floats:
    """A row each: towards the camera's side, the way that the fingers close, and the
    way that they point."""
    ahead = np.array([math.cos(yaw), math.sin(yaw), 0])
    up = np.array([0, 0, 1.0])
    cos, sin = math.cos(tilt), math.sin(tilt)
    return np.array(
        [cos * ahead + sin * up, [-ahead[1], ahead[0], 0], sin * ahead - cos * up]
    )


def standoff(position: Vector, yaw: float, tilt: float) -> Vector:
    x, y, z = (position - STANDOFF * hand_axes(yaw, tilt)[2]).tolist()
    return x, y, z
