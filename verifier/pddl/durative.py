"""Actions that take time (PDDL 2.1), and facts that change at a set time (PDDL 2.2)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import (
    And,
    Compare,
    Condition,
    Fluent,
    Parameter,
    form,
    number_text,
)
from planproof.verifier.pddl.effects import Change, Effect, Update

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Preference

DURATION = Fluent("?duration")
"""No function can have this name, so a step's duration is read like any other value."""

ELAPSED = Fluent("#t")
"""The time over which a continuous effect acts."""

START, DURING, END = MOMENTS = ("at start", "over all", "at end")


class Phases(NamedTuple):
    """What must hold as a step starts, between its ends, and as it ends.

    In the order of `MOMENTS`.
    """

    start: Condition = And()
    during: Condition = And()
    end: Condition = And()

    @property
    def parts(self) -> list[str]:
        pairs = zip(MOMENTS, self, strict=True)
        return [form(moment, part) for moment, part in pairs if part != And()]

    def __str__(self) -> str:
        parts = self.parts
        if len(parts) == 1:
            return parts[0]
        return form("and", *parts)


class Bound(NamedTuple):
    """A comparison with `DURATION` on its left, made at the start or at the end."""

    moment: str
    comparison: Compare

    def __str__(self) -> str:
        if self.moment == START:
            return str(self.comparison)
        return form(self.moment, self.comparison)


class Delayed(NamedTuple):
    """Effects at the end that depend on what held earlier.

    They apply for each choice of the variables.
    """

    variables: tuple[Parameter, ...]
    condition: Phases
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class DurativeAction:
    """A `when` among the `continuous` effects is decided at the start."""

    name: str
    parameters: tuple[Parameter, ...]
    duration: tuple[Bound, ...]
    condition: Phases
    start_effects: tuple[Effect, ...]
    end_effects: tuple[Effect, ...]
    delayed: tuple[Delayed, ...] = ()
    preferences: tuple[Preference[Phases], ...] = ()
    continuous: tuple[Effect, ...] = ()

    @property
    def effects(self) -> Iterator[Effect]:
        """All of them, whenever they happen."""
        yield from self.start_effects + self.continuous + self.end_effects
        for delayed in self.delayed:
            yield from delayed.effects


class TimedLiteral(NamedTuple):
    """An `Update` here assigns a number."""

    time: float
    effect: Change | Update

    def __str__(self) -> str:
        literal = str(self.effect).replace("(assign (", "(= (", 1)
        return form("at", number_text(self.time), literal)
