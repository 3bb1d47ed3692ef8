"""A planning domain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from planproof.verifier.finding import Finding
from planproof.verifier.frozen import Record, replace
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
    "processes",
    "events",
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
    """The declarations and actions that problems share.

    `types` gives each type's parents (`object` has none), and `constants` each
    constant's type.

    Derived predicates are among `predicates` too. `warnings` are the liberties that the
    reader accepted.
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
    processes: Mapping[str, Action] = {}
    events: Mapping[str, Action] = {}

    @cached_property
    def is_hybrid(self) -> bool:
        """Whether anything changes by itself or continuously, as in PDDL+."""
        flows = (action.continuous for action in self.durative_actions.values())
        return bool(self.processes or self.events or any(flows))

    def with_triggers_as_actions(self) -> Domain:
        """For analyses that ask only what can change what, and not when."""
        if not self.processes and not self.events:
            return self
        actions = dict(self.actions)
        for trigger in (*self.processes.values(), *self.events.values()):
            name = trigger.name
            while name in actions or name in self.durative_actions:
                name += "'"
            actions[name] = trigger
            if name != trigger.name:
                actions[name] = replace(trigger, name=name)
        return replace(self, actions=actions, processes={}, events={})

    @cached_property
    def all_actions(self) -> Mapping[str, Action | DurativeAction]:
        """Whatever a step can name."""
        return {**self.actions, **self.durative_actions}

    @cached_property
    def has_preferences(self) -> bool:
        if self.preferences:
            return True
        return any(action.preferences for action in self.all_actions.values())

    def is_subtype(self, type_name: str, ancestor: str) -> bool:
        """Every type is a subtype of itself and of `object`."""
        if ancestor == "object":
            return True
        if type_name in self.types and type_name not in self._ancestors:
            self._ancestors[type_name] = reachable([type_name], self.types)
        return ancestor in self._ancestors.get(type_name, ())

    def fits(self, type_name: str, parameter: Parameter) -> bool:
        """Whether an object of this type can stand for the parameter."""
        if type_name in parameter.types:
            return True
        return any(self.is_subtype(type_name, wanted) for wanted in parameter.types)

    @cached_property
    def _ancestors(self) -> dict[str, set[str]]:
        """Filled on demand: all of a deep hierarchy would take quadratic time."""
        return {}

    @cached_property
    def static_functions(self) -> frozenset[str]:
        """The functions that no action updates."""
        updated = set()
        for effect in self._effects():
            if isinstance(effect, Update):
                updated.add(effect.fluent.function)
        return frozenset(self.functions.keys() - updated)

    @cached_property
    def static_predicates(self) -> frozenset[str]:
        """The predicates that no action changes, even through derivation rules."""
        changing = set()
        for effect in self._effects():
            if isinstance(effect, Change):
                changing.add(effect.atom.predicate)
        for name in self.derived:
            for leaf in self._rule_leaves(name):
                if isinstance(leaf, Compare) and not self.is_static(leaf):
                    changing.add(name)
        static = set()
        for name in self.predicates:
            if changing.isdisjoint(reachable([name], self._uses)):
                static.add(name)
        return frozenset(static)

    def is_static(self, condition: Condition) -> bool:
        """Whether the condition has the same truth in every reachable state."""
        for leaf, _ in leaves(condition):
            if isinstance(leaf, Atom) and leaf.predicate not in self.static_predicates:
                return False
            if isinstance(leaf, Compare):
                for fluent in fluents_in(leaf.left, leaf.right):
                    if fluent.function not in self.static_functions:
                        return False
        return True

    @cached_property
    def cycles(self) -> Mapping[str, frozenset[str]]:
        """For each derived predicate, those on a cycle with it, if any."""
        below = {name: reachable(used, self._uses) for name, used in self._uses.items()}
        cycles = {}
        for name, used in below.items():
            cycles[name] = frozenset(
                other for other in used if name in below.get(other, ())
            )
        return cycles

    @cached_property
    def templates(self) -> Mapping[str, Template]:
        """The actions, prepared for quick grounding.

        Kept here so that all problems share them.
        """
        return {
            name: Template(
                action.parameters, action.precondition, action.effects, self.derived
            )
            for name, action in self.actions.items()
        }

    def _effects(self) -> Iterator[Change | Update]:
        for table in (self.all_actions, self.processes, self.events):
            for action in table.values():
                yield from simple_effects(action.effects)

    def _rule_leaves(self, predicate: str) -> Iterator[Condition]:
        for rule in self.derived[predicate]:
            for leaf, _ in leaves(rule.body):
                yield leaf

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        """For each derived predicate, the predicates in its rules."""
        uses: dict[str, set[str]] = {}
        for name in self.derived:
            uses[name] = set()
            for leaf in self._rule_leaves(name):
                if isinstance(leaf, Atom):
                    uses[name].add(leaf.predicate)
        return uses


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
