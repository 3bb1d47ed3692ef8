"""A small backward search for steps that make a condition true. Nothing is grounded in advance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from planproof.verifier.explanation.effort import Effort, weight
from planproof.verifier.explanation.support import Support
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Binding,
    Condition,
    Fact,
    Fluent,
    Parameter,
    conjuncts,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, simple_effects
from planproof.verifier.pddl.problem import Step
from planproof.verifier.pddl.template import Template
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.transition import run

_WANTS = 3
_READIEST = 3
_HEAVIEST = 20
_TUPLES = 200


class _Way(NamedTuple):
    """One effect of an action. `tests[n]` are the needed facts that are known once n of `free` are bound."""

    action: Action
    terms: tuple[str, ...]
    free: list[Parameter]
    tests: list[list[Atom]]


_Ways = dict[tuple[str, bool | None], list[_Way]]
# Hashing a domain walks all of it. Its first template is hashed by identity, and lives just as long.
_WAYS: WeakKeyDictionary[Template, _Ways] = WeakKeyDictionary()


def bridges(
    state: State, condition: Condition, binding: Binding, length: int, effort: Effort
) -> Iterator[tuple[tuple[Step, ...], State]]:
    """Sequences of at most `length` steps that run and make the condition true, each with its end state."""
    if not effort.spend(4):
        return
    wants = _wants(state, condition, binding)
    if wants is None:
        yield (), state
    if not wants or length == 0:
        return
    found = [
        pair
        for fact, value in wants
        for pair in achievers(state, fact, value, length - 1, effort)
    ]
    found.sort(key=itemgetter(0))
    domain = state.task.domain
    for lacks, step in found[: _READIEST if length > 1 else None]:
        starts: Iterable[tuple[tuple[Step, ...], State]] = [((), state)]
        if lacks or domain.templates[step.action].conditions:
            action = domain.actions[step.action]
            starts = bridges(
                state, action.precondition, bound(action, step), length - 1, effort
            )
        for before, ready in starts:
            after, [ground] = effort.copy(ready), state.task.ground_all([step])
            if ground and run(after, [ground]) is None:
                effort.spend(1 + min(weight(state.task, ground), _HEAVIEST))
                for rest, end in bridges(
                    after, condition, binding, length - 1 - len(before), effort
                ):
                    yield (*before, step, *rest), end
        if effort.left < 0:
            return


def bound(action: Action, step: Step) -> Binding:
    return {
        parameter.name: arg
        for parameter, arg in zip(action.parameters, step.args, strict=True)
    }


def _wants(
    state: State, condition: Condition, binding: Binding
) -> list[tuple[Fact, bool | None]] | None:
    """What might change, and to what, for the first failing part to become true. None if no part fails."""
    derived = state.task.domain.derived
    for part in condition.parts if isinstance(condition, And) else [condition]:
        if isinstance(part, Atom) and part.predicate not in derived:
            if (fact := part.ground(binding)) not in state.facts:
                return [(fact, True)]
        elif state.truth(part, binding) != TRUE:
            support = Support.empty(_TUPLES)
            support.add(state, part, binding)
            flips = [(fact, fact not in state.facts) for fact in support.facts]
            return [*flips, *((fluent, None) for fluent in support.fluents)][:_WANTS]
    return None


def achievers(
    state: State, fact: Fact, value: bool | None, slack: int, effort: Effort
) -> Iterator[tuple[int, Step]]:
    """Steps that may give the fact this value (None: update the fluent), with how many facts each lacks.

    None lacks a static fact, or more than `slack` others.
    """
    for way in _ways(state.task.domain).get((fact[0], value), ()):
        binding: dict[str, str] = {}
        for term, name in zip(way.terms, fact[1:], strict=True):
            if (binding.setdefault(term, name) if term[0] == "?" else term) != name:
                break
        else:
            for lacks in _complete(state, way, binding, 0, 0, slack, effort):
                yield (
                    lacks,
                    Step(
                        way.action.name,
                        tuple([binding[p.name] for p in way.action.parameters]),
                    ),
                )


def _complete(
    state: State,
    way: _Way,
    binding: dict[str, str],
    depth: int,
    lacks: int,
    slack: int,
    effort: Effort,
) -> Iterator[int]:
    for atom in way.tests[depth]:
        if atom.ground(binding) not in state.facts:
            lacks += 1
            if lacks > slack or atom.predicate in state.task.domain.static_predicates:
                return
    if depth == len(way.free):
        yield lacks
        return
    for name in state.task.members(way.free[depth].types):
        if not effort.spend(1):
            return
        binding[way.free[depth].name] = name
        yield from _complete(state, way, binding, depth + 1, lacks, slack, effort)


def _ways(domain: Domain) -> _Ways:
    key = next(iter(domain.templates.values()), None)
    if key is None:
        return {}
    ways = _WAYS.get(key)
    if ways is None:
        ways = {}
        for action in domain.actions.values():
            needs = [
                part
                for part, positive in conjuncts(action.precondition)
                if positive
                and isinstance(part, Atom)
                and part.predicate not in domain.derived
            ]
            for effect in simple_effects(action.effects):
                if isinstance(effect, Change):
                    way = _way(action, needs, effect.atom)
                    ways.setdefault((effect.atom.predicate, effect.value), []).append(
                        way
                    )
                else:
                    ways.setdefault((effect.fluent.function, None), []).append(
                        _way(action, needs, effect.fluent)
                    )
        _WAYS[key] = ways
    return ways


def _way(action: Action, needs: Sequence[Atom], target: Atom | Fluent) -> _Way:
    free = [
        parameter
        for parameter in action.parameters
        if parameter.name not in target.args
    ]
    depths = {parameter.name: depth for depth, parameter in enumerate(free, 1)}
    tests: list[list[Atom]] = [[] for _ in range(len(free) + 1)]
    for atom in needs:
        tests[max((depths.get(term, 0) for term in atom.args), default=0)].append(atom)
    return _Way(action, target.args, free, tests)
