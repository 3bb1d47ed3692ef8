"""What one frame shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planproof.domains.category import Category
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import Cloud, joined, pieces
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.table import level
from planproof.perception.geometry.table_top import TableTop, table_top
from planproof.perception.scene import Box, SceneObject
from planproof.perception.segmentation.foreground import foreground
from planproof.perception.shapes.containers import find_containers, fringe_of
from planproof.perception.shapes.detection import Detection, unidentified
from planproof.perception.shapes.items import fewest_points, find_items
from planproof.perception.shapes.missing_depth import with_missing_depth
from planproof.perception.shapes.solids import Solid, solids_of
from planproof.perception.shapes.unknown_objects import with_height
from planproof.perception.workspace import Area

FOCAL, COARSEST = 440, 0.0026
"""A sharper frame is thinned to about this focal length, while a pixel covers at most
so many metres."""


@dataclass(frozen=True, eq=False)
class View:
    """Heights here are measured from the table's plane."""

    frame: Frame
    """Levelled, with every `step`th row and column."""
    step: int
    table_height: float
    top: TableTop
    cloud: Cloud
    containers: list[Detection]
    """Those that were not known."""
    items: list[Detection]
    carried: Detection | None


class Reader:
    def __init__(self, categories: Iterable[Category], table: Area | None) -> None:
        self._shaped = [kind for kind in categories if kind.has_shape]
        self._table = table
        self.solids: list[Solid] = []
        for kind in self._shaped:
            if not kind.holds:
                self.solids += solids_of(kind)

    def read(self, frame: Frame, known: Sequence[SceneObject]) -> View:
        """`known` are the containers found so far."""
        frame, height = level(frame, self._table)
        step = _step(frame)
        frame = _thinned(frame, step)
        top = table_top(frame, self._table)
        parts = foreground(frame, top, find_edge=self._table is None)
        cloud = parts.standing
        new, rest = find_containers(frame, cloud, self._shaped, top.area, known)
        containers = [_framed(Detection(thing), frame) for thing in new]
        items = self._loose(frame, top, cloud, rest, [*known, *new])
        items = [_framed(item, frame) for item in items]
        items = with_missing_depth(items, frame, top, _pixels(cloud, frame), parts.arm)
        items = [_framed(item, frame) for item in items]
        return View(
            frame, step, height, top, cloud, containers, items, _held(parts.carried)
        )

    def _loose(
        self,
        frame: Frame,
        top: TableTop,
        cloud: Cloud,
        rest: Cloud,
        holders: list[SceneObject],
    ) -> list[Detection]:
        """The objects in the `rest` of a cloud, from which the containers' walls have
        been taken."""
        fringe = fringe_of(
            cloud[~_pixels(rest, frame)[cloud.rows, cloud.columns]], frame
        )

        def is_phantom(part: Cloud) -> bool:
            smeared = part.points[:, 2] < fringe[part.rows, part.columns] + 0.003
            return bool(smeared.mean() > 0.85 or top.is_bump(part))

        parts = [
            each
            for each in pieces(rest, fewest_points(frame, rest))
            if not is_phantom(each)
        ]
        if not parts:
            return []
        real = []
        for item in find_items(frame, joined(parts), self.solids, holders):
            doubtful = item.cloud
            if item.placed and item.glimpsed:
                doubtful = rest[item.placed.distance(rest.points) < 0.003]
            if not (doubtful and is_phantom(doubtful)):
                real.append(item)
        return real


def _pixels(cloud: Cloud, frame: Frame) -> Mask:
    pixels = np.zeros(frame.depth.shape, bool)
    pixels[cloud.rows, cloud.columns] = True
    return pixels


def _step(frame: Frame) -> int:
    sample = frame.depth[::8, ::8]
    pixel = COARSEST
    if sample.any():
        pixel = float(np.median(sample[sample > 0])) / frame.fx
    return max(min(round(frame.fx / FOCAL), int(COARSEST / pixel)), 1)


def _thinned(frame: Frame, step: int) -> Frame:
    color = frame.color[::step, ::step].copy()
    depth = frame.depth[::step, ::step].copy()
    fx, fy, cx, cy = (each / step for each in (frame.fx, frame.fy, frame.cx, frame.cy))
    return Frame(color, depth, fx, fy, cx, cy, frame.camera_to_base)


def _held(load: Cloud | None) -> Detection | None:
    if load is None:
        return None
    item = unidentified(load, ())
    thing = with_height(item.thing, item.thing.top - float(load.points[:, 2].min()))
    return replace(item, thing=replace(thing, presence="held"))


def _framed(item: Detection, frame: Frame) -> Detection:
    """With its box, and whether the border cuts it."""
    if item.box and not (item.placed or item.cloud):
        return item
    box = item.box or box_around(outline_of(item), frame)
    margin = 0 if item.placed else 2
    return replace(item, box=box, uncut=is_inside(box, frame, margin))


def is_inside(box: Box | None, frame: Frame, margin: int = 0) -> bool:
    height, width = frame.depth.shape
    return (
        box is not None
        and min(box[0], box[1], width - box[2], height - box[3]) > margin
    )


def outline_of(item: Detection) -> Floats:
    """Points on its surface, or on the prism around it."""
    if item.placed:
        return item.placed.surface()
    thing = item.thing
    points = []
    for x, y in Footprint.of(thing).border():
        points += [(x, y, thing.bottom), (x, y, thing.top)]
    return np.array(points)


def box_around(points: Floats, frame: Frame) -> Box | None:
    columns, rows, _ = frame.project(points)
    height, width = frame.depth.shape
    x1, x2 = _pixel_range(columns, width)
    y1, y2 = _pixel_range(rows, height)
    if x1 < x2 and y1 < y2:
        return x1, y1, x2, y2
    return None


def _pixel_range(coordinates: Floats, size: int) -> tuple[int, int]:
    ends = np.clip([coordinates.min() + 0.5, coordinates.max() + 0.5], 0, size)
    start, stop = ends.round().astype(int).tolist()
    return start, stop
