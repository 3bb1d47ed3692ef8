"""A short plan that one of two domains accepts, and the other does not."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from planproof.verifier.analysis.action_parts import conditions_of
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.conditions import (
    And,
    Atom,
    Compare,
    Condition,
    Fact,
    Fluent,
    Not,
    form,
    leaves,
)
from planproof.verifier.pddl.domain import Action, Domain
from planproof.verifier.pddl.effects import Change, simple_effects
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.pddl.writer import write_problem
from planproof.verifier.semantics.applicable import applicable_steps
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

_STATES = 5000
_VALUES = (1, 0, 7, 1000)


class ActionPair(NamedTuple):
    """Either may have no partner. `partners` leads from the candidate's parameters."""

    candidate: Action | None
    reference: Action | None
    partners: Mapping[str, str]


class DomainPair(NamedTuple):
    """`symbols` leads from the candidate's own predicates and types to the reference's."""

    reference: Domain
    candidate: Domain
    symbols: Mapping[str, str]
    pairs: Sequence[ActionPair]


def separating_plan(
    translation: DomainPair, problems: Sequence[Problem], deadline: Deadline
) -> Finding | None:
    """On one of the problems or else on one that is made up, in the reference's names."""
    if translation.reference.is_hybrid or translation.candidate.is_hybrid:
        return None
    with suppress(GaveUp, InputError):
        for problem in problems:
            if not problem.timed_literals and (
                found := _Lockstep(translation, problem).searched(deadline)
            ):
                return found
    with suppress(GaveUp, InputError):
        for problem in _made_up(translation):
            deadline.left()
            if found := _Lockstep(translation, problem).after_one_step():
                return found
    return None


def _made_up(translation: DomainPair) -> Iterator[Problem]:
    """An object for each parameter, and the facts that one of the two actions asks for.

    Then the same with each other fact that either mentions, and without each.
    """
    symbols = translation.symbols
    for candidate, reference, partners in translation.pairs:
        objects: dict[str, str] = {}
        wanted: list[set[Fact]] = []
        mentioned: set[Fact] = set()
        for action, names in ((reference, {}), (candidate, partners)):
            if action is None:
                continue
            binding = {
                each.name: names.get(each.name, each.name)[1:] + "1"
                for each in action.parameters
            }
            for each in action.parameters:
                objects.setdefault(
                    binding[each.name], symbols.get(each.types[0], each.types[0])
                )
            wanted.append(set(_facts(action.precondition, binding, symbols, True)))
            for condition in conditions_of(action):
                mentioned.update(
                    *(
                        _facts(condition, binding, symbols, sign)
                        for sign in (True, False)
                    )
                )
            for effect in simple_effects(action.effects):
                if isinstance(effect, Change):
                    mentioned.update(_facts(effect.atom, binding, symbols, True))
        starts = [*wanted, set().union(*wanted)]
        starts += [start ^ {fact} for start in starts for fact in sorted(mentioned)]
        domain = translation.reference
        task = PlanningTask(
            domain, Problem("apart", domain.name, objects, frozenset(), {}, And())
        )
        fluents = [
            (name, *args)
            for name, signature in domain.functions.items()
            for args in product(
                *(task.members(each.types) for each in signature.parameters)
            )
        ]
        for start, value in product(starts, _VALUES if fluents else [0]):
            init = frozenset(
                fact
                for fact in start
                if fact[0] in domain.predicates and fact[0] not in domain.derived
            )
            yield replace(task.problem, init=init, values=dict.fromkeys(fluents, value))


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


