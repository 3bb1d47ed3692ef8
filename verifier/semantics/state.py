"""A state of the world, and the three-valued truth of conditions in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import TYPE_CHECKING

from planproof.verifier import limits
from planproof.verifier.finding import InputError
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
    Signed,
    children,
    form,
)
from planproof.verifier.semantics.arithmetic import COMPARISONS, Undefined, calculate
from planproof.verifier.semantics.candidates import candidates
from planproof.verifier.semantics.join import JoinLevel
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

# Kleene's logic: `and` is the minimum, `or` the maximum, and `not x` is TRUE - x.
FALSE, UNKNOWN, TRUE = 0, 1, 2


class State:
    """Starts as the task's initial state. Whoever changes it calls `changed`."""

    ahead: Mapping[Fact, Sequence[Number]] = {}
    """How fluents are about to move, where it answers for the time just after now."""

    def __init__(self, task: PlanningTask, like: State | None = None) -> None:
        self.task = task
        self.unknown: set[Fact]
        self.facts: set[Fact]
        self.values: dict[Fact, Number]
        if like:
            self.unknown = set(like.unknown)
            self.facts = set(like.facts)
            self.values = dict(like.values)
        else:
            self.unknown = set(task.problem.unknown)
            self.facts = set(task.problem.init)
            self.values = dict(task.values)
        self.facts -= self.unknown
        self._rules = task.domain.derived
        self._derived: dict[Fact, int] = {}
        self._fixpoints: dict[frozenset[str], _Fixpoint] = {}
        self._work = self._past_work = 0

    def copy(self) -> State:
        return State(self.task, self)

    def changed(self) -> None:
        self._derived.clear()
        if self._work > limits.FREE_BINDINGS:
            self._past_work += self._work - limits.FREE_BINDINGS
        self._work = 0

    def at_goal(self) -> bool:
        facts, nothing_else = self.task.goal_parts
        if not facts <= self.facts:
            return False
        return nothing_else or self.truth(self.task.problem.goal, {}) == TRUE

    def fact(self, fact: Fact) -> int:
        if fact[0] in self._rules and fact not in self.unknown:
            return self._derive(fact)
        if fact in self.facts:
            return TRUE
        if fact in self.unknown:
            return UNKNOWN
        return FALSE

    def value(self, fluent: Fact) -> Number | None:
        """None if it is unknown. Raises `Undefined` if it was never set."""
        if fluent in self.unknown:
            return None
        try:
            return self.values[fluent]
        except KeyError:
            raise Undefined(f"{form(*fluent)} has no value") from None

    def truth(
        self, condition: Condition, binding: Binding, positive: bool = True
    ) -> int:
        """The truth of the condition, or of its negation.

        The sign is carried to the leaves because a comparison with an undefined value
        is false both ways.
        """
        if isinstance(condition, Atom):
            truth = self.fact(condition.ground(binding))
            if positive:
                return truth
            return TRUE - truth
        if isinstance(condition, Not):
            return self.truth(condition.part, binding, not positive)
        if isinstance(condition, Equals):
            left = binding.get(condition.left, condition.left)
            right = binding.get(condition.right, condition.right)
            if (left == right) == positive:
                return TRUE
            return FALSE
        if isinstance(condition, Compare):
            return self.compare(condition, binding, positive)
        if isinstance(condition, Exists | Forall):
            dual = isinstance(condition, Exists) != positive
            join = self.task.join(condition)
            truth = self._all(join.tests, binding, dual)
            if truth and join.levels:
                choices = candidates(self.task, join, self.facts, self.unknown)
                found = self._search(
                    join.levels, choices, 0, 0, dict(binding), dual, {}
                )
                truth = min(truth, found)
            if dual:
                return TRUE - truth
            return truth
        if isinstance(condition, And) == positive:
            return self._all(children(condition, positive), binding, False)
        return TRUE - self._all(children(condition, not positive), binding, True)

    def bindings(
        self, variables: Sequence[Parameter], outer: Binding
    ) -> Iterator[Binding]:
        """Every way to extend the binding to these variables."""
        names = [variable.name for variable in variables]
        choices = [self.task.members(variable.types) for variable in variables]
        self._spend(prod(map(len, choices)))
        return (
            {**outer, **dict(zip(names, objects, strict=True))}
            for objects in product(*choices)
        )

    def _all(self, tests: Sequence[Signed], binding: Binding, dual: bool) -> int:
        """Whether all tests hold; if `dual`, whether all of their negations fail."""
        least = TRUE
        for part, positive in tests:
            truth = self.truth(part, binding, positive != dual)
            if dual:
                truth = TRUE - truth
            if truth < least:
                if truth == FALSE:
                    return FALSE
                least = truth
        return least

    def _search(
        self,
        levels: Sequence[JoinLevel],
        choices: Sequence[Iterable[str]],
        depth: int,
        first: int,
        binding: dict[str, str],
        dual: bool,
        known: dict[tuple[object, ...], int],
    ) -> int:
        variable, tests, _, context = levels[depth]
        key = (depth, first, *[binding[name] for name in context])
        if key in known:
            return known[key]
        best = FALSE
        index = first
        for index, name in enumerate(islice(choices[depth], first, None), first):
            binding[variable.name] = name
            truth = self._all(tests, binding, dual)
            if truth > best and depth + 1 < len(levels):
                start = index + 1 if levels[depth + 1].rising else 0
                deeper = self._search(
                    levels, choices, depth + 1, start, binding, dual, known
                )
                truth = min(truth, deeper)
            if truth > best:
                best = truth
                if best == TRUE:
                    break
        self._spend(index + 1 - first)
        if len(context) < depth:
            known[key] = best
        return best

    def compare(self, comparison: Compare, binding: Binding, positive: bool) -> int:
        try:
            left = calculate(comparison.left, binding, self.value)
            right = calculate(comparison.right, binding, self.value)
        except Undefined:
            return FALSE
        if left is None or right is None:
            return UNKNOWN
        if COMPARISONS[comparison.operator](left, right) == positive:
            return TRUE
        return FALSE

    def afford(self, bindings: int) -> None:
        """Refuse in advance more combinations of objects than the limits leave."""
        if self._work + bindings > limits.BINDINGS:
            extent = f"{limits.BINDINGS:,} combinations of objects in one state"
        elif self._past_work > limits.PLAN_BINDINGS:
            extent = f"{limits.PLAN_BINDINGS:,} combinations of objects over the plan"
        else:
            return
        message = f"quantifiers range over more than {extent}"
        fix = "give their variables narrower types"
        raise InputError.of("too-much-work", message, fix=fix)

    def _spend(self, bindings: int) -> None:
        self.afford(bindings)
        self._work += bindings

    def _derive(self, fact: Fact) -> int:
        """Derived facts are worked out when asked for.

        Recursive ones rise from false to a fixed point.
        """
        if fact in self._derived:
            return self._derived[fact]
        cycle = self.task.domain.cycles[fact[0]]
        if not cycle:
            self._derived[fact] = self._by_rules(fact)
        elif cycle in self._fixpoints:
            return self._fixpoints[cycle].read(fact)
        else:
            fixpoint = self._fixpoints[cycle] = _Fixpoint(fact)
            while fixpoint.pending:
                fixpoint.settle(self._by_rules(fixpoint.take()))
            self._derived.update(self._fixpoints.pop(cycle).truths)
        return self._derived[fact]

    def _by_rules(self, fact: Fact) -> int:
        best = FALSE
        for parameters, body in self._rules[fact[0]]:
            binding = {}
            for parameter, name in zip(parameters, fact[1:], strict=True):
                if name not in self.task.members(parameter.types):
                    break
                binding[parameter.name] = name
            else:
                best = max(best, self.truth(body, binding))
                if best == TRUE:
                    break
        return best


class _Fixpoint:
    """A work list for mutually recursive facts.

    One is evaluated again when a fact that it read has risen.
    """

    def __init__(self, fact: Fact) -> None:
        self.truths = {fact: FALSE}
        self.pending = {fact: None}
        self._current = fact
        self._readers: dict[Fact, set[Fact]] = defaultdict(set)

    def take(self) -> Fact:
        self._current, _ = self.pending.popitem()
        return self._current

    def read(self, fact: Fact) -> int:
        if fact not in self.truths:
            self.truths[fact] = FALSE
            self.pending[fact] = None
        self._readers[fact].add(self._current)
        return self.truths[fact]

    def settle(self, truth: int) -> None:
        if truth > self.truths[self._current]:
            self.truths[self._current] = truth
            for reader in self._readers[self._current]:
                if self.truths[reader] < TRUE:
                    self.pending[reader] = None
