"""Give objects names that last from one look to the next."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from planproof.perception.geometry.footprint import Footprint
from planproof.perception.geometry.support import CONTACT, THINNEST, gap_under, related
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.shapes.detection import Detection
from planproof.perception.shapes.lumps import with_height
from planproof.perception.shapes.survey import Survey

SAME_PLACE = 0.02
HEIGHT_ERROR = 0.005
BOUNCE = 0.08
"""How far from the hand's path a dropped object is expected."""
GLIMPSE = 0.6
"""Less than this share of its earlier footprint is only a part of an object."""
OTHER_SIZE, NO_MATCH = 2.0, 1e3


class Tracker:
    """Remembers every object that it has named, also those that have gone, in case they come back."""

    def __init__(self) -> None:
        self._known: dict[str, SceneObject] = {}
        self._held: str | None = None
        self._fell_from: dict[str, Vector] = {}

    def scene(self, survey: Survey) -> Scene:
        """Name what a survey shows. Nothing is remembered until `remember` is called."""
        detections = [*map(Detection, survey.containers), *survey.items]
        missing = {
            name: replace(thing, position=(*thing.position[:2], thing.position[2] - survey.table_height))
            for name, thing in self._known.items()
            if name != self._held
        }
        things = _matched(detections, missing, self._fell_from)
        for thing in list(things):
            things += _hidden_under(thing, things, missing)
        things = related(self._named(things + ([] if self._held else survey.carried)))
        seen = [
            replace(
                survey.in_base_frame(thing), box=None if thing.presence == "hidden" else survey.box(thing)
            )
            for thing in things
        ]
        if self._held:
            seen.append(replace(self._known[self._held], presence="held", box=None, on=None, inside=None))
        ordered = sorted(seen, key=lambda thing: (not thing.holds, thing.name))
        return Scene(tuple(ordered), survey.table_height, survey.blind_spots(things))

    def remember(self, scene: Scene) -> None:
        self._known |= {thing.name: thing for thing in scene.objects}
        self._fell_from.clear()

    def picked_up(self, name: str) -> None:
        self._held = name

    def let_go(self, position: Vector) -> None:
        """The held object left the hand, and is expected near that position."""
        if self._held:
            self._known[self._held] = replace(self._known[self._held], position=position)
        self._held = None

    def dropped(self, x: float, y: float) -> None:
        """The held object is gone. It fell somewhere between where it was picked up and here."""
        if self._held:
            start = self._fell_from[self._held] = self._known[self._held].position
            self.let_go((x, y, start[2]))

    def _named(self, things: list[SceneObject]) -> list[SceneObject]:
        """New objects are numbered from the robot's left. A container goes without a number if it can."""
        used = set(self._known)
        stems = [_stem(thing) for thing in things]
        named = []
        for thing in sorted(things, key=lambda each: (-round(each.position[1], 2), each.position)):
            if not thing.name:
                stem = _stem(thing)
                plain = [stem] if thing.holds and stems.count(stem) == 1 else []
                names = itertools.chain(plain, map(f"{stem}_{{}}".format, itertools.count(1)))
                thing = replace(thing, name=next(name for name in names if name not in used))
                used.add(thing.name)
            named.append(thing)
        return named


def _stem(thing: SceneObject) -> str:
    return "_".join([*filter(None, [thing.color]), *(thing.category or "unknown").split()])


def _matched(
    detections: Sequence[Detection], missing: dict[str, SceneObject], fell_from: Mapping[str, Vector]
) -> list[SceneObject]:
    """The detections, named where they are a known object. Those are taken out of `missing`."""
    things, known = [detection.thing for detection in detections], list(missing.values())
    moved, costs = np.zeros((2, len(things), len(known)))
    for (row, detection), (column, earlier) in itertools.product(enumerate(detections), enumerate(known)):
        start = fell_from.get(earlier.name, earlier.position)
        moved[row, column] = _off_the_line(_taken_for(detection, earlier).position, start, earlier.position)
        costs[row, column] = _cost(detection, earlier, moved[row, column])
    pairs = [pair for pair in zip(*linear_sum_assignment(costs), strict=True) if costs[pair] < NO_MATCH]
    stayed = {
        row
        for row, column in pairs
        if moved[row, column] < SAME_PLACE and known[column].name not in fell_from
    }
    for row, column in pairs:
        earlier = missing.pop(known[column].name)
        rivals = [
            moved[other, column]
            for other in range(len(things))
            if other != row and other not in stayed and costs[other, column] < OTHER_SIZE
        ]
        fell_here = earlier.name in fell_from and moved[row, column] < BOUNCE < min(rivals, default=math.inf)
        mistakable = earlier.mistakable or (bool(rivals) and row not in stayed and not fell_here)
        things[row] = replace(_merged(_taken_for(detections[row], earlier), earlier), mistakable=mistakable)
    return things


