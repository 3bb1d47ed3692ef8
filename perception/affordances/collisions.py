"""How near the open hand comes to a cloud of points on its way to a grasp."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from planproof.perception.affordances.grasp import (
    CAMERA_ABOVE_PALM,
    CAMERA_WIDTH,
    STANDOFF,
    Grasp,
    hand_axes,
)
from planproof.perception.frame import Floats
from planproof.perception.workspace import Hand

FINGER_MARGIN, PALM_MARGIN = 0.002, 0.005
"""The points are samples, and the palm nudges nothing aside."""
FAR = 1.0


def point_clearances(
    grasps: Sequence[Grasp], yaws: Floats, points: Floats, hand: Hand
) -> Floats:
    """For each grasp, with the hand at that yaw. Negative where it would hit them."""
    result = np.full(len(grasps), FAR)
    alike: dict[tuple[float, float], list[int]] = defaultdict(list)
    for index, (grasp, yaw) in enumerate(zip(grasps, yaws.tolist(), strict=True)):
        alike[round(yaw, 6), grasp.tilt].append(index)
    for (yaw, tilt), indices in alike.items():
        axes = hand_axes(yaw, tilt)
        grips = np.array([grasps[index].position for index in indices])
        openings = np.array([grasps[index].opening for index in indices])
        stops = [grips]
        if tilt:
            stops += [
                grips - STANDOFF * axes[2] + (0, 0, rise) for rise in (0.04, 0.08, 0.13)
            ]
        local = (points @ axes.T).astype(np.float32)
        result[indices] = np.min(
            [_swept(local, stop @ axes.T, openings, hand) for stop in stops], axis=0
        )
    return result


def _swept(points: Floats, grips: Floats, openings: Floats, hand: Hand) -> Floats:
    """In the hand's axes. Each part of the hand sweeps all that lies behind it."""
    behind = (hand.palm[0] / 2 + 0.015, hand.palm[1] / 2 + 0.015, np.inf)
    in_front = np.array([hand.camera_reach, hand.palm[1] / 2, hand.tip_below_grip])
    low = grips.min(axis=0) - behind
    high = grips.max(axis=0) + in_front + 0.015
    points = points[((points > low) & (points < high)).all(axis=1)]
    if not len(points):
        return np.full(len(grips), FAR)
    grips = grips.astype(np.float32)
    ahead = points[None, :, 0] - grips[:, 0, None]
    across = np.abs(points[None, :, 1] - grips[:, 1, None])
    along = points[None, :, 2] - grips[:, 2, None]

    def outside(*distances: Floats) -> Floats:
        return np.asarray(np.maximum.reduce(distances).min(axis=1))

    finger_middle = (openings[:, None] + hand.finger_thickness) / 2
    fingers = outside(
        np.abs(ahead) - hand.finger_width / 2,
        np.abs(across - finger_middle) - hand.finger_thickness / 2,
        along - hand.tip_below_grip,
    )
    palm = outside(
        np.abs(ahead) - hand.palm[0] / 2,
        across - hand.palm[1] / 2,
        along + hand.palm_above_grip,
    )
    camera = outside(
        np.abs(ahead - hand.camera_reach / 2) - hand.camera_reach / 2,
        across - CAMERA_WIDTH / 2,
        along + hand.palm_above_grip + CAMERA_ABOVE_PALM,
    )
    return np.asarray(
        np.minimum(fingers - FINGER_MARGIN, np.minimum(palm, camera) - PALM_MARGIN)
    )
