"""What the camera shows in colour but not in depth: black, shiny or too near."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage, spatial

from planproof.perception.color.names import name_color, same_color
from planproof.perception.detectors.masks import box_iou
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import (
    Cloud,
    Indices,
    climb_of,
    cloud_at,
    joined,
)
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.table_top import TableTop
from planproof.perception.shapes.detection import Detection, boxed

MISSING = 0.45
"""With more than this share of its pixels unmeasured, an object's pose is a guess."""
HOLES = 0.25
"""A patch of colour with fewer holes than this is a mark on the table."""
SMALLEST = 4e-4
"""Square metres, as the camera sees them."""
THINNEST = 0.007
"""Thinner strips are seams, and edges at which colour and depth disagree."""
HIDDEN = 0.06
"""Two patches of one colour are one thing, if something no wider than this stands in
front of the gap."""
TALLEST = 0.15


def with_missing_depth(
    items: list[Detection], frame: Frame, top: TableTop, raised: Mask, arm: Mask
) -> list[Detection]:
    """The items, marked where they lack depth, and an unknown one for each thing that
    has next to none."""
    items = [_marked(item, frame) for item in items]
    for region in _regions_without_depth(frame, top, raised | arm, arm):
        apart: list[Detection] = []
        parts: list[Cloud] = []
        for item in items:
            own = _points_of(item, frame, raised) if _is_near(item, region) else None
            if own and len(own) > 3 and _is_one_with(own, region, frame):
                parts.append(own)
            else:
                apart.append(item)
        if len(region) >= MISSING * (len(region) + sum(map(len, parts))):
            items = [*apart, _guessed(region, parts)]
    return items


def _marked(item: Detection, frame: Frame) -> Detection:
    if _share_of_holes(item, frame) > MISSING:
        return replace(item, thing=replace(item.thing, lacks_depth=True))
    return item


def _share_of_holes(item: Detection, frame: Frame) -> float:
    """Within its outline, less the edge, where every camera has holes."""
    if item.placed:
        columns, rows, _ = frame.project(item.placed.surface(inset=0.004))
        shown = (
            (columns >= 0)
            & (columns < frame.depth.shape[1])
            & (rows >= 0)
            & (rows < frame.depth.shape[0])
        )
        holes = frame.depth[rows[shown].astype(int), columns[shown].astype(int)] <= 0
    elif item.cloud:
        x1, y1, x2, y2 = item.cloud.box
        own = np.zeros((y2 - y1, x2 - x1), bool)
        own[item.cloud.rows - y1, item.cloud.columns - x1] = True
        below_first = np.maximum.accumulate(own, axis=0)
        above_last = np.maximum.accumulate(own[::-1], axis=0)[::-1]
        holes = frame.depth[y1:y2, x1:x2][below_first & above_last] <= 0
    else:
        return 0.0
    return float(holes.mean()) if len(holes) else 0.0


def _regions_without_depth(
    frame: Frame, top: TableTop, raised: Mask, arm: Mask
) -> list[Cloud]:
    """Patches that are full of holes and are not the table's colour, laid on the
    table."""
    holes = frame.depth <= 0
    eye = float(frame.camera_to_base[2, 3])
    climb = climb_of(frame)
    across = frame.fx / float(np.median(frame.depth[::4, ::4][~holes[::4, ::4]]))
    window = int(0.008 * across) + 2
    density = ndimage.uniform_filter(holes[::2, ::2].astype(np.float32), window)
    if density.max() < 0.6:
        return []
    thin = max(round(THINNEST * across), 2)
    rows, columns = np.nonzero(~raised & (climb < -0.1) & ~_entering(holes, 3 * thin))
    flat = cloud_at(frame, rows, columns, -eye / climb[rows, columns])
    flat = flat[top.area.contains(*flat.points[:, :2].T)]
    flat = flat[~top.could_be(flat.colors) & ~_is_glare(flat.colors, top)]
    flat = flat[top.inset(flat.points) > 0]
    odd = np.zeros(holes.shape, bool)
    odd[flat.rows, flat.columns] = True
    labels, _ = ndimage.label(
        ndimage.grey_opening(ndimage.grey_closing(odd, 2), thin) & odd
    )
    # The arm's own cables and fingers have no depth either. They join it, or enter from
    # the border.
    barred = ndimage.maximum_filter(arm, 5)
    barred[:2] = barred[-2:] = barred[:, :2] = barred[:, -2:] = True
    sizes = np.bincount(labels.ravel(), minlength=labels.max() + 1)
    unmeasured = np.bincount(labels[holes], minlength=labels.max() + 1)
    kept = (unmeasured > HOLES * sizes) & (sizes > SMALLEST * across**2 / 3)
    kept[0] = kept[labels[barred]] = False
    own = labels[flat.rows, flat.columns]
    patches = [flat[own == label] for label in np.flatnonzero(kept)]
    regions = []
    for region in _rejoined(patches, raised | holes, HIDDEN * across):
        is_large = len(region) > SMALLEST * across**2
        if is_large and np.median(top.inset(region.points)) > 3 * THINNEST:
            regions.append(region)
    return regions


