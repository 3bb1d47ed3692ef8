"""Choose, among a model's masks of wholes, parts and groups, those that each show one
object."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import ndimage

from planproof.perception.color.histogram import histogram, likeness
from planproof.perception.detectors.detector import Candidate
from planproof.perception.detectors.masks import without_specks
from planproof.perception.frame import Mask
from planproof.perception.segmentation.agreement import Region, Surfaces
from planproof.perception.segmentation.groups import is_group
from planproof.perception.segmentation.joining import SCRAP, joined
from planproof.perception.segmentation.prompts import SMALLEST, pieces_of

LIKELY, POSSIBLE = 0.62, 0.4
"""Of the model's scores."""
WHOLE = 0.3
"""A mask that cuts less than this out of smooth surfaces can be a whole object."""
SPILL = 0.2
"""A mask with more of the table or the room than this in it shows no object."""


def choose(candidates: Iterable[Candidate], surfaces: Surfaces) -> list[Region]:
    """Masks that do not overlap, and between them account for the wanted pixels."""
    regions = [Region(each.mask, each.score, surfaces) for each in candidates]
    regions = [each for each in regions if _is_plausible(each)]
    wholes = [each for each in regions if each.cut < WHOLE]
    objects = _outermost([each for each in wholes if each.score >= LIKELY], wholes)
    objects.sort(key=lambda each: each.score, reverse=True)
    others = [each for each in regions if each not in objects]
    others.sort(key=_merit, reverse=True)

    chosen: list[Region] = []
    taken = np.zeros(surfaces.wanted.shape, bool)
    for region in (*objects, *others):
        if region in objects:
            is_new = region.share_in(taken) < 0.5
        else:
            is_new = _holds(region, taken) or (
                region.share_in(taken) < 0.25 and not is_group(region, wholes)
            )
        if is_new:
            mask = without_specks(region.mask & ~taken)
            chosen.append(Region(mask, region.score, surfaces))
            taken |= region.mask
    for index, region in enumerate(chosen):
        chosen[index] = _filled(region, taken)
        taken |= chosen[index].mask
    return joined(chosen + _left_over(taken, surfaces))


def _is_plausible(region: Region) -> bool:
    surfaces = region.surfaces
    return (
        region.score >= POSSIBLE
        and region.area * surfaces.pixel**2 >= SMALLEST
        and region.share_in(surfaces.background) < SPILL
        and region.share_in(surfaces.wanted | surfaces.enclosed) > 0.3
        and region.share_in(surfaces.wanted) > 0.04
    )


def _outermost(likely: Sequence[Region], wholes: Sequence[Region]) -> list[Region]:
    """Those that are neither a group nor a part of another."""
    kept: list[Region] = []
    for region in sorted(likely, key=lambda each: each.weight, reverse=True):
        is_part = any(region.share_in(each.mask) > 0.85 for each in kept)
        if not is_part and not is_group(region, wholes):
            kept = [each for each in kept if each.share_in(region.mask) < 0.85]
            kept.append(region)
    return kept


def _holds(region: Region, taken: Mask) -> bool:
    """Whether it is a vessel together with its contents, which have been taken."""
    if region.score < LIKELY or not 0.03 < region.share_in(taken) < 0.8:
        return False
    rest = Region(region.mask & ~taken, region.score, region.surfaces)
    return rest.hollow is not None and rest.is_hollow


def _merit(region: Region) -> float:
    return float(np.sqrt(region.area)) * region.score * (1 - region.cut / 2)


def _left_over(taken: Mask, surfaces: Surfaces) -> list[Region]:
    """What stands on the table is an object, even where the model has no mask for
    it."""
    free = surfaces.wanted & ~surfaces.grown(taken)
    # A thin wall is an object, but a thin fringe beside a mask is not.
    beside_a_mask = surfaces.grown(surfaces.grown(taken))
    thick = surfaces.grown(surfaces.shrunk(free))
    is_fringe = beside_a_mask & ~thick
    free &= ~is_fringe
    regions = []
    for blob in pieces_of(ndimage.maximum_filter(free, 3), 1):
        piece = blob & free
        is_large = np.count_nonzero(piece) * surfaces.pixel**2 > SCRAP
        # A depth camera smears an edge over what is behind it.
        if is_large and not _is_smear(piece, taken, surfaces):
            regions.append(Region(piece, 0.0, surfaces))
    return regions


def _is_smear(piece: Mask, taken: Mask, surfaces: Surfaces) -> bool:
    if np.count_nonzero(piece) * surfaces.pixel**2 > 4 * SCRAP:
        return False
    around = surfaces.grown(surfaces.grown(piece)) & ~surfaces.grown(piece)
    behind = around & ~surfaces.wanted & ~taken
    if not ((around & taken).any() and behind.any()):
        return False
    own = histogram(surfaces.color[piece].astype(float))
    background = histogram(surfaces.color[behind].astype(float))
    return bool(surfaces.plain[piece].mean() > 0.6) or likeness(own, background) > 0.6


def _filled(region: Region, taken: Mask) -> Region:
    """A doubtful mask, with all that is unclaimed of the surfaces that it lies on."""
    if region.score >= LIKELY:
        return region
    surfaces = region.surfaces
    own = 1 + np.flatnonzero(region.overlaps[:-1] > 0.3 * surfaces.sizes[1:])
    return Region(
        region.mask | (np.isin(surfaces.labels, own) & ~taken), region.score, surfaces
    )
