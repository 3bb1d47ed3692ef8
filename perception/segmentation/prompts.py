"""Where to point a segmentation model: close-ups of the table, with a prompt on each
smooth surface."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from planproof.perception.detectors.masks import box_of
from planproof.perception.frame import Mask
from planproof.perception.scene import Box, Pixel
from planproof.perception.segmentation.relief import Relief

SMALLEST = 0.013**2
"""Square metres. Less than this of a surface is noise."""
NEIGHBOURS = 0.012
"""Patches that are this near in the picture are looked at together."""
SMALLEST_WINDOW, MARGIN = 0.36, 0.04
POINT_SPACING = 0.045
MOST_POINTS, MOST_BOXES = 110, 30

Slices = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class CloseUp:
    """A part of the picture. Its masks and prompts are in its own pixels."""

    slices: Slices
    wanted: Mask
    """The pixels that it has to account for."""
    points: list[Pixel]
    boxes: list[Box]

    def in_frame(self, mask: Mask, shape: tuple[int, ...]) -> Mask:
        whole = np.zeros(shape, bool)
        whole[self.slices] = mask
        return whole


def windows(relief: Relief, wanted: Mask) -> list[CloseUp]:
    """Each of the `wanted` pixels is in one, together with all those that it
    touches."""
    blobs = sorted(_blobs(wanted, relief.pixel), key=np.count_nonzero, reverse=True)
    found = []
    while blobs:
        group = [blobs.pop(0)]
        side = max(SMALLEST_WINDOW, _side(group[0]) * relief.pixel + 2 * MARGIN)
        together = group[0]
        others = []
        for blob in blobs:
            if _side(together | blob) * relief.pixel + 2 * MARGIN <= side:
                together = together | blob
                group.append(blob)
            else:
                others.append(blob)
        blobs = others
        slices = _square_around(together, round(side / relief.pixel))
        found.append(_prompted(relief, slices, [blob[slices] for blob in group]))
    return found


def pieces_of(mask: Mask, fewest: float) -> list[Mask]:
    """Its connected parts of at least so many pixels, the largest first."""
    labels, _ = ndimage.label(mask)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return [
        labels == label
        for label in np.argsort(-sizes, kind="stable")
        if sizes[label] >= max(fewest, 1)
    ]


def _blobs(wanted: Mask, pixel: float) -> list[Mask]:
    joined = ndimage.maximum_filter(wanted, round(NEIGHBOURS / pixel) + 1)
    blobs = [piece & wanted for piece in pieces_of(joined, SMALLEST / pixel**2)]
    return [blob for blob in blobs if np.count_nonzero(blob) >= SMALLEST / pixel**2]


def _box(mask: Mask) -> Box:
    box = box_of(mask)
    assert box is not None, "a blob has pixels"
    return box


def _side(mask: Mask) -> int:
    x1, y1, x2, y2 = _box(mask)
    return max(x2 - x1, y2 - y1)


def _square_around(mask: Mask, side: int) -> Slices:
    """As far as the picture allows."""
    x1, y1, x2, y2 = _box(mask)
    height, width = mask.shape
    top = max(min((y1 + y2 - side) // 2, height - side), 0)
    left = max(min((x1 + x2 - side) // 2, width - side), 0)
    return slice(top, min(top + side, height)), slice(left, min(left + side, width))


def _prompted(relief: Relief, slices: Slices, blobs: list[Mask]) -> CloseUp:
    wanted = np.logical_or.reduce(blobs)
    fewest = SMALLEST / relief.pixel**2
    smooth = ndimage.grey_opening(wanted & ~relief.creases[slices], size=(3, 3))
    patches = pieces_of(smooth, fewest / 2)
    patches += pieces_of(wanted & relief.missing_depth[slices], fewest / 2)
    patched = np.logical_or.reduce([np.zeros_like(wanted), *patches])
    patches += [blob for blob in blobs if not (blob & patched).any()]
    # Every patch gets its first point before any gets a second.
    ranked: list[tuple[int, Pixel]] = []
    for patch in patches:
        ranked += enumerate(_spread_over(patch, POINT_SPACING / relief.pixel))
    ranked.sort()
    boxes = dict.fromkeys(_box(each) for each in (*blobs, *patches))
    return CloseUp(
        slices,
        wanted,
        [point for _, point in ranked[:MOST_POINTS]],
        list(boxes)[:MOST_BOXES],
    )


def _spread_over(patch: Mask, spacing: float) -> list[Pixel]:
    """Its innermost pixel, and then the innermost of what is left farther away than the
    spacing."""
    x1, y1, x2, y2 = _box(patch)
    inward = ndimage.distance_transform_edt(np.pad(patch[y1:y2, x1:x2], 1))[1:-1, 1:-1]
    rows, columns = np.indices(inward.shape)
    points: list[Pixel] = []
    while not points or inward.max() > spacing / 8:
        row, column = np.unravel_index(inward.argmax(), inward.shape)
        points.append((x1 + int(column), y1 + int(row)))
        inward[np.hypot(rows - row, columns - column) < spacing] = 0
    return points
