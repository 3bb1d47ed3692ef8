"""Whether a set of arm poses can tell where a camera is."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from planproof.perception.frame import Floats
from planproof.verifier import Finding

FEWEST_VIEWS = 8
LEAST_TURN = 5.0
"""Degrees of spread (root mean square), about each of two axes."""


def spread_fault(flanges: Sequence[Floats]) -> Finding | None:
    if len(flanges) < FEWEST_VIEWS:
        message = (
            f"{len(flanges)} of the views can be used, "
            f"and at least {FEWEST_VIEWS} are needed"
        )
        return Finding(
            "too-few-views",
            message,
            fix="take about 15, each with most of the board in the picture",
        )
    rotations = Rotation.from_matrix(np.array(flanges)[:, :3, :3])
    vectors = (rotations.mean().inv() * rotations).as_rotvec(degrees=True)
    spreads = np.linalg.svd(vectors - vectors.mean(axis=0), compute_uv=False)
    first, second, _ = spreads / np.sqrt(len(flanges))
    fix = (
        "add views with the hand tilted by about 20 degrees "
        "forwards, backwards and to each side"
    )
    if first < LEAST_TURN:
        message = (
            f"the hand turned by only {first:.1f} degrees, "
            "which leaves the camera's position open"
        )
        return Finding("too-little-rotation", message, fix=fix)
    if second < LEAST_TURN:
        message = (
            f"the hand turned about one axis only ({second:.1f} degrees about any "
            "other), which leaves the camera's position along it open"
        )
        return Finding("single-axis", message, fix=fix)
    return None
