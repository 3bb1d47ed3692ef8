"""Tell a side of an object, which was taken for a thing of its own, from a thing that
lies under it."""

import numpy as np
from scipy.spatial import KDTree

from planproof.perception.color.histogram import likeness
from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.body import COLUMN, column_tops
from planproof.perception.geometry.hollow import hollow_of
from planproof.perception.segmentation.instance import Instance
from planproof.perception.segmentation.relief import Relief

BESIDE = 0.014
OVERLAP = 0.02
HANDLE = 0.03
FLUSH = 0.012
THICKEST_FOOT, FLOOR = 0.018, 0.003
SLIM = 0.04
LEAST_TOP = 0.025**2


def is_fragment(piece: Instance, whole: Instance) -> bool:
    if piece.name or piece.lacks_depth or whole.lacks_depth:
        return False
    one, other = piece.points[:, :2], whole.points[:, :2]
    apart = np.maximum(
        one.min(axis=0) - other.max(axis=0), other.min(axis=0) - one.max(axis=0)
    )
    if apart.max() > BESIDE:
        return False
    if _lies_under(piece, whole):
        return _is_bottom(piece, whole)
    tests = _is_side, _is_handle, _is_bottom, is_flush, _shares_top, _is_far_side
    return any(test(piece, whole) for test in tests)


def is_flush(piece: Instance, whole: Instance) -> bool:
    """It has no thickness of its own, which a single view is enough to show."""
    if piece.name or piece.lacks_depth or len(piece.points) > len(whole.points):
        return False
    return _is_inlay(piece, whole) or _is_lining(piece, whole)


def _lies_under(piece: Instance, whole: Instance) -> bool:
    """Wholly below it, in other colours, and with a level top, which a foot has not."""
    if np.quantile(piece.points[:, 2], 0.95) > np.quantile(whole.points[:, 2], 0.02):
        return False
    tops = column_tops(piece.points)[:, 2]
    level = np.count_nonzero(tops > np.quantile(tops, 0.9) - FLOOR) * COLUMN**2
    return bool(level > LEAST_TOP) and likeness(piece.histogram, whole.histogram) < 0.4


def _shares_top(piece: Instance, whole: Instance) -> bool:
    """They are the near and the far side of one thing."""
    middles, widths = [], []
    for points in (piece.points, whole.points):
        crown = _crown(points)
        middles.append((crown.min(axis=0) + crown.max(axis=0)) / 2)
        widths.append(np.ptp(crown[:, :2], axis=0).max())
    # A rim is much wider than the top of what lies within it.
    if np.linalg.norm(middles[0] - middles[1]) > BESIDE or np.ptp(widths) > BESIDE:
        return False
    return likeness(piece.histogram, whole.histogram) > 0.5


def _is_far_side(piece: Instance, whole: Instance) -> bool:
    """It lies where a slim thing with a closed top would, if turned round that top."""
    crown = _crown(whole.points)[:, :2]
    axis = (crown.min(axis=0) + crown.max(axis=0)) / 2

    def profile(points: Floats) -> Floats:
        radii = np.linalg.norm(points[:, :2] - axis, axis=1)
        return np.column_stack([radii, points[:, 2]])

    own = profile(whole.points)
    is_closed = np.linalg.norm(crown - axis, axis=1).min() < BESIDE / 2
    if not is_closed or own[:, 0].max() > SLIM:
        return False
    gaps, _ = KDTree(own).query(profile(piece.points[::3]))
    is_there = np.mean(gaps < FLOOR) > 0.85
    return bool(is_there) and likeness(piece.histogram, whole.histogram) > 0.4


def _crown(points: Floats) -> Floats:
    return points[points[:, 2] > np.quantile(points[:, 2], 0.98) - BESIDE]


def _is_lining(piece: Instance, whole: Instance) -> bool:
    """In a vessel and in its colours, it is as high as the vessel's own inside is
    at that distance from the rim."""
    low, high = whole.points.min(axis=0), whole.points.max(axis=0)
    is_within = np.all((low < piece.points) & (piece.points < high), axis=0)[:2].all()
    if not is_within or likeness(piece.histogram, whole.histogram) < 0.4:
        return False
    hollow = hollow_of(np.vstack([whole.points, piece.points]), 0.0)
    if hollow is None:
        return False
    inside = column_tops(whole.points)
    inside = inside[np.argsort(hollow.inset(inside))]
    tops = column_tops(piece.points)
    expected = np.interp(hollow.inset(tops), hollow.inset(inside), inside[:, 2])
    above = tops[:, 2] - expected
    return bool(np.mean((above > -FLUSH) & (above < FLOOR)) > 0.85)


