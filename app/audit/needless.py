"""Steps that a valid plan can do without, and detours that one changed step would save."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from planproof.domains import Pack
from planproof.verifier import (
    And,
    Condition,
    Exists,
    Finding,
    Problem,
    Step,
    check_plan,
    state_after,
)
from planproof.verifier.pddl.conditions import substitute
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.trim import trim

_LONGEST = 60
"""Looking for shortcuts takes cubic time, so a longer plan is only trimmed."""
_MOST_CHOICES = 4
"""Showing that "any N of these" fails takes factorial time. Beyond this, the plan's own choice is kept."""

Numbered = Mapping[int, Step]


def needless_steps(
    pack: Pack, problem: Problem, steps: Sequence[Step]
) -> Iterator[Finding]:
    """The fixes count steps as the plan has them, and together they give a valid plan."""
    if not steps:
        return
    if _choices(problem.goal) > _MOST_CHOICES:
        if not check_plan(pack.domain, problem, steps).valid:
            return
        end = State(PlanningTask(pack.domain, state_after(pack.domain, problem, steps)))
        problem = replace(problem, goal=_as_met(problem.goal, end))
    trimmed = trim(pack.domain, problem, steps)
    if trimmed.status != "trimmed" or any(
        finding.kind == "metric-worse" for finding in trimmed.findings
    ):
        return
    reasons = {needless.number: needless.reason for needless in trimmed.removed}
    left: Numbered = {
        number: step for number, step in enumerate(steps, 1) if number not in reasons
    }
    task = PlanningTask(pack.domain, problem)
    # Under a metric, fewer steps need not be better.
    while (
        len(left) <= _LONGEST
        and not problem.metric
        and (shortcut := _shortcut(task, left))
    ):
        changed, shorter = shortcut
        reason = f"it is not needed once step {changed} is {shorter[changed]}"
        reasons |= dict.fromkeys(left.keys() - shorter.keys(), reason)
        left = shorter
    for number, step in enumerate(steps, 1):
        if number not in left:
            message = (
                f"the goal is reached without step {number}, {step}\n{reasons[number]}"
            )
            fix = f"remove step {number}"
            yield Finding(
                "needless-step", message, number, fix=fix, details={"action": str(step)}
            )
        elif (better := left[number]) != step:
            yield Finding(
                "detour",
                f"step {number}, {step}, begins a detour\nthe plan can {pack.say_step(better)} at once",
                number,
                fix=f"replace step {number} with {better}",
                details={"action": str(step), "replacement": str(better)},
            )


def _choices(goal: Condition) -> int:
    """The most existential variables that are open at once."""
    if isinstance(goal, Exists):
        return len(goal.variables) + _choices(goal.body)
    return max(map(_choices, goal.parts), default=0) if isinstance(goal, And) else 0


def _as_met(goal: Condition, end: State) -> Condition:
    """A goal that holds at the end, with the objects that meet it for its existential variables."""
    if isinstance(goal, Exists):
        chosen = next(
            each
            for each in end.bindings(goal.variables, {})
            if end.truth(goal.body, each) == TRUE
        )
        return _as_met(substitute(goal.body, chosen), end)
    return (
        And(tuple(_as_met(part, end) for part in goal.parts))
        if isinstance(goal, And)
        else goal
    )


def _shortcut(task: PlanningTask, plan: Numbered) -> tuple[int, Numbered] | None:
    """A later step on the same object takes an earlier one's place, and what then cannot run is dropped."""
    state, entries = State(task), list(plan.items())
    for index, (number, step) in enumerate(entries):
        for later_number, later in entries[index + 1 :]:
            if (
                later == step
                or later.args[:1] != step.args[:1]
                or not try_step(trial := state.copy(), later)
            ):
                continue
            rest = [(n, s) for n, s in entries[index + 1 :] if n != later_number]
            # The step before the one brought forward, such as a second grasp, may run and yet be left over.
            for skipped in (
                None,
                *(
                    n
                    for n, s in rest
                    if n < later_number and s.args[:1] == step.args[:1]
                ),
            ):
                end = trial.copy()
                kept = [(n, s) for n, s in rest if n != skipped and try_step(end, s)]
                if end.at_goal():
                    return number, dict([*entries[:index], (number, later), *kept])
        try_step(state, step)
    return None
