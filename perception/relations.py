"""Measure where items stand among other things, and whether they have room there.

There are too many such facts to list them all, so only the goal's are measured.
"""

import math
from collections.abc import Iterator

from planproof.domains import spatial
from planproof.domains.spatial import Silhouette
from planproof.perception.affordances import landmarks
from planproof.perception.affordances.landmarks import spots_for, stands_on_table
from planproof.perception.scene import SceneObject
from planproof.perception.subject import Reading, Subject

_PLACINGS = ("stands", "between", "in-place-of", "in-row")


def stands(subject: Subject) -> Iterator[Reading]:
    for arguments, (item, landmark) in _asked(subject, "stands"):
        relation = arguments[1]
        if _is_in_view(item, landmark) and relation in spatial.RELATIONS:
            own, theirs = Silhouette.of(item), Silhouette.of(landmark)
            yield arguments, spatial.stands(own, relation, theirs)


def between(subject: Subject) -> Iterator[Reading]:
    for arguments, things in _asked(subject, "between"):
        if _is_in_view(*things):
            item, one, other = map(Silhouette.of, things)
            yield arguments, spatial.is_between(item, one, other)


def in_place_of(subject: Subject) -> Iterator[Reading]:
    """For whichever item is in a place that the goal speaks of."""
    for _, (_, other) in _asked(subject, "in-place-of"):
        place = subject.scene.first_place(other)
        for item in filter(stands_on_table, subject.items):
            is_there = math.dist(item.position[:2], place) < spatial.SAME_PLACE
            yield (item.name, other.name), is_there


def in_row(subject: Subject) -> Iterator[Reading]:
    if subject.row:
        for name in subject.row.in_place:
            yield (name,), True


def room_by(subject: Subject) -> Iterator[Reading]:
    for arguments, (item, landmark) in _asked(subject, "stands"):
        if arguments[1] in spatial.RELATIONS:
            misfit = landmarks.by_landmark(arguments[1], landmark)
            yield arguments, _has_room(subject, item, misfit, landmark)


def room_between(subject: Subject) -> Iterator[Reading]:
    for arguments, (item, one, other) in _asked(subject, "between"):
        misfit = landmarks.between(one, other)
        yield arguments, _has_room(subject, item, misfit, one, other)


def room_in_place_of(subject: Subject) -> Iterator[Reading]:
    scene = subject.scene
    for arguments, (item, other) in _asked(subject, "in-place-of"):
        place = scene.first_place(other)
        misfit = landmarks.at_spot(place)
        spots = spots_for(item, misfit, scene, subject.workspace, [other.name], place)
        yield arguments, bool(spots)


def room_in_row(subject: Subject) -> Iterator[Reading]:
    for arguments, _ in _asked(subject, "in-row"):
        yield arguments, subject.row is not None


def _asked(
    subject: Subject, measure: str
) -> Iterator[tuple[tuple[str, ...], list[SceneObject]]]:
    """Each with the objects among its arguments, if this look has them all."""
    present = {thing.name: thing for thing in subject.scene.objects}
    for arguments in subject.asked.get(measure, ()):
        names = [name for name in arguments if name not in spatial.RELATIONS]
        if len(set(names)) == len(names) and present.keys() >= set(names):
            yield arguments, [present[name] for name in names]


def _is_in_view(item: SceneObject, *others: SceneObject) -> bool:
    return stands_on_table(item) and all(each.presence != "held" for each in others)


def _has_room(
    subject: Subject, item: SceneObject, misfit: landmarks.Misfit, *others: SceneObject
) -> bool:
    """By a landmark that is yet to be moved, only the look after that can tell."""
    if spots_for(item, misfit, subject.scene, subject.workspace):
        return True
    to_move = set()
    for measure, reading in zip(
        _PLACINGS, (stands, between, in_place_of, in_row), strict=True
    ):
        met = {arguments for arguments, truth in reading(subject) if truth}
        to_move |= {
            each[0] for each in subject.asked.get(measure, ()) if each not in met
        }
    return any(each.name in to_move or each.presence == "held" for each in others)
