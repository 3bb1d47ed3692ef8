"""Findings for needless steps, and for detours that one changed step would save.

The search for both is in `verifier.analysis.needless`.
"""

from collections.abc import Iterator, Sequence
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
from planproof.verifier.analysis.needless import NumberedSteps, shortcut
from planproof.verifier.pddl.conditions import substitute
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.trim import trim

_LONGEST = 60
"""Looking for shortcuts takes cubic time, so a longer plan is only trimmed."""
_MOST_CHOICES = 4
"""Showing that "any N of these" fails takes factorial time.

Beyond this, the plan's own choice is kept.
"""


def needless_steps(
    pack: Pack, problem: Problem, steps: Sequence[Step]
) -> Iterator[Finding]:
    """The fixes count steps as the plan has them, and together give a valid plan."""
    if not steps:
        return
    if _choices(problem.goal) > _MOST_CHOICES:
        if not check_plan(pack.domain, problem, steps).valid:
            return
        end = State(PlanningTask(pack.domain, state_after(pack.domain, problem, steps)))
        problem = replace(problem, goal=_as_met(problem.goal, end))
    trimmed = trim(pack.domain, problem, steps)
    if trimmed.status != "trimmed":
        return
    if any(finding.kind == "metric-worse" for finding in trimmed.findings):
        return
    reasons = {needless.number: needless.reason for needless in trimmed.removed}
    left: NumberedSteps = {
        number: step for number, step in enumerate(steps, 1) if number not in reasons
    }
    task = PlanningTask(pack.domain, problem)
    # Under a metric, fewer steps need not be better.
    if len(left) <= _LONGEST and not problem.metric:
        while found := shortcut(task, left):
            changed, shorter = found
            reason = f"it is not needed once step {changed} is {shorter[changed]}"
            reasons |= dict.fromkeys(left.keys() - shorter.keys(), reason)
            left = shorter
    for number, step in enumerate(steps, 1):
        if number not in left:
            yield _needless_step(number, step, reasons[number])
        elif left[number] != step:
            yield _detour(pack, number, step, left[number])


def _needless_step(number: int, step: Step, reason: str) -> Finding:
    return Finding(
        "needless-step",
        f"the goal is reached without step {number}, {step}\n{reason}",
        number,
        fix=f"remove step {number}",
        details={"action": str(step)},
    )


def _detour(pack: Pack, number: int, step: Step, better: Step) -> Finding:
    return Finding(
        "detour",
        f"step {number}, {step}, begins a detour\n"
        f"the plan can {pack.say_step(better)} at once",
        number,
        fix=f"replace step {number} with {better}",
        details={"action": str(step), "replacement": str(better)},
    )


def _choices(goal: Condition) -> int:
    """The most existential variables that are open at once."""
    if isinstance(goal, Exists):
        return len(goal.variables) + _choices(goal.body)
    if isinstance(goal, And):
        return max(map(_choices, goal.parts), default=0)
    return 0


def _as_met(goal: Condition, end: State) -> Condition:
    """A goal that holds at the end, with the objects that meet it filled in."""
    if isinstance(goal, Exists):
        for binding in end.bindings(goal.variables, {}):
            if end.truth(goal.body, binding) == TRUE:
                return _as_met(substitute(goal.body, binding), end)
    if isinstance(goal, And):
        return And(tuple(_as_met(part, end) for part in goal.parts))
    return goal
