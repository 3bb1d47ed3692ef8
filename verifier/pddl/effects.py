"""What an action does. `str()` of each effect is PDDL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .conditions import Atom, Condition, Expression, Fluent, Parameter, expression_text, form


@dataclass(frozen=True)
class Change:
    """Make an atom true (an add) or false (a delete)."""

    atom: Atom
    value: bool

    def __str__(self) -> str:
        return str(self.atom) if self.value else form("not", self.atom)


@dataclass(frozen=True)
class Update:
    """`assign`, `increase`, `decrease`, `scale-up` or `scale-down`."""

    operator: str
    fluent: Fluent
    amount: Expression

    def __str__(self) -> str:
        return form(self.operator, self.fluent, expression_text(self.amount))


@dataclass(frozen=True)
class When:
    condition: Condition
    effects: tuple[Effect, ...]

    def __str__(self) -> str:
        return form("when", self.condition, form("and", *self.effects))


@dataclass(frozen=True)
class ForEach:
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
