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
            if base:
                thing = replace(thing, on=base.name, inside=placed[base.name].inside)
            else:
                thing = replace(thing, on=None, inside=_container(thing, things))
        placed[thing.name] = thing
    return [placed[thing.name] for thing in things]


def gap_under(thing: SceneObject, things: Sequence[SceneObject]) -> float:
    """The height of the unexplained space that an object stands on, or 0."""
    if thing.holds or _base(thing, things) or _rests_on_a_rim(thing, things):
        return 0.0
    ground = _floor_under(thing, things)
    for other in things:
        if _is_below(other, thing) and Footprint.of(other).distance(thing.position) < 0:
            ground = max(ground, other.top)
    gap = thing.bottom - ground
    return gap if gap > THINNEST else 0.0


def _floor_under(thing: SceneObject, things: Sequence[SceneObject]) -> float:
    return floor_at(thing.position, [each for each in things if each.holds])


def _is_below(lower: SceneObject, upper: SceneObject) -> bool:
    return not lower.holds and lower.position[2] < upper.position[2] - RAISED


def _base(thing: SceneObject, things: Sequence[SceneObject]) -> SceneObject | None:
    if thing.bottom - _floor_under(thing, things) < RAISED:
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
    for container in things:
        if container.holds and thing.bottom < container.top + 0.003:
            distance = Footprint.of(container).distance(border)
            if distance.min() < -WALL and distance.max() > 0:
                return True
    return False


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
    for container in containers:
        if Footprint.of(container).distance(position) < 0:
            return WALL
    return 0.0
