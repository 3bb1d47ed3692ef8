"""From an instruction and a scene to what it demands.

Each reading is tried against the scene.
"""

from planproof.domains.english.grammar.parser import readings
from planproof.domains.english.grammar.syntax import ADVICE, Refusal, Unclear
from planproof.domains.english.meaning.binding import bind
from planproof.domains.english.meaning.constraints import Meaning, constraints_of
from planproof.domains.english.meaning.demands import (
    Demand,
    Hold,
    Operated,
    PutIn,
    PutOn,
    Stay,
    meaning,
)
from planproof.domains.english.meaning.goal import goal_of
from planproof.domains.english.read_back.goal import read_back
from planproof.domains.english.scene import SceneDescription
from planproof.domains.pack import Pack
from planproof.verifier.pddl.constraints import Constraint


def left_alone(instruction: str, pack: Pack, scene: SceneDescription) -> frozenset[str]:
    """What the instruction says not to touch.

    A goal can only say where such a thing must end up.
    """
    try:
        demands = demands_of(instruction, pack, scene)
    except Refusal:
        return frozenset()
    return frozenset().union(
        *(demand.things.names for demand in demands if isinstance(demand, Stay))
    )


def demands_of(
    instruction: str, pack: Pack, scene: SceneDescription
) -> tuple[Demand, ...]:
    return meaning_of(instruction, pack, scene).demands


def all_spoken_of(
    instruction: str, pack: Pack, scene: SceneDescription
) -> set[str] | None:
    """The things that are to be moved, and those that they go in or on.

    None if the rest of the table matters too: for a class, a count or a free spot, or
    because the instruction cannot be read on this scene.
    """
    try:
        demands = demands_of(instruction, pack, scene)
    except Refusal:
        return None
    names: set[str] = set()
    for demand in demands:
        selections = [demand.things]
        if isinstance(demand, PutOn):
            selections.append(demand.bases)
        elif isinstance(demand, PutIn):
            names.update(each.name for each in demand.containers)
        elif not isinstance(demand, Hold | Operated):
            return None
        for selection in selections:
            if selection.quantified or len(selection.members) > 1:
                return None
            names |= selection.names
    return names


def constraints_in(
    instruction: str, pack: Pack, scene: SceneDescription
) -> list[Constraint]:
    """Its prohibitions and its order. None, if the reader cannot read it."""
    try:
        return constraints_of(meaning_of(instruction, pack, scene), pack)
    except Refusal:
        return []


def meaning_of(instruction: str, pack: Pack, scene: SceneDescription) -> Meaning:
    """The one meaning that the scene bears out."""
    meanings: dict[object, Meaning] = {}
    refusals: list[Refusal] = []
    for reading in readings(instruction, pack):
        try:
            meant = bind(reading, scene, pack)
            key = meaning(meant.demands), meaning(meant.forbidden)
            meanings.setdefault(key, meant)
        except Unclear:
            raise
        except Refusal as refusal:
            refusals.append(refusal)
    if not meanings:
        raise refusals[0]
    first, *others = meanings.values()
    if others:
        one, other = (
            read_back(pack, goal_of(each.demands, pack)) for each in (first, others[0])
        )
        raise Refusal(f'The instruction can mean "{one}" or "{other}" {ADVICE}')
    return first
