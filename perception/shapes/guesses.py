"""Starting poses for fitting solids to a patch."""

import numpy as np

from planproof.perception.frame import Floats, Frame
from planproof.perception.geometry.footprint import turn
from planproof.perception.shapes.fitting import Placed
from planproof.perception.shapes.patch import Patch
from planproof.perception.shapes.solids import Solid


def under_the_cap(patch: Patch, solids: list[Solid]) -> list[Placed]:
    """For an object whose top shows.

    They start from one end of that, in case it runs into another's.
    """
    guesses = []
    along = np.linalg.norm(patch.cap[:, :2] - patch.cap[0, :2], axis=1)
    long_way = _long_axis(
        patch.own.points[patch.own.points[:, 2] > patch.top - 0.012], patch.cap[0]
    )
    square_way = box_yaw(patch.cap)
    for solid in solids:
        length, width, height = solid.resting_extent
        if height > patch.top + 0.005:
            continue
        if solid.category.shape == "box":
            is_square = abs(length - width) < 0.003
            period = np.pi / 2 if is_square else np.pi
            for angle in np.arange(0, period, np.pi / 8):
                guesses.append(_in_the_corner(solid, patch, square_way + float(angle)))
            continue
        x, y = patch.cap[along <= max(length, width), :2].mean(axis=0)
        centre = np.array([x, y, patch.top - height / 2])
        if abs(length - width) > 0.003:
            yaws = [long_way, long_way + np.pi / 2]
        elif solid.category.shape == "lobed":
            yaws = [square_way, square_way + np.pi / 4]
        else:
            yaws = [0.0]
        guesses += [Placed(solid, centre, yawed(yaw) @ solid.resting) for yaw in yaws]
    return guesses


def _in_the_corner(solid: Solid, patch: Patch, yaw: float) -> Placed:
    """A box with two of its sides against the top's end."""
    extent, end = solid.resting_extent, patch.cap[0, :2]
    local = turn(patch.cap[:, :2] - end, -yaw)
    local = local[np.linalg.norm(local, axis=1) <= 0.8 * extent[:2].min()]
    inward = np.where(local.mean(axis=0) < 0, -1, 1)
    corner = np.sort(local * inward, axis=0)[len(local) // 50]
    x, y = turn((corner + extent[:2] / 2 - 0.0005) * inward, yaw) + end
    return Placed(
        solid, np.array([x, y, patch.top - extent[2] / 2]), yawed(yaw) @ solid.resting
    )


def behind_the_face(
    patch: Patch, solids: list[Solid], frame: Frame, floor: float, nearby: list[Placed]
) -> list[Placed]:
    """Guesses for an object that shows only a side: right under another object, or on
    the ground."""
    seed = patch.cap[len(patch.cap) // 2]
    face = patch.own.points[np.linalg.norm(patch.own.points - seed, axis=1) < 0.035]
    if len(face):
        middle = face.mean(axis=0)
        yaw = box_yaw(face)
    else:
        middle = patch.cap[0]
        yaw = 0.0
    away = middle[:2] - frame.camera_to_base[:2, 3]
    away /= np.linalg.norm(away) + 1e-9
    above = covering(middle - (0, 0, 0.003), nearby)
    guesses = []
    for solid in solids:
        _, width, height = solid.resting_extent
        poses = []
        if floor + height > patch.top - 0.005:
            poses.append(
                ((*(middle[:2] + away * width * 0.35), floor + height / 2), yaw)
            )
        if above and solid.has_flat_top:
            above_yaw = float(np.arctan2(above.rotation[1, 1], above.rotation[0, 1]))
            yaws = [0.0]
            if solid.category.shape == "box":
                yaws = [above_yaw, above_yaw + np.pi / 6, above_yaw - np.pi / 6]
            for z in (above.bottom - height / 2, floor + height / 2):
                if (
                    floor - 0.005
                    < z - height / 2
                    < patch.top
                    < z + height / 2 + 0.005
                    < above.bottom + 0.01
                ):
                    poses += [((*above.centre[:2], z), each) for each in yaws]
        for centre, turned in poses:
            rotation = yawed(turned) @ solid.resting
            guesses.append(Placed(solid, np.array(centre), rotation, seated=True))
    return guesses


def covering(point: Floats, others: list[Placed]) -> Placed | None:
    """The lowest of the objects that are above a point."""
    above = [
        other
        for other in others
        if other.bottom > point[2]
        and np.linalg.norm(other.centre[:2] - point[:2]) < other.solid.half[0] + 0.02
    ]
    return min(above, key=lambda other: other.bottom, default=None)


def leaning(patch: Patch, solids: list[Solid], frame: Frame) -> list[Placed]:
    """Guesses for an object that fell against something, from the principal axes of its
    points."""
    middle = patch.own.points.mean(axis=0)
    offsets = patch.own.thinned(200).points - middle
    axes = np.linalg.svd(offsets, full_matrices=False)[2].T
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    away = middle - frame.camera_to_base[:3, 3]
    away /= np.linalg.norm(away)
    return [
        Placed(solid, middle + away * 0.65 * solid.half.min(), axes @ solid.resting)
        for solid in solids
    ]


def _long_axis(points: Floats, near: Floats) -> float:
    flat = points[np.linalg.norm(points[:, :2] - near[:2], axis=1) < 0.06, :2]
    if len(flat) < 3:
        return 0.0
    x, y = np.linalg.eigh(np.cov(flat.T))[1][:, 1]
    return float(np.arctan2(y, x))


def box_yaw(points: Floats) -> float:
    """The yaw of the smallest rectangle around the points."""
    yaws = np.radians(np.arange(0, 90, 5))
    spans = np.ptp(turn(points[:: len(points) // 300 + 1, None, :2], -yaws), axis=0)
    return float(yaws[spans.prod(axis=-1).argmin()])


def yawed(yaw: float) -> Floats:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