class _Lockstep:
    """One problem in both domains. Lists have the reference's side first."""

    def __init__(self, translation: DomainPair, problem: Problem) -> None:
        self._translation = translation
        self._problem = problem
        back = {theirs: ours for ours, theirs in translation.symbols.items()}
        self._back = back
        theirs = replace(
            problem,
            objects={
                name: back.get(kind, kind) for name, kind in problem.objects.items()
            },
            init=frozenset(map(self._theirs, problem.init)),
            values={
                self._theirs(fluent): value for fluent, value in problem.values.items()
            },
        )
        self._start = (
            State(PlanningTask(translation.reference, problem)),
            State(PlanningTask(translation.candidate, theirs)),
        )

    def _theirs(self, fact: Fact) -> Fact:
        return tuple(self._back.get(word, word) for word in fact)

    def searched(self, deadline: Deadline) -> Finding | None:
        """The shortest plan whose last step runs in only one of them, or that meets the
        goal in only one."""
        queue: deque[tuple[tuple[State, State], list[Step]]] = deque(
            [(self._start, [])]
        )
        seen: set[object] = set()
        while queue and len(seen) < _STATES:
            deadline.left()
            states, steps = queue.popleft()
            for side, step, after in self._moves(states):
                if after is None:
                    return self._finding(side, [*steps, step], None)
                met = [
                    each.at_goal() for each in (after[0], self._as_reference(after[1]))
                ]
                if met[0] != met[1]:
                    return self._finding(
                        met.index(True), [*steps, step], self._problem.goal
                    )
                key = tuple(
                    (frozenset(each.facts), frozenset(each.values.items()))
                    for each in after
                )
                if key not in seen:
                    seen.add(key)
                    queue.append((after, [*steps, step]))
        return None

    def after_one_step(self) -> Finding | None:
        """With a goal that shows how a step's effects differ."""
        for side, step, after in self._moves(self._start):
            if after is None:
                return self._finding(side, [step], None)
            ours, theirs = after[0], self._as_reference(after[1])
            for fact in sorted(ours.facts ^ theirs.facts):
                if fact[0] in ours.task.domain.predicates:
                    atom = Atom(fact[0], fact[1:])
                    return self._finding(
                        0, [step], atom if fact in ours.facts else Not(atom)
                    )
            for fluent, value in ours.values.items():
                if theirs.values.get(fluent) != value:
                    return self._finding(
                        0,
                        [step],
                        Compare("=", Fluent(fluent[0], fluent[1:]), float(value)),
                    )
        return None

    def _as_reference(self, state: State) -> State:
        def ours(fact: Fact) -> Fact:
            return tuple(self._translation.symbols.get(word, word) for word in fact)

        twin = State(self._start[0].task)
        twin.facts = set(map(ours, state.facts))
        twin.values = {ours(fluent): value for fluent, value in state.values.items()}
        return twin

    def _moves(
        self, states: tuple[State, State]
    ) -> Iterator[tuple[int, Step, tuple[State, State] | None]]:
        """Each step that runs on one side, and the states after it if it runs on both."""
        steps = [applicable_steps(state) for state in states]
        matched = set()
        for step in steps[0]:
            partners = [other for other in steps[1] if self._is_partner(step, other)]
            matched.update(partners)
            if not partners:
                yield 0, step, None
            for other in partners:
                after = states[0].copy(), states[1].copy()
                try_step(after[0], step)
                try_step(after[1], other)
                yield 0, step, after
        for other in steps[1]:
            if other not in matched:
                yield 1, other, None

    def _is_partner(self, step: Step, other: Step) -> bool:
        for candidate, reference, partners in self._translation.pairs:
            if (
                candidate
                and reference
                and (reference.name, candidate.name) == (step.action, other.action)
            ):
                ours = dict(
                    zip(
                        (each.name for each in reference.parameters),
                        step.args,
                        strict=True,
                    )
                )
                pairs = zip(candidate.parameters, other.args, strict=True)
                return all(
                    ours[partners[each.name]] == arg
                    for each, arg in pairs
                    if each.name in partners
                )
        return False

    def _finding(self, side: int, steps: list[Step], goal: Condition | None) -> Finding:
        accepts, refuses = (
            ("candidate", "reference") if side else ("reference", "candidate")
        )
        problem = replace(self._problem, goal=And() if goal is None else goal)
        why = (
            "its last step cannot run" if goal is None else f"it does not reach {goal}"
        )
        lines = [
            f"the {accepts} accepts this plan, and in the {refuses} {why}",
            *map(str, steps),
        ]
        if problem.name == "apart":
            lines.append(
                f"from: {' '.join(form(*fact) for fact in sorted(problem.init)) or 'no facts'}"
            )
            if problem.values:
                lines[-1] += f", with every fluent at {min(problem.values.values())}"
        else:
            lines.append(f"from the start of '{problem.name}'")
        details = {
            "accepted_by": accepts,
            "plan": list(map(str, steps)),
            "problem": write_problem(problem),
        }
        return Finding("plan", "\n".join(lines), details=details)
