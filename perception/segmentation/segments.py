"""Cut what stands on the table into objects, with a detector's masks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from planproof.perception.detectors import Detector
from planproof.perception.detectors.masks import box_of, dilated, eroded, without_specks
from planproof.perception.frame import Mask
from planproof.perception.segmentation.agreement import MISALIGNED, Region, Surfaces
from planproof.perception.segmentation.choice import choose
from planproof.perception.segmentation.edges import with_edges_returned
from planproof.perception.segmentation.prompts import (
    SMALLEST,
    CloseUp,
    pieces_of,
    windows,
)
from planproof.perception.segmentation.relief import Relief

HAND_REACH = 0.3
"""What the hand holds lies within this of the part of the arm that is farthest from its
base."""
SMALLEST_LOAD = 0.03**2


@dataclass(frozen=True, eq=False)
class Segment:
    """One object in one frame."""

    mask: Mask
    score: float
    phrase: str | None = None
    """What a detector that knows words calls it."""


def segments(
    relief: Relief, wanted: Mask, detector: Detector, phrases: Sequence[str] = ()
) -> list[Segment]:
    """They do not overlap, and between them account for the wanted pixels."""
    found = []
    if detector.finds_phrases:
        found = _by_phrase(relief, wanted, detector, phrases)
    for segment in found:
        wanted = wanted & ~grown(segment.mask, relief)
    for window, region in _regions(relief, wanted, detector):
        found.append(Segment(window.in_frame(region.mask, wanted.shape), region.score))
    unclaimed = wanted
    for segment in found:
        unclaimed = unclaimed & ~segment.mask
    kept = []
    for segment in found:
        mask = _trimmed(_with_rim(segment, unclaimed, relief).mask, relief)
        if _stands_out(mask, relief):
            kept.append(Segment(mask, segment.score, segment.phrase))
    masks = with_edges_returned([segment.mask for segment in kept], relief)
    return [replace(each, mask=mask) for each, mask in zip(kept, masks, strict=True)]


def at_the_hand(relief: Relief, detector: Detector) -> list[Segment]:
    """Parts of the arm's far end that could be something that it holds."""
    reach = np.hypot(relief.points[..., 0], relief.points[..., 1])
    far = relief.arm & (reach > 0.28)
    if np.count_nonzero(far) * relief.pixel**2 < SMALLEST_LOAD:
        return []
    # An arm that works on a table points its hand away from its base, and down.
    outward = np.where(far, reach - relief.points[..., 2], -np.inf)
    tip = relief.points[np.unravel_index(np.nanargmax(outward), far.shape)]
    far &= np.linalg.norm(relief.points - tip, axis=-1) < HAND_REACH
    loads = []
    for window, region in _regions(relief, far, detector):
        is_end = (
            len(region.points)
            and np.linalg.norm(region.points - tip, axis=1).min() < 0.06
        )
        is_whole = region.share_in(window.wanted) > 0.7 and region.thickness > 0.02
        if is_end and is_whole and region.area * relief.pixel**2 > SMALLEST_LOAD:
            loads.append(Segment(window.in_frame(region.mask, far.shape), region.score))
    return loads


def _regions(
    relief: Relief, wanted: Mask, detector: Detector
) -> Iterator[tuple[CloseUp, Region]]:
    """The masks that the depth agrees with, each in the close-up that it was found
    in."""
    for window in windows(relief, wanted):
        picture = Image.fromarray(relief.frame.color[window.slices])
        candidates = detector.candidates(picture, window.points, window.boxes)
        for region in choose(candidates, Surfaces(relief, window)):
            yield window, region


def grown(mask: Mask, relief: Relief) -> Mask:
    return dilated(mask, round(MISALIGNED / relief.pixel))


def shrunk(mask: Mask, relief: Relief) -> Mask:
    return eroded(mask, round(MISALIGNED / relief.pixel))


def _by_phrase(
    relief: Relief, wanted: Mask, detector: Detector, phrases: Sequence[str]
) -> list[Segment]:
    """A pixel goes to the smallest mask that has it."""
    found = detector.find(Image.fromarray(relief.frame.color), phrases)
    kept = []
    taken = np.zeros(wanted.shape, bool)
    for each in sorted(found, key=lambda each: np.count_nonzero(each.mask)):
        mask = each.mask & ~taken
        taken |= each.mask
        occupied = np.count_nonzero(mask & relief.occupied)
        if np.count_nonzero(mask & wanted) > 0.5 * occupied > 0:
            kept.append(Segment(mask, each.score, each.phrase))
    # A mask that falls a little short would lose a thin wall.
    fringe = wanted & ~taken
    return [
        Segment(
            each.mask | (grown(each.mask, relief) & fringe), each.score, each.phrase
        )
        for each in kept
    ]


def _with_rim(segment: Segment, unclaimed: Mask, relief: Relief) -> Segment:
    """The mask of a tray may stop at its floor, and leave out a wall that is seen edge
    on."""
    floor = np.count_nonzero(segment.mask & relief.enclosed)
    if floor < 0.4 * np.count_nonzero(segment.mask):
        return segment
    rim = unclaimed & grown(grown(grown(segment.mask, relief), relief), relief)
    wall = rim | (grown(rim, relief) & ~relief.background)
    return Segment(segment.mask | wall, segment.score, segment.phrase)


def _trimmed(mask: Mask, relief: Relief) -> Mask:
    """Without its shadow. The low floor of a tray stays, as its walls enclose it."""
    box = box_of(mask)
    if box is None:
        return mask
    part = np.s_[box[1] : box[3], box[0] : box[2]]
    bare = relief.background[part] & relief.plain[part]
    near = grown(relief.occupied[part] & mask[part], relief)
    enclosed = ndimage.binary_fill_holes(near)
    trimmed = np.zeros(mask.shape, bool)
    own = without_specks(mask[part] & (enclosed | ~bare))
    # Something else may part a mask, but bare table cannot.
    blobs, _ = ndimage.label(grown(own | relief.occupied[part], relief))
    trimmed[part] = own & (blobs == np.bincount(blobs[own], minlength=1).argmax())
    return trimmed


def _stands_out(mask: Mask, relief: Relief) -> bool:
    on_something = mask & relief.occupied
    if np.count_nonzero(on_something) < 0.04 * np.count_nonzero(mask):
        return False
    return bool(pieces_of(on_something, SMALLEST / 2 / relief.pixel**2))
