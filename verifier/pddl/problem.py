"""A planning problem, and the steps of a plan for it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from planproof.verifier.finding import Finding
from planproof.verifier.frozen import Record
from planproof.verifier.pddl.conditions import (
    Condition,
    Expression,
    Fact,
    expression_text,
    form,
)

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Constraint, Preference, Trajectory
    from planproof.verifier.pddl.domain import Domain
    from planproof.verifier.pddl.durative import TimedLiteral


class Metric(NamedTuple):
    direction: str
    expression: Expression

    def __str__(self) -> str:
        return form(":metric", self.direction, expression_text(self.expression))


class Problem(Record, uncompared=("warnings",), unhashed=("objects", "values")):
    """`objects` gives each object's type, and leaves out the domain's constants.

    A fact in `unknown` is neither true nor false, even if it is in `init`; a fluent
    there has a value that nobody knows. Every other fact outside `init` is false.
    `goal` and `constraints` are hard; the preferences written among them are
    `soft_goals` and `preferences`.
    """

    name: str
    domain_name: str
    objects: Mapping[str, str]
    init: frozenset[Fact]
    values: Mapping[Fact, float]
    goal: Condition
    unknown: frozenset[Fact] = frozenset()
    metric: Metric | None = None
    warnings: tuple[Finding, ...] = ()
    timed_literals: tuple[TimedLiteral, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    preferences: tuple[Preference[Trajectory], ...] = ()
    soft_goals: tuple[Preference[Condition], ...] = ()

    @property
    def has_preferences(self) -> bool:
        return bool(self.preferences or self.soft_goals)

    def preference_names(self, domain: Domain) -> set[str]:
        """Those that `is-violated` can count."""
        preferences: list[Preference[object]] = [*self.soft_goals, *self.preferences]
        preferences += domain.preferences
        for action in domain.all_actions.values():
            preferences += action.preferences
        return {each.name for each in preferences if each.name}

    def __getstate__(self) -> dict[str, Any]:
        # An approved problem holds read-only views, which cannot be pickled or copied
        # as they are.
        return {
            **vars(self),
            "objects": dict(self.objects),
            "values": dict(self.values),
        }


class Step(NamedTuple):
    action: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.args))})"
