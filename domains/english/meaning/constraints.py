"""What an instruction says of the way to its goal: `don't put …` and `first …, then …`.

They become trajectory constraints, which the validator holds.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.domains.english.grammar.syntax import Refusal, Unclear
from planproof.domains.english.meaning.demands import (
    Demand,
    Pile,
    PutBy,
    PutIn,
    PutOn,
    Stay,
    Vacate,
    clash,
    places,
)
from planproof.domains.english.meaning.goal import conditions_of, goal_of
from planproof.domains.english.meaning.selection import Selection
from planproof.domains.english.scene import Referent
from planproof.domains.pack import Pack
from planproof.domains.words import listed
from planproof.verifier import Condition, Not
from planproof.verifier.pddl.constraints import Constraint

Stage = tuple[Demand, ...]


@dataclass(frozen=True)
class Meaning:
    demands: tuple[Demand, ...]
    """Of the end."""
    forbidden: tuple[Demand, ...] = ()
    stages: tuple[Stage, ...] = ()
    """What is to be done first, and what after that."""
    on_the_way: tuple[Demand, ...] = ()
    """Of the stages' demands, those that a later one undoes."""


def sparing(demands: Sequence[Demand], forbidden: Sequence[Demand]) -> list[Demand]:
    """`All the cubes in the tray, but don't put the red one there` leaves that out."""
    spared = []
    for demand in demands:
        for rule in forbidden:
            if isinstance(demand, Stay) or not isinstance(rule, PutIn | PutOn):
                continue
            barred = [each for each in rule.things.members if _bars(rule, demand, each)]
            if not barred:
                continue
            unwanted = rule.things
            if len(barred) < len(rule.things.names & demand.things.names):
                unwanted = Selection.of(rule.things.label, barred)
            things = demand.things.minus(unwanted)
            if len(things.members) < max(len(things.variables), 1):
                where = min(places(rule, barred[0]))
                raise Refusal(
                    f"The instruction both asks for {barred[0].name} to be {where}, "
                    "and forbids it."
                )
            demand = replace(demand, things=things)
        if isinstance(demand, PutIn) and len(demand.containers) > 1:
            demand = _in_what_is_left(demand, forbidden)
        spared.append(demand)
    return spared


def _in_what_is_left(demand: PutIn, forbidden: Sequence[Demand]) -> PutIn:
    containers = list(demand.containers)
    for rule in forbidden:
        if isinstance(rule, PutIn) and demand.things.names <= rule.things.names:
            containers = [each for each in containers if each not in rule.containers]
    if demand.is_unsaid and len(containers) != 1:
        names = listed([each.name for each in demand.containers], "or")
        raise Unclear(f"Say where the things are to go: into {names}.")
    return replace(demand, containers=tuple(containers) or demand.containers)


def _bars(rule: Demand, demand: Demand, thing: Referent) -> bool:
    allowed = places(demand, thing)
    is_about_it = thing.name in demand.things.names and bool(allowed)
    return is_about_it and allowed <= places(rule, thing)


def undone(stages: Sequence[Stage]) -> list[Demand]:
    """Those about one thing that a later stage sends somewhere else."""
    found = []
    for earlier, later in itertools.combinations(stages, 2):
        for first, second in itertools.product(earlier, later):
            thing = _only_thing(first)
            if thing and thing == _only_thing(second) and clash(first, second, thing):
                found.append(first)
    return found


def _only_thing(demand: Demand) -> Referent | None:
    things = demand.things
    if isinstance(demand, Stay) or things.quantified or things.variables:
        return None
    return things.members[0] if len(things.members) == 1 else None


def constraints_of(meaning: Meaning, pack: Pack) -> list[Constraint]:
    """Some may be met or moot as the table is now."""
    found = []
    for rule in meaning.forbidden:
        for condition in _never(rule, pack):
            found.append(Constraint("always", (), (condition,)))
    for demand in meaning.on_the_way:
        found.append(Constraint("sometime", (), (goal_of([demand], pack),)))
    for earlier, later in itertools.combinations(meaning.stages, 2):
        for first, second in itertools.product(earlier, later):
            if _can_precede(first, second):
                done = goal_of([first], pack, at_rest=False)
                for trigger in conditions_of(second, pack):
                    found.append(Constraint("sometime-before", (), (trigger, done)))
    return list(dict.fromkeys(found))


def _never(rule: Demand, pack: Pack) -> list[Condition]:
    """For a class as a whole, unless some of it is there already and may stay."""
    if isinstance(rule, PutIn) and rule.things.quantified:
        occupied = {thing.inside for thing in rule.things.members}
        if occupied.isdisjoint(each.name for each in rule.containers):
            empty = [Vacate(rule.things, each) for each in rule.containers]
            return [goal_of(empty, pack, at_rest=False)]
    if isinstance(rule, PutOn):
        rule = replace(rule, things=rule.things.minus(rule.bases))
    return [Not(condition) for condition in conditions_of(rule, pack)]


def _can_precede(first: Demand, second: Demand) -> bool:
    """Not where the second moves what the first builds on, which would undo that."""
    if isinstance(first, Stay) or isinstance(second, Stay):
        return False
    if first.things.is_rest or second.things.is_rest:
        # "The rest" may be defined by which things a count takes.
        return not (first.things.variables or second.things.variables)
    relied_on: frozenset[str] = frozenset()
    if isinstance(first, PutOn):
        relied_on = first.bases.names
    elif isinstance(first, Pile):
        relied_on = first.things.names
    elif isinstance(first, PutBy):
        relied_on = frozenset(each.name for each in first.landmarks)
    return relied_on.isdisjoint(second.things.names)
