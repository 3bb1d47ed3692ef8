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


def told_apart(lump: Cloud, fewest: int) -> list[Cloud]:
    """A label, a cap or a wing has another colour too, but it does not stand on the table beside the rest."""
    least = max(4 * fewest, SMALLEST_SHARE * len(lump))
    sample = lump.colors[:: len(lump) // 100 + 1]
    for _ in range(3):
        if not len(sample):
            break
        alike = same_color(sample[None], sample[:, None])
        seed = int((alike @ sample.sum(axis=1)).argmax())
        part = _largest_patch(
            lump, np.flatnonzero(same_color(lump.colors, sample[seed]) & lump.firm)
        )
        sample = sample[~alike[seed]]
        if len(part) < least:
            continue
        own = np.zeros(len(lump), bool)
        own[part] = True
        column = under(lump, own)
        rest = lump[~column & lump.firm]
        if (
            len(rest) > least
            and own.sum() > 0.7 * (column & lump.firm).sum()
            and _are_two(lump[own], rest)
        ):
            return [lump[column], *told_apart(rest, fewest)]
    return [lump]


def _largest_patch(lump: Cloud, among: Indices) -> Indices:
    labels = clusters(lump.points[among], 0.008)
    return among[labels == np.bincount(labels).argmax()] if len(among) else among


def _are_two(one: Cloud, other: Cloud) -> bool:
    mine, theirs = (
        float(np.quantile(each.points[:, 2], 0.95)) for each in (one, other)
    )
    stand = (
        _stands(one, mine)
        and _stands(other, theirs)
        and not same_paint(one.colors, other.colors)
    )
    return stand and (abs(mine - theirs) > STEP or _barely_touch(one, other))


def _barely_touch(one: Cloud, other: Cloud) -> bool:
    """Two round things meet at a spot. The colours of one thing meet across its width."""
    mine, theirs = (each.thinned(600).points for each in (one, other))
    gaps = spatial.KDTree(theirs[:, :2]).query(mine[:, :2])[0]
    seam = mine[gaps < gaps.min() + 0.004, :2]
    narrowest = min(footprint_of(each).width for each in (mine, theirs))
    return bool(np.linalg.norm(np.ptp(seam, axis=0)) < 0.6 * narrowest)


def _stands(part: Cloud, top: float) -> bool:
    """It shows its foot or, from above, only a level top."""
    heights = part.points[:, 2]
    return bool(
        np.quantile(heights, 0.05) < FOOT or (heights > top - 2 * LEVEL).mean() > 0.8
    )
