"""A small backward search for steps that make a condition true.

Nothing is grounded in advance.
"""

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

_SUBGOALS = 3
_CANDIDATES = 3
_MAX_WEIGHT = 20
_TUPLES = 200


class _LiftedAchiever(NamedTuple):
    """One effect of an action.

    `tests[n]` are the needed facts that are known once n of `free` are bound.
    """

    action: Action
    terms: tuple[str, ...]
    free: list[Parameter]
    tests: list[list[Atom]]


_Index = dict[tuple[str, bool | None], list[_LiftedAchiever]]
# Hashing a domain walks all of it. Its first template is hashed by identity, and lives
# just as long.
_INDEXES: WeakKeyDictionary[Template, _Index] = WeakKeyDictionary()


def bridges(
    state: State, condition: Condition, binding: Binding, length: int, effort: Effort
) -> Iterator[tuple[tuple[Step, ...], State]]:
    """Sequences of at most `length` steps that run and make the condition true.

    Each comes with the state that it ends in.
    """
    if not effort.spend(4):
        return
    subgoals = _subgoals(state, condition, binding)
    if subgoals is None:
        yield (), state
    if not subgoals or length == 0:
        return
    candidates: list[tuple[int, Step]] = []
    for fact, value in subgoals:
        candidates += achievers(state, fact, value, length - 1, effort)
    candidates.sort(key=itemgetter(0))
    if length > 1:
        candidates = candidates[:_CANDIDATES]
    domain = state.task.domain
    for lacks, step in candidates:
        starts: Iterable[tuple[tuple[Step, ...], State]] = [((), state)]
        if lacks or domain.templates[step.action].conditions:
            action = domain.actions[step.action]
            starts = bridges(
                state, action.precondition, bound(action, step), length - 1, effort
            )
        for before, ready in starts:
            after = effort.copy(ready)
            [ground] = state.task.ground_all([step])
            if not ground or run(after, [ground]) is not None:
                continue
            effort.spend(1 + min(weight(state.task, ground), _MAX_WEIGHT))
            remaining = length - 1 - len(before)
            for rest, end in bridges(after, condition, binding, remaining, effort):
                yield (*before, step, *rest), end
        if effort.left < 0:
            return


def bound(action: Action, step: Step) -> Binding:
    return {
        parameter.name: arg
        for parameter, arg in zip(action.parameters, step.args, strict=True)
    }


def _subgoals(
    state: State, condition: Condition, binding: Binding
) -> list[tuple[Fact, bool | None]] | None:
    """What might change, and to what, for the first failing part to become true.

    None if no part fails.
    """
    derived = state.task.domain.derived
    parts = condition.parts if isinstance(condition, And) else (condition,)
    for part in parts:
        if isinstance(part, Atom) and part.predicate not in derived:
            if (fact := part.ground(binding)) not in state.facts:
                return [(fact, True)]
        elif state.truth(part, binding) != TRUE:
            support = Support.empty(_TUPLES)
            support.add(state, part, binding)
            flips = [(fact, fact not in state.facts) for fact in support.facts]
            updates = [(fluent, None) for fluent in support.fluents]
            return [*flips, *updates][:_SUBGOALS]
    return None


def achievers(
    state: State, fact: Fact, value: bool | None, slack: int, effort: Effort
) -> Iterator[tuple[int, Step]]:
    """Steps that may give the fact this value, with how many facts each lacks.

    A value of None asks for an update of the fluent. No step lacks a static fact, or
    more than `slack` others.
    """
    for lifted in _index(state.task.domain).get((fact[0], value), ()):
        binding = _unify(lifted.terms, fact[1:])
        if binding is None:
            continue
        for lacks in _complete(state, lifted, binding, 0, 0, slack, effort):
            args = [binding[parameter.name] for parameter in lifted.action.parameters]
            yield lacks, Step(lifted.action.name, tuple(args))


def _unify(terms: Sequence[str], names: Sequence[str]) -> dict[str, str] | None:
    """The binding that turns the terms into these objects, if there is one."""
    binding: dict[str, str] = {}
    for term, name in zip(terms, names, strict=True):
        if term[0] == "?":
            term = binding.setdefault(term, name)
        if term != name:
            return None
    return binding


def _complete(
    state: State,
    lifted: _LiftedAchiever,
    binding: dict[str, str],
    depth: int,
    lacks: int,
    slack: int,
    effort: Effort,
) -> Iterator[int]:
    """Bind the free parameters in place, in each way, and yield how many facts lack."""
    for atom in lifted.tests[depth]:
        if atom.ground(binding) not in state.facts:
            lacks += 1
            if lacks > slack or atom.predicate in state.task.domain.static_predicates:
                return
    if depth == len(lifted.free):
        yield lacks
        return
    parameter = lifted.free[depth]
    for name in state.task.members(parameter.types):
        if not effort.spend(1):
            return
        binding[parameter.name] = name
        yield from _complete(state, lifted, binding, depth + 1, lacks, slack, effort)


def _index(domain: Domain) -> _Index:
    """The domain's effects, by the symbol that they set and the value they give it."""
    if not domain.templates:
        return {}
    key = next(iter(domain.templates.values()))
    index = _INDEXES.get(key)
    if index is None:
        index = _INDEXES[key] = _build_index(domain)
    return index


def _build_index(domain: Domain) -> _Index:
    index: _Index = {}
    for action in domain.actions.values():
        needs = []
        for part, positive in conjuncts(action.precondition):
            if (
                positive
                and isinstance(part, Atom)
                and part.predicate not in domain.derived
            ):
                needs.append(part)
        for effect in simple_effects(action.effects):
            if isinstance(effect, Change):
                found = index.setdefault((effect.atom.predicate, effect.value), [])
                found.append(_lifted(action, needs, effect.atom))
            else:
                found = index.setdefault((effect.fluent.function, None), [])
                found.append(_lifted(action, needs, effect.fluent))
    return index


def _lifted(
    action: Action, needs: Sequence[Atom], target: Atom | Fluent
) -> _LiftedAchiever:
    free = [each for each in action.parameters if each.name not in target.args]
    depths = {parameter.name: depth for depth, parameter in enumerate(free, 1)}
    tests: list[list[Atom]] = [[] for _ in range(len(free) + 1)]
    for atom in needs:
        ground_at = max((depths.get(term, 0) for term in atom.args), default=0)
        tests[ground_at].append(atom)
    return _LiftedAchiever(action, target.args, free, tests)
