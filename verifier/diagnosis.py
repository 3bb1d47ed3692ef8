"""The findings about a plan that failed: what is wrong, and which earlier step caused it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from .explain import Miss, misses
from .finding import Finding, Position, counted, did_you_mean
from .pddl.conditions import Atom, Fact, form
from .pddl.plan import Plan
from .pddl.problem import Step
from .semantics.arithmetic import Undefined
from .semantics.state import TRUE, State
from .semantics.task import GroundStep, Task
from .semantics.transition import Outcome, run

_LISTED = 20


def malformed(task: Task, plan: Plan, index: int) -> Finding:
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


def inapplicable(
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


def unreached(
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
    # A basic fact needs looking at only before a step that touches it, and a static condition never.
    by_fact: dict[Fact, list[int]] = {}
    others = []
    for which, miss in enumerate(found):
        if task.domain.is_static(miss.condition):
            continue
        if isinstance(miss.condition, Atom) and miss.condition.predicate not in task.domain.derived:
            by_fact.setdefault(miss.condition.ground({}), []).append(which)
        else:
            others.append(which)

    def watched() -> Iterator[GroundStep]:
        for index in done:
            _, deletes, adds, rest = ground[index]
            touched = by_fact if rest and rest[2] else by_fact.keys() & (deletes + adds)
            if others:
                state.changed()
            for which in others + [which for fact in touched for which in by_fact[fact]]:
                if state.truth(found[which].condition, {}, found[which].wanted) == TRUE:
                    culprits[which] = index
            yield ground[index]

    if by_fact or others:
        state = State(task)
        run(state, watched())
    return culprits


def _blame(task: Task, plan: Plan, miss: Miss, culprit: int | None) -> list[str]:
    if culprit is not None:
        outcome = "unknown" if miss.unknown else "false" if miss.wanted else "true"
        return [f"step {culprit + 1}, {plan.steps[culprit]}, made it {outcome}"]
    return ["no action can change that"] if task.domain.is_static(miss.condition) else []
