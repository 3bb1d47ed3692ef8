"""Join the pieces of one object that no single mask shows."""

import itertools
from collections.abc import Sequence

import numpy as np

from planproof.perception.naming.histogram import likeness
from planproof.perception.segmentation.agreement import Region
from planproof.perception.segmentation.groups import SURE, THINNEST_PART, belongs_to

SCRAP = 0.025**2
"""Square metres. Less than this, of something that borders on an object, is a part of it."""
LEVEL = 0.006


def joined(regions: Sequence[Region]) -> list[Region]:
    kept = sorted(regions, key=lambda each: each.area, reverse=True)
    for piece in reversed(kept[1:]):
        larger = [each for each in kept if each.area > piece.area]
        if piece in kept and (owner := _owner(piece, larger)):
            kept = _with_pair_joined(kept, owner, piece)
    for one, other in itertools.combinations(list(kept), 2):
        if one in kept and other in kept and _is_parted_by_cover(one, other, kept):
            kept = _with_pair_joined(kept, one, other)
    return kept


def _with_pair_joined(regions: Sequence[Region], owner: Region, piece: Region) -> list[Region]:
    both = Region(owner.mask | piece.mask, owner.score, owner.surfaces)
    return [both if each is owner else each for each in regions if each is not piece]


def _owner(piece: Region, larger: Sequence[Region]) -> Region | None:
    surfaces = piece.surfaces
    around = surfaces.grown(surfaces.grown(piece.mask))
    neighbours = [each for each in larger if (each.mask & around).any()]
    neighbours.sort(key=lambda each: np.count_nonzero(each.mask & around), reverse=True)
    if piece.is_void or piece.is_dark:
        return next((each for each in neighbours if likeness(piece.colors, each.colors) > 0.5), None)
    for neighbour in neighbours:
        continued = piece.overlaps[neighbour.overlaps > piece.overlaps].sum()
        if piece.score < SURE and continued > 0.6 * piece.overlaps.sum() > 0:
            return neighbour
        if _is_handle(piece, neighbour):
            return neighbour
        is_doubtful = min(piece.score, neighbour.score) < SURE or piece.has_paint_of(neighbour)
        may_be_part = is_doubtful or piece.is_wall or neighbour.is_wall
        if may_be_part and (belongs_to(piece, neighbour) or belongs_to(neighbour, piece)):
            return neighbour
    scrap = 3 * SCRAP if piece.score == 0 else SCRAP
    is_scrap = piece.area * surfaces.pixel**2 < scrap or piece.thickness < THINNEST_PART
    if neighbours and piece.area * surfaces.pixel**2 < SCRAP / 2:
        return neighbours[0]
    if is_scrap and piece.score < SURE:
        return next((each for each in neighbours if piece.touches(each)), None)
    return None


def _is_handle(piece: Region, body: Region) -> bool:
    is_slight = piece.thickness < THINNEST_PART or (piece.score < SURE and piece.area < 0.25 * body.area)
    return is_slight and likeness(piece.colors, body.colors) > 0.6 and piece.touches(body)


def _is_parted_by_cover(one: Region, other: Region, regions: Sequence[Region]) -> bool:
    """Whether they are the ends of one thing, with the same top and colours, whose middle another hides."""
    # The depth of something dark says little.
    is_level = abs(one.top - other.top) < LEVEL or (one.is_dark and other.is_dark)
    if not is_level or likeness(one.colors, other.colors) < 0.55:
        return False
    rows, columns = np.linspace(one.middle, other.middle, 50).round().astype(int).T
    between = ~(one.mask | other.mask)[rows, columns]
    for cover in regions:
        hides = np.count_nonzero(cover.mask[rows, columns] & between) > 0.75 * np.count_nonzero(between) > 0
        if hides and cover.top > min(one.top, other.top) + 2 * LEVEL and cover.thickness > THINNEST_PART:
            return one.is_cut_by(cover) and other.is_cut_by(cover)
    return False
