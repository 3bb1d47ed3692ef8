"""One look at the table: what one or more frames show, merged."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from planproof.domains.category import WALL, Category
from planproof.perception.cloud import Cloud, raised_points
from planproof.perception.containers import find_containers
from planproof.perception.detection import Detection
from planproof.perception.detectors import Detector
from planproof.perception.footprint import Footprint
from planproof.perception.frame import Floats, Frame
from planproof.perception.items import find_items
from planproof.perception.masked import MaskReader
from planproof.perception.scene import Box, SceneObject
from planproof.perception.solids import solids_of
from planproof.perception.table import level
from planproof.perception.workspace import Area

CELL = 0.004


class Survey:
    """Heights here are measured from the table's plane."""

    def __init__(self, categories: Iterable[Category], table: Area, detector: Detector | None = None) -> None:
        self._kinds = {kind.name: kind for kind in categories}
        self._categories = [kind for kind in self._kinds.values() if kind.has_shape]
        self._table, self._detector = table, detector
        self._by_phrase = detector is not None and detector.finds_phrases
        self._solids = [solid for kind in self._categories if not kind.holds for solid in solids_of(kind)]
        self._levelled: list[Frame] = []
        self._boxes: dict[tuple[float, float], Box] = {}
        self.frames: list[Frame] = []
        self.table_height = 0.0
        self.containers: list[SceneObject] = []
        self.items: list[Detection] = []

    def add(self, frame: Frame) -> None:
        """The first frame should show the whole table. Later ones fill in what it left open."""
        levelled, height = level(frame, self._table)
        cloud = raised_points(levelled, self._table)
        containers, items = self._read(levelled, cloud)
        if self.frames:
            self._add_containers([each.thing for each in containers if each.uncut or not self._by_phrase])
            self._merge([item for item in items if self._is_whole(item, levelled)])
        else:
            self.table_height, self.items = height, items
            self.containers = [each.thing for each in containers]
            self._boxes = {each.thing.position[:2]: each.box for each in containers + items if each.box}
        self.frames.append(frame)
        self._levelled.append(levelled)

    def _read(self, frame: Frame, cloud: Cloud) -> tuple[list[Detection], list[Detection]]:
        """The new containers, and all loose objects."""
        detector = self._detector
        if detector and self._by_phrase:
            found = detector.find(Image.fromarray(frame.color), self._kinds)
            return MaskReader(frame, cloud, self._table, self.containers).named(found, self._kinds)
        containers, cloud = find_containers(frame, cloud, self._categories, self._table, self.containers)
        holders = self.containers + containers
        items = find_items(frame, cloud, self._solids, holders)
        # A fit is surer than a mask, and of a later frame only the fits are kept.
        if detector and not self.frames and not all(item.placed for item in items):
            lumps = [box for item in items if not item.placed and (box := _box(_prism(item.thing), frame))]
            items = MaskReader(frame, cloud, self._table, holders).regrouped(items, lumps, detector)
        return [*map(Detection, containers)], items

    def _add_containers(self, containers: list[SceneObject]) -> None:
        self.containers += containers
        # Until a mask covered it, each was an obstacle.
        for container in containers if self._by_phrase else ():
            self.items = [
                known for known in self.items if known.thing.category or not _spans(known.thing, container)
            ]

    def _merge(self, items: list[Detection]) -> None:
        # From above, a stack of things with no known shape looks like one tall thing.
        self.items = [
            known
            for known in self.items
            if not known.is_shapeless or sum(overlap(known.thing, item.thing) for item in items) < 2
        ]
        for item in items:
            rivals = [known for known in self.items if overlap(known.thing, item.thing)]
            if self._by_phrase:
                rivals = [known for known in rivals if not _dwarfs(known, item.thing)]
            if item.is_shapeless and sum(rival.thing.category is not None for rival in rivals) > 1:
                continue
            if all(_improves(item, rival) for rival in rivals):
                self.items = [
                    known for known in self.items if not any(known is rival for rival in rivals)
                ] + [item]

    @staticmethod
    def _is_whole(item: Detection, frame: Frame) -> bool:
        """Whether the frame's border leaves it uncut."""
        if item.placed is None:
            return item.is_shapeless and item.uncut
        columns, rows, _ = frame.project(item.placed.surface())
        height, width = frame.depth.shape
        return bool(min(columns.min(), rows.min()) > 0 and columns.max() < width and rows.max() < height)

    def box(self, thing: SceneObject) -> Box | None:
        """Where an object shows in the first frame."""
        fits = [item.placed for item in self.items if item.placed and item.thing.position == thing.position]
        if fits:
            return _box(fits[0].surface(), self._levelled[0])
        masked = self._boxes.get(thing.position[:2])
        return masked or _box(_prism(thing), self._levelled[0])

    def blind_spots(self, things: Iterable[SceneObject]) -> tuple[tuple[float, float], ...]:
        """Where the smallest known object could stand without any frame showing it."""
        if not self._solids:
            return ()
        radius = min(float(solid.half.min()) for solid in self._solids)
        x, y = (np.arange(low, high, CELL) for low, high in (self._table.x, self._table.y))
        cells = np.stack(
            [*np.meshgrid(x, y, indexing="ij"), np.full((len(x), len(y)), radius + WALL)], axis=-1
        )
        unseen = np.ones(cells.shape[:2], bool)
        for frame in self._levelled:
            unseen[unseen] = ~(frame.depth_beyond(cells[unseen]) > 0.006)
        for thing in things:
            distance = Footprint.of(thing).distance(cells[unseen])
            unseen[unseen] = np.abs(distance + WALL / 2) > WALL if thing.holds else distance > 0
        steps = int((radius - 0.002) / CELL)
        disc = np.hypot(*np.mgrid[-steps : steps + 1, -steps : steps + 1]) <= steps + 0.2
        labels, count = ndimage.label(ndimage.binary_opening(unseen, disc))
        middles = [cells[labels == label].mean(axis=0) for label in range(1, count + 1)]
        return tuple((float(middle[0]), float(middle[1])) for middle in middles)

    def in_base_frame(self, thing: SceneObject) -> SceneObject:
        x, y, z = thing.position
        return replace(thing, position=(x, y, z + self.table_height))


