"""What rests on what, and what is in what. Heights are measured from the table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from planproof.domains.category import WALL
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import SceneObject

RAISED = 0.012
"""An object this far off the ground rests on something."""
CONTACT = 0.008
THINNEST = 0.022
"""A smaller gap under an object cannot be another object."""


def related(things: Sequence[SceneObject]) -> list[SceneObject]:
    """The same objects, with `on` and `inside` filled in."""
    placed: dict[str, SceneObject] = {}
    for thing in sorted(things, key=lambda each: each.position[2]):
        if not thing.holds and thing.presence != "held":
            base = _base(thing, things)
            inside = placed[base.name].inside if base else _container(thing, things)
            thing = replace(thing, on=base.name if base else None, inside=inside)
        placed[thing.name] = thing
    return [placed[thing.name] for thing in things]


def gap_under(thing: SceneObject, things: Sequence[SceneObject]) -> float:
    """The height of the unexplained space that an object stands on, or 0."""
    if thing.holds or _base(thing, things) or _rests_on_a_rim(thing, things):
        return 0.0
    below = [
        each.top
        for each in things
        if _is_below(each, thing) and Footprint.of(each).distance(thing.position) < 0
    ]
    gap = thing.bottom - max(
        [floor_at(thing.position, (each for each in things if each.holds)), *below]
    )
    return gap if gap > THINNEST else 0.0


def _is_below(lower: SceneObject, upper: SceneObject) -> bool:
    return not lower.holds and lower.position[2] < upper.position[2] - RAISED


def _base(thing: SceneObject, things: Sequence[SceneObject]) -> SceneObject | None:
    if (
        thing.bottom - floor_at(thing.position, (each for each in things if each.holds))
        < RAISED
    ):
        return None
    outline = Footprint.of(thing)
    bases = [
        each
        for each in things
        if _is_below(each, thing)
        and thing.bottom - CONTACT < each.top < thing.position[2] + CONTACT
        and outline.gap(Footprint.of(each)) < -0.005
    ]
    return min(
        bases,
        key=lambda each: float(Footprint.of(each).distance(thing.position)),
        default=None,
    )


def _rests_on_a_rim(thing: SceneObject, things: Sequence[SceneObject]) -> bool:
    border = Footprint.of(thing).border()
    rims = [
        Footprint.of(each).distance(border)
        for each in things
        if each.holds and thing.bottom < each.top + 0.003
    ]
    return any(distance.min() < -WALL and distance.max() > 0 for distance in rims)


def _container(thing: SceneObject, things: Sequence[SceneObject]) -> str | None:
    for each in things:
        if (
            each.holds
            and Footprint.of(each).distance(thing.position) < -2 * WALL
            and thing.bottom < each.top - 0.008
        ):
            return each.name
    return None


def floor_at(position: Sequence[float], containers: Iterable[SceneObject]) -> float:
    """How far above the table an object at that place rests."""
    return (
        WALL
        if any(Footprint.of(each).distance(position) < 0 for each in containers)
        else 0.0
    )
