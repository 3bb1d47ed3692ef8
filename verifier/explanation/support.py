"""The basic facts and fluents that a condition's truth rests on in one state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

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
    children,
    fluents_in,
    leaves,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.semantics.state import FALSE, TRUE, State

Case = tuple[Condition, Binding, bool]


class Support(NamedTuple):
    """While these stay as they are, so does the condition's truth.

    `symbols` are whole predicates and functions. They stand in where following single facts would take too
    long: under a recursive derived predicate, or a quantifier over more than `tuples` tuples.
    """

    facts: dict[Fact, None]
    fluents: dict[Fact, None]
    symbols: set[str]
    tuples: int

    @classmethod
    def empty(cls, tuples: int = 10_000) -> Support:
        return cls({}, {}, set(), tuples)

    def add(
        self,
        state: State,
        condition: Condition,
        binding: Binding,
        positive: bool = True,
    ) -> None:
        domain = state.task.domain
        if isinstance(condition, Equals):
            return
        if isinstance(condition, Compare):
            fluents = fluents_in(condition.left, condition.right)
            self.fluents.update((fluent.ground(binding), None) for fluent in fluents)
        elif isinstance(condition, Atom):
            if condition.predicate in domain.static_predicates:
                return
            if condition.predicate not in domain.derived:
                self.facts[condition.ground(binding)] = None
            elif domain.cycles[condition.predicate]:
                self.symbols.update(symbols_in(domain, [condition]))
            else:
                fact = condition.ground(binding)
                self._add_cases(state, list(_rules(state, fact)), TRUE)
        elif isinstance(condition, Exists | Forall):
            choices = [
                state.task.members(variable.types) for variable in condition.variables
            ]
            if (tuples := prod(map(len, choices))) > self.tuples:
                self.symbols.update(symbols_in(domain, [condition]))
                return
            names = [variable.name for variable in condition.variables]
            bindings = (
                {**binding, **dict(zip(names, row, strict=True))}
                for row in product(*choices)
            )
            cases: list[Case] = [
                (condition.body, inner, positive) for inner in bindings
            ]
            # Nested quantifiers multiply, so they share one allowance.
            inner = self._replace(tuples=self.tuples // max(tuples, 1))
            inner._add_cases(
                state,
                cases,
                FALSE if isinstance(condition, Forall) == positive else TRUE,
            )
        else:
            cases = [
                (part, binding, sign) for part, sign in children(condition, positive)
            ]
            self._add_cases(
                state, cases, FALSE if isinstance(condition, And) == positive else TRUE
            )

    def _add_cases(self, state: State, cases: list[Case], decisive: int) -> None:
        """One true case decides a disjunction, and one false case a conjunction. Otherwise all count."""
        deciding = next(
            (
                case
                for case in cases
                if len(cases) == 1 or state.truth(*case) == decisive
            ),
            None,
        )
        for case in [deciding] if deciding else cases:
            self.add(state, *case)


def _rules(state: State, fact: Fact) -> Iterator[Case]:
    for parameters, body in state.task.domain.derived[fact[0]]:
        pairs = list(zip(parameters, fact[1:], strict=True))
        if all(
            name in state.task.members(parameter.types) for parameter, name in pairs
        ):
            yield body, {parameter.name: name for parameter, name in pairs}, True


def symbols_in(domain: Domain, conditions: Iterable[Condition]) -> set[str]:
    """The predicates and functions that the conditions read, directly or through derived predicates."""
    symbols: set[str] = set()
    pending = list(conditions)
    while pending:
        for leaf, _ in leaves(pending.pop()):
            if isinstance(leaf, Compare):
                symbols.update(
                    fluent.function for fluent in fluents_in(leaf.left, leaf.right)
                )
            elif isinstance(leaf, Atom) and leaf.predicate not in symbols:
                symbols.add(leaf.predicate)
                pending += [
                    rule.body for rule in domain.derived.get(leaf.predicate, ())
                ]
    return symbols
