"""The validator proper: run a plan on a task, and say what went wrong."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

from .explain import Miss, misses, plain
from .finding import Finding, InputError, Position, counted, did_you_mean
from .pddl.conditions import Condition, form
from .pddl.domain import Domain
from .pddl.plan import Plan
from .pddl.problem import Problem, Step
from .semantics.arithmetic import Undefined, calculate
from .semantics.state import TRUE, UNKNOWN, State
from .semantics.task import GroundStep, Task
from .semantics.transition import Outcome, run
from .verdict import Verdict

_LISTED = 20


def holds(domain: Domain, problem: Problem, condition: Condition | None = None) -> bool | None:
    """The truth of a condition (by default, the goal) in the initial state. None means unknown."""
    truth = State(Task(domain, problem)).truth(problem.goal if condition is None else condition, {})
    return None if truth == UNKNOWN else truth == TRUE


def unmet(domain: Domain, problem: Problem) -> tuple[Finding, ...]:
    """One finding for each ground part of the goal that is false or unknown in the initial state."""
    found = misses(State(Task(domain, problem)), problem.goal, {})
    return tuple(Finding("goal", f"goal not met: {miss}", details=miss.to_json()) for miss in found)


def check_plan(domain: Domain, problem: Problem, steps: Iterable[Step]) -> Verdict:
    return judge(Task(domain, problem), Plan(tuple(steps)))


def state_after(domain: Domain, problem: Problem, steps: Iterable[Step]) -> Problem:
    """The problem that is left after the steps. Raises `InputError` if one of them cannot run."""
    task, plan = Task(domain, problem), Plan(tuple(steps))
    state = State(task)
    ground = task.ground_all(plan.steps)
    if None in ground or run(state, cast("list[GroundStep]", ground)) is not None:
        raise InputError(judge(task, plan).findings[0])
    values = {fluent: plain(value) for fluent, value in state.values.items() if fluent not in state.unknown}
    return replace(problem, init=frozenset(state.facts), values=values, unknown=frozenset(state.unknown))


def judge(task: Task, plan: Plan) -> Verdict:
    """The whole plan is grounded before any of it runs, so a malformed step is found wherever it is."""
    length = len(plan.steps)
    grounded = task.ground_all(plan.steps)
    if not all(grounded):
        index = grounded.index(None)
        return Verdict("invalid", "malformed", index + 1, None, (_malformed(task, plan, index),), length)
    ground = cast("list[GroundStep]", grounded)
    order = plan.order or range(length)
    state = State(task)
    stuck = run(state, map(ground.__getitem__, order) if plan.order else ground)
    if stuck is not None:
        finding = _inapplicable(state, plan, ground, order[:stuck], order[stuck])
        return Verdict("invalid", "precondition", order[stuck] + 1, None, (finding,), length)
    if state.truth(task.problem.goal, {}) != TRUE:
        return Verdict("invalid", "goal", None, None, _unreached(state, plan, ground, order), length)
    cost, findings = _cost(state, length)
    return Verdict("valid", None, None, cost, findings, length)


def _cost(state: State, length: int) -> tuple[float | None, tuple[Finding, ...]]:
    metric = state.task.problem.metric
    if metric is None:
        return length, ()
    state.values.setdefault(("total-time",), length)
    try:
        value = calculate(metric.expression, {}, state.value)
        if value is not None:
            return plain(value), ()
        reason = "it rests on an unknown value"
    except Undefined as undefined:
        reason = str(undefined)
    return None, (
        Finding("undefined-metric", f"the cost cannot be worked out: {reason}", severity="warning"),
    )


def _malformed(task: Task, plan: Plan, index: int) -> Finding:
    step = plan.steps[index]
    if index in plan.garbled:
        kind, reason, fix = "garbled-step", "it cannot be read as a step", "write it as (action object ...)"
    else:
        kind, reason, fix = _misfit(task, step)
    message = f"step {index + 1} is malformed: {plan.garbled.get(index, step)}\n{reason}"
    return Finding(kind, message, index + 1, plan.position(index), fix)


def _misfit(task: Task, step: Step) -> tuple[str, str, str]:
    """The kind of mistake, the reason and a fix."""
    actions = task.domain.actions
    if step.action not in actions:
        fix = did_you_mean(step.action, actions, "actions")
        return "unknown-action", f"the domain has no action '{step.action}'", fix
    parameters = actions[step.action].parameters
    usage = f"the action is {form(step.action, *parameters)}"
    if len(step.args) != len(parameters):
        wanted = counted(len(parameters), "argument")
        return "wrong-arity", f"'{step.action}' takes {wanted}, not {len(step.args)}", usage
    name, parameter = next(
        (name, p) for name, p in zip(step.args, parameters, strict=True) if name not in task.members(p.types)
    )
    if name not in task.objects:
        fix = did_you_mean(name, task.members(parameter.types), f"objects for {parameter.name}")
        return "unknown-object", f"the problem has no object '{name}'", fix
    reason = f"'{name}' has type '{task.objects[name]}', but {parameter.name} must be '{parameter.type}'"
    return "wrong-type", reason, usage


def _inapplicable(
    state: State, plan: Plan, ground: Sequence[GroundStep], done: Sequence[int], index: int
) -> Finding:
    step = plan.steps[index]
    action = state.task.domain.actions[step.action]
    binding = {parameter.name: arg for parameter, arg in zip(action.parameters, step.args, strict=True)}
    found = list(islice(misses(state, action.precondition, binding), _LISTED))
    lines = [f"step {index + 1} cannot run: {step}"]
    details = []
    for miss, culprit in zip(found, _culprits(state.task, ground, done, found), strict=True):
        lines += [str(miss), *_blame(state.task, plan, miss, culprit)]
        details.append({**miss.to_json(), "caused_by": None if culprit is None else culprit + 1})
    if not found:
        try:
            Outcome(state, action.effects, binding)
        except Undefined as reason:
            lines.append(f"its effect is undefined: {reason}")
    return Finding(
        "precondition", "\n".join(lines), index + 1, plan.position(index), details={"unmet": details}
    )


def _unreached(
    state: State, plan: Plan, ground: Sequence[GroundStep], done: Sequence[int]
) -> tuple[Finding, ...]:
    found = list(islice(misses(state, state.task.problem.goal, {}), _LISTED + 1))
    position = Position(plan.source) if plan.source else None
    findings = []
    for miss, culprit in zip(found[:_LISTED], _culprits(state.task, ground, done, found), strict=False):
        message = "\n".join([f"goal not met: {miss}", *_blame(state.task, plan, miss, culprit)])
        details = {**miss.to_json(), "caused_by": None if culprit is None else culprit + 1}
        findings.append(Finding("goal", message, None, position, details=details))
    if len(found) > _LISTED:
        findings.append(Finding("goal", f"more goals than these {_LISTED} are not met", None, position))
    return tuple(findings)


def _culprits(
    task: Task, ground: Sequence[GroundStep], done: Sequence[int], found: Sequence[Miss]
) -> list[int | None]:
    """For each miss, the last step before which it held. Replaying spares valid plans any book-keeping."""
    culprits: list[int | None] = [None] * len(found)
    state = State(task)
    for index in done:
        for which, miss in enumerate(found):
            if state.truth(miss.condition, {}, miss.wanted) == TRUE:
                culprits[which] = index
        run(state, (ground[index],))
    return culprits


def _blame(task: Task, plan: Plan, miss: Miss, culprit: int | None) -> list[str]:
    if culprit is not None:
        outcome = "unknown" if miss.unknown else "false" if miss.wanted else "true"
        return [f"step {culprit + 1}, {plan.steps[culprit]}, made it {outcome}"]
    return ["no action can change that"] if task.domain.is_static(miss.condition) else []
