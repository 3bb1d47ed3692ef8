"""The demands that make up a tower."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from planproof.domains.english.grammar.syntax import (
    ADVICE,
    Adjective,
    Refusal,
    TowerLevel,
)
from planproof.domains.english.meaning.demands import (
    Demand,
    Pile,
    PutDown,
    PutIn,
    PutOn,
)
from planproof.domains.english.meaning.ranking import narrowed
from planproof.domains.english.meaning.reference import Referents
from planproof.domains.english.meaning.selection import Selection, members_of
from planproof.domains.english.meaning.targets import Destination
from planproof.domains.english.meaning.traits import Has, some
from planproof.domains.words import listed


def merged(selections: Sequence[Selection]) -> Selection:
    if len(selections) == 1:
        return selections[0]
    if any(selection.variables for selection in selections):
        raise Refusal(
            "Say which things go into the stack, or give one count for all of them."
        )
    members = tuple({thing.name: thing for thing in members_of(selections)}.values())
    label = " or ".join(selection.label for selection in selections)
    return Selection(
        label,
        some(s.taken for s in selections),
        members,
        any(s.quantified for s in selections),
    )


def tower(
    referents: Referents,
    pool: Sequence[Selection],
    levels: Sequence[TowerLevel],
    destination: Destination | None,
    by_size: str | None = None,
) -> list[Demand]:
    """`by_size` is `largest` or `smallest`: the one at the bottom."""
    things = merged(pool) if pool else None
    if things is None and not levels:
        things = _all_there_is(referents)
    if things and destination and destination.base and not destination.base.variables:
        things = things.minus(destination.base)
        if len(things.members) < max(1, len(things.variables)):
            raise Refusal(
                f"There are too few things to stack on the {destination.base.label}."
            )
    if things and len(things.terms) < 2 and not (destination and destination.base):
        raise Refusal(
            f"A stack takes at least two things, and there is only one {things.label}."
        )
    demands: list[Demand]
    if (
        things
        and not (levels or by_size)
        and not things.variables
        and len(things.members) > 1
    ):
        foot = _one_of(things, next(referents.variables))
        demands = [Pile(things, foot)]
    else:
        if things and by_size:
            order = _graded(referents, things, by_size)
        else:
            order = _order(referents, things, levels)
        foot = order[0]
        demands = [PutOn(upper, lower) for lower, upper in pairwise(order)]
    if destination is None:
        return demands
    if destination.base:
        return [PutOn(foot, destination.base), *demands]
    return [set_down(foot, destination), *demands]


def set_down(things: Selection, destination: Destination) -> Demand:
    """In the destination's containers, or else on the table."""
    if destination.containers:
        return PutIn(
            things, destination.containers, destination.matching, destination.is_unsaid
        )
    return PutDown(things)


def _all_there_is(referents: Referents) -> Selection:
    """`Build a tower` is clear only where all the items are of one category."""
    categories = {thing.category for thing in referents.items}
    if len(categories) != 1 or not (category := categories.pop()):
        raise Refusal("The instruction does not say what to build the tower from.")
    return Selection(
        category, Has("category", category), referents.items, quantified=True
    )


def _one_of(things: Selection, variable: str) -> Selection:
    return Selection(
        things.label,
        things.trait,
        things.members,
        variables=(variable,),
    )


def _graded(referents: Referents, things: Selection, lowest: str) -> list[Selection]:
    """From the bottom up."""
    if len(things.terms) != len(things.members):
        raise Refusal(f"Say which {len(things.terms)} are to be stacked by size.")
    left, order = list(things.members), []
    while left:
        (thing,) = narrowed(
            left, [Adjective("extreme", lowest)], 1, referents.scene, referents.pack
        )
        left.remove(thing)
        order.append(Selection.of(things.label, [thing]))
    return order


def _is_complete(levels: Sequence[TowerLevel]) -> bool:
    """`Red at the bottom and blue on top` leaves room between them.

    A fuller order does not.
    """
    ends = {"bottom", "top"} <= {level.position for level in levels}
    return ends and (len(levels) > 2 or levels[-1].ends_list)


def _order(
    referents: Referents, things: Selection | None, levels: Sequence[TowerLevel]
) -> list[Selection]:
    """From the bottom up."""
    height = len(things.terms) if things else len(levels)
    if things and height > len(levels) and _is_complete(levels):
        raise Refusal(
            f"The order names {len(levels)} levels, but the tower is to have {height}, "
            f"from {listed(sorted(things.names))}. {ADVICE}"
        )
    slots = _named_slots(referents, things, levels, height)
    if things:
        _fill_open_slots(referents, things, slots, height)
    elif height < 2:
        raise Refusal("The instruction does not say what else goes into the tower.")
    return [slots[position] for position in range(height)]


def _named_slots(
    referents: Referents,
    things: Selection | None,
    levels: Sequence[TowerLevel],
    height: int,
) -> dict[int, Selection]:
    """What the instruction puts at each height, counted from 0 at the bottom."""
    among = things.members if things else None
    fixed = {"bottom": 0, "top": height - 1, "middle": height // 2}
    slots: dict[int, Selection] = {}
    index, step = 0, 1
    for number, level in enumerate(levels):
        if level.position == "middle" and height % 2 == 0:
            raise Refusal(f"A tower of {height} has no middle.")
        if number == 0 and level.position == "top":
            step = -1
        index = fixed.get(level.position, index + step)
        turns_back = step < 0 and level.position == "above"
        if index in slots or not 0 <= index < height or turns_back:
            raise Refusal(
                "The order that the instruction gives does "
                f"not fit a tower of {height}."
            )
        if level.phrase.per_color:
            raise Refusal(f"One level cannot be 'of each colour'. {ADVICE}")
        (selection,) = referents.select(level.phrase, among=among)
        if len(selection.terms) != 1:
            names = listed(sorted(selection.names), "or")
            raise Refusal(f"The {selection.label} could be {names}.")
        slots[index] = replace(selection, quantified=False)
        referents.mentioned.append(slots[index])
    return slots


def _fill_open_slots(
    referents: Referents, things: Selection, slots: dict[int, Selection], height: int
) -> None:
    spare = things
    for placed in slots.values():
        if not placed.variables:
            spare = spare.minus(placed)
    variables = iter(things.variables or referents.variables)
    for position in range(height):
        if position in slots:
            continue
        if len(spare.members) == 1:
            slots[position] = Selection.of(spare.label, spare.members)
        else:
            slots[position] = _one_of(spare, next(variables))
    # "The rest" leaves out exactly what went into the tower.
    if things.variables:
        others = [each for each in referents.mentioned if each is not things]
        referents.mentioned[:] = [*others, *slots.values()]