def _taken_for(detection: Detection, earlier: SceneObject) -> SceneObject:
    """A thing of no known shape is measured only as far as it shows. An earlier look may supply the rest."""
    thing = detection.thing
    if not detection.is_shapeless:
        return thing
    taller = thing.extent[2] - earlier.extent[2] > THINNEST
    if taller and math.dist(thing.extent[:2], earlier.extent[:2]) < SAME_PLACE / 2:
        # It has not grown: it stands on something.
        return with_height(thing, earlier.extent[2])
    within = Footprint.of(earlier).distance(Footprint.of(thing).border()).max() < CONTACT
    partial = math.prod(thing.extent[:2]) < GLIMPSE * math.prod(earlier.extent[:2])
    if within and partial and abs(thing.top - earlier.top) < CONTACT:
        # It is where it was, and something covers the rest.
        shape = ("position", "extent", "yaw", "outline", "flat_top")
        return replace(thing, **{key: getattr(earlier, key) for key in shape})
    return thing


def _off_the_line(point: Vector, start: Vector, end: Vector) -> float:
    line, offset = np.subtract(end, start), np.subtract(point, start)
    along = np.clip(offset @ line / max(line @ line, 1e-12), 0, 1)
    return float(np.linalg.norm(offset - along * line))


def _merged(thing: SceneObject, earlier: SceneObject) -> SceneObject:
    """What this look leaves open comes from the earlier one."""
    category, color = thing.category or earlier.category, thing.color or earlier.color
    tracked = (category, color) != (thing.category, thing.color)
    if thing.size is None and earlier.size and math.dist(thing.position, earlier.position) < SAME_PLACE:
        lacks_depth = thing.lacks_depth or earlier.lacks_depth
        return replace(earlier, presence="seen", tracked=tracked, lacks_depth=lacks_depth)
    size = thing.size or earlier.size
    return replace(thing, name=earlier.name, category=category, color=color, size=size, tracked=tracked)


def _cost(detection: Detection, earlier: SceneObject, distance: float) -> float:
    thing = detection.thing
    if thing.holds != earlier.holds or (thing.color and thing.color != earlier.color):
        return NO_MATCH
    if thing.category is None:
        fits = earlier.category in (None, *(category for category, _ in detection.candidates))
    else:
        fits = thing.category == earlier.category
    certain = thing.category is not None and thing.color is not None
    if not fits or (distance > SAME_PLACE and not certain):
        return NO_MATCH
    # The root prefers one object that moved far to a row of objects that each moved along by one.
    return math.sqrt(distance) + (OTHER_SIZE if thing.size and thing.size != earlier.size else 0.0)


def _hidden_under(
    thing: SceneObject, things: list[SceneObject], missing: dict[str, SceneObject]
) -> list[SceneObject]:
    """What fills the space under an object: those last known there if their heights add up, or an unknown."""
    gap = gap_under(thing, things)
    if not gap:
        return []
    ground = thing.bottom - gap
    there = [
        each
        for each in missing.values()
        if not each.holds
        and math.dist(each.position[:2], thing.position[:2]) < SAME_PLACE
        and ground < each.position[2] < thing.bottom
    ]
    if there and abs(_height(there) - gap) < HEIGHT_ERROR:
        return [replace(missing.pop(each.name), presence="hidden", tracked=True) for each in there]
    position = (*thing.position[:2], ground + gap / 2)
    extent = (*thing.extent[:2], gap)
    return [
        SceneObject("", None, None, None, position, extent, thing.yaw, thing.outline, True, presence="hidden")
    ]


def _height(stack: Iterable[SceneObject]) -> float:
    return sum(each.extent[2] for each in stack)
