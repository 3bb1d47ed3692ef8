"""Pick objects out by where they are from others: `the cube next to the bowl`.

These are looser than a goal's relations: the words only have to tell the things apart.
"""

import math
from collections.abc import Callable, Sequence

from planproof.domains import spatial
from planproof.domains.english.grammar.syntax import Unclear
from planproof.domains.english.scene import Referent
from planproof.domains.spatial import Silhouette
from planproof.domains.words import listed

MARGIN = 0.015
"""Metres. A smaller difference is not one that a person would have meant."""
BESIDE, NEARBY = spatial.NEAR, 0.2
"""Gaps. Up to the second, the nearest thing is `next to` it if nothing else is."""
CLEARLY_NEARER = 0.04
BETWEEN = 0.35
"""How far off the line between two things a third may be, as a share of its length."""
RAISED = 0.03
THE_ROBOT = Silhouette(0, 0, 0, 0, 0, True)

Distance = Callable[[Silhouette], float]


def located(
    things: Sequence[Referent],
    relation: str,
    landmarks: Sequence[Referent],
    count: int | None,
) -> list[Referent]:
    """`count` is how many the user has in mind, or None for a plural."""
    if any(not any(each.extent) for each in (*things, *landmarks)):
        raise Unclear("Nothing has measured where the things stand.")
    things = [thing for thing in things if thing not in landmarks]
    outlines = [Silhouette.of(each) for each in landmarks]
    if relation == "between":
        return _between(things, outlines[0], outlines[1], count)
    if relation == "within":
        return [thing for thing in things if _is_within(thing, landmarks[0])]
    landmark = outlines[0] if outlines else THE_ROBOT
    if relation in ("closest", "farthest"):
        return by_distance(things, landmark, relation, count)
    if relation == spatial.NEXT_TO:
        return _next_to(things, landmark, count)
    return _in_direction(things, relation, landmark, count)


def by_distance(
    things: Sequence[Referent], landmark: Silhouette, word: str, count: int | None
) -> list[Referent]:
    if count is None:
        raise Unclear(f"It is not clear how many count as the {word}.")
    sign = 1 if word == "closest" else -1
    return _first(
        things, lambda own: sign * spatial.distance(own, landmark), count, word
    )


def at_centre(
    things: Sequence[Referent], centre: tuple[float, float], count: int | None
) -> list[Referent]:
    near = [each for each in things if math.dist(each.position[:2], centre) < NEARBY]
    return by_distance(
        near, THE_ROBOT._replace(x=centre[0], y=centre[1]), "closest", count
    )


def _first(
    things: Sequence[Referent],
    distance: Distance,
    count: int,
    word: str,
    margin: float = MARGIN,
) -> list[Referent]:
    ranked = sorted(things, key=lambda thing: distance(Silhouette.of(thing)))
    if len(ranked) > count:
        last, following = ranked[count - 1 : count + 1]
        if distance(Silhouette.of(following)) - distance(Silhouette.of(last)) < margin:
            raise Unclear(f"The {word} could be {last.name} or {following.name}.")
    return ranked[:count]


def _next_to(
    things: Sequence[Referent], landmark: Silhouette, count: int | None
) -> list[Referent]:
    def gap(own: Silhouette) -> float:
        return spatial.gap(own, landmark)

    # What is in it or on it is not next to it.
    near = [each for each in things if -MARGIN < gap(Silhouette.of(each)) < NEARBY]
    if count is not None:
        return _first(near, gap, count, "one next to it", CLEARLY_NEARER)
    beside = [each for each in near if gap(Silhouette.of(each)) <= BESIDE]
    for each in near:
        if each not in beside and gap(Silhouette.of(each)) < BESIDE + CLEARLY_NEARER:
            raise Unclear(f"It is not clear whether {each.name} counts as next to it.")
    return beside


def _in_direction(
    things: Sequence[Referent], direction: str, landmark: Silhouette, count: int | None
) -> list[Referent]:
    """Anywhere on that side. If that is too many, those that are squarely there."""
    on_that_side, squarely = [], []
    for thing in things:
        own = Silhouette.of(thing)
        ahead, aside = spatial.offset(own, direction, landmark)
        if ahead > MARGIN and spatial.gap(own, landmark) > -MARGIN:
            on_that_side.append(thing)
            if aside < ahead:
                squarely.append(thing)
    if count is None or len(on_that_side) <= count or not squarely:
        return on_that_side
    return squarely


def _between(
    things: Sequence[Referent], one: Silhouette, other: Silhouette, count: int | None
) -> list[Referent]:
    def off_the_line(own: Silhouette) -> float:
        return spatial.along_line(own, one, other)[1]

    found = []
    for thing in things:
        own = Silhouette.of(thing)
        share, aside = spatial.along_line(own, one, other)
        is_outside = min(spatial.gap(own, one), spatial.gap(own, other)) > -MARGIN
        if (
            0 < share < 1
            and aside < BETWEEN * spatial.distance(one, other)
            and is_outside
        ):
            found.append(thing)
    if count is None:
        return found
    return _first(found, off_the_line, count, "one between them", CLEARLY_NEARER)


def _is_within(thing: Referent, furniture: Referent) -> bool:
    """In a drawer or on a shelf of it: off the table, and below its top."""
    bottom = thing.position[2] - thing.extent[2] / 2
    floor = furniture.position[2] - furniture.extent[2] / 2
    is_between = floor + RAISED < bottom < floor + furniture.extent[2] - RAISED
    is_between |= thing.drawer is not None
    gap = spatial.gap(Silhouette.of(thing), Silhouette.of(furniture))
    return is_between and gap < BESIDE


def said(relation: str, landmarks: Sequence[Referent]) -> str:
    names = listed([each.name for each in landmarks] or ["the robot"])
    words = {"closest": "closest to", "farthest": "farthest from"}
    return f"{words.get(relation, relation.replace('_', ' '))} {names}"
