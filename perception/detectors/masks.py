"""Measures of boxes and masks. A box's x2 and y2 are one past its last pixel."""

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Mask
from planproof.perception.scene import Box

SPECK = 0.05
"""A part of a mask that is smaller than this share of its largest part is noise."""


def without_specks(mask: Mask) -> Mask:
    labels, count = ndimage.label(mask)
    if count < 2:
        return mask
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return np.asarray((sizes >= SPECK * sizes.max())[labels])


def box_of(mask: Mask) -> Box | None:
    rows = np.flatnonzero(mask.any(axis=1))
    columns = np.flatnonzero(mask.any(axis=0))
    if len(rows) == 0:
        return None
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def around(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The part of the picture with its pixels, and so many more on each side."""
    x1, y1, x2, y2 = box_of(mask) or (0, 0, 0, 0)
    return np.s_[max(y1 - margin, 0) : y2 + margin, max(x1 - margin, 0) : x2 + margin]


def dilated(mask: Mask, pixels: int) -> Mask:
    part = around(mask, pixels)
    result = np.zeros(mask.shape, bool)
    result[part] = ndimage.maximum_filter(mask[part], 2 * pixels + 1)
    return result


def eroded(mask: Mask, pixels: int) -> Mask:
    part = around(mask, pixels)
    result = np.zeros(mask.shape, bool)
    result[part] = ndimage.minimum_filter(mask[part], 2 * pixels + 1)
    return result


def clipped(box: Box, size: tuple[int, int]) -> Box | None:
    """The part within a picture of that width and height, if there is one."""
    x1, y1 = max(box[0], 0), max(box[1], 0)
    x2, y2 = min(box[2], size[0]), min(box[3], size[1])
    if x1 < x2 and y1 < y2:
        return x1, y1, x2, y2
    return None


def box_iou(one: Box, other: Box) -> float:
    across = max(min(one[2], other[2]) - max(one[0], other[0]), 0)
    down = max(min(one[3], other[3]) - max(one[1], other[1]), 0)
    shared = across * down
    return shared / max(_area(one) + _area(other) - shared, 1)


def _area(box: Box) -> int:
    x1, y1, x2, y2 = box
    return (x2 - x1) * (y2 - y1)


def mask_iou(one: Mask, other: Mask) -> float:
    shared = int(np.count_nonzero(one & other))
    either = int(np.count_nonzero(one | other))
    return shared / max(either, 1)