def _entering(holes: Mask, width: int) -> Mask:
    """Wide holes that reach in from the border.

    What the hand holds is too near for a wrist camera.
    """
    labels, _ = ndimage.label(ndimage.grey_opening(holes, width))
    at_border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return np.asarray(
        ndimage.maximum_filter(np.isin(labels, at_border[at_border > 0]), width)
    )


def _is_glare(colors: Floats, top: TableTop) -> Mask:
    """A lamp's reflection blinds the camera. A white object would have had depth."""
    darkest = colors.min(axis=1)
    return np.asarray(
        (darkest > top.color.mean()) & (darkest > 0.7 * colors.max(axis=1))
    )


def _rejoined(patches: list[Cloud], raised: Mask, widest: float) -> list[Cloud]:
    regions: list[Cloud] = []
    for patch in patches:
        continued, apart = [], []
        for region in regions:
            if _continues(region, patch, raised, widest):
                continued.append(region)
            else:
                apart.append(region)
        regions = [*apart, joined([patch, *continued])]
    return regions


def _pixels(cloud: Cloud) -> Indices:
    return np.column_stack([cloud.rows, cloud.columns])


def _continues(one: Cloud, other: Cloud, raised: Mask, widest: float) -> bool:
    mine = _pixels(one)[:: len(one) // 200 + 1]
    theirs = _pixels(other)[:: len(other) // 200 + 1]
    gaps = np.linalg.norm(mine[:, None] - theirs, axis=-1)
    start, end = np.unravel_index(gaps.argmin(), gaps.shape)
    line = np.linspace(mine[start], theirs[end], 20).round().astype(int)
    covered = raised[tuple(line.T)].mean()
    color = np.median(one.colors, axis=0)
    alike = _alike(color[None], np.median(other.colors, axis=0))[0]
    return bool(
        alike and gaps.min() < widest and gaps.min() * (1 - covered) < widest / 4
    )


def _alike(colors: Floats, color: Floats) -> Mask:
    """Black has every tint, so here the brightness counts too."""
    ratio = (colors.sum(axis=1) + 60) / (color.sum() + 60)
    return np.asarray(same_color(colors, color) & (ratio > 0.5) & (ratio < 2))


def _is_near(item: Detection, region: Cloud) -> bool:
    x1, y1, x2, y2 = region.box
    return (
        item.box is not None
        and box_iou(item.box, (x1 - 10, y1 - 10, x2 + 10, y2 + 10)) > 0
    )


def _points_of(item: Detection, frame: Frame, raised: Mask) -> Cloud | None:
    if item.cloud or not item.box:
        return item.cloud
    x1, y1, x2, y2 = item.box
    rows, columns = np.nonzero(raised[y1:y2, x1:x2])
    own = cloud_at(frame, rows + y1, columns + x1, frame.depth[rows + y1, columns + x1])
    return own[Footprint.of(item.thing).distance(own.points) < 0.004]


def _is_one_with(own: Cloud, region: Cloud, frame: Frame) -> bool:
    """Whether the region is a small part of those points' thing, or borders on them and
    has their colour."""
    mine, theirs = _pixels(own), _pixels(region)
    gaps, nearest = spatial.KDTree(mine).query(theirs)
    close = gaps * own.depth[nearest] / frame.fx < 2 * THINNEST
    sides = spatial.ConvexHull(mine, qhull_options="QJ").equations
    within = (theirs @ sides[:, :2].T + sides[:, 2] < 0).all(axis=1)
    if max(close.mean(), within.mean()) > 0.75 and len(region) < len(own) / 2:
        return True
    return bool(
        close.any()
        and _alike(own.colors, np.median(region.colors, axis=0)).mean() > 0.5
    )


def _guessed(region: Cloud, parts: Sequence[Cloud]) -> Detection:
    """It is somewhere along its rays: taken to cover their ends, and to be as tall as
    it is narrow."""
    cloud = joined([region, *parts])
    thing = boxed(cloud.points, (), name_color(cloud.colors))
    height = max(thing.top, min(*thing.extent[:2], TALLEST))
    position = (*thing.position[:2], height / 2)
    extent = (*thing.extent[:2], height)
    thing = replace(thing, position=position, extent=extent, lacks_depth=True)
    return Detection(thing, box=cloud.box, cloud=cloud)
