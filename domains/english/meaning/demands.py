"""What an instruction asks of one scene, and whether it contradicts itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from planproof.domains.english.grammar.syntax import Refusal
from planproof.domains.english.meaning.selection import Selection
from planproof.domains.english.scene import Referent
from planproof.domains.words import listed


@dataclass(frozen=True)
class PutIn:
    things: Selection
    containers: tuple[Referent, ...]
    """Any of them will do, unless the colours have to match."""
    matching: bool = False
    is_unsaid: bool = False


@dataclass(frozen=True)
class PutOn:
    """Each thing stands directly on one of the bases."""

    things: Selection
    bases: Selection


@dataclass(frozen=True)
class PutDown:
    things: Selection


@dataclass(frozen=True)
class TakeOff:
    things: Selection


@dataclass(frozen=True)
class ToSide:
    """Each thing is on that half of the table."""

    things: Selection
    side: str


@dataclass(frozen=True)
class Stay:
    things: Selection


@dataclass(frozen=True)
class Vacate:
    """None of the things is in the container."""

    things: Selection
    container: Referent


@dataclass(frozen=True)
class Pile:
    """All the things make one tower, in any order.

    Only `foot`, one of them, stands on none of the others.
    """

    things: Selection
    foot: Selection


@dataclass(frozen=True)
class PutBy:
    """Each thing stands on the table, in that relation to the landmarks."""

    things: Selection
    relation: str
    landmarks: tuple[Referent, ...]


@dataclass(frozen=True)
class InRow:
    things: Selection


@dataclass(frozen=True)
class Hold:
    things: Selection


@dataclass(frozen=True)
class Operated:
    """Each is open or closed, on or off."""

    things: Selection
    how: str


Demand = (
    PutIn
    | PutOn
    | PutDown
    | TakeOff
    | ToSide
    | Stay
    | Vacate
    | Pile
    | PutBy
    | InRow
    | Hold
    | Operated
)

_TABLE = "on the table"
_STATES = {"open": "open", "close": "closed", "switch-on": "on", "switch-off": "off"}


def places(demand: Demand, thing: Referent) -> frozenset[str]:
    """Where the demand lets the thing end up.

    Empty if it only says where it may not.
    """
    match demand:
        case PutIn(_, containers, matching):
            return frozenset(
                f"in {c.name}"
                for c in containers
                if not matching or c.color == thing.color
            )
        case PutOn(_, bases):
            return frozenset(f"on {name}" for name in bases.names - {thing.name})
        case PutDown():
            return frozenset({_TABLE})
        case ToSide(_, side):
            return frozenset({f"on the {side}"})
        case PutBy(_, relation, landmarks):
            names = listed([each.name for each in landmarks])
            return frozenset({f"{relation.replace('_', ' ')} {names}"})
        case InRow():
            return frozenset({"in the row"})
        case Hold():
            return frozenset({"in the gripper"})
        case Operated(_, how):
            return frozenset({_STATES[how]})
        case Stay() if thing.on:
            return frozenset({f"on {thing.on}"})
        case Stay() if thing.inside:
            return frozenset({f"in {thing.inside}"})
        case Stay():
            return frozenset({_TABLE})
    return frozenset()


def clash(first: Demand, second: Demand, thing: Referent) -> bool:
    one, other = places(first, thing), places(second, thing)
    if not one or not other or one & other:
        return False
    # A stack may stand in a container, and a row stands on the table.
    kinds = {type(first), type(second)}
    if Operated in kinds:
        return len(kinds) == 1
    return kinds not in ({PutIn, PutOn}, {PutDown, PutBy}, {PutDown, InRow})


def meaning(demands: Sequence[Demand]) -> frozenset[object]:
    """Equal for two readings that come to the same thing on this scene."""
    outcomes = set()
    for demand in demands:
        for thing in demand.things.members:
            where = places(demand, thing) or (type(demand), demand.things.names)
            outcomes.add((thing.name, where, len(demand.things.variables)))
    return frozenset(outcomes)


def check_consistent(demands: Sequence[Demand]) -> None:
    definite = [d for d in demands if not d.things.variables]
    for first, second in combinations(definite, 2):
        for thing in first.things.members:
            if thing.name in second.things.names and clash(first, second, thing):
                where = [
                    listed(sorted(places(demand, thing)), "or")
                    for demand in (first, second)
                ]
                raise Refusal(
                    f"The instruction sends {thing.name} to two places: "
                    f"{where[0]} and {where[1]}."
                )
    held = [d for d in demands if isinstance(d, Hold)]
    if sum(len(demand.things.terms) for demand in held) > 1:
        raise Refusal("The gripper holds one thing at a time. Say where each is to go.")
    _check_stacks(definite)
    _check_counts(demands)


def _check_stacks(definite: Sequence[Demand]) -> None:
    base_of: dict[str, str] = {}
    for demand in definite:
        if (
            isinstance(demand, PutOn)
            and len(demand.bases.members) == len(demand.things.members) == 1
        ):
            base_of[demand.things.members[0].name] = demand.bases.members[0].name
    for top, base in base_of.items():
        if len(rivals := [name for name in base_of if base_of[name] == base]) > 1:
            raise Refusal(
                f"The instruction puts both {listed(rivals[:2])} directly on {base}."
            )
        below = base
        for _ in base_of:
            if below == top:
                raise Refusal(f"The instruction puts {top} above itself.")
            below = base_of.get(below, "")


def _free_members(demand: Demand, demands: Sequence[Demand]) -> list[str]:
    # What "the rest" stands for gives way to a count.
    others = [d for d in demands if not d.things.variables and not d.things.is_rest]
    free = []
    for thing in demand.things.members:
        is_sent_elsewhere = any(
            thing.name in other.things.names and clash(demand, other, thing)
            for other in others
        )
        if not is_sent_elsewhere:
            free.append(thing.name)
    return free


def _check_counts(demands: Sequence[Demand]) -> None:
    """Each counted thing needs an object of its own, and one that no other clause sends
    elsewhere.
    """
    options: dict[str, list[str]] = {}
    labels: dict[str, str] = {}
    for demand in demands:
        things = demand.things
        if not things.members or not places(demand, things.members[0]):
            continue
        free = _free_members(demand, demands)
        for variable in things.variables:
            options[variable] = free
            labels[variable] = things.label
    owner: dict[str, str] = {}

    def assign(variable: str, tried: set[str]) -> bool:
        """One augmenting path of a bipartite matching."""
        for name in options[variable]:
            if name not in tried:
                tried.add(name)
                if name not in owner or assign(owner[name], tried):
                    owner[name] = variable
                    return True
        return False

    for variable in options:
        if not assign(variable, set()):
            raise Refusal(
                f"No {labels[variable]} is left over: "
                "the instruction asks for more than there are."
            )
