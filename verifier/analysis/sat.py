"""Conditions over a fixed set of objects, as propositional formulas for a SAT solver."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from pysat.solvers import Minisat22

from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Compare,
    Condition,
    Equals,
    Exists,
    Fact,
    Forall,
    Not,
    Parameter,
    children,
    fluents_in,
    substitute,
)
from planproof.verifier.pddl.effects import Change, Effect, Update, When
from planproof.verifier.semantics.task import PlanningTask

TRUE, FALSE = 1, -1
_CONFLICTS = 20_000


class Logic:
    """A formula is a literal, and its negation is the negative. Equal formulas get the same literal."""

    def __init__(self) -> None:
        self._solver = Minisat22(bootstrap_with=[[TRUE]])
        self._literals: dict[object, int] = {None: TRUE}

    def variable(self, key: object) -> int:
        return self._literals.setdefault(key, len(self._literals) + 1)

    def all_of(self, literals: Iterable[int]) -> int:
        parts = frozenset(literals) - {TRUE}
        if FALSE in parts:
            return FALSE
        if len(parts) < 2:
            return next(iter(parts), TRUE)
        if parts not in self._literals:
            whole, add = self.variable(parts), self._solver.add_clause
            add([whole, *[-part for part in parts]])
            for part in parts:
                add([-whole, part])
        return self._literals[parts]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of([-literal for literal in literals])

    def at_most_one(self, literals: Sequence[int]) -> int:
        some, clashes = FALSE, []
        for literal in literals:
            clashes.append(self.all_of((some, literal)))
            some = self.any_of((some, literal))
        return -self.any_of(clashes)

    def can_hold(self, *literals: int) -> bool | None:
        """None if the search gave up."""
        self._solver.conf_budget(_CONFLICTS)
        answer: bool | None = self._solver.solve_limited(assumptions=list(literals))
        return answer

    def fewest(self, literals: Sequence[int], variables: Iterable[int]) -> set[int]:
        """Variables that are true in a model of the literals, none of which could be left out."""
        fixed, true = list(literals), set()
        for variable in variables:
            if self.can_hold(*fixed, -variable):
                fixed.append(-variable)
            else:
                true.add(variable)
        return true


class AnyState:
    """A state of which nothing is known, or the state after some effects in another.

    Each object may be absent, so that every smaller set of them is covered too. A comparison or a recursive
    predicate is a variable of its own, so a model may be spurious.
    """

    def __init__(
        self, logic: Logic, task: PlanningTask, before: AnyState | None = None
    ) -> None:
        self._logic, self._task, self._before = logic, task, before
        self.facts: dict[Fact, int] = {}
        """The basic facts that were asked about; after effects, those that may have changed."""
        self.updated: set[Fact] = set()
        self.read: set[Fact] = set()
        """The facts and fluents that conditions have mentioned. Whoever wants to know clears it."""

    def present(self, names: Iterable[str]) -> int:
        """That these objects all exist. Constants always do."""
        optional = self._task.problem.objects
        return self._logic.all_of(
            [self._logic.variable(name) for name in names if name in optional]
        )

    def _bindings(
        self, variables: Sequence[Parameter], outer: Binding
    ) -> list[tuple[int, Binding]]:
        names = [variable.name for variable in variables]
        rows = product(*(self._task.members(variable.types) for variable in variables))
        return [
            (self.present(row), {**outer, **dict(zip(names, row, strict=True))})
            for row in rows
        ]

    def truth(self, condition: Condition, binding: Binding) -> int:
        logic = self._logic
        if isinstance(condition, Atom):
            return self._fact(condition.ground(binding))
        if isinstance(condition, Not):
            return -self.truth(condition.part, binding)
        if isinstance(condition, Equals):
            left, right = condition.left, condition.right
            return (
                TRUE if binding.get(left, left) == binding.get(right, right) else FALSE
            )
        if isinstance(condition, Compare):
            fluents = {
                fluent.ground(binding)
                for fluent in fluents_in(condition.left, condition.right)
            }
            self.read |= fluents
            return logic.variable(
                (
                    self if fluents & self.updated else None,
                    substitute(condition, binding),
                )
            )
        if isinstance(condition, Exists | Forall):
            way = 1 if isinstance(condition, Exists) else -1
            cases = self._bindings(condition.variables, binding)
            witnesses = [
                logic.all_of((there, way * self.truth(condition.body, each)))
                for there, each in cases
            ]
            return way * logic.any_of(witnesses)
        parts = [
            self.truth(part, binding) * (1 if sign else -1)
            for part, sign in children(condition)
        ]
        return (
            logic.all_of(parts) if isinstance(condition, And) else logic.any_of(parts)
        )

    def _fact(self, fact: Fact) -> int:
        domain = self._task.domain
        if fact[0] not in domain.derived:
            self.read.add(fact)
            if fact not in self.facts:
                if self._before:
                    return self._before._fact(fact)
                self.facts[fact] = self._logic.variable(fact)
            return self.facts[fact]
        if domain.cycles[fact[0]]:
            self.read.add(())
            return self._logic.variable((self, fact))
        return self._logic.any_of(
            self.truth(
                body,
                {p.name: name for p, name in zip(parameters, fact[1:], strict=True)},
            )
            for parameters, body in domain.derived[fact[0]]
            if all(
                name in self._task.members(p.types)
                for p, name in zip(parameters, fact[1:], strict=True)
            )
        )

    def after(self, effects: Sequence[Effect], binding: Binding) -> AnyState:
        later, logic = AnyState(self._logic, self._task, self), self._logic
        guards: dict[Fact, tuple[list[int], list[int]]] = {}
        self._collect(effects, binding, TRUE, guards, later.updated)
        for fact, (deletes, adds) in guards.items():
            later.facts[fact] = logic.any_of(
                [*adds, logic.all_of([self._fact(fact), -logic.any_of(deletes)])]
            )
        return later

    def _collect(
        self,
        effects: Sequence[Effect],
        binding: Mapping[str, str],
        guard: int,
        guards: dict[Fact, tuple[list[int], list[int]]],
        updated: set[Fact],
    ) -> None:
        for effect in effects:
            if isinstance(effect, Change):
                guards.setdefault(effect.atom.ground(binding), ([], []))[
                    effect.value
                ].append(guard)
            elif isinstance(effect, Update):
                updated.add(effect.fluent.ground(binding))
                self.read.update(
                    each.ground(binding)
                    for each in fluents_in(effect.fluent, effect.amount)
                )
            elif isinstance(effect, When):
                inner = self._logic.all_of(
                    (guard, self.truth(effect.condition, binding))
                )
                self._collect(effect.effects, binding, inner, guards, updated)
            else:
                for there, each in self._bindings(effect.variables, binding):
                    self._collect(
                        effect.effects,
                        each,
                        self._logic.all_of((guard, there)),
                        guards,
                        updated,
                    )
