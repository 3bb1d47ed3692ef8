"""The demands of clauses that set things by each other, swap them or line them up."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import Refusal
from planproof.domains.english.meaning.demands import (
    Demand,
    InRow,
    PutBy,
    PutIn,
    PutOn,
)
from planproof.domains.english.meaning.selection import Selection, members_of
from planproof.domains.english.scene import Referent, SceneDescription
from planproof.domains.spatial import NEXT_TO
from planproof.domains.words import listed


def put_by(
    things: Sequence[Selection], relation: str, landmarks: Sequence[Referent]
) -> list[Demand]:
    demands: list[Demand] = []
    for selection in things:
        # "The cubes next to the red cube" are the others.
        others = selection.minus(Selection.of("landmark", landmarks))
        if len(others.members) < max(len(others.variables), 1):
            raise Refusal(f"The {selection.label} cannot be put by itself.")
        demands.append(PutBy(others, relation, tuple(landmarks)))
    return demands


def swapped(things: Sequence[Selection], scene: SceneDescription) -> list[Demand]:
    one, other = _definite(things, "are to be swapped", exactly=2)
    if one.inside and one.inside == other.inside:
        raise Refusal(f"{one.name} and {other.name} are both in {one.inside}.")
    if one.name == other.on or other.name == one.on:
        raise Refusal("They stand on each other. Say which is to go on top.")
    return [in_place_of(one, other, scene), in_place_of(other, one, scene)]


def in_place_of(thing: Referent, other: Referent, scene: SceneDescription) -> Demand:
    if other.on:
        return PutOn(_alone(thing), _alone(scene[other.on]))
    if other.inside:
        return PutIn(_alone(thing), (scene[other.inside],))
    return PutBy(_alone(thing), "in_place_of", (other,))


def together(things: Sequence[Selection]) -> list[Demand]:
    members = _definite(things, "are to stand together")
    if len(members) > 2:
        return lined_up(things, None)
    return [PutBy(_alone(members[0]), NEXT_TO, (members[1],))]


def lined_up(things: Sequence[Selection], direction: str | None) -> list[Demand]:
    """With a `direction`, each stands that way from the one that was named before it."""
    members = _definite(things, "are to be lined up")
    if direction is None:
        return [InRow(replace(each, quantified=False)) for each in things]
    if len(members) != len(things):
        raise Refusal("Name the things one by one, in the order that they are to have.")
    pairs = itertools.pairwise(members)
    return [PutBy(_alone(after), direction, (before,)) for before, after in pairs]


def _definite(
    things: Sequence[Selection], what: str, exactly: int | None = None
) -> list[Referent]:
    if any(len(each.variables) not in (0, len(each.members)) for each in things):
        raise Refusal(f"Say which things {what}.")
    members = list({each.name: each for each in members_of(things)}.values())
    if len(members) < 2 or len(members) != (exactly or len(members)):
        names = listed([each.name for each in members])
        number = "two" if exactly else "two or more"
        raise Refusal(f"It takes {number} things that {what}, and this names {names}.")
    return members


def _alone(thing: Referent) -> Selection:
    return Selection.of(thing.name, [thing])
