"""Find the table's plane, and measure heights from it."""

from dataclasses import replace

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.workspace import Area
from planproof.verifier import InputError

TRIALS = 40
THICKNESS = 0.005
STEEPEST = 0.15


def level(frame: Frame, table: Area) -> tuple[Frame, float]:
    """The frame with z measured from the table's plane, and the plane's height at the table's middle."""
    rows, columns = (axis * 8 for axis in np.nonzero(frame.depth[::8, ::8]))
    points = frame.unproject(columns, rows, frame.depth[rows, columns]).astype(float)
    plane = _largest_plane(points[table.contains(points[:, 0], points[:, 1])])
    if plane is None:
        raise InputError.of(
            "no-table",
            f"the camera shows no level surface at {table}",
            fix="check the camera's depth and its camera_to_base",
        )
    shear = np.eye(4)
    shear[2, [0, 1, 3]] = -plane
    height = float(plane @ np.array([np.mean(table.x), np.mean(table.y), 1]))
    return replace(frame, camera_to_base=shear @ frame.camera_to_base), height


def _largest_plane(points: Floats) -> Floats | None:
    """a, b, c of z = ax + by + c, by RANSAC."""
    if len(points) < 50:
        return None
    rows, heights = np.column_stack([points[:, :2], np.ones(len(points))]), points[:, 2]
    triples = np.random.default_rng(0).integers(len(points), size=(TRIALS, 3))
    planes = (np.linalg.pinv(rows[triples]) @ heights[triples][..., None])[..., 0]
    planes = planes[np.hypot(planes[:, 0], planes[:, 1]) < STEEPEST]
    if not len(planes):
        return None
    plane = planes[(np.abs(planes @ rows.T - heights) < THICKNESS).sum(axis=1).argmax()]
    for _ in range(4):
        near = np.abs(rows @ plane - heights) < THICKNESS
        plane = np.linalg.lstsq(rows[near], heights[near])[0]
    return np.asarray(plane)
