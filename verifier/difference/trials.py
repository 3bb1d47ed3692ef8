"""Small made-up problems, on which two versions of an action may act differently."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

from planproof.verifier.analysis.action_parts import conditions_of, precondition
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Condition,
    Fact,
    leaves,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.durative import DurativeAction, TimedLiteral
from planproof.verifier.pddl.effects import Change, simple_effects
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.semantics.task import PlanningTask

MADE_UP = "made-up"
_VALUES = (1, 0, 7, 1000)


class ActionPair(NamedTuple):
    """Either may have no partner. `partners` leads from the candidate's parameters."""

    candidate: Action | DurativeAction | None
    reference: Action | DurativeAction | None
    partners: Mapping[str, str]


class DomainPair(NamedTuple):
    """`symbols` leads from the candidate's own predicates and types to the reference's."""

    reference: Domain
    candidate: Domain
    symbols: Mapping[str, str]
    pairs: Sequence[ActionPair]

    def for_candidate(self, problem: Problem) -> Problem:
        """The reference's problem in the candidate's names."""
        back = {theirs: ours for ours, theirs in self.symbols.items()}

        def renamed(fact: Fact) -> Fact:
            return tuple(back.get(word, word) for word in fact)

        literals = []
        for time, effect in problem.timed_literals:
            if isinstance(effect, Change):
                name, *args = renamed(effect.atom.ground({}))
                effect = Change(Atom(name, tuple(args)), effect.value)
            literals.append(TimedLiteral(time, effect))
        return replace(
            problem,
            objects={
                name: back.get(kind, kind) for name, kind in problem.objects.items()
            },
            init=frozenset(map(renamed, problem.init)),
            values={renamed(fluent): value for fluent, value in problem.values.items()},
            timed_literals=tuple(literals),
        )


class MadeUpCase(NamedTuple):
    """A made-up problem, with the reference's step and the candidate's to try on it."""

    problem: Problem
    steps: tuple[Step | None, Step | None]
    mentioned: Sequence[Fact]
    is_timed: bool


def trials(domains: DomainPair) -> Iterator[MadeUpCase]:
    """The plainest first: an object for each parameter, of the parameter's type."""
    for pair in domains.pairs:
        yield from _trials_with(domains, pair, _types(domains, pair), {})
    for pair in domains.pairs:
        types = _types(domains, pair)
        for one, other in combinations(types, 2):
            if types[one] == types[other]:
                yield from _trials_with(domains, pair, types, {other: one})
        for name, kind in product(types, domains.reference.types):
            is_related = domains.reference.is_subtype(kind, types[name]) or any(
                domains.reference.is_subtype(kind, parent)
                for parent in domains.reference.types.get(types[name], ())
            )
            if kind != types[name] and is_related:
                yield from _trials_with(domains, pair, types | {name: kind}, {})


def _types(domains: DomainPair, pair: ActionPair) -> dict[str, str]:
    """Of the parameters of both, in the reference's names."""
    types: dict[str, str] = {}
    for action, names in ((pair.reference, {}), (pair.candidate, pair.partners)):
        for each in action.parameters if action else ():
            kind = domains.symbols.get(each.types[0], each.types[0])
            types.setdefault(names.get(each.name, each.name), kind)
    return types


def _trials_with(
    domains: DomainPair,
    pair: ActionPair,
    types: Mapping[str, str],
    same: Mapping[str, str],
) -> Iterator[MadeUpCase]:
    """With the facts that one of the two actions asks for; then with each other fact
    that either mentions, and without each. The `same` parameters share an object."""
    symbols, domain = domains.symbols, domains.reference
    object_for = {name: same.get(name, name)[1:] + "1" for name in types}
    wanted: list[set[Fact]] = []
    mentioned: set[Fact] = set()
    steps: list[Step | None] = []
    for action, names in ((pair.reference, {}), (pair.candidate, pair.partners)):
        if action is None:
            steps.append(None)
            continue
        binding = {
            each.name: object_for[names.get(each.name, each.name)]
            for each in action.parameters
        }
        steps.append(Step(action.name, tuple(binding.values())))
        wanted.append(set(_facts(precondition(action), binding, symbols, True)))
        changes = [
            each.atom
            for each in simple_effects(action.effects)
            if isinstance(each, Change)
        ]
        for condition, sign in product(
            [*conditions_of(action), *changes], (True, False)
        ):
            mentioned.update(_facts(condition, binding, symbols, sign))
    objects = {object_for[name]: kind for name, kind in types.items()}
    task = PlanningTask(
        domain, Problem(MADE_UP, domain.name, objects, frozenset(), {}, And())
    )
    basic = {fact for fact in mentioned if _can_be_given(task, fact)}
    starts = [each & basic for each in (*wanted, set().union(*wanted))]
    starts += [start ^ {fact} for start in starts for fact in sorted(basic)]
    is_timed = any(isinstance(each, DurativeAction) for each in pair[:2])
    for init, values in product(dict.fromkeys(map(frozenset, starts)), _values(task)):
        problem = replace(task.problem, init=init, values=values)
        yield MadeUpCase(problem, (steps[0], steps[1]), sorted(basic), is_timed)


def _can_be_given(task: PlanningTask, fact: Fact) -> bool:
    return fact[0] in task.domain.predicates and fact[0] not in task.domain.derived


def _values(task: PlanningTask) -> list[dict[Fact, float]]:
    """All fluents alike, and then each function above the others and below them."""
    fluents = []
    for name, signature in task.domain.functions.items():
        members = [task.members(each.types) for each in signature.parameters]
        fluents += [(name, *args) for args in product(*members)]
    if not fluents:
        return [{}]
    options: list[dict[Fact, float]] = [
        dict.fromkeys(fluents, value) for value in _VALUES
    ]
    for name, (own, others) in product(task.domain.functions, ((7, 1), (1, 7))):
        options.append({each: own if each[0] == name else others for each in fluents})
    return options


def _facts(
    condition: Condition,
    binding: Mapping[str, str],
    symbols: Mapping[str, str],
    sign: bool,
) -> Iterator[Fact]:
    for leaf, positive in leaves(condition):
        if isinstance(leaf, Atom) and positive == sign:
            name, *args = leaf.ground(binding)
            if not any(arg[0] == "?" for arg in args):
                yield (symbols.get(name, name), *args)
