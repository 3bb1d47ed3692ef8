"""What must stay out of a container: `only the red cans`, `exactly two cans`,
`all cans but one`.
"""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import ADVICE, MoveClause, Refusal
from planproof.domains.english.meaning.demands import Demand, Stay, Vacate
from planproof.domains.english.meaning.reference import Referents
from planproof.domains.english.meaning.selection import Selection, members_of
from planproof.domains.english.meaning.targets import Destination
from planproof.domains.english.meaning.traits import Every


def spared(move: MoveClause) -> int | None:
    """The number in `all the cans except one`."""
    things = move.things
    if (
        things.also
        or move.limit
        or len(things.phrases) != 1
        or len(things.exceptions) != 1
    ):
        return None
    (whole,), (but,) = things.phrases, things.exceptions
    if but.determiner != "count" or but.another or but.per_color or but.restrictions:
        return None
    if len(whole.kinds + but.kinds) != 2:
        return None
    noun = but.kinds[0].noun
    same = noun.stands_in or noun.categories == whole.kinds[0].noun.categories
    if same and not but.kinds[0].adjectives and whole.determiner != "count":
        return but.count
    return None


def all_but(referents: Referents, whole: Selection, number: int) -> Selection:
    if len(whole.members) <= number:
        raise Refusal(f"The exceptions leave no {whole.label} to move.")
    variables = tuple(next(referents.variables) for _ in whole.members[number:])
    return replace(
        whole, quantified=False, variables=variables, partitive=True, is_rest=False
    )


def kept_out(
    referents: Referents,
    move: MoveClause,
    things: Sequence[Selection],
    destinations: Sequence[Destination],
) -> Vacate:
    """It covers the things themselves too, and gives way to the demand that puts them
    in.
    """
    if len(destinations) != 1 or len(destinations[0].containers) != 1:
        raise Refusal(
            f"'Only', 'exactly' and 'all but' need one container to be named. {ADVICE}"
        )
    (container,) = destinations[0].containers
    if any(selection.variables for selection in things):
        if len(things) != 1:
            raise Refusal(f"It is not clear what '{move.limit}' covers. {ADVICE}")
        return Vacate(replace(things[0], variables=(), quantified=True), container)
    anything = Selection("thing", Every(()), referents.items, quantified=True)
    there = Selection.of(
        "thing", (item for item in referents.items if item.inside == container.name)
    )
    return Vacate(anything.minus(there), container)


def check_kept(limits: Sequence[Vacate], demands: Sequence[Demand]) -> None:
    """A thing that is to stay in the container may or may not count to the limit."""
    kept = members_of(demand.things for demand in demands if isinstance(demand, Stay))
    for limit in limits:
        for thing in kept:
            if (
                thing.inside == limit.container.name
                and thing.name in limit.things.names
            ):
                raise Refusal(
                    f"It is not clear whether {thing.name}, which is to stay, counts. "
                    f"{ADVICE}"
                )
