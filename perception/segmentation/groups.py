"""Tell a mask of several objects from a mask of one object with several parts."""

from collections.abc import Sequence

import numpy as np

from planproof.perception.color.histogram import likeness
from planproof.perception.segmentation.agreement import Region

SURE = 0.8
THINNEST_PART = 0.018
"""What is thinner is a handle, a strap or a rim."""
KNOB = 0.05
"""What is shorter, and crowns something not much wider, is its cap."""
FOR_TWO, FOR_EACH_MORE = 0.3, 0.03
"""A model is nearly as sure of a stack as of its objects, so these count in favour of a
few parts."""
FEW = 4
SAME_RIM = 0.012
ONE_SURFACE = 0.7
"""The least score of a part that the depth shows to be one smooth surface, or a
vessel."""


def is_group(whole: Region, regions: Sequence[Region]) -> bool:
    """Whether solid things among `regions`, each whole by itself, make it up better
    than it does as one."""
    inside = [
        each
        for each in regions
        if each.area < 0.97 * whole.area
        and each.share_in(whole.mask) > 0.85
        and each.thickness > THINNEST_PART
    ]
    inside.sort(key=lambda each: each.weight, reverse=True)
    firsts = [each for each in inside if each.score >= SURE][:4]
    if any(_lies_in_the_rest(first, whole) for first in firsts):
        return True
    if any(_is_a_vessel_on_it(each, whole) for each in inside if each.score >= SURE):
        return True
    return any(_outweigh(_divided(whole, [first, *inside]), whole) for first in firsts)


def _lies_in_the_rest(part: Region, whole: Region) -> bool:
    """Whether it is a solid thing, and the remainder is a vessel around it."""
    if (
        part.area > 0.7 * whole.area
        or part.is_hollow
        or part.hollow
        or not _is_complete(part)
    ):
        return False
    rest = Region(whole.mask & ~whole.surfaces.grown(part.mask), 0.0, whole.surfaces)
    return (
        rest.hollow is not None
        and float(np.median(rest.hollow.inset(part.points))) > SAME_RIM
    )


def _is_a_vessel_on_it(part: Region, whole: Region) -> bool:
    """With a rim of its own and other colours, on something far larger."""
    is_small = part.area < 0.25 * whole.area and part.length > KNOB
    if not is_small or likeness(part.colors, whole.colors) > 0.35:
        return False
    return part.hollow is not None and part.is_hollow


def _divided(whole: Region, inside: Sequence[Region]) -> list[Region]:
    parts = []
    taken = np.zeros(whole.mask.shape, bool)
    for region in inside:
        if region.share_in(taken) < 0.25:
            parts.append(region)
            taken |= region.mask
    surfaces = whole.surfaces
    rest = Region(whole.mask & surfaces.wanted & ~surfaces.grown(taken), 0.0, surfaces)
    is_solid = rest.is_one_surface and rest.thickness > THINNEST_PART
    if rest.area > 0.15 * whole.area and (is_solid or rest.hollow):
        parts.append(rest)
    return parts


def _outweigh(parts: Sequence[Region], whole: Region) -> bool:
    own = [part for part in parts if _is_an_object(part, parts, whole)]
    if whole.hollow:
        for part in own:
            is_smaller = part.area < 0.8 * whole.area
            if is_smaller and part.score >= SURE and _is_apart(part, whole):
                return True
        return False
    if len(own) < 2:
        return False
    evidence = sum(part.area * _support(part) for part in own) / whole.area
    return evidence + max(FOR_TWO - FOR_EACH_MORE * (len(parts) - 2), 0) > whole.score


def _is_an_object(part: Region, parts: Sequence[Region], whole: Region) -> bool:
    """Rather than a piece of the whole, or of one of the other parts."""
    others = [each for each in parts if each is not part]
    # Among many parts, pairs of one paint are wings and wheels.
    if len(parts) > FEW and any(part.has_paint_of(other) for other in others):
        return False
    if whole.hollow and not (_is_complete(part) or _is_outside(part, whole)):
        return False
    return not any(belongs_to(part, other) for other in others)


def _is_apart(part: Region, vessel: Region) -> bool:
    """From a vessel whose rim it does not make up: it lies in it, or beside it."""
    if _is_outside(part, vessel):
        return True
    if part.is_hollow and part.top < vessel.top + SAME_RIM:
        # Either it is the vessel's own inside, or it is a vessel that stands in a lower
        # one.
        return bool(
            part.hollow
            and vessel.hollow
            and part.hollow.rim > _outer_height(vessel, part) + SAME_RIM
        )
    return True


def _outer_height(vessel: Region, part: Region) -> float:
    return Region(vessel.mask & ~part.surroundings, 0.0, vessel.surfaces).top


def _support(part: Region) -> float:
    if part.is_one_surface or part.hollow:
        return max(part.score, ONE_SURFACE)
    return part.score


def belongs_to(part: Region, other: Region) -> bool:
    """As its inside, its wall, a label, its cap, or any piece in its paint that is no
    thing by itself."""
    if part.is_wall and part.share_continuing(other) > 0.4:
        return True
    is_inside = part.is_hollow and abs(part.top - other.top) < SAME_RIM
    crowns = part.top > other.top and part.area < other.area and not other.is_hollow
    is_cap = crowns and part.length < KNOB and other.thickness < 2.5 * part.length
    if other.hollow and not _is_complete(part) and (part.is_wall or part.is_hollow):
        is_joined = part.top < other.top + SAME_RIM and part.share_under(other) > 0.5
    elif is_inside or is_cap:
        is_joined = part.touches(other)
    elif part.has_paint_of(other):
        is_joined = not _is_complete(part) and part.share_under(other) > 0.03
    else:
        is_joined = _is_wall_of(part, other) and part.share_under(other) > 0.7
    return is_joined and not (_is_outside(part, other) or _is_outside(other, part))


def _is_complete(part: Region) -> bool:
    """A vessel with a rim all round, or a solid object with a top of its own."""
    if part.hollow is not None:
        return True
    return (
        part.top > SAME_RIM
        and part.thickness > THINNEST_PART
        and not (part.is_hollow or part.is_wall)
    )


def _is_wall_of(part: Region, other: Region) -> bool:
    is_lid = (
        len(other.points) > 0
        and other.top - np.quantile(other.points[:, 2], 0.1) < 1.5 * SAME_RIM
    )
    reaches_it = -SAME_RIM < other.top - part.top < 2 * SAME_RIM
    return reaches_it and (is_lid or other.is_hollow) and part.is_wall


def _is_outside(part: Region, vessel: Region) -> bool:
    if vessel.hollow is None or not len(part.points):
        return False
    return bool(np.median(vessel.hollow.inset(part.points)) < -2 * SAME_RIM)
