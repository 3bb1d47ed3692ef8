"""A count, where some such things are in place already: so many in the end, or so many
more?
"""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import AlreadyThere, CountSense, Refusal
from planproof.domains.english.meaning.demands import (
    Demand,
    PutIn,
    PutOn,
    Stay,
    ToSide,
    places,
)
from planproof.domains.english.meaning.selection import Selection
from planproof.domains.english.scene import Referent
from planproof.domains.words import listed


def with_counts_settled(
    demands: Sequence[Demand], earlier: Sequence[Demand], sense: CountSense | None
) -> list[Demand]:
    """The demands of one clause.

    `sense` is what its verb says of them; a phrase may say so too.
    """
    spoken_for: set[str] = set()
    for demand in earlier:
        if not demand.things.variables:
            spoken_for |= demand.things.names
    counts = [demand for demand in demands if demand.things.variables]
    is_met = all(
        len(_in_place(demand, spoken_for)) >= len(demand.things.variables)
        for demand in counts
    )
    settled = []
    for demand in demands:
        things = demand.things
        there = _in_place(demand, spoken_for)
        meant = things.sense or sense
        if not (things.variables and there) or meant == "in all":
            settled.append(demand)
        elif meant == "more":
            settled += _so_many_more(demand, there)
        elif is_met or (
            meant is None and len(things.members) - len(there) >= len(things.variables)
        ):
            raise _already_there(demand, there)
        else:
            settled.append(demand)
    return settled


def _in_place(demand: Demand, spoken_for: set[str]) -> list[Referent]:
    found = []
    for thing in demand.things.members:
        if thing.name in spoken_for:
            continue
        if _places_now(thing, demand) & places(demand, thing):
            found.append(thing)
    return found


def _places_now(thing: Referent, demand: Demand) -> frozenset[str]:
    if isinstance(demand, ToSide):
        return frozenset({"on the left" if thing.position[1] > 0 else "on the right"})
    if isinstance(demand, PutIn):
        return frozenset({f"in {thing.inside}"})
    return places(Stay(demand.things), thing)


def _so_many_more(demand: Demand, there: Sequence[Referent]) -> list[Demand]:
    things = demand.things
    if isinstance(demand, PutOn):
        raise Refusal(
            f"{there[0].name} is on it already. "
            f"Say what the next {things.label} is to stand on."
        )
    others = [thing for thing in things.members if thing not in there]
    if len(others) < len(things.variables):
        wanted = f"{len(things.variables)} more of '{things.label}'"
        raise Refusal(
            f"The instruction asks for {wanted}, and there are {len(others)} elsewhere."
        )
    chosen = replace(things.only(others), variables=things.variables)
    return [replace(demand, things=chosen), Stay(Selection.of(things.label, there))]


def _already_there(demand: Demand, there: Sequence[Referent]) -> AlreadyThere:
    count = len(demand.things.variables)
    where = listed(sorted(_places_now(there[0], demand)), "or")
    verb = "is" if len(there) == 1 else "are"
    more = "'another'" if count == 1 else f"'{count} more'"
    return AlreadyThere(
        f"{listed([thing.name for thing in there])} {verb} {where} already, "
        "so it is not clear whether"
        f" {count} in all or {count} more are meant. Say 'at least {count}', or {more}."
    )
