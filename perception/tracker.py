"""Give objects names that last from one look to the next."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from planproof.perception.detection import Detection
from planproof.perception.scene import Scene, SceneObject, Vector
from planproof.perception.support import gap_under, related
from planproof.perception.survey import Survey

SAME_PLACE = 0.02
HEIGHT_ERROR = 0.005
NO_MATCH = 1e3


class Tracker:
    """Remembers every object that it has named, also those that have gone, in case they come back."""

    def __init__(self) -> None:
        self._known: dict[str, SceneObject] = {}
        self._held: str | None = None

    def scene(self, survey: Survey) -> Scene:
        """Name what a survey shows. Nothing is remembered until `remember` is called."""
        detections = [*map(Detection, survey.containers), *survey.items]
        missing = {
            name: replace(thing, position=(*thing.position[:2], thing.position[2] - survey.table_height))
            for name, thing in self._known.items()
            if name != self._held
        }
        things = _matched(detections, missing)
        for thing in list(things):
            things += _hidden_under(thing, things, missing)
        things = related(self._named(things))
        seen = [
            replace(survey.in_base_frame(thing), box=survey.box(thing) if thing.presence == "seen" else None)
            for thing in things
        ]
        if self._held:
            seen.append(replace(self._known[self._held], presence="held", box=None, on=None, inside=None))
        ordered = sorted(seen, key=lambda thing: (not thing.holds, thing.name))
        return Scene(tuple(ordered), survey.table_height, survey.blind_spots(things))

    def remember(self, scene: Scene) -> None:
        self._known |= {thing.name: thing for thing in scene.objects}

    def picked_up(self, name: str) -> None:
        self._held = name

    def let_go(self, position: Vector) -> None:
        """The held object left the hand, and is expected near that position."""
        if self._held:
            self._known[self._held] = replace(self._known[self._held], position=position)
        self._held = None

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


def _matched(detections: Sequence[Detection], missing: dict[str, SceneObject]) -> list[SceneObject]:
    """The detections, named where they are a known object. Those are taken out of `missing`."""
    things = [detection.thing for detection in detections]
    known = list(missing.values())
    costs = np.array([[_cost(detection, earlier) for earlier in known] for detection in detections])
    for row, column in zip(*linear_sum_assignment(costs.reshape(len(things), len(known))), strict=True):
        if costs[row, column] < NO_MATCH:
            thing, earlier = things[row], missing.pop(known[column].name)
            things[row] = _merged(thing, earlier)
    return things


def _merged(thing: SceneObject, earlier: SceneObject) -> SceneObject:
    """What this look leaves open comes from the earlier one."""
    category, color = thing.category or earlier.category, thing.color or earlier.color
    tracked = (category, color) != (thing.category, thing.color)
    if thing.size is None and earlier.size and math.dist(thing.position, earlier.position) < SAME_PLACE:
        return replace(earlier, presence="seen", tracked=tracked)
    size = thing.size or earlier.size
    return replace(thing, name=earlier.name, category=category, color=color, size=size, tracked=tracked)


def _cost(detection: Detection, earlier: SceneObject) -> float:
    thing = detection.thing
    distance = math.dist(thing.position, earlier.position)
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
    return math.sqrt(distance) + (1.0 if thing.size and thing.size != earlier.size else 0.0)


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
