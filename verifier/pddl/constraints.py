"""Trajectory constraints and preferences (PDDL3)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from planproof.verifier.pddl.conditions import (
    Condition,
    Parameter,
    form,
    number_text,
    quantified,
)

OPERATORS = {
    "at end": (0, 1),
    "always": (0, 1),
    "sometime": (0, 1),
    "at-most-once": (0, 1),
    "sometime-after": (0, 2),
    "sometime-before": (0, 2),
    "within": (1, 1),
    "always-within": (1, 2),
    "hold-after": (1, 1),
    "hold-during": (2, 1),
}
"""How many times, and then how many conditions, each takes."""

Body = TypeVar("Body", covariant=True)


class Constraint(NamedTuple):
    """Something about the states that a plan passes through.

    It applies for each choice of the variables.
    """

    operator: str
    times: tuple[float, ...]
    conditions: tuple[Condition, ...]
    variables: tuple[Parameter, ...] = ()

    def __str__(self) -> str:
        text = form(self.operator, *map(number_text, self.times), *self.conditions)
        return quantified(self.variables, text)


class Trajectory(NamedTuple):
    """Constraints that are preferred together.

    They count as one violation however many fail.
    """

    parts: tuple[Constraint, ...]

    def __str__(self) -> str:
        if len(self.parts) == 1:
            return str(self.parts[0])
        return form("and", *self.parts)


@dataclass(frozen=True)
class Preference(Generic[Body]):
    """A body that should hold, but need not.

    Each choice of the variables for which it fails adds one to `(is-violated name)`.
    """

    name: str | None
    variables: tuple[Parameter, ...]
    body: Body

    def __str__(self) -> str:
        if not self.name:
            return quantified(self.variables, form("preference", self.body))
        return quantified(self.variables, form("preference", self.name, self.body))
