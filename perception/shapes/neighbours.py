"""Part unknown things that touch, where colour and shape both say that they are two."""

import numpy as np
from scipy import spatial

from planproof.perception.color.names import same_color, same_paint
from planproof.perception.geometry.cloud import Cloud, Indices, clusters
from planproof.perception.shapes.patch import under
from planproof.perception.shapes.unknown_objects import LEVEL, footprint_of

FOOT = 0.022
STEP = 0.015
"""Tops that differ by less than this may be those of one thing in two colours."""
SMALLEST_SHARE = 0.12


def told_apart(cloud: Cloud, fewest: int) -> list[Cloud]:
    """A label, a cap or a wing has another colour too, but it does not stand on the
    table beside the rest."""
    least = max(4 * fewest, SMALLEST_SHARE * len(cloud))
    sample = cloud.colors[:: len(cloud) // 100 + 1]
    for _ in range(3):
        if not len(sample):
            break
        alike = same_color(sample[None], sample[:, None])
        seed = int((alike @ sample.sum(axis=1)).argmax())
        part = _largest_patch(
            cloud, np.flatnonzero(same_color(cloud.colors, sample[seed]) & cloud.firm)
        )
        sample = sample[~alike[seed]]
        if len(part) < least:
            continue
        own = np.zeros(len(cloud), bool)
        own[part] = True
        column = under(cloud, own)
        rest = cloud[~column & cloud.firm]
        if (
            len(rest) > least
            and own.sum() > 0.7 * (column & cloud.firm).sum()
            and _are_two(cloud[own], rest)
        ):
            return [cloud[column], *told_apart(rest, fewest)]
    return [cloud]


def _largest_patch(cloud: Cloud, among: Indices) -> Indices:
    labels = clusters(cloud.points[among], 0.008)
    if not len(among):
        return among
    return np.asarray(among[labels == np.bincount(labels).argmax()])


def _are_two(one: Cloud, other: Cloud) -> bool:
    mine = float(np.quantile(one.points[:, 2], 0.95))
    theirs = float(np.quantile(other.points[:, 2], 0.95))
    stand = (
        _stands(one, mine)
        and _stands(other, theirs)
        and not same_paint(one.colors, other.colors)
    )
    return stand and (abs(mine - theirs) > STEP or _barely_touch(one, other))


def _barely_touch(one: Cloud, other: Cloud) -> bool:
    """Two round things meet at a spot.

    The colours of one thing meet across its width.
    """
    mine = one.thinned(600).points
    theirs = other.thinned(600).points
    gaps = spatial.KDTree(theirs[:, :2]).query(mine[:, :2])[0]
    seam = mine[gaps < gaps.min() + 0.004, :2]
    narrowest = min(footprint_of(mine).width, footprint_of(theirs).width)
    return bool(np.linalg.norm(np.ptp(seam, axis=0)) < 0.6 * narrowest)


def _stands(part: Cloud, top: float) -> bool:
    """It shows its foot or, from above, only a level top."""
    heights = part.points[:, 2]
    return bool(
        np.quantile(heights, 0.05) < FOOT or (heights > top - 2 * LEVEL).mean() > 0.8
    )
