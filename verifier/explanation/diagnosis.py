"""Findings about a failed plan: what is wrong, and which earlier step caused it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

from planproof.verifier.explanation.fixes import Fix, Impasse, fix_goal, fix_step
from planproof.verifier.explanation.unmet import Miss, misses
from planproof.verifier.finding import Finding, Position, counted, did_you_mean
from planproof.verifier.pddl.conditions import Atom, Fact, Parameter, form
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.arithmetic import Undefined
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import GroundEffects, run

_LISTED = 20
_MISTAKES = {
    "garbled-step": "garbled-step",
    "unknown-action": "unknown-name",
    "unknown-object": "unknown-name",
    "wrong-arity": "wrong-arguments",
    "wrong-type": "wrong-arguments",
}


def malformed(task: PlanningTask, plan: Plan, index: int) -> Finding:
    step = plan.steps[index]
    if index in plan.garbled:
        kind = "garbled-step"
        reason = "it cannot be read as a step"
        fix = "write it as (action object ...)"
    else:
        kind, reason, fix = _misfit(task, step)
    written = plan.garbled.get(index, step)
    message = f"step {index + 1} is malformed: {written}\n{reason}"
    details = {"mistake": _MISTAKES[kind]}
    return Finding(kind, message, index + 1, plan.position(index), fix, details=details)


def _misfit(task: PlanningTask, step: Step) -> tuple[str, str, str]:
    """The kind of mistake, the reason and a fix."""
    actions = task.domain.all_actions
    for kind, table in (
        ("a process", task.domain.processes),
        ("an event", task.domain.events),
    ):
        if step.action in table and step.action not in actions:
            reason = f"'{step.action}' is {kind}, which happens by itself"
            return "unknown-action", reason, "remove it from the plan"
    if step.action not in actions:
        fix = did_you_mean(step.action, actions, "actions")
        return "unknown-action", f"the domain has no action '{step.action}'", fix
    parameters = actions[step.action].parameters
    usage = f"the action is {form(step.action, *parameters)}"
    if len(step.args) != len(parameters):
        wanted = counted(len(parameters), "argument")
        reason = f"'{step.action}' takes {wanted}, not {len(step.args)}"
        return "wrong-arity", reason, usage
    ill_typed = _first_ill_typed(task, step.args, parameters)
    assert ill_typed is not None
    name, parameter = ill_typed
    if name not in task.objects:
        fitting = task.members(parameter.types)
        fix = did_you_mean(name, fitting, f"objects for {parameter.name}")
        return "unknown-object", f"the problem has no object '{name}'", fix
    reason = (
        f"'{name}' has type '{task.objects[name]}', "
        f"but {parameter.name} must be '{parameter.type}'"
    )
    for i, j in combinations(range(len(parameters)), 2):
        args = list(step.args)
        args[i], args[j] = args[j], args[i]
        if _first_ill_typed(task, args, parameters) is None:
            fix = f"swap the arguments: {form(step.action, *args)}"
            return "wrong-type", reason, fix
    return "wrong-type", reason, usage


def _first_ill_typed(
    task: PlanningTask, args: Sequence[str], parameters: Sequence[Parameter]
) -> tuple[str, Parameter] | None:
    for name, parameter in zip(args, parameters, strict=True):
        if name not in task.members(parameter.types):
            return name, parameter
    return None


def inapplicable(
    state: State,
    plan: Plan,
    ground: Sequence[GroundStep],
    done: Sequence[int],
    index: int,
    bits: int | None = None,
) -> Finding:
    """`bits` is the state in its packed form, if the plan was run so."""
    step = plan.steps[index]
    action = state.task.domain.actions[step.action]
    needs, _, _, rest = ground[index]
    binding, conditions, _ = rest or ({}, (), ())
    if conditions:
        found = list(islice(misses(state, action.precondition, binding), _LISTED))
    else:
        lacking = [fact for fact in needs if fact not in state.facts][:_LISTED]
        found = [_lacking(fact, fact in state.unknown) for fact in lacking]
    culprits = _culprits(state.task, ground, done, found)
    lines = [f"step {index + 1} cannot run: {step}"]
    details = []
    for miss, culprit in zip(found, culprits, strict=True):
        lines += [str(miss), *_blame(state.task, plan, miss, culprit)]
        details.append(_details(miss, culprit))
    if not found:
        try:
            GroundEffects(state, action.effects, binding)
        except Undefined as reason:
            lines.append(f"its effect is undefined: {reason}")
    blamed = max((culprit for culprit in culprits if culprit is not None), default=None)
    order = plan.order or range(len(ground))
    fix = fix_step(Impasse(state, plan.steps, ground, order, len(done), blamed, bits))
    advice = {"unmet": details, **_advice(state.task, found, fix, "inapplicable-step")}
    message = "\n".join(lines)
    position = plan.position(index)
    return Finding(
        "precondition", message, index + 1, position, _text(fix), "error", advice
    )


def _details(miss: Miss, culprit: int | None) -> dict[str, Any]:
    caused_by = None if culprit is None else culprit + 1
    return {**miss.to_json(), "caused_by": caused_by}


def _text(fix: Fix | None) -> str | None:
    if fix is None:
        return None
    return str(fix.edit)


@lru_cache(maxsize=1024)
def _lacking(fact: Fact, unknown: bool) -> Miss:
    return Miss(Atom(fact[0], fact[1:]), True, unknown, {}, [], {})


def _advice(
    task: PlanningTask, found: Sequence[Miss], fix: Fix | None, otherwise: str
) -> dict[str, Any]:
    if fix:
        return {
            "mistake": fix.edit.mistake,
            "edit": {**fix.edit.to_json(), "reaches_goal": fix.reaches_goal},
        }
    if any(miss.unknown for miss in found):
        otherwise = "unknown-fact"
    elif any(task.domain.is_static(miss.condition) for miss in found):
        otherwise = "impossible"
    return {"mistake": otherwise, "edit": None}


def unreached(
    state: State, plan: Plan, ground: Sequence[GroundStep], done: Sequence[int]
) -> tuple[Finding, ...]:
    task = state.task
    found = list(islice(misses(state, task.problem.goal, {}), _LISTED + 1))
    fix = None
    # In a plan with time, a step cannot simply be appended.
    if found and not task.is_temporal:
        fix = fix_goal(state, found[0])
    position = Position(plan.source) if plan.source else None
    culprits = _culprits(task, ground, done, found)
    findings = []
    for miss, culprit in zip(found[:_LISTED], culprits, strict=False):
        lines = [f"goal not met: {miss}", *_blame(task, plan, miss, culprit)]
        message = "\n".join(lines)
        mistake = "missing-step" if culprit is None else "undone-goal"
        details = _details(miss, culprit) | _advice(task, [miss], fix, mistake)
        findings.append(
            Finding("goal", message, None, position, _text(fix), details=details)
        )
        # The fix was sought for the first goal only.
        fix = None
    if len(found) > _LISTED:
        message = f"more goals than these {_LISTED} are not met"
        findings.append(Finding("goal", message, None, position))
    return tuple(findings)


def _culprits(
    task: PlanningTask,
    ground: Sequence[GroundStep],
    done: Sequence[int],
    found: Sequence[Miss],
) -> list[int | None]:
    """For each miss, the last step before which it held.

    Replaying spares valid plans any book-keeping.
    """
    culprits: list[int | None] = [None] * len(found)
    # A basic fact needs looking at only before a step that touches it, and a static
    # condition never.
    by_fact: dict[Fact, list[int]] = {}
    others = []
    for which, miss in enumerate(found):
        condition = miss.condition
        if (
            isinstance(condition, Atom)
            and condition.predicate not in task.domain.derived
        ):
            if condition.predicate in task.domain.static_predicates:
                continue
            fact = condition.ground({})
            settled = False
            if miss.wanted:
                settled, culprits[which] = _deleter(task, ground, done, fact)
            if not settled:
                by_fact.setdefault(fact, []).append(which)
        elif not task.domain.is_static(condition):
            others.append(which)

    def watched() -> Iterator[GroundStep]:
        for index in done:
            _, deletes, adds, rest = ground[index]
            # Effects beyond plain adds and deletes may touch any fact.
            touched: Iterable[Fact] = by_fact
            if not (rest and rest[2]):
                touched = by_fact.keys() & (deletes + adds)
            if others:
                state.changed()
            at_risk = others.copy()
            for fact in touched:
                at_risk += by_fact[fact]
            for which in at_risk:
                if state.truth(found[which].condition, {}, found[which].wanted) == TRUE:
                    culprits[which] = index
            yield ground[index]

    if by_fact or others:
        state = State(task)
        run(state, watched())
    return culprits


def _deleter(
    task: PlanningTask, ground: Sequence[GroundStep], done: Sequence[int], fact: Fact
) -> tuple[bool, int | None]:
    """Whether a look back settles who made the fact false, and if so who.

    Looking back is quicker than a replay.
    """
    deleter = None
    for index in reversed(done):
        _, deletes, adds, rest = ground[index]
        if rest and rest[2]:
            return False, None
        if fact in adds:
            return True, deleter
        if fact in deletes:
            deleter = index
    if fact in task.problem.init and fact not in task.problem.unknown:
        return True, deleter
    return True, None


def _blame(
    task: PlanningTask, plan: Plan, miss: Miss, culprit: int | None
) -> list[str]:
    if culprit is not None:
        if miss.unknown:
            outcome = "unknown"
        elif miss.wanted:
            outcome = "false"
        else:
            outcome = "true"
        return [f"step {culprit + 1}, {plan.steps[culprit]}, made it {outcome}"]
    if isinstance(miss.condition, Atom):
        static = miss.condition.predicate in task.domain.static_predicates
    else:
        static = task.domain.is_static(miss.condition)
    if static:
        return ["no action can change that"]
    return []
