"""A planning domain."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from planproof.verifier.finding import Finding
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Condition,
    Parameter,
    fluents_in,
    form,
    leaves,
)
from planproof.verifier.pddl.effects import Change, Effect, Update, simple_effects
from planproof.verifier.pddl.template import Template
from planproof.verifier.record import Record

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Constraint, Preference, Trajectory
    from planproof.verifier.pddl.durative import DurativeAction

Vertex = TypeVar("Vertex")
_TABLES = (
    "types",
    "constants",
    "predicates",
    "functions",
    "actions",
    "derived",
    "durative_actions",
)


class Signature(NamedTuple):
    """The declaration of a predicate or a function."""

    name: str
    parameters: tuple[Parameter, ...]

    def __str__(self) -> str:
        return form(self.name, *self.parameters)


class Rule(NamedTuple):
    """One way for a derived predicate to hold."""

    parameters: tuple[Parameter, ...]
    body: Condition


class Action(Record):
    name: str
    parameters: tuple[Parameter, ...]
    precondition: Condition
    effects: tuple[Effect, ...]
    preferences: tuple[Preference[Condition], ...] = ()


class Domain(Record, uncompared=("warnings",), unhashed=_TABLES):
    """`types` gives each type's parents (`object` has none), and `constants` each constant's type.

    Derived predicates are among `predicates` too. `warnings` are the liberties that the reader accepted.
    """

    name: str
    requirements: frozenset[str]
    types: Mapping[str, tuple[str, ...]]
    constants: Mapping[str, str]
    predicates: Mapping[str, Signature]
    functions: Mapping[str, Signature]
    actions: Mapping[str, Action]
    derived: Mapping[str, tuple[Rule, ...]]
    warnings: tuple[Finding, ...] = ()
    durative_actions: Mapping[str, DurativeAction] = {}
    constraints: tuple[Constraint, ...] = ()
    preferences: tuple[Preference[Trajectory], ...] = ()

    @cached_property
    def all_actions(self) -> Mapping[str, Action | DurativeAction]:
        """Whatever a step can name."""
        return {**self.actions, **self.durative_actions}

    @cached_property
    def has_preferences(self) -> bool:
        return bool(self.preferences) or any(
            action.preferences for action in self.all_actions.values()
        )

    def is_subtype(self, type_name: str, ancestor: str) -> bool:
        """Every type is a subtype of itself and of `object`."""
        if ancestor == "object":
            return True
        if type_name in self.types and type_name not in self._ancestors:
            self._ancestors[type_name] = reachable([type_name], self.types)
        return ancestor in self._ancestors.get(type_name, ())

    def fits(self, type_name: str, parameter: Parameter) -> bool:
        """Whether an object of this type can stand for the parameter."""
        return type_name in parameter.types or any(
            self.is_subtype(type_name, t) for t in parameter.types
        )

    @cached_property
    def _ancestors(self) -> dict[str, set[str]]:
        """Filled on demand: all of a deep hierarchy would take quadratic time."""
        return {}

    @cached_property
    def static_functions(self) -> frozenset[str]:
        """The functions that no action updates."""
        updated = {
            effect.fluent.function
            for effect in self._effects
            if isinstance(effect, Update)
        }
        return frozenset(self.functions.keys() - updated)

    @cached_property
    def static_predicates(self) -> frozenset[str]:
        """The predicates that no action changes, directly or through what they are derived from."""
        changing = {
            effect.atom.predicate
            for effect in self._effects
            if isinstance(effect, Change)
        }
        for name, rules in self.derived.items():
            for leaf, _ in (leaf for rule in rules for leaf in leaves(rule.body)):
                if isinstance(leaf, Compare) and not self.is_static(leaf):
                    changing.add(name)
        return frozenset(
            name
            for name in self.predicates
            if not reachable([name], self._uses) & changing
        )

    def is_static(self, condition: Condition) -> bool:
        """Whether the condition has the same truth in every state that a plan can reach."""
        for leaf, _ in leaves(condition):
            if isinstance(leaf, Atom) and leaf.predicate not in self.static_predicates:
                return False
            if isinstance(leaf, Compare) and any(
                fluent.function not in self.static_functions
                for fluent in fluents_in(leaf.left, leaf.right)
            ):
                return False
        return True

    @cached_property
    def cycles(self) -> Mapping[str, frozenset[str]]:
        """For each derived predicate, those on a cycle with it: none if it is not recursive."""
        below = {name: reachable(used, self._uses) for name, used in self._uses.items()}
        return {
            name: frozenset(n for n in below[name] if name in below.get(n, ()))
            for name in below
        }

    @cached_property
    def templates(self) -> Mapping[str, Template]:
        """The actions, prepared for quick grounding. Kept here so that all problems share them."""
        return {
            name: Template(
                action.parameters, action.precondition, action.effects, self.derived
            )
            for name, action in self.actions.items()
        }

    @property
    def _effects(self) -> Iterable[Change | Update]:
        return simple_effects(
            effect for action in self.all_actions.values() for effect in action.effects
        )

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        return {
            name: {
                leaf.predicate
                for rule in rules
                for leaf, _ in leaves(rule.body)
                if isinstance(leaf, Atom)
            }
            for name, rules in self.derived.items()
        }


def reachable(
    start: Iterable[Vertex], edges: Mapping[Vertex, Iterable[Vertex]]
) -> set[Vertex]:
    """The start and all that the edges lead to from it."""
    seen = set(start)
    pending = list(seen)
    while pending:
        found = set(edges.get(pending.pop(), ())) - seen
        seen |= found
        pending += found
    return seen
