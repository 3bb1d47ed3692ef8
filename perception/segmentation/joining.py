"""Join the pieces of one object that no single mask shows."""

import itertools
from collections.abc import Sequence

import numpy as np

from planproof.perception.color.histogram import likeness
from planproof.perception.segmentation.agreement import Region
from planproof.perception.segmentation.groups import SURE, THINNEST_PART, belongs_to

SCRAP = 0.025**2
"""Square metres. Less than this, of something that borders on an object, is a part of
it."""
LEVEL = 0.006


def joined(regions: Sequence[Region]) -> list[Region]:
    kept = list(regions)
    while pair := _piece_and_owner(kept):
        piece, owner = pair
        kept = _with_pair_joined(kept, owner, piece)
    for one, other in itertools.combinations(list(kept), 2):
        if one in kept and other in kept and _is_parted_by_cover(one, other, kept):
            kept = _with_pair_joined(kept, one, other)
    return kept


def _with_pair_joined(
    regions: Sequence[Region], owner: Region, piece: Region
) -> list[Region]:
    both = Region(owner.mask | piece.mask, owner.score, owner.surfaces)
    kept = [each for each in regions if each is not piece]
    kept[kept.index(owner)] = both
    return kept


def _piece_and_owner(regions: Sequence[Region]) -> tuple[Region, Region] | None:
    """The smallest region that is a piece of a larger one."""
    ordered = sorted(regions, key=lambda each: each.area)
    for index, piece in enumerate(ordered):
        neighbours = [
            each
            for each in ordered[index + 1 :]
            if (each.mask & piece.surroundings).any()
        ]
        neighbours.sort(
            key=lambda each: np.count_nonzero(each.mask & piece.surroundings),
            reverse=True,
        )
        for test in (_are_one, _is_scrap_of):
            for neighbour in neighbours:
                if test(piece, neighbour):
                    return piece, neighbour
    return None


def _are_one(piece: Region, larger: Region) -> bool:
    if piece.lacks_depth or (piece.is_dark and not piece.has_paint_of(larger)):
        return likeness(piece.colors, larger.colors) > 0.5
    if piece.share_in(piece.surfaces.enclosed) > 0.8:
        return larger.thickness < THINNEST_PART or piece.has_paint_of(larger)
    if piece.score < SURE and piece.share_continuing(larger) > 0.6:
        return True
    has_no_top = piece.is_wall or larger.is_wall
    may_be_part = (
        min(piece.score, larger.score) < SURE
        or piece.has_paint_of(larger)
        or has_no_top
    )
    return _is_handle(piece, larger) or (
        may_be_part and (belongs_to(piece, larger) or belongs_to(larger, piece))
    )


def _is_scrap_of(piece: Region, larger: Region) -> bool:
    area = piece.area * piece.surfaces.pixel**2
    if area < SCRAP / 2:
        return True
    largest_scrap = 3 * SCRAP if piece.score == 0 else SCRAP
    is_slight = area < largest_scrap or piece.thickness < THINNEST_PART
    return (
        is_slight
        and piece.score < SURE
        and not (piece.is_dark or piece.lacks_depth)
        and piece.touches(larger)
    )


def _is_handle(piece: Region, body: Region) -> bool:
    is_slight = piece.thickness < THINNEST_PART or (
        piece.score < SURE and piece.area < 0.25 * body.area
    )
    is_alike = piece.has_paint_of(body) or likeness(piece.colors, body.colors) > 0.6
    return is_slight and is_alike and piece.touches(body)


def _is_parted_by_cover(one: Region, other: Region, regions: Sequence[Region]) -> bool:
    """Whether they are the ends of one thing, with the same top and colours, whose
    middle another hides."""
    # The depth of something dark says little.
    is_level = abs(one.top - other.top) < LEVEL or (one.is_dark and other.is_dark)
    if not is_level or likeness(one.colors, other.colors) < 0.55:
        return False
    rows, columns = np.linspace(one.middle, other.middle, 50).round().astype(int).T
    between = ~(one.mask | other.mask)[rows, columns]
    for cover in regions:
        hidden = np.count_nonzero(cover.mask[rows, columns] & between)
        if (
            hidden > 0.75 * np.count_nonzero(between) > 0
            and cover.top > min(one.top, other.top) + 2 * LEVEL
            and cover.thickness > THINNEST_PART
        ):
            return one.is_cut_by(cover) and other.is_cut_by(cover)
    return False
