"""What can be measured on a scene. A pack binds its predicates and functions to these by name."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from planproof.domains.category import COLORS, SIZES
from planproof.perception.affordances.grasps import obstructions, possible_grasps
from planproof.perception.affordances.push_routes import SIDES, barriers, push_away
from planproof.perception.affordances.pushes import why_unsteady
from planproof.perception.affordances.room import free_slots
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace
from planproof.verifier import Fact

SIDE_MARGIN = 0.01


@dataclass(frozen=True)
class Subject:
    scene: Scene
    workspace: Workspace
    categories: Collection[str]
    wanted: Collection[Fact] = ()
    """The facts that the goal is about. They say which items a container's slots are for."""

    @property
    def items(self) -> list[SceneObject]:
        return [thing for thing in self.scene.objects if not thing.holds]

    @property
    def standing(self) -> list[SceneObject]:
        return [thing for thing in self.scene.objects if thing.presence != "held"]

    @cached_property
    def obstructions(self) -> set[tuple[str, str]]:
        return obstructions(self.scene, self.workspace.hand)

    @cached_property
    def ways(self) -> dict[tuple[str, str], frozenset[str]]:
        """For each item and a side that it can be pushed to, the items that must go first."""
        return {
            (thing.name, side): names
            for thing in self.items
            for side in SIDES
            if (names := barriers(thing, side, self.scene, self.workspace)) is not None
        }


Reading = tuple[tuple[str, ...], bool | None]
"""Arguments, and whether the fact is true, false or unknown. A fact that has no reading is false."""
Measurement = Callable[[Subject], Iterator[Reading]]


def _color(subject: Subject) -> Iterator[Reading]:
    for thing in subject.scene.objects:
        for color in COLORS:
            if (truth := thing.has_color(color)) is not False:
                yield (thing.name, color), truth


def _category(subject: Subject) -> Iterator[Reading]:
    for thing in subject.scene.objects:
        for category in subject.categories:
            if (truth := thing.is_a(category)) is not False:
                yield (thing.name, category.replace(" ", "_")), truth


def _size(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        for size in SIZES if thing.size is None else [thing.size]:
            yield (thing.name, size), None if thing.size is None else True


def _further_left(subject: Subject) -> Iterator[Reading]:
    for one in subject.standing:
        for other in subject.standing:
            yield (
                (one.name, other.name),
                one.position[1] > other.position[1] + SIDE_MARGIN,
            )


def _in_work_area(subject: Subject) -> Iterator[Reading]:
    workspace = subject.workspace
    for thing in subject.scene.objects:
        # It is enough that a container's near part can be reached; its room counts only that part.
        slack = (
            min(thing.extent[:2]) / 2 - 0.04
            if thing.holds
            else workspace.position_error
        )
        yield (
            (thing.name,),
            bool(workspace.work_area.contains(*thing.position[:2], slack)),
        )


def _narrow_enough(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        unmeasured = (
            thing.presence == "hidden" and thing.category is None and thing.body is None
        )
        yield (
            (thing.name,),
            None
            if unmeasured
            else bool(possible_grasps(thing, subject.workspace.hand)),
        )


def _barriers(subject: Subject) -> Iterator[Reading]:
    for (item, side), names in subject.ways.items():
        yield from (((name, item, side), True) for name in names)


def _way_aside(subject: Subject) -> Iterator[Reading]:
    scene = subject.scene
    for neighbour, item in subject.obstructions:
        yield (
            (neighbour, item),
            push_away(scene[neighbour], scene[item], scene, subject.workspace)
            is not None,
        )


def _on_table(thing: SceneObject) -> bool:
    return thing.on is None and thing.inside is None and thing.presence != "held"


def _room(subject: Subject) -> Iterator[tuple[tuple[str, ...], float]]:
    for thing in subject.scene.objects:
        if thing.holds:
            yield (
                (thing.name,),
                free_slots(thing, subject.scene, subject.workspace, subject.wanted),
            )


# Each measurement, with the number of arguments that its facts have.
PREDICATES: dict[str, tuple[int, Measurement]] = {
    "color": (2, _color),
    "category": (2, _category),
    "size": (2, _size),
    "flat-top": (1, lambda s: (((each.name,), each.flat_top) for each in s.items)),
    "rests-on-table": (
        1,
        lambda s: (((each.name,), _on_table(each)) for each in s.items),
    ),
    "rests-on": (
        2,
        lambda s: (((each.name, each.on), True) for each in s.items if each.on),
    ),
    "rests-on-item": (
        1,
        lambda s: (((each.name,), each.on is not None) for each in s.items),
    ),
    "inside": (
        2,
        lambda s: (((each.name, each.inside), True) for each in s.items if each.inside),
    ),
    "left-side": (
        1,
        lambda s: (((each.name,), each.position[1] > 0) for each in s.standing),
    ),
    "right-side": (
        1,
        lambda s: (((each.name,), each.position[1] <= 0) for each in s.standing),
    ),
    "further-left": (2, _further_left),
    "in-work-area": (1, _in_work_area),
    "narrow-enough": (1, _narrow_enough),
    "in-the-way": (2, lambda s: ((pair, True) for pair in s.obstructions)),
    "slides": (
        1,
        lambda s: (
            ((each.name,), not why_unsteady(each, s.workspace.hand)) for each in s.items
        ),
    ),
    "way-to-side": (2, lambda s: ((pair, True) for pair in s.ways)),
    "bars-way": (3, _barriers),
    "way-aside": (2, _way_aside),
    "held": (
        1,
        lambda s: (((each.name,), each.presence == "held") for each in s.items),
    ),
    "nothing-held": (0, lambda s: iter([((), s.scene.held is None)])),
}
FUNCTIONS = {"room": (1, _room)}
