"""Tell what stands on the table from the robot, what it carries, and the room
around."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import (
    Cloud,
    clusters,
    joined,
    pieces,
    raised_points,
)
from planproof.perception.geometry.table_top import TableTop

HIGHEST = 0.33
"""What rises above this without standing on the table is the arm."""
FOOT = 0.08
"""What comes as low as this stands on the table."""
BASE_RADIUS, BASE_REACH = 0.11, 0.19
"""From the base's axis: only the robot comes within the first, and its foot ends at the
second."""
OVERHANG = 0.03
LINK = 0.02
WALL_LENGTH = 0.45
SMALLEST_LOAD = 8e-4
"""Square metres. Less colour than this on the arm is a lamp or a label."""


@dataclass(frozen=True, eq=False)
class Foreground:
    standing: Cloud
    carried: Cloud | None
    arm: Mask
    """The robot's pixels."""


def foreground(frame: Frame, top: TableTop, find_edge: bool) -> Foreground:
    """Of a levelled frame.

    With `find_edge`, the table ends where it is seen to, and not at its area.
    """
    cloud = raised_points(frame, top.lowest)
    pixels = np.zeros(frame.depth.shape, bool)
    beside_robot = np.ones(frame.depth.shape, bool)
    if frame.robot is not None:
        cloud = cloud[~frame.robot[cloud.rows, cloud.columns]]
        pixels = frame.robot.copy()
        beside_robot = ndimage.maximum_filter(frame.robot, 5)
    x, y, z = cloud.points.T
    bump = z < 5 * top.roughness
    bump[bump] = top.could_be(cloud.colors[bump])
    cloud = cloud[~bump & (top.area.contains(x, y, 0.15) | (np.hypot(x, y) < 0.9))]
    # Points that the camera made up would tie the arm to what is behind it.
    labels = np.zeros(len(cloud), np.intp)
    labels[cloud.firm] = clusters(cloud.points[cloud.firm], LINK)
    x, y, z = cloud.points.T
    radius = np.hypot(x, y)
    keep = top.area.contains(x, y, OVERHANG) & (cloud.firm | (z < HIGHEST))
    arm = radius < BASE_RADIUS
    suspect = (z > FOOT) | (radius < BASE_REACH) | find_edge
    for label in np.unique(labels[suspect & cloud.firm]):
        own = np.flatnonzero(labels == label)
        points = cloud.points[own]
        # The model may lack a cable or a cover.
        could_be_arm = beside_robot[cloud.rows[own], cloud.columns[own]].any()
        if could_be_arm and _is_arm(points, frame):
            # Where the hand is down at the table, what it touches must not vanish with
            # it.
            away = radius[own] > BASE_REACH
            touches = np.count_nonzero(away & (z[own] < FOOT / 2)) > 10
            if touches:
                arm[own] = ~(away & (z[own] < 1.5 * FOOT))
            else:
                arm[own] = True
        elif find_edge:
            keep[own] &= _on_the_table(points, top, frame)
    pixels[cloud.rows[arm], cloud.columns[arm]] = True
    if frame.robot is not None:
        return Foreground(cloud[keep & ~arm], None, pixels)
    load = _load(cloud[arm], frame)
    if load is not None and load.points[:, 2].min() < FOOT / 2:
        return Foreground(joined([cloud[keep & ~arm], load]), None, pixels)
    return Foreground(cloud[keep & ~arm], load, pixels)


def _is_arm(points: Floats, frame: Frame) -> bool:
    low, high = float(points[:, 2].min()), float(points[:, 2].max())
    if np.hypot(points[:, 0], points[:, 1]).min() < BASE_RADIUS:
        return True
    if high > HIGHEST and low > FOOT:
        return True
    # A tower seen from above shows only its top too, but the camera cannot see under
    # that.
    foot = np.append(points[:, :2].mean(axis=0), 0)
    under = np.linspace((0, 0, 0.2 * low), (0, 0, 0.8 * low), 5) + foot
    return low > 1.5 * FOOT and bool((frame.depth_beyond(under) > 0.05).mean() > 0.7)


def _on_the_table(points: Floats, top: TableTop, frame: Frame) -> Mask:
    """Which of one thing's points count.

    Things that lean on a wall are kept without it.
    """
    inset = top.inset(points)
    span = float(np.ptp(points[:, :2], axis=0).max())
    if np.median(inset) < OVERHANG and (
        span > WALL_LENGTH or points[:, 2].max() > HIGHEST
    ):
        return np.asarray(inset > OVERHANG)
    # Beyond the picture's border, the table may go on.
    columns, rows, _ = frame.project(np.append(np.median(points[:, :2], axis=0), 0))
    shown = 0 <= columns < frame.depth.shape[1] and 0 <= rows < frame.depth.shape[0]
    overhang = OVERHANG / 2 if shown else 3 * OVERHANG
    return np.full(len(points), np.quantile(inset, 0.75) > -overhang)


def _load(arm: Cloud, frame: Frame) -> Cloud | None:
    """The arm is white, grey and black, so a coloured part away from its base is
    something that it holds."""
    if not len(arm):
        return None
    totals = arm.colors.sum(axis=1) + 1
    tints = arm.colors / totals[:, None]
    # Measured from the arm's usual tint, which is that of the light.
    apart = np.linalg.norm(tints - np.median(tints, axis=0), axis=1)
    far_from_base = np.hypot(*arm.points[:, :2].T) > 1.5 * BASE_REACH
    colored = arm[(apart > 0.12 + 12 / totals) & far_from_base]
    fewest = SMALLEST_LOAD * frame.fx * frame.fy / float(np.median(arm.depth)) ** 2
    parts = pieces(colored, int(fewest / 8) + 1)
    if not parts:
        return None
    colored = joined(parts)
    labels = clusters(colored.points, LINK / 2)
    load = colored[labels == np.bincount(labels).argmax()]
    if len(load) > fewest:
        return load
    return None
