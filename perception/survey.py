"""One look at things of any shape: masks make the objects, points measure them, and
looks name them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from planproof.perception.detectors import Detector
from planproof.perception.detectors.masks import box_of
from planproof.perception.fixtures.cabinets import with_drawers
from planproof.perception.fixtures.knobs import with_knobs
from planproof.perception.frame import Floats, Frame
from planproof.perception.geometry.blind_spots import Spot, blind_spots
from planproof.perception.geometry.body import voxels
from planproof.perception.geometry.measuring import hanging, measured
from planproof.perception.geometry.table import level
from planproof.perception.geometry.table_top import TableTop, table_top
from planproof.perception.naming.namer import Namer
from planproof.perception.scene import SceneObject, Vector
from planproof.perception.segmentation.alignment import check_aligned
from planproof.perception.segmentation.instance import Instance
from planproof.perception.segmentation.relief import Relief, relief_of
from planproof.perception.segmentation.segments import at_the_hand
from planproof.perception.segmentation.sighting import sighting_of
from planproof.perception.tracking.inventory import Inventory
from planproof.perception.tracking.matching import matches
from planproof.perception.workspace import Area
from planproof.verifier import InputError

SMALLEST_RADIUS = 0.015
"""Of the thing that a blind spot could hide."""
POINT_SPACING = 0.002
FEWEST_POINTS = 3


class MaskSurvey:
    """Heights here are measured from the table's plane."""

    def __init__(
        self,
        detector: Detector,
        namer: Namer,
        table: Area | None,
        known: Iterable[SceneObject] = (),
        last: "MaskSurvey | None" = None,
        has_fixtures: bool = False,
    ) -> None:
        """`table` is None for a frame from an unknown cell, which then has to show what
        the hand holds.

        `known` are the objects of earlier looks, as they were last seen, and `last` is
        the look before. With `has_fixtures`, drawers and knobs are looked for.
        """
        self._detector = detector
        self._namer = namer
        self._table = table
        self._has_fixtures = has_fixtures
        self._points: Floats = np.empty((0, 3))
        instances = [
            replace(thing.instance, name=thing.name)
            for thing in known
            if thing.instance and len(thing.instance.points) > FEWEST_POINTS
        ]
        self._inventory = Inventory(instances, last._levelled if last else ())
        self._is_first = last is None or not last.frames
        self._levelled: list[Frame] = []
        self._top: TableTop | None = None
        self._carried: list[Instance] = []
        self._bases: dict[Instance, Instance] = {}
        self._on_rims: set[Instance] = set()
        self.frames: list[Frame] = []
        self.table_height = 0.0

    def add(self, frame: Frame) -> None:
        """Each frame may show any part of the table, in any order."""
        expected = self.table_height if self.frames else None
        try:
            levelled, height = level(frame, self._table, expected)
            # What stands on the table counts, also beyond the part of it that the cell
            # names.
            relief = relief_of(levelled, table_top(levelled, None))
        except InputError:
            if self.frames and frame.depth.any():
                return  # Something tall fills this view.
            raise
        if self._top is None:
            if self._is_first:
                check_aligned(relief)
            self.table_height = height
            self._top = replace(relief.top, area=self._table or relief.top.area)
            if self._table is None:
                self._carried = self._in_the_hand(relief)
        self._inventory.add(relief, self._detector, self._namer.phrases)
        if self._has_fixtures:
            points = relief.points[relief.standing & relief.firm]
            self._points = voxels(np.vstack([self._points, points]), POINT_SPACING)
        self._levelled.append(levelled)
        self.frames.append(frame)

    def things(
        self,
        missing: Mapping[str, SceneObject],
        fell_from: Mapping[str, Vector],
        may_hold: bool,
    ) -> list[SceneObject]:
        """What the frames show.

        Those that are among the `missing` have their names, and the rest none.
        """
        inventory = self._inventory
        hidden = [
            each for each in inventory.hidden if _is_still_expected(each, missing)
        ]
        instances = [*inventory.seen, *hidden]
        measures = measured([each.points for each in instances], self._levelled)
        things = []
        for instance, measure in zip(instances, measures, strict=True):
            thing = _with_instance(measure.thing, instance)
            if instance in hidden:
                thing = replace(thing, presence="hidden", tracked=True)
            things.append(thing)
        things = self._with_earlier_names(things, missing, fell_from)
        self._bases = {}
        self._on_rims = set()
        for thing, measure in zip(things, measures, strict=True):
            if measure.base is not None:
                self._bases[thing.seen_as] = things[measure.base].seen_as
                if not measure.is_inside and things[measure.base].holds:
                    self._on_rims.add(thing.seen_as)
        if may_hold:
            for instance in self._carried:
                held = hanging(instance.points, self._levelled)
                things.append(_with_instance(held, instance))
        bases = {each.base for each in measures if each.base is not None}
        things = self._namer.named(things, bases)
        if not self._has_fixtures:
            return things
        furnished = with_drawers(
            things, self._points, self._levelled, missing, self._namer.categories
        )
        for instance, base in self._bases.items():
            self._bases[instance] = furnished.cabinets.get(base, base)
        self._bases |= furnished.contents
        self._on_rims -= furnished.contents.keys()
        return with_knobs(furnished.things, self._points)

    def placed(self, things: Sequence[SceneObject]) -> list[SceneObject]:
        """The named things in the base frame, with what each is on and in."""
        by_instance = {thing.instance: thing for thing in things}

        def base_of(thing: SceneObject) -> SceneObject | None:
            base = by_instance.get(self._bases.get(thing.seen_as))
            if base and base.holds and thing.instance in self._on_rims:
                return None
            return base

        placed = []
        for thing in things:
            base = container = base_of(thing)
            for _ in things:
                if container and not container.holds:
                    container = base_of(container)
            x, y, z = thing.position
            on = base.name if base and not base.holds else None
            inside = container.name if container and container.holds else None
            placed.append(
                replace(
                    thing, position=(x, y, z + self.table_height), on=on, inside=inside
                )
            )
        return placed

    def blind_spots(self, things: Iterable[SceneObject]) -> tuple[Spot, ...]:
        if self._top is None:
            return ()
        # Nothing can stand under a bowl's sloping wall, so here it counts as solid.
        solid = [replace(thing, holds=False) for thing in things]
        return blind_spots(
            self._levelled,
            self._top,
            solid,
            SMALLEST_RADIUS,
            within_edge=self._table is None,
        )

    def tell(self, thing: SceneObject, category: str, is_one: bool) -> None:
        """Note what a person has said that an object is."""
        told = thing.seen_as
        for instances in (self._inventory.seen, self._carried):
            for index, each in enumerate(instances):
                if each.points is told.points:
                    instances[index] = replace(
                        each, answers={**each.answers, category: is_one}
                    )

    def _in_the_hand(self, relief: Relief) -> list[Instance]:
        loads = []
        for segment in at_the_hand(relief, self._detector):
            load = replace(Instance.of(segment.mask, relief), mask=segment.mask)
            load = load.with_sighting(sighting_of(segment.mask, relief))
            if not self._namer.is_robot(load):
                loads.append(load)
        return sorted(loads, key=lambda each: len(each.points))[-1:]

    def _with_earlier_names(
        self,
        things: Sequence[SceneObject],
        missing: Mapping[str, SceneObject],
        fell_from: Mapping[str, Vector],
    ) -> list[SceneObject]:
        """An object that has moved keeps the pictures that named it, so no model is
        asked again."""
        stayed = {thing.name for thing in things}
        left = [thing for name, thing in missing.items() if name not in stayed]
        left = [thing for thing in left if thing.drawer is None]
        new = [index for index, thing in enumerate(things) if not thing.name]
        pairs = [(things[index].seen_as, things[index]) for index in new]
        named = list(things)
        for index, thing in enumerate(things):
            if thing.name in missing:
                named[index] = replace(thing, mistakable=missing[thing.name].mistakable)
        for row, match in matches(pairs, left, fell_from, self._namer.could_be).items():
            now, thing = pairs[row]
            then = match.earlier.seen_as
            instance = replace(
                now,
                sightings=then.sightings,
                phrases=then.phrases,
                answers=then.answers,
            )
            mistakable = match.is_mistakable or match.earlier.mistakable
            named[new[row]] = replace(
                thing, name=match.earlier.name, instance=instance, mistakable=mistakable
            )
        return named


def _is_still_expected(instance: Instance, missing: Mapping[str, SceneObject]) -> bool:
    """Not if the arm has taken it from there since."""
    thing = missing.get(instance.name)
    if thing is None:
        return False
    low, high = instance.points.min(axis=0), instance.points.max(axis=0)
    return all(low[axis] <= thing.position[axis] <= high[axis] for axis in (0, 1))


def _with_instance(thing: SceneObject, instance: Instance) -> SceneObject:
    box = None if instance.mask is None else box_of(instance.mask)
    thing = replace(
        thing,
        name=instance.name,
        instance=instance,
        box=box,
        lacks_depth=instance.lacks_depth,
    )
    if instance.lacks_depth:
        return replace(thing, holds=False, flat_top=False)
    return thing
