"""An action's conditions and effects in one form, whether or not it takes time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import And, Condition, Parameter
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.effects import Change, Effect, ForEach, Update, When

if TYPE_CHECKING:
    from planproof.verifier.pddl.durative import DurativeAction


class Moment(NamedTuple):
    """What must hold at one instant, and what happens then."""

    condition: Condition
    effects: tuple[Effect, ...]


class Branch(NamedTuple):
    """Plain effects, with the `forall`s and `when`s around them."""

    variables: tuple[Parameter, ...]
    conditions: tuple[Condition, ...]
    effects: list[Change | Update]


def moments(action: Action | DurativeAction) -> list[Moment]:
    if isinstance(action, Action):
        return [Moment(action.precondition, action.effects)]
    start, during, end = action.condition
    # What a delayed effect needs of the start is no longer known at the end.
    delayed = [
        ForEach(each.variables, (When(each.condition.end, each.effects),))
        for each in action.delayed
    ]
    return [
        Moment(start, action.start_effects),
        Moment(during, action.continuous),
        Moment(end, (*action.end_effects, *delayed)),
    ]


def precondition(action: Action | DurativeAction) -> Condition:
    """All that it needs, whenever."""
    return And(tuple(moment.condition for moment in moments(action)))


def branches(
    effects: Iterable[Effect],
    variables: tuple[Parameter, ...] = (),
    conditions: tuple[Condition, ...] = (),
) -> Iterator[Branch]:
    effects = list(effects)
    if plain := [effect for effect in effects if isinstance(effect, Change | Update)]:
        yield Branch(variables, conditions, plain)
    for effect in effects:
        if isinstance(effect, When):
            yield from branches(
                effect.effects, variables, (*conditions, effect.condition)
            )
        elif isinstance(effect, ForEach):
            yield from branches(
                effect.effects, variables + effect.variables, conditions
            )


def conditions_of(action: Action | DurativeAction) -> Iterator[Condition]:
    """Its preconditions, and the conditions of its effects."""
    for condition, effects in moments(action):
        yield condition
        # Nested branches repeat the conditions around them.
        guards = {}
        for branch in branches(effects):
            for guard in branch.conditions:
                guards[id(guard)] = guard
        yield from guards.values()


def hides(variables: Iterable[Parameter], outer: Iterable[Parameter]) -> bool:
    """Whether a variable has another's name, so that equal atoms may differ."""
    names = [each.name for each in (*outer, *variables)]
    return len(set(names)) < len(names)
