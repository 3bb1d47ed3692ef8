"""What an action does. `str()` of each effect is PDDL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from planproof.verifier.frozen import Record, replace
from planproof.verifier.pddl.conditions import (
    Atom,
    Condition,
    Expression,
    Fluent,
    Parameter,
    expression_text,
    form,
)


class Change(Record):
    """Make an atom true (an add) or false (a delete)."""

    atom: Atom
    value: bool

    def __str__(self) -> str:
        if self.value:
            return str(self.atom)
        return form("not", self.atom)


class Update(Record):
    """`assign`, `increase`, `decrease`, `scale-up` or `scale-down`."""

    operator: str
    fluent: Fluent
    amount: Expression

    def __str__(self) -> str:
        return form(self.operator, self.fluent, expression_text(self.amount))


class When(Record):
    condition: Condition
    effects: tuple[Effect, ...]

    def __str__(self) -> str:
        return form("when", self.condition, form("and", *self.effects))


class ForEach(Record):
    variables: tuple[Parameter, ...]
    effects: tuple[Effect, ...]

    def __str__(self) -> str:
        return form("forall", form(*self.variables), form("and", *self.effects))


Effect = Change | Update | When | ForEach


def simple_effects(effects: Iterable[Effect]) -> Iterator[Change | Update]:
    """Every change and update, whatever conditions and quantifiers it is under."""
    for effect in effects:
        if isinstance(effect, When | ForEach):
            yield from simple_effects(effect.effects)
        else:
            yield effect


def with_amounts(
    effects: Iterable[Effect], new: Callable[[Expression], Expression]
) -> tuple[Effect, ...]:
    """The same effects, with the amount of each update rewritten."""
    rewritten = []
    for effect in effects:
        if isinstance(effect, When | ForEach):
            effect = replace(effect, effects=with_amounts(effect.effects, new))
        elif isinstance(effect, Update):
            effect = replace(effect, amount=new(effect.amount))
        rewritten.append(effect)
    return tuple(rewritten)
