"""Refuse a frame whose depth is not that of its picture."""

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Mask
from planproof.perception.segmentation.relief import Relief
from planproof.verifier import InputError

CONTRAST = 35
FEWEST_EDGE_PIXELS = 100


def check_aligned(relief: Relief) -> None:
    """A white thing on a white table has no edges, and a mat no height.

    Only both together are a fault.
    """
    tall = ndimage.minimum_filter(relief.standing & (relief.points[..., 2] > 0.02), 3)
    beside_table = ndimage.maximum_filter(relief.background, round(0.03 / relief.pixel))
    outline = tall & ~ndimage.minimum_filter(tall, 3) & beside_table
    if np.count_nonzero(outline) < FEWEST_EDGE_PIXELS:
        return
    unseen = (
        relief.plain[tall].mean() > 0.6 and _color_edges(relief)[outline].mean() < 0.55
    )
    flat = (np.abs(relief.points[..., 2]) < relief.top.lowest) & ~relief.plain
    if unseen and np.count_nonzero(flat) > 0.15 * np.count_nonzero(tall):
        raise InputError.of(
            "bad-frame",
            "the depth does not match the picture: it has things where the picture"
            " shows bare table, and none where the picture has them",
            fix="give the depth that was taken with this picture, aligned to it",
        )


def _color_edges(relief: Relief) -> Mask:
    """With the pixels around them that a depth camera's edge may be off by."""
    color = ndimage.uniform_filter(relief.frame.color.astype(np.float32), (3, 3, 1))
    window = (5, 5, 1)
    spread = ndimage.maximum_filter(color, window) - ndimage.minimum_filter(
        color, window
    )
    edges = np.linalg.norm(spread, axis=-1) * relief.exposure > CONTRAST
    return np.asarray(ndimage.maximum_filter(edges, round(0.012 / relief.pixel)))