def _is_inlay(piece: Instance, whole: Instance) -> bool:
    """It is all but flush with a raised top that surrounds it, as a hotplate is."""
    around = whole.points[whole.points[:, 2] > OVERLAP / 2]
    near = KDTree(piece.points[:, :2]).query(
        around[:, :2], distance_upper_bound=OVERLAP
    )
    around = around[np.isfinite(near[0])]
    if len(around) < 30:
        return False
    offsets = around[:, :2] - piece.points[:, :2].mean(axis=0)
    sectors = np.rint(np.arctan2(offsets[:, 1], offsets[:, 0]) / (np.pi / 6)) % 12
    low, high = np.quantile(piece.points[:, 2], [0.05, 0.95]) - np.median(around[:, 2])
    is_level = np.ptp(np.quantile(around[:, 2], [0.2, 0.9])) < FLUSH
    return bool(
        len(np.unique(sectors)) == 12 and is_level and -FLUSH < low <= high < FLUSH
    )


def parted_from_base(
    instance: Instance, mask: Mask, relief: Relief
) -> list[tuple[Instance, Mask]]:
    """A vessel, and apart from it a flat thing that it hides from above.

    That lies below its floor, has a level top of its own, and other colours.
    """
    hollow = None if instance.name else hollow_of(instance.points, 0.0)
    if hollow is None or hollow.floor < THICKEST_FOOT:
        return [(instance, mask)]
    is_below = instance.points[:, 2] < hollow.floor - FLOOR
    if np.count_nonzero(is_below) < 40:
        return [(instance, mask)]
    vessel, base = instance.only(~is_below), instance.only(is_below)
    if not _lies_under(base, vessel):
        return [(instance, mask)]
    below = mask & (relief.points[..., 2] < hollow.floor - FLOOR)
    return [(vessel, mask & ~below), (Instance(base.points, base.colors), below)]


def _is_bottom(piece: Instance, whole: Instance) -> bool:
    """A ring cannot hang in the air, so what carries on below it, and is no wider, is
    the same vessel."""
    top = float(np.quantile(piece.points[:, 2], 0.95))
    if float(np.quantile(whole.points[:, 2], 0.05)) < max(top - OVERLAP, OVERLAP):
        return False
    middle = piece.points[:, :2].mean(axis=0)
    own = np.linalg.norm(piece.points[:, :2] - middle, axis=1)
    ring = np.linalg.norm(whole.points[:, :2] - middle, axis=1)
    is_open = np.quantile(ring, 0.02) > 0.6 * np.quantile(own, 0.95)
    is_round_it = is_open and np.median(ring) > np.median(own)
    off_centre = np.linalg.norm(whole.points[:, :2].mean(axis=0) - middle)
    is_centred = off_centre < 0.5 * np.median(ring)
    gaps = KDTree(whole.points).query(piece.points, distance_upper_bound=BESIDE)[0]
    return bool(is_round_it and is_centred and np.isfinite(gaps).any())


def _is_handle(piece: Instance, whole: Instance) -> bool:
    """Small, thin and in the same colours, it sticks out from the other's side."""
    width, length = _sides(piece)
    if (
        width > HANDLE
        or length > 2 * HANDLE
        or likeness(piece.histogram, whole.histogram) < 0.4
    ):
        return False
    is_beside = (
        piece.points[:, 2].max() < whole.points[:, 2].max() + 0.005
        and piece.points[:, 2].max() > HANDLE
    )
    gaps = KDTree(whole.points).query(piece.points, distance_upper_bound=0.008)[0]
    return bool(
        is_beside
        and np.isfinite(gaps).any()
        and piece.points[:, 2].min() > whole.points[:, 2].min() + 0.004
    )


def _is_side(piece: Instance, whole: Instance) -> bool:
    """Two things cannot stand in one place, so what is under another's top and as high
    as its sides is it."""
    tops = column_tops(whole.points, 0.01)
    gaps, nearest = KDTree(tops[:, :2]).query(
        piece.points[::3, :2], 4, distance_upper_bound=BESIDE
    )
    above = np.append(tops[:, 2], -np.inf)[nearest].max(axis=1)
    if np.mean(np.isfinite(gaps[:, 0]) & (piece.points[::3, 2] < above + 0.006)) < 0.7:
        return False
    shares_heights = (
        np.quantile(piece.points[:, 2], 0.98) - np.quantile(whole.points[:, 2], 0.02)
        > OVERLAP
    )
    is_small = (
        np.ptp(piece.points[:, :2], axis=0).max()
        < 0.45 * np.ptp(tops[:, :2], axis=0).max()
    )
    is_one_face = (
        _sides(piece)[0] < BESIDE and likeness(piece.histogram, whole.histogram) > 0.5
    )
    return bool(shares_heights or is_small or is_one_face)


def _sides(piece: Instance) -> tuple[float, float]:
    """Its width and length, seen from above."""
    flat = piece.points[:, :2] - piece.points[:, :2].mean(axis=0)
    width, length = np.ptp(flat @ np.linalg.eigh(flat.T @ flat)[1], axis=0)
    return float(width), float(length)
