"""A pose for a camera that has no calibration, from the largest plane that it shows."""

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.workspace import Workspace
from planproof.verifier import InputError

TRIALS = 200
THICKNESS = 0.006
FARTHEST = 2.0
SHALLOWEST = 0.3
"""The sine of the angle at which the camera must look at the plane."""


def guessed_pose(frame: Frame, workspace: Workspace) -> Floats:
    """The plane is the table, the picture's middle is the work area's, and its top is
    forward.
    """
    rows, columns = (axis * 8 for axis in np.nonzero(frame.depth[::8, ::8] > 0))
    depth = frame.depth[rows, columns]
    rays = np.column_stack(
        [
            (columns - frame.cx) / frame.fx,
            (rows - frame.cy) / frame.fy,
            np.ones(len(rows)),
        ]
    )
    up, distance = _largest_plane((rays * depth[:, None])[depth < FARTHEST])
    forward = np.cross(up, [1.0, 0.0, 0.0])
    forward /= np.linalg.norm(forward)
    pose = np.eye(4)
    pose[:3, :3] = forward, np.cross(up, forward), up
    middle = [
        np.mean(workspace.work_area.x),
        np.mean(workspace.work_area.y),
        workspace.table_height,
    ]
    pose[:3, 3] = middle - pose[:3, 2] * distance / -up[2]
    return pose


def _largest_plane(points: Floats) -> tuple[Floats, float]:
    """Its normal, on the camera's side, and the camera's distance from it."""
    if len(points) >= 50:
        samples = np.random.default_rng(0).integers(len(points), size=(3, TRIALS))
        first, second, third = points[samples]
        normals = np.cross(second - first, third - first)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        offsets = (normals * first).sum(axis=1)
        inliers = np.abs(normals @ points.T - offsets[:, None]) < THICKNESS
        inliers &= np.abs(normals[:, 2:]) > SHALLOWEST
        near = points[inliers[inliers.sum(axis=1).argmax()]]
        if len(near) > len(points) / 10:
            normal = np.linalg.svd(near - near.mean(axis=0), full_matrices=False)[2][2]
            normal *= -np.sign(normal[2])
            return normal, float(-normal @ near.mean(axis=0))
    message = f"the camera shows no flat surface within {FARTHEST:g} m"
    raise InputError.of(
        "no-table", message, fix="point it at the table, from 30 cm or more"
    )
