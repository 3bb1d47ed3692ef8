"""Which clause gives way where two are about the same thing."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import Refusal
from planproof.domains.english.meaning.demands import (
    Demand,
    InRow,
    Pile,
    PutBy,
    PutDown,
    PutIn,
    PutOn,
    Stay,
    TakeOff,
    ToSide,
    Vacate,
)


def reconciled(demands: Sequence[Demand]) -> tuple[Demand, ...]:
    """A clause gives way to what is to stay; `the rest`, emptying and unstacking, to
    later clauses.
    """
    if not demands:
        raise Refusal("The instruction asks for nothing to be moved.")
    result: list[Demand] = []
    for index, demand in enumerate(demands):
        things = demand.things
        for other_index, other in enumerate(demands):
            if other.things is not demand.things and _gives_way(
                demand, other, other_index > index
            ):
                reduced = things.minus(other.things)
                # If nothing is left, the clauses contradict each other, which is
                # reported as such.
                undone = isinstance(demand, Vacate) or isinstance(other, PutOn | Pile)
                if reduced.members or (undone and not things.is_rest):
                    things = reduced
        if things.is_rest and all(other.things is demand.things for other in demands):
            raise Refusal("The instruction speaks of the rest, but names nothing else.")
        if things.members or isinstance(demand, Vacate):
            result.append(replace(demand, things=things))
    return tuple(result)


def _gives_way(demand: Demand, other: Demand, other_is_later: bool) -> bool:
    if isinstance(demand, Vacate):
        fills_it = isinstance(other, PutIn) and demand.container in other.containers
        if fills_it and not other_is_later:
            raise Refusal(
                f"The instruction fills {demand.container.name} and then empties it."
            )
        return fills_it or (isinstance(other, Stay) and not other.things.is_rest)
    if isinstance(demand, TakeOff) and isinstance(other, PutOn | Pile):
        if not other_is_later and demand.things.names & other.things.names:
            raise Refusal("The instruction builds a stack and then takes it apart.")
        return other_is_later
    if isinstance(other, Vacate) or other.things.is_rest:
        return False
    if demand.things.is_rest:
        return other_is_later
    return isinstance(other, Stay) and isinstance(
        demand, PutIn | PutDown | TakeOff | ToSide | PutBy | InRow
    )
