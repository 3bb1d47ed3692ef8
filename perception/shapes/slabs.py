"""Tell a book or a carton from a block of cubes. From above, both are one level top."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planproof.perception.color.names import same_color
from planproof.perception.geometry.cloud import Cloud
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.support import THINNEST
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.patch import Patch
from planproof.perception.shapes.solids import Solid
from planproof.perception.shapes.unknown_objects import LEVEL, area, footprint_of

TOLERANCE = 0.006
SEAM = 0.003
TOWERS = 3


def is_slab(patch: Patch, heap: Cloud, solids: Sequence[Solid], least: float) -> bool:
    """Whether the top is a full rectangle, as large as `least` solids, that no number
    of boxes makes up."""
    level = np.abs(heap.points[:, 2] - patch.top) < LEVEL
    top = heap[level & same_color(heap.colors, patch.color)].points
    sizes = [solid.resting_extent for solid in solids]
    largest = max((length * width for length, width, _ in sizes), default=0)
    if not len(top) or area(top) <= least * largest:
        return False
    outline = replace(footprint_of(top), outline="square")
    corners = outline.border(8)[1::2, None]
    corner_gaps = np.linalg.norm(corners - top[:, :2], axis=-1).min(axis=1)
    if np.median(corner_gaps) > TOLERANCE:
        return False
    high = heap.points[:, 2] > patch.top - LEVEL
    over = heap.points[high & (outline.distance(heap.points) < 0)]
    if area(over) < 0.97 * outline.length * outline.width:
        return False
    for solid in solids:
        if solid.category.shape == "box" and _makes_up(outline, patch.top, solid):
            return False
    return True


def _makes_up(outline: Footprint, top: float, box: Solid) -> bool:
    """In one layer, or as a few towers."""
    length, width, height = box.resting_extent.tolist()
    towers = (
        top - height > THINNEST
        and outline.length * outline.width < (TOWERS + 0.7) * length * width
    )
    if not (towers or abs(top - height) < TOLERANCE):
        return False
    along = _is_multiple(outline.length, length) and _is_multiple(outline.width, width)
    across = _is_multiple(outline.length, width) and _is_multiple(outline.width, length)
    return along or across


def _is_multiple(span: float, side: float) -> bool:
    count = max(int((span + TOLERANCE) / side), 1)
    return bool(-TOLERANCE < span - count * side < TOLERANCE + (count - 1) * SEAM)


def without_tiles(fits: list[Detection], body: Cloud) -> list[Detection]:
    """Drop the fits that pave one top badly: they run into each other, or leave strips
    of it over."""
    flat = [each for each in fits if each.thing.flat_top]
    tiles: list[Detection] = []
    for first in flat:
        level = [
            each
            for each in flat
            if abs(each.thing.top - first.thing.top) < LEVEL
            and each.thing.color == first.thing.color
        ]
        if len(level) > 1 and level[0] is first and _pave_badly(level, fits, body):
            tiles += level
    return [each for each in fits if not any(each is tile for tile in tiles)]


def _pave_badly(tiles: list[Detection], fits: list[Detection], body: Cloud) -> bool:
    outlines = [Footprint.of(each.thing) for each in tiles]
    overlaps = sum(
        one.gap(other) < -TOLERANCE
        for one, other in itertools.combinations(outlines, 2)
    )
    top = body[np.abs(body.points[:, 2] - tiles[0].thing.top) < LEVEL]
    if not len(top):
        return False
    off = np.min(
        [each.placed.distance(top.points) for each in fits if each.placed], axis=0
    )
    alike = same_color(
        top.colors, top.colors[outlines[0].distance(top.points).argmin()]
    )
    return bool(overlaps > len(tiles) / 3 or (off[alike] > LEVEL).mean() > 0.08)
