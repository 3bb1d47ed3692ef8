"""One look at a pack's plain shapes: what one or more frames show, fitted and
merged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from planproof.domains.category import Category
from planproof.perception.frame import Frame
from planproof.perception.geometry.blind_spots import blind_spots
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.support import related
from planproof.perception.scene import Box, SceneObject, Vector
from planproof.perception.shapes.containers import fitted_to_wall
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.matching import recognised
from planproof.perception.shapes.merging import merged
from planproof.perception.shapes.view import (
    Reader,
    View,
    box_around,
    is_inside,
    outline_of,
)
from planproof.perception.workspace import Area


class ShapeSurvey:
    """Heights here are measured from the table's plane."""

    def __init__(self, categories: Iterable[Category], table: Area | None) -> None:
        """`table` is None for a frame from an unknown cell, which then has to show
        where the table ends and what the hand holds."""
        self._table = table
        self._reader = Reader(categories, table)
        self._views: list[View] = []
        self._containers: list[Detection] = []
        self.frames: list[Frame] = []
        self.table_height = 0.0
        self.items: list[Detection] = []

    @property
    def containers(self) -> list[SceneObject]:
        return [each.thing for each in self._containers]

    def add(self, frame: Frame) -> None:
        """Each frame may show any part of the table, in any order."""
        view = self._reader.read(frame, self.containers)
        self._add_containers(view)
        if self._views:
            earlier = [each.frame for each in self._views]
            self.items = merged(
                self.items, view.items, self.containers, earlier, view.frame
            )
        else:
            self.table_height = view.table_height
            self.items = view.items
        self.frames.append(frame)
        self._views.append(view)

    def _add_containers(self, view: View) -> None:
        for index, each in enumerate(self._containers):
            if each.uncut:
                continue
            if is_inside(box_around(outline_of(each), view.frame), view.frame):
                thing = each.thing
                outline = fitted_to_wall(Footprint.of(thing), view.cloud, thing.top)
                position = (*outline.centre, thing.position[2])
                thing = replace(thing, position=position, yaw=outline.yaw)
                self._containers[index] = Detection(thing, uncut=True)
        for new in view.containers:
            outline = Footprint.of(new.thing)
            apart = [
                each
                for each in self._containers
                if Footprint.of(each.thing).gap(outline) > -0.02
            ]
            if new.uncut or len(apart) == len(self._containers):
                self._containers = [*apart, new]

    def _box(self, thing: SceneObject) -> Box | None:
        """Where an object shows in the first frame."""
        box = self._box_in_first_view(thing)
        if box is None:
            return None
        height, width = self.frames[0].depth.shape
        x1, y1, x2, y2 = (each * self._views[0].step for each in box)
        return x1, y1, min(x2, width), min(y2, height)

    def _box_in_first_view(self, thing: SceneObject) -> Box | None:
        """In the pixels of the thinned frame."""
        first = self._views[0]
        for item in self.items:
            if item.placed and item.thing.position == thing.position:
                return box_around(outline_of(item), first.frame)
        for shown in (*first.containers, *first.items, first.carried):
            if shown and shown.box and shown.thing.position[:2] == thing.position[:2]:
                return shown.box
        return box_around(outline_of(Detection(thing)), first.frame)

    def blind_spots(
        self, things: Iterable[SceneObject]
    ) -> tuple[tuple[float, float], ...]:
        """Where the smallest known object could stand without any frame showing it."""
        if not (self._reader.solids and self._views):
            return ()
        radius = min(float(solid.half.min()) for solid in self._reader.solids)
        frames = [view.frame for view in self._views]
        return blind_spots(
            frames, self._views[0].top, things, radius, within_edge=self._table is None
        )

    def things(
        self,
        missing: Mapping[str, SceneObject],
        fell_from: Mapping[str, Vector],
        may_hold: bool,
    ) -> list[SceneObject]:
        things = recognised(
            [*map(Detection, self.containers), *self.items], missing, fell_from
        )
        # In a known cell, the gripper is asked what it holds.
        if may_hold and self._table is None and self._views:
            carried = self._views[0].carried
            if carried:
                things.append(carried.thing)
        return things

    def placed(self, things: Sequence[SceneObject]) -> list[SceneObject]:
        placed = []
        for thing in related(things):
            x, y, z = thing.position
            box = None if thing.presence == "hidden" else self._box(thing)
            placed.append(
                replace(thing, position=(x, y, z + self.table_height), box=box)
            )
        return placed
