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

    `symbols` are whole predicates and functions. They stand in where following single
    facts would take too long: under a recursive derived predicate, or a quantifier over
    more than `tuples` tuples.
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
        if isinstance(condition, Equals):
            return
        if isinstance(condition, Compare):
            for fluent in fluents_in(condition.left, condition.right):
                self.fluents[fluent.ground(binding)] = None
        elif isinstance(condition, Atom):
            self._add_atom(state, condition, binding)
        elif isinstance(condition, Exists | Forall):
            self._add_quantifier(state, condition, binding, positive)
        else:
            parts = children(condition, positive)
            cases = [(part, binding, sign) for part, sign in parts]
            conjunction = isinstance(condition, And) == positive
            for case in _deciding(state, cases, conjunction):
                self.add(state, *case)

    def _add_atom(self, state: State, atom: Atom, binding: Binding) -> None:
        domain = state.task.domain
        if atom.predicate in domain.static_predicates:
            return
        if atom.predicate not in domain.derived:
            self.facts[atom.ground(binding)] = None
        elif domain.cycles[atom.predicate]:
            self.symbols.update(symbols_in(domain, [atom]))
        else:
            cases = list(_rules(state, atom.ground(binding)))
            for case in _deciding(state, cases, conjunction=False):
                self.add(state, *case)

    def _add_quantifier(
        self,
        state: State,
        quantifier: Exists | Forall,
        binding: Binding,
        positive: bool,
    ) -> None:
        task = state.task
        choices = [task.members(variable.types) for variable in quantifier.variables]
        tuples = prod(map(len, choices))
        if tuples > self.tuples:
            self.symbols.update(symbols_in(task.domain, [quantifier]))
            return
        names = [variable.name for variable in quantifier.variables]
        cases: list[Case] = []
        for row in product(*choices):
            chosen = dict(zip(names, row, strict=True))
            cases.append((quantifier.body, {**binding, **chosen}, positive))
        # Nested quantifiers multiply, so they share one allowance.
        inner = self._replace(tuples=self.tuples // max(tuples, 1))
        conjunction = isinstance(quantifier, Forall) == positive
        for case in _deciding(state, cases, conjunction):
            inner.add(state, *case)


def _deciding(state: State, cases: list[Case], conjunction: bool) -> list[Case]:
    """One true case decides a disjunction, and one false case a conjunction.

    Otherwise all count.
    """
    if len(cases) == 1:
        return cases
    decisive = FALSE if conjunction else TRUE
    for case in cases:
        if state.truth(*case) == decisive:
            return [case]
    return cases


def _rules(state: State, fact: Fact) -> Iterator[Case]:
    members = state.task.members
    for parameters, body in state.task.domain.derived[fact[0]]:
        pairs = list(zip(parameters, fact[1:], strict=True))
        if all(name in members(parameter.types) for parameter, name in pairs):
            yield body, {parameter.name: name for parameter, name in pairs}, True


def symbols_in(domain: Domain, conditions: Iterable[Condition]) -> set[str]:
    """The predicates and functions that the conditions read, even through rules."""
    symbols: set[str] = set()
    pending = list(conditions)
    while pending:
        for leaf, _ in leaves(pending.pop()):
            if isinstance(leaf, Compare):
                for fluent in fluents_in(leaf.left, leaf.right):
                    symbols.add(fluent.function)
            elif isinstance(leaf, Atom) and leaf.predicate not in symbols:
                symbols.add(leaf.predicate)
                for rule in domain.derived.get(leaf.predicate, ()):
                    pending.append(rule.body)
    return symbols
