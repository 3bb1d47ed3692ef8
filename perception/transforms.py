"""Rigid transforms, as 4x4 matrices."""

from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from planproof.perception.frame import Floats


def transform(rotation: ArrayLike, translation: ArrayLike) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = rotation
    pose[:3, 3] = np.ravel(translation)
    return pose


def from_vector(vector: Floats) -> Floats:
    """From a rotation vector followed by a translation."""
    return transform(Rotation.from_rotvec(vector[:3]).as_matrix(), vector[3:6])


def moved(pose: Floats, points: Floats) -> Floats:
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def apart(one: Floats, other: Floats) -> tuple[float, float]:
    """Millimetres and degrees. Not a number if either pose is not."""
    cosine = (np.sum(one[:3, :3] * other[:3, :3]) - 1) / 2
    turn = one[:3, :3].T @ other[:3, :3]
    sine = np.linalg.norm(turn - turn.T) / np.sqrt(8)
    millimetres = float(np.linalg.norm(one[:3, 3] - other[:3, 3]) * 1000)
    degrees = float(np.degrees(np.arctan2(sine, cosine)))
    return millimetres, degrees


def _is_list_of_four(entries: object) -> TypeGuard[list[Any]]:
    return isinstance(entries, list) and len(entries) == 4


def rigid(entries: object) -> Floats:
    """A pose from a file's rows of numbers, rounding undone.

    Raises `ValueError` with what is wrong.
    """
    if not (_is_list_of_four(entries) and all(map(_is_list_of_four, entries))):
        raise ValueError("must be a 4x4 matrix: four rows of four numbers")
    for row in entries:
        for entry in row:
            if type(entry) not in (int, float) or not abs(entry) < 1e9:
                raise ValueError(f"must hold numbers, but holds {entry!r:.40}")
    pose = np.array(entries, dtype=float)
    rotation = pose[:3, :3]
    if not np.allclose(pose[3], (0, 0, 0, 1), atol=1e-6):
        raise ValueError(
            "must end in the row 0, 0, 0, 1, with the translation in the last column"
        )
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
        raise ValueError(
            "must have a rotation, to three decimals or more, "
            "in its first three columns"
        )
    if np.linalg.det(rotation) < 0:
        raise ValueError("mirrors: one of its axes points the wrong way")
    return transform(Rotation.from_matrix(rotation).as_matrix(), pose[:3, 3])