def overlap(one: SceneObject, other: SceneObject) -> bool:
    """Whether two objects claim the same space, by more than a measurement's error."""
    shared_height = min(one.top, other.top) - max(one.bottom, other.bottom)
    high, wide = 0.012, 0.01
    if one.category and other.category:
        # Two views of a pen or a coaster cannot overlap by that much.
        high = min(high, one.extent[2] / 2, other.extent[2] / 2)
        wide = min(wide, 0.36 * min(*one.extent[:2], *other.extent[:2]))
    return shared_height > high and Footprint.of(one).gap(Footprint.of(other)) < -wide


def _dwarfs(known: Detection, thing: SceneObject) -> bool:
    """Whether it is an obstacle too large to be that object, such as a box that no mask covered."""
    length, width, _ = known.thing.extent
    return known.thing.category is None and length * width > 3 * thing.extent[0] * thing.extent[1]


def _spans(thing: SceneObject, container: SceneObject) -> bool:
    beyond = Footprint.of(container).distance(Footprint.of(thing).border()).max()
    return bool(abs(beyond) < 0.015 and thing.extent[0] > container.extent[0] / 2)


def _box(points: Floats, frame: Frame) -> Box | None:
    columns, rows, _ = frame.project(points)
    height, width = frame.depth.shape
    x1, x2 = np.clip([columns.min() + 0.5, columns.max() + 0.5], 0, width).round().astype(int).tolist()
    y1, y2 = np.clip([rows.min() + 0.5, rows.max() + 0.5], 0, height).round().astype(int).tolist()
    return (x1, y1, x2, y2) if x1 < x2 and y1 < y2 else None


def _prism(thing: SceneObject) -> Floats:
    return np.array([(*xy, z) for xy in Footprint.of(thing).border() for z in (thing.bottom, thing.top)])


def _certainty(item: Detection) -> tuple[int, float]:
    """How much is known, and then from how many points."""
    return sum(
        each is not None for each in (item.thing.category, item.thing.color, item.thing.size)
    ), item.score


def _improves(item: Detection, rival: Detection) -> bool:
    """A settled reading gives way only to another one, from a much better view."""
    if (
        item.is_settled
        and rival.is_settled
        and item.score < (1.0 if rival.thing.doubtful else 1.5) * rival.score
    ):
        return item.thing.color is not None and rival.thing.color is None
    return _certainty(item) > _certainty(rival)
