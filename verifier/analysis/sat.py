"""Conditions over a fixed set of objects, as formulas for a SAT solver."""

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
    """A formula is a literal, and its negation is the negative.

    Equal formulas get the same literal.
    """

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
            whole = self.variable(parts)
            self._solver.add_clause([whole, *[-part for part in parts]])
            for part in parts:
                self._solver.add_clause([-whole, part])
        return self._literals[parts]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of([-literal for literal in literals])

    def at_most_one(self, literals: Sequence[int]) -> int:
        some = FALSE
        clashes = []
        for literal in literals:
            clashes.append(self.all_of((some, literal)))
            some = self.any_of((some, literal))
        return -self.any_of(clashes)

    def can_hold(self, *literals: int, conflicts: int = _CONFLICTS) -> bool | None:
        """None if the search gave up, after that many conflicts."""
        self._solver.conf_budget(conflicts)
        # Without `expect_interrupt`, the solver turns Ctrl-C into an error of its own.
        answer: bool | None = self._solver.solve_limited(
            assumptions=list(literals), expect_interrupt=True
        )
        return answer

    def unsatisfiable_core(self) -> set[int]:
        """After `can_hold` said no: those of its literals that the proof used."""
        return set(self._solver.get_core() or ())

    def conflicts_so_far(self) -> int:
        return int(self._solver.accum_stats()["conflicts"])

    def fewest(self, literals: Sequence[int], variables: Iterable[int]) -> set[int]:
        """Variables that are true in a model of the literals, with none to spare."""
        fixed = list(literals)
        true = set()
        for variable in variables:
            if self.can_hold(*fixed, -variable):
                fixed.append(-variable)
            else:
                true.add(variable)
        return true


class AnyState:
    """A state of which nothing is known, or the state after some effects in another.

    Each object may be absent, so that every smaller set of them is covered too. A
    comparison or a recursive predicate is a variable of its own, so a model may be
    spurious.
    """

    def __init__(
        self, logic: Logic, task: PlanningTask, before: AnyState | None = None
    ) -> None:
        self._logic = logic
        self._task = task
        self._before = before
        self.facts: dict[Fact, int] = {}
        """The basic facts that were asked about.

        After effects, those that may have changed.
        """
        self.updated: set[Fact] = set()
        self.read: set[Fact] = set()
        """The facts and fluents that conditions have mentioned.

        Whoever wants to know clears it.
        """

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
            left = binding.get(condition.left, condition.left)
            right = binding.get(condition.right, condition.right)
            return TRUE if left == right else FALSE
        if isinstance(condition, Compare):
            return self._comparison(condition, binding)
        if isinstance(condition, Exists | Forall):
            return self._quantified(condition, binding)
        parts = []
        for part, positive in children(condition):
            literal = self.truth(part, binding)
            parts.append(literal if positive else -literal)
        if isinstance(condition, And):
            return logic.all_of(parts)
        return logic.any_of(parts)

    def _comparison(self, comparison: Compare, binding: Binding) -> int:
        """The same variable as in the state before, unless a fluent was updated."""
        operands = fluents_in(comparison.left, comparison.right)
        fluents = {fluent.ground(binding) for fluent in operands}
        self.read |= fluents
        state = self if fluents & self.updated else None
        return self._logic.variable((state, substitute(comparison, binding)))

    def _quantified(self, condition: Exists | Forall, binding: Binding) -> int:
        """A universal condition holds where there is no witness against it."""
        sign = 1 if isinstance(condition, Exists) else -1
        witnesses = []
        for present, each in self._bindings(condition.variables, binding):
            body = self.truth(condition.body, each)
            witnesses.append(self._logic.all_of((present, sign * body)))
        return sign * self._logic.any_of(witnesses)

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
        bodies = []
        for parameters, body in domain.derived[fact[0]]:
            pairs = list(zip(parameters, fact[1:], strict=True))
            if all(name in self._task.members(each.types) for each, name in pairs):
                binding = {each.name: name for each, name in pairs}
                bodies.append(self.truth(body, binding))
        return self._logic.any_of(bodies)

    def after(self, effects: Sequence[Effect], binding: Binding) -> AnyState:
        logic = self._logic
        later = AnyState(logic, self._task, self)
        guards: dict[Fact, tuple[list[int], list[int]]] = {}
        self._collect(effects, binding, TRUE, guards, later.updated)
        for fact, (deletes, adds) in guards.items():
            survives = logic.all_of([self._fact(fact), -logic.any_of(deletes)])
            later.facts[fact] = logic.any_of([*adds, survives])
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
                deletes, adds = guards.setdefault(effect.atom.ground(binding), ([], []))
                if effect.value:
                    adds.append(guard)
                else:
                    deletes.append(guard)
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
                for present, each in self._bindings(effect.variables, binding):
                    inner = self._logic.all_of((guard, present))
                    self._collect(effect.effects, each, inner, guards, updated)
