"""Tell a side of an object, which was taken for a thing of its own, from a thing that
lies under it."""

import numpy as np
from scipy.spatial import KDTree

from planproof.perception.color.histogram import likeness
from planproof.perception.geometry.body import column_tops
from planproof.perception.segmentation.instance import Instance

BESIDE = 0.014
OVERLAP = 0.02
HANDLE = 0.03


def is_fragment(piece: Instance, whole: Instance) -> bool:
    if piece.name or piece.lacks_depth or whole.lacks_depth:
        return False
    return (
        _is_side(piece, whole) or _is_handle(piece, whole) or _is_bottom(piece, whole)
    )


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
