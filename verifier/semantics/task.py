"""A domain with one of its problems, and what is worked out once for all plans."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

from planproof.verifier import limits
from planproof.verifier.pddl.conditions import (
    Atom,
    Binding,
    Exists,
    Fact,
    Forall,
    Parameter,
    Signed,
    conjuncts,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Effect, Update, simple_effects
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.join import Join, witness_search

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number
    from planproof.verifier.semantics.packed import PackedTask, StripsStep

_PACKED_AFTER = 1000
_PACKED_GOALS = 2000

Rest = tuple[Binding, Sequence[Signed], Sequence[Effect]]
GroundStep = tuple[list[Fact], list[Fact], list[Fact], Rest | None]
"""The facts that a step needs, deletes and adds, and whatever else it has.

A plain tuple, for speed.
"""


class PlanningTask:
    """Only the steps that plans really use are ever grounded."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self.domain = domain
        self.problem = problem
        self.objects = {**domain.constants, **problem.objects}
        self.is_temporal = bool(
            domain.durative_actions
            or problem.timed_literals
            or domain.processes
            or domain.events
        )
        self.is_constrained = bool(
            domain.constraints
            or problem.constraints
            or domain.has_preferences
            or problem.has_preferences
        )
        self._members: dict[tuple[str, ...], dict[str, None]] = {}
        self._allowed: dict[str, list[dict[str, None]]] = {}
        self._steps: dict[Step, GroundStep] = {}
        self._steps_asked = 0
        self._joins: dict[int, tuple[Exists | Forall, Join]] = {}

    @cached_property
    def values(self) -> dict[Fact, Number]:
        """The initial values of the fluents."""
        values = {fluent: exact(value) for fluent, value in self.problem.values.items()}
        if "total-cost" in self.domain.functions:
            values.setdefault(("total-cost",), 0)
        return values

    @cached_property
    def goal_parts(self) -> tuple[frozenset[Fact], bool]:
        """The basic facts that the goal asks for outright, and whether that is all."""
        parts = list(conjuncts(self.problem.goal))
        derived = self.domain.derived
        facts = []
        for part, positive in parts:
            if positive and isinstance(part, Atom) and part.predicate not in derived:
                facts.append(part.ground({}))
        return frozenset(facts), len(facts) == len(parts)

    @cached_property
    def functions_read(self) -> frozenset[str]:
        """Those on which it may depend whether a step can run, or the goal holds."""
        domain = self.domain
        parts: list[object] = [
            self.problem.goal,
            *self.problem.constraints,
            *domain.constraints,
        ]
        for rules in domain.derived.values():
            parts += [rule.body for rule in rules]
        for action in domain.actions.values():
            parts.append(action.precondition)
            parts += [
                each.amount if isinstance(each, Update) else each
                for each in action.effects
            ]
        words = set(re.findall(r"[^\s()]+", " ".join(map(str, parts))))
        for action in domain.actions.values():
            for effect in simple_effects(action.effects):
                # It may be what gives a fluent a value that a later step increases.
                if isinstance(effect, Update) and effect.operator == "assign":
                    words.add(effect.fluent.function)
        return frozenset(words.intersection(domain.functions))

    def packed_for(self, length: int) -> PackedTask | None:
        """For a plan of this length, once so many steps are likely to repeat."""
        self._steps_asked += length
        if self._steps_asked < _PACKED_AFTER:
            return None
        return self._packed

    @cached_property
    def _packed(self) -> PackedTask | None:
        """None unless a plan's facts alone decide its verdict and its cost."""
        from planproof.verifier.semantics.packed import PackedTask

        goal, is_plain = self.goal_parts
        problem = self.problem
        if (
            self.is_constrained
            or problem.unknown
            or problem.metric
            or not is_plain
            or len(goal) > _PACKED_GOALS
        ):
            return None
        return PackedTask(
            problem.init, self.domain.static_predicates, goal, self._strips_step
        )

    def _strips_step(self, step: Step) -> StripsStep | None:
        ground = self._steps.get(step) or self.ground(step)
        if ground is None or ground[3]:
            return None
        return ground[:3]

    def members(self, types: tuple[str, ...]) -> dict[str, None]:
        """The objects of any of these types, as an ordered set."""
        if types not in self._members:
            is_subtype = self.domain.is_subtype
            fitting = set()
            for type_name in set(self.objects.values()):
                if any(is_subtype(type_name, above) for above in types):
                    fitting.add(type_name)
            self._members[types] = {
                name: None
                for name, type_name in self.objects.items()
                if type_name in fitting
            }
        return self._members[types]

    def fits(self, step: Step) -> bool:
        """Whether it names an action, with objects of the right types."""
        action = self.domain.all_actions.get(step.action)
        if action is None or len(step.args) != len(action.parameters):
            return False
        pairs = zip(step.args, action.parameters, strict=True)
        return all(arg in self.members(parameter.types) for arg, parameter in pairs)

    def combinations(self, variables: Iterable[Parameter]) -> int:
        return prod(len(self.members(variable.types)) for variable in variables)

    def join(self, quantifier: Exists | Forall) -> Join:
        # By identity, since hashing walks the whole formula. The entry keeps the
        # identity from being reused.
        entry = self._joins.get(id(quantifier))
        if entry is None:
            entry = (quantifier, witness_search(quantifier))
            self._joins[id(quantifier)] = entry
        return entry[1]

    def ground_all(self, steps: Iterable[Step]) -> list[GroundStep | None]:
        cached = self._steps.get
        ground = self.ground
        return [cached(step) or ground(step) for step in steps]

    def ground(self, step: Step) -> GroundStep | None:
        """None for a malformed step: no such action, or arguments that do not fit."""
        action, args = step
        template = self.domain.templates.get(action)
        if template is None:
            return None
        allowed = self._allowed.get(action)
        if allowed is None:
            parameters = self.domain.actions[action].parameters
            allowed = [self.members(parameter.types) for parameter in parameters]
            self._allowed[action] = allowed
        if len(args) != len(allowed) or not all(map(dict.__contains__, allowed, args)):
            return None
        rest = None
        if template.conditions or template.effects:
            binding = dict(zip(template.variables, args, strict=True))
            rest = (binding, template.conditions, template.effects)
        row = args + template.words
        ground = (
            [pick(row) for pick in template.needs],
            [pick(row) for pick in template.deletes],
            [pick(row) for pick in template.adds],
            rest,
        )
        if len(self._steps) >= limits.CACHED_STEPS:
            self._steps.clear()
        self._steps[step] = ground
        return ground
