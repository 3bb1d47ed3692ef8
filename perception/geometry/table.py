"""Find the table's plane, and measure heights from it."""

from dataclasses import replace

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.workspace import Area
from planproof.verifier import InputError

TRIALS = 150
THICKNESS = 0.005
STEEPEST = 0.15
FARTHEST = 2.5
"""Metres from the camera. Beyond this is the room."""
NEAR_THE_BASE = 0.3
"""A level surface this near the height of the robot's base is the table, however much
floor shows."""
SAME_TABLE = 0.04


def level(
    frame: Frame, table: Area | None, height: float | None = None
) -> tuple[Frame, float]:
    """The frame with z measured from the table's plane, and the plane's height amid
    what shows of it.

    With the `height` that another frame showed, a close view of a box's top is not
    taken for the table.
    """
    step = max(round((frame.depth.size / 6000) ** 0.5), 1)
    rows, columns = (axis * step for axis in np.nonzero(frame.depth[::step, ::step]))
    depth = frame.depth[rows, columns]
    points = frame.unproject(columns, rows, depth).astype(float)
    within = table.contains(points[:, 0], points[:, 1]) if table else depth < FARTHEST
    points = points[within]
    if height is not None:
        points = points[np.abs(points[:, 2] - height) < SAME_TABLE]
    for among in (points[np.abs(points[:, 2]) < NEAR_THE_BASE], points):
        plane = _largest_plane(among)
        if plane is None:
            continue
        off_plane = np.abs(among[:, :2] @ plane[:2] + plane[2] - among[:, 2])
        on = among[off_plane < THICKNESS]
        if len(on) > 0.08 * len(points):
            shear = np.eye(4)
            shear[2, [0, 1, 3]] = -plane
            levelled = replace(frame, camera_to_base=shear @ frame.camera_to_base)
            return levelled, float(on[:, 2].mean())
    raise no_table(table)


def no_table(table: Area | None) -> InputError:
    message = "the camera shows no level surface"
    if table:
        message += f" at {table}"
    return InputError.of(
        "no-table",
        message,
        fix="check the camera's depth, its depth_scale and its camera_to_base",
    )


def _largest_plane(points: Floats) -> Floats | None:
    """a, b, c of z = ax + by + c, by RANSAC."""
    if len(points) < 50:
        return None
    rows = np.column_stack([points[:, :2], np.ones(len(points))])
    heights = points[:, 2]
    triples = np.random.default_rng(0).integers(len(points), size=(TRIALS, 3))
    planes = (np.linalg.pinv(rows[triples]) @ heights[triples][..., None])[..., 0]
    planes = planes[np.hypot(planes[:, 0], planes[:, 1]) < STEEPEST]
    if not len(planes):
        return None
    inliers = (np.abs(planes @ rows[::3].T - heights[::3]) < THICKNESS).sum(axis=1)
    plane = planes[inliers.argmax()]
    for _ in range(4):
        near = np.abs(rows @ plane - heights) < THICKNESS
        plane = np.linalg.lstsq(rows[near], heights[near])[0]
    return np.asarray(plane)
