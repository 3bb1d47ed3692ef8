"""What can be measured on a scene.

A pack binds its predicates and functions to these by name.
"""

from collections.abc import Iterator

from planproof.domains.category import COLORS, SIZES
from planproof.perception import relations
from planproof.perception.affordances.grasps import possible_grasps
from planproof.perception.affordances.push_routes import push_away
from planproof.perception.affordances.pushes import why_unsteady
from planproof.perception.affordances.room import free_slots
from planproof.perception.affordances.tops import has_wide_top
from planproof.perception.fixtures.measurements import OF_FIXTURES, blocks_drawer
from planproof.perception.subject import Measurement, Reading, Subject

SIDE_MARGIN = 0.01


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
        if thing.size is None:
            for size in SIZES:
                yield (thing.name, size), None
        else:
            yield (thing.name, thing.size), True


def _flat_top(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        yield (thing.name,), thing.flat_top or has_wide_top(thing)


def _wide_top(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        bears_several = sum(other.on == thing.name for other in subject.items) > 1
        yield (thing.name,), bears_several or has_wide_top(thing)


def _rests_on_table(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        is_loose = thing.on is None and thing.inside is None
        yield (thing.name,), is_loose and thing.presence != "held"


def _rests_on(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        if thing.on:
            yield (thing.name, thing.on), True


def _rests_on_item(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        yield (thing.name,), thing.on is not None


def _inside(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        if thing.inside:
            yield (thing.name, thing.inside), True


def _left_side(subject: Subject) -> Iterator[Reading]:
    for thing in subject.standing:
        yield (thing.name,), thing.position[1] > 0


def _right_side(subject: Subject) -> Iterator[Reading]:
    for thing in subject.standing:
        yield (thing.name,), thing.position[1] <= 0


def _further_left(subject: Subject) -> Iterator[Reading]:
    for one in subject.standing:
        for other in subject.standing:
            is_left = one.position[1] > other.position[1] + SIDE_MARGIN
            yield (one.name, other.name), is_left


def _in_work_area(subject: Subject) -> Iterator[Reading]:
    workspace = subject.workspace
    for thing in subject.scene.objects:
        slack = workspace.position_error
        if (thing.holds and not thing.drawer) or has_wide_top(thing):
            # It is enough that its near part can be reached; its room counts only that
            # part.
            slack = min(thing.extent[:2]) / 2 - 0.04
        is_within = workspace.work_area.contains(*thing.position[:2], slack)
        is_barred = any(box.contains(thing.position) for box in workspace.keep_out)
        yield (thing.name,), bool(is_within) and not is_barred


def _narrow_enough(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        if thing.presence == "hidden" and thing.category is None and thing.body is None:
            yield (thing.name,), None
        else:
            yield (thing.name,), bool(possible_grasps(thing, subject.workspace.hand))


def _in_the_way(subject: Subject) -> Iterator[Reading]:
    for pair in subject.obstructions:
        yield pair, True


def _slides(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        yield (thing.name,), not why_unsteady(thing, subject.workspace.hand)


def _way_to_side(subject: Subject) -> Iterator[Reading]:
    for pair in subject.ways:
        yield pair, True


def _bars_way(subject: Subject) -> Iterator[Reading]:
    for (item, side), names in subject.ways.items():
        for name in names:
            yield (name, item, side), True


def _way_aside(subject: Subject) -> Iterator[Reading]:
    scene = subject.scene
    for neighbour, item in subject.obstructions:
        push = push_away(scene[neighbour], scene[item], scene, subject.workspace)
        yield (neighbour, item), push is not None


def _held(subject: Subject) -> Iterator[Reading]:
    for thing in subject.items:
        yield (thing.name,), thing.presence == "held"


def _nothing_held(subject: Subject) -> Iterator[Reading]:
    yield (), subject.scene.held is None


def _room(subject: Subject) -> Iterator[tuple[tuple[str, ...], float]]:
    for thing in subject.scene.objects:
        if thing.holds:
            slots = free_slots(thing, subject.scene, subject.workspace, subject.wanted)
            yield (thing.name,), slots


# Each measurement, with the number of arguments that its facts have.
PREDICATES: dict[str, tuple[int, Measurement]] = {
    "color": (2, _color),
    "category": (2, _category),
    "size": (2, _size),
    "flat-top": (1, _flat_top),
    "rests-on-table": (1, _rests_on_table),
    "rests-on": (2, _rests_on),
    "rests-on-item": (1, _rests_on_item),
    "inside": (2, _inside),
    "left-side": (1, _left_side),
    "right-side": (1, _right_side),
    "further-left": (2, _further_left),
    "in-work-area": (1, _in_work_area),
    "narrow-enough": (1, _narrow_enough),
    "in-the-way": (2, _in_the_way),
    "slides": (1, _slides),
    "way-to-side": (2, _way_to_side),
    "bars-way": (3, _bars_way),
    "way-aside": (2, _way_aside),
    "held": (1, _held),
    "nothing-held": (0, _nothing_held),
    "wide-top": (1, _wide_top),
}
FOR_THE_GOAL: dict[str, tuple[int, Measurement]] = {
    "stands": (3, relations.stands),
    "between": (3, relations.between),
    "in-place-of": (2, relations.in_place_of),
    "in-row": (1, relations.in_row),
    "room-by": (3, relations.room_by),
    "room-between": (3, relations.room_between),
    "room-in-place-of": (2, relations.room_in_place_of),
    "room-in-row": (1, relations.room_in_row),
    "blocks-drawer": (2, blocks_drawer),
}
"""These have readings, or more of them, once there is a goal."""
PREDICATES |= FOR_THE_GOAL | OF_FIXTURES
FUNCTIONS = {"room": (1, _room)}
