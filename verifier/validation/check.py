"""The validator proper: run a plan on a task."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from planproof.verifier.explanation import diagnosis
from planproof.verifier.explanation.unmet import misses, plain
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import Condition
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.semantics.state import TRUE, UNKNOWN, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import run
from planproof.verifier.validation.cost import scored
from planproof.verifier.validation.verdict import Verdict

TOLERANCE = 0.0001
"""Times closer than this are simultaneous, and a duration may be off by this much."""


def holds(
    domain: Domain, problem: Problem, condition: Condition | None = None
) -> bool | None:
    """The truth of a condition (by default, the goal) in the initial state.

    None means unknown.
    """
    if condition is None:
        condition = problem.goal
    truth = State(PlanningTask(domain, problem)).truth(condition, {})
    if truth == UNKNOWN:
        return None
    return truth == TRUE


def unmet(domain: Domain, problem: Problem) -> tuple[Finding, ...]:
    """A finding for each ground part of the goal that is false or unknown at first."""
    found = misses(State(PlanningTask(domain, problem)), problem.goal, {})
    return tuple(
        Finding("goal", f"goal not met: {miss}", details=miss.to_json())
        for miss in found
    )


def check_plan(
    domain: Domain,
    problem: Problem,
    plan: Iterable[Step] | Plan,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Steps that have times and durations come as a `Plan`."""
    if not isinstance(plan, Plan):
        plan = Plan(tuple(plan))
    return judge(PlanningTask(domain, problem), plan, tolerance)


def state_after(domain: Domain, problem: Problem, steps: Iterable[Step]) -> Problem:
    """The problem left after the steps. Raises `InputError` if one cannot run."""
    task = PlanningTask(domain, problem)
    plan = Plan(tuple(steps))
    if domain.is_hybrid or any(
        step.action in domain.durative_actions for step in plan.steps
    ):
        raise InputError.of(
            "unsupported", "the state after these steps depends on their times"
        )
    state = State(task)
    ground = task.ground_all(plan.steps)
    if None in ground or run(state, cast("list[GroundStep]", ground)) is not None:
        raise InputError(judge(task, plan).findings[0])
    values = {
        fluent: plain(value)
        for fluent, value in state.values.items()
        if fluent not in state.unknown
    }
    return replace(
        problem,
        init=frozenset(state.facts),
        values=values,
        unknown=frozenset(state.unknown),
    )


def judge(
    task: PlanningTask, plan: Plan, tolerance: float = TOLERANCE, explain: bool = True
) -> Verdict:
    """The whole plan is grounded first, so a malformed step is found wherever it is.

    Explaining a failure takes longer than finding it. Without `explain`, a verdict may
    lack its findings.
    """
    if task.is_temporal or (plan.times and plan.has_parallel_steps):
        return _judge_in_time(task, plan, tolerance)
    length = len(plan.steps)
    packed = None if plan.order else task.packed_for(length)
    outcome = None if packed is None else packed.run(plan.steps)
    stuck, bits = outcome or (None, None)
    if (
        packed is not None
        and bits is not None
        and stuck is None
        and packed.at_goal(bits)
    ):
        return Verdict("valid", None, None, length, (), length)
    if outcome and not explain:
        if stuck is None:
            return Verdict("invalid", "goal", None, None, (), length)
        return Verdict("invalid", "precondition", stuck + 1, None, (), length)
    findings: tuple[Finding, ...] = ()
    grounded = task.ground_all(plan.steps)
    if not all(grounded):
        index = grounded.index(None)
        if explain:
            findings = (diagnosis.malformed(task, plan, index),)
        return Verdict("invalid", "malformed", index + 1, None, findings, length)
    ground = cast("list[GroundStep]", grounded)
    order = plan.order or range(length)
    state = State(task)
    if packed is not None and bits is not None:
        state.facts ^= packed.changes(bits)
    else:
        stuck = run(state, [ground[index] for index in order] if plan.order else ground)
    if stuck is not None:
        index = order[stuck]
        if explain:
            done = order[:stuck]
            findings = (diagnosis.inapplicable(state, plan, ground, done, index, bits),)
        return Verdict("invalid", "precondition", index + 1, None, findings, length)
    if not state.at_goal():
        if explain:
            findings = diagnosis.unreached(state, plan, ground, order)
        return Verdict("invalid", "goal", None, None, findings, length)
    if task.is_constrained:
        return _judge_in_time(task, plan, 0)
    cost, findings = scored(state, length, length)
    return Verdict("valid", None, None, cost, findings, length)


def _judge_in_time(task: PlanningTask, plan: Plan, tolerance: float) -> Verdict:
    # Imported here so that a classical validation does not wait for it.
    from planproof.verifier.validation.timed_check import judge_in_time

    return judge_in_time(task, plan, tolerance)
