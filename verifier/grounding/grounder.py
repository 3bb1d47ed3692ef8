"""Every step that a task allows, with what cannot change filled in."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from planproof.verifier import limits
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.grounding.formula import (
    Formula,
    Literal,
    Test,
    junction,
    leaves_of,
    negation,
)
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Compare,
    Condition,
    Equals,
    Exists,
    Expression,
    Fact,
    Forall,
    Signed,
    children,
    conjuncts,
    fluents_in,
    substitute_in,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, Effect, Update, When, simple_effects
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.semantics.join import JoinLevel, join
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN, State
from planproof.verifier.semantics.task import PlanningTask


class GroundEffect(NamedTuple):
    """`operator` is "add", "delete", or that of a numeric update."""

    guard: Formula
    operator: str
    target: Fact
    amount: Expression = 0

    @property
    def is_numeric(self) -> bool:
        return self.operator not in ("add", "delete")

    @property
    def literal(self) -> Literal | None:
        """What an add or a delete makes true."""
        if self.is_numeric:
            return None
        return Literal(self.target, self.operator == "add")


class GroundAction(NamedTuple):
    step: Step
    precondition: Formula
    effects: list[GroundEffect]


def goal_facts(domain: Domain, problem: Problem) -> frozenset[Fact]:
    """The changeable facts that the goal depends on, with the static ones filled in.

    A derived fact gives way to those that it is derived from, unless it is recursive.
    """
    grounder = Grounder(
        PlanningTask(domain, problem), Deadline(math.inf), one_way=False
    )
    return frozenset(
        leaf.fact for leaf in leaves_of(grounder.goal()) if isinstance(leaf, Literal)
    )


class Grounder:
    """With `one_way`, more facts count as static.

    They are the false ones that no action adds, and the true ones that none deletes.
    """

    def __init__(
        self, task: PlanningTask, deadline: Deadline, one_way: bool = True
    ) -> None:
        self.task = task
        self.initial = State(task)
        self.recursive: set[str] = set()
        """The changeable recursive predicates that were met. They stay literals."""
        self._domain = task.domain
        self._deadline = deadline
        self._derived: dict[tuple[Fact, bool], Formula] = {}
        self._changes: set[tuple[str, bool]] = set()
        self._assigned: set[str] = set()
        for action in task.domain.actions.values():
            for effect in simple_effects(action.effects):
                if isinstance(effect, Change):
                    self._changes.add((effect.atom.predicate, effect.value))
                    if not one_way:
                        self._changes.add((effect.atom.predicate, not effect.value))
                elif isinstance(effect, Update) and effect.operator == "assign":
                    self._assigned.add(effect.fluent.function)

    def goal(self) -> Formula:
        return self.formula(self.task.problem.goal, {})

    def actions(self, allow: Callable[[Step], bool] | None) -> list[GroundAction]:
        found: list[GroundAction] = []
        for action in self._domain.actions.values():
            for binding in self._candidates(action):
                args = tuple(binding[each.name] for each in action.parameters)
                step = Step(action.name, args)
                if allow and not allow(step):
                    continue
                precondition = self.formula(action.precondition, binding)
                if precondition in (FALSE, UNKNOWN):
                    continue
                effects = list(self._effects(action.effects, binding, TRUE))
                if not any(map(self._is_impossible, effects)):
                    found.append(GroundAction(step, precondition, effects))
                if len(found) > limits.OPERATORS:
                    raise GaveUp(
                        f"the task has more than {limits.OPERATORS:,} ground steps"
                    )
        return found

    def formula(
        self, condition: Condition, binding: Binding, positive: bool = True
    ) -> Formula:
        if isinstance(condition, Atom):
            return self._literal(condition.ground(binding), positive)
        if isinstance(condition, Equals):
            return self.initial.truth(condition, binding, positive)
        if isinstance(condition, Compare):
            return self._test(condition, binding, positive)
        if isinstance(condition, Exists | Forall):
            dual = isinstance(condition, Exists) != positive
            tests, levels = self.task.join(condition)
            return junction(
                not dual, self._branch(tests, levels, 0, 0, dict(binding), dual, {})
            )
        parts = (
            self.formula(part, binding, sign)
            for part, sign in children(condition, positive)
        )
        return junction(isinstance(condition, And) == positive, parts)

    def _is_impossible(self, effect: GroundEffect) -> bool:
        if effect.guard != TRUE or not effect.is_numeric:
            return False
        read = [fluent.ground({}) for fluent in fluents_in(effect.amount)]
        return any(map(self._is_undefined, [effect.target, *read]))

    def _is_undefined(self, fluent: Fact) -> bool:
        """Whether the fluent has no value and can never get one."""
        has_value = fluent in self.initial.values or fluent in self.initial.unknown
        return not has_value and fluent[0] not in self._assigned

    def _branch(
        self,
        tests: Sequence[Signed],
        levels: Sequence[JoinLevel],
        depth: int,
        first: int,
        binding: dict[str, str],
        dual: bool,
        known: dict[tuple[object, ...], Formula],
    ) -> Iterator[Formula]:
        """The tests so far, then the choice of objects from this level on.

        This has the shape of `State._search`.
        """
        for part, positive in tests:
            yield self.formula(part, binding, positive != dual)
        if depth == len(levels):
            return
        variable, here, _, context = levels[depth]
        key = (depth, first, *[binding[name] for name in context])
        if key not in known:
            self._deadline.left()
            rising = depth + 1 < len(levels) and levels[depth + 1].rising
            options = []
            names = islice(self.task.members(variable.types), first, None)
            for index, name in enumerate(names, first):
                binding[variable.name] = name
                start = index + 1 if rising else 0
                parts = self._branch(
                    here, levels, depth + 1, start, binding, dual, known
                )
                options.append(junction(not dual, parts))
            known[key] = junction(dual, options)
        yield known[key]

    def _literal(self, fact: Fact, positive: bool) -> Formula:
        name = fact[0]
        if name in self._domain.derived and name not in self._domain.static_predicates:
            if fact in self.initial.unknown:
                return UNKNOWN
            return self._expansion(fact, positive)
        truth = self.initial.fact(fact)
        can_rise = truth != TRUE and (name, True) in self._changes
        can_fall = truth != FALSE and (name, False) in self._changes
        if can_rise or can_fall:
            return Literal(fact, positive)
        return truth if positive else TRUE - truth

    def _expansion(self, fact: Fact, positive: bool) -> Formula:
        if self._domain.cycles[fact[0]]:
            self.recursive.add(fact[0])
            return Literal(fact, positive)
        if (fact, positive) not in self._derived:
            formula = junction(False, self._rule_bodies(fact))
            if not positive:
                formula = negation(formula)
            self._derived[fact, positive] = formula
        return self._derived[fact, positive]

    def _rule_bodies(self, fact: Fact) -> Iterator[Formula]:
        """The body of each rule whose parameters the derived fact's objects fit."""
        for parameters, body in self._domain.derived[fact[0]]:
            pairs = list(zip(parameters, fact[1:], strict=True))
            if all(name in self.task.members(each.types) for each, name in pairs):
                yield self.formula(body, {each.name: name for each, name in pairs})

    def _test(self, comparison: Compare, binding: Binding, positive: bool) -> Formula:
        left = substitute_in(comparison.left, binding)
        right = substitute_in(comparison.right, binding)
        test = Test(Compare(comparison.operator, left, right), positive)
        if any(map(self._is_undefined, test.fluents)):
            return FALSE
        if all(fluent[0] in self._domain.static_functions for fluent in test.fluents):
            return self.initial.truth(comparison, binding, positive)
        return test

    def _candidates(self, action: Action) -> Iterator[Binding]:
        """The bindings that no literal of the precondition rules out for good."""
        literals = [
            test
            for test in conjuncts(action.precondition)
            if isinstance(test[0], Atom | Equals)
        ]
        tests, levels = join(action.parameters, literals)

        def extend(
            binding: Binding, tests: Sequence[Signed], depth: int
        ) -> Iterator[Binding]:
            for part, positive in tests:
                if self.formula(part, binding, positive) == FALSE:
                    return
            if depth == len(levels):
                yield binding
                return
            self._deadline.left()
            variable, here, _, _ = levels[depth]
            for name in self.task.members(variable.types):
                yield from extend({**binding, variable.name: name}, here, depth + 1)

        return extend({}, tests, 0)

    def _effects(
        self, effects: Sequence[Effect], binding: Binding, guard: Formula
    ) -> Iterator[GroundEffect]:
        for effect in effects:
            if isinstance(effect, Change):
                operator = "add" if effect.value else "delete"
                yield GroundEffect(guard, operator, effect.atom.ground(binding))
            elif isinstance(effect, Update):
                amount = substitute_in(effect.amount, binding)
                yield GroundEffect(
                    guard, effect.operator, effect.fluent.ground(binding), amount
                )
            elif isinstance(effect, When):
                inner = junction(True, (guard, self.formula(effect.condition, binding)))
                if inner != FALSE:
                    yield from self._effects(effect.effects, binding, inner)
            else:
                self._deadline.left()
                for each in self.initial.bindings(effect.variables, binding):
                    yield from self._effects(effect.effects, each, guard)
