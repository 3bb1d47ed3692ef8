"""An action's conditions and effects in one form, whether or not it takes time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import (
    And,
    Compare,
    Condition,
    Fluent,
    Parameter,
    fluents_in,
)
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


def values_read(action: Action | DurativeAction) -> list[Fluent]:
    """The fluents that every step reads for its duration or its effects."""
    expressions = []
    if not isinstance(action, Action):
        expressions += [bound.comparison.right for bound in action.duration]
    for moment in moments(action):
        for effect in moment.effects:
            if isinstance(effect, Update):
                expressions.append(effect.amount)
                if effect.operator != "assign":
                    expressions.append(effect.fluent)
    read = dict.fromkeys(fluents_in(*expressions))
    return [each for each in read if each.function not in ("?duration", "#t")]


def has_value(fluent: Fluent) -> Compare:
    """True of any number, and so false only where there is none."""
    return Compare("=", fluent, fluent)


def numeric_needs(action: Action | DurativeAction) -> list[Compare]:
    """What a step needs unsaid: values to read, and room between its duration's bounds."""
    needs = [has_value(fluent) for fluent in values_read(action)]
    if isinstance(action, Action):
        return needs
    bounds = [bound.comparison for bound in action.duration]
    for lower in bounds:
        for upper in bounds:
            if (
                lower is not upper
                and "<" not in lower.operator
                and ">" not in upper.operator
            ):
                needs.append(Compare("<=", lower.right, upper.right))
    return needs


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
