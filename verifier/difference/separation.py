"""A short plan that one of two domains accepts, and the other does not."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from planproof.verifier.difference.trials import MADE_UP, DomainPair, MadeUpCase, trials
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
    number_text,
)
from planproof.verifier.pddl.durative import TimedLiteral
from planproof.verifier.pddl.effects import Change
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.pddl.writer import plan_lines, write_problem
from planproof.verifier.semantics.applicable import applicable_steps
from planproof.verifier.semantics.arithmetic import Undefined, calculate
from planproof.verifier.semantics.playing import played
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.validation.check import judge

_STATES = 5000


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
        for trial in trials(translation):
            deadline.left()
            if trial.is_timed:
                found = _in_time(translation, trial)
            else:
                found = _Lockstep(translation, trial.problem).after_one_step()
            if found:
                return found
    return None


def _in_time(domains: DomainPair, trial: MadeUpCase) -> Finding | None:
    """One step alone, and then with a timed literal that changes a fact half-way."""
    for duration in _durations(domains, trial):
        events: list[tuple[TimedLiteral, ...]] = [()]
        for fact, value in product(trial.mentioned, (False, True)):
            change = Change(Atom(fact[0], fact[1:]), value)
            events.append((TimedLiteral(float(duration / 2), change),))
        plans = [
            step and Plan([step], times=[0], durations=[duration])
            for step in trial.steps
        ]
        for literals in events:
            problem = replace(trial.problem, timed_literals=literals)
            tasks = _tasks(domains, problem)
            ours, theirs = map(_end_state, tasks, plans)
            goal = None
            if ours and theirs:
                goal = _goal_between(ours, _as_reference(domains, tasks[0], theirs))
            if goal or bool(ours) != bool(theirs):
                side = 0 if ours else 1
                return _finding(
                    problem, side, plan_lines(plans[side] or Plan(())), goal
                )
    return None


def _durations(domains: DomainPair, trial: MadeUpCase) -> list[Fraction]:
    """At each bound that either side sets, and on both sides of it."""
    limits = set()
    for task, step in zip(_tasks(domains, trial.problem), trial.steps, strict=True):
        action = task.domain.durative_actions.get(step.action) if step else None
        if not step or not action:
            continue
        names = [each.name for each in action.parameters]
        binding = dict(zip(names, step.args, strict=True))
        for _, bound in action.duration:
            with suppress(Undefined):
                limits.add(
                    Fraction(calculate(bound.right, binding, State(task).value) or 0)
                )
    around = [
        limit * factor for factor in (1, Fraction(1, 2), 2) for limit in sorted(limits)
    ]
    return [each for each in dict.fromkeys(around or [Fraction(1)]) if each > 0]


def _end_state(task: PlanningTask, plan: Plan | None) -> State | None:
    """None if the plan does not run."""
    if plan is None or not judge(task, plan, explain=False).valid:
        return None
    return played(task, plan, 0).state


def _tasks(domains: DomainPair, problem: Problem) -> tuple[PlanningTask, PlanningTask]:
    theirs = domains.for_candidate(problem)
    return PlanningTask(domains.reference, problem), PlanningTask(
        domains.candidate, theirs
    )


def _as_reference(domains: DomainPair, task: PlanningTask, state: State) -> State:
    def ours(fact: Fact) -> Fact:
        return tuple(domains.symbols.get(word, word) for word in fact)

    twin = State(task)
    twin.facts = set(map(ours, state.facts))
    twin.values = {ours(fluent): value for fluent, value in state.values.items()}
    return twin


def _goal_between(ours: State, theirs: State) -> Condition | None:
    """One that holds in the reference's state, and not in the other."""
    domain = ours.task.domain
    for fact in sorted(ours.facts ^ theirs.facts):
        if fact[0] in domain.predicates:
            atom = Atom(fact[0], fact[1:])
            return atom if fact in ours.facts else Not(atom)
    for fluent, value in ours.values.items():
        if fluent[0] in domain.functions and theirs.values.get(fluent) != value:
            return Compare("=", Fluent(fluent[0], fluent[1:]), float(value))
    return None


class _Lockstep:
    """One problem in both domains. Lists have the reference's side first."""

    def __init__(self, translation: DomainPair, problem: Problem) -> None:
        self._translation = translation
        self._problem = problem
        reference, candidate = _tasks(translation, problem)
        self._start = State(reference), State(candidate)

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
            if goal := _goal_between(after[0], self._as_reference(after[1])):
                return self._finding(0, [step], goal)
        return None

    def _as_reference(self, state: State) -> State:
        return _as_reference(self._translation, self._start[0].task, state)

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
        return _finding(self._problem, side, list(map(str, steps)), goal)


def _finding(
    problem: Problem, side: int, steps: Sequence[str], goal: Condition | None
) -> Finding:
    accepts, refuses = (
        ("candidate", "reference") if side else ("reference", "candidate")
    )
    why = "its last step cannot run" if goal is None else f"it does not reach {goal}"
    start = f"from the start of '{problem.name}'"
    if problem.name == MADE_UP:
        given = [form(*fact) for fact in sorted(problem.init)]
        given += [
            form("=", form(*fluent), number_text(value))
            for fluent, value in problem.values.items()
        ]
        given += map(str, problem.timed_literals)
        objects = ", ".join(
            f"{name} - {kind}" for name, kind in problem.objects.items()
        )
        start = (
            f"from: {' '.join(given) or 'no facts'}\nwith: {objects or 'no objects'}"
        )
    lines = [
        f"the {accepts} accepts this plan, and in the {refuses} {why}",
        *steps,
        start,
    ]
    details = {
        "accepted_by": accepts,
        "plan": list(steps),
        "problem": write_problem(replace(problem, goal=goal or And())),
    }
    return Finding("plan", "\n".join(lines), details=details)
