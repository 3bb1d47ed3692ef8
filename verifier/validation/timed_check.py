"""The verdict on a plan where time, constraints or preferences matter.

Other plans never load this.
"""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from planproof.verifier.explanation import diagnosis, timed_findings
from planproof.verifier.finding import Finding
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.playing import played
from planproof.verifier.semantics.state import TRUE
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.cost import scored
from planproof.verifier.validation.verdict import Verdict

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_LISTED = 20


def judge_in_time(task: PlanningTask, plan: Plan, tolerance: float) -> Verdict:
    length = len(plan.steps)
    if finding := malformed_in_time(task, plan):
        return Verdict("invalid", "malformed", finding.step, None, (finding,), length)
    timeline = played(task, plan, exact(tolerance))
    if timeline.failure:
        finding = timed_findings.stuck(timeline, timeline.failure)
        return Verdict(
            "invalid", "precondition", finding.step, None, (finding,), length
        )
    state = timeline.state
    if state.truth(task.problem.goal, {}) != TRUE:
        return Verdict(
            "invalid", "goal", None, None, timed_findings.unreached(timeline), length
        )
    if breaches := list(islice(timeline.monitor.broken(), _LISTED)):
        breaches.sort(key=lambda breach: breach[1])
        findings = tuple(
            timed_findings.broken(timeline, *breach, n == 0)
            for n, breach in enumerate(breaches)
        )
        return Verdict(
            "invalid", "constraint", findings[0].step, None, findings, length
        )

    violations = timeline.violations + timeline.monitor.violations()
    for goal in task.problem.soft_goals:
        bindings = state.bindings(goal.variables, {})
        violations[goal.name] += sum(
            state.truth(goal.body, binding) != TRUE for binding in bindings
        )
    counts = {name: count for name, count in violations.items() if name and count}
    for name in task.problem.preference_names(task.domain):
        state.values["is-violated", name] = counts.get(name, 0)
    total_time: Number = timeline.makespan if task.is_temporal else length
    cost, findings = scored(state, length, total_time)
    return Verdict("valid", None, None, cost, findings + _violated(counts), length)


def _violated(counts: dict[str, int]) -> tuple[Finding, ...]:
    if not counts:
        return ()
    listed = []
    for name, count in sorted(counts.items()):
        listed.append(name if count == 1 else f"{name} ({count} times)")
    message = f"preferences not met: {', '.join(listed[:_LISTED])}"
    if len(listed) > _LISTED:
        message += f" and {len(listed) - _LISTED} more"
    return (
        Finding("preference", message, severity="note", details={"violations": counts}),
    )


def malformed_in_time(task: PlanningTask, plan: Plan) -> Finding | None:
    stamped = any(time is not None for time in plan.times)
    for index, step in enumerate(plan.steps):
        name = step.action
        if not task.fits(step):
            return diagnosis.malformed(task, plan, index)
        durative = name in task.domain.durative_actions
        time = plan.times[index] if plan.times else None
        if time is None and (durative or (stamped and task.is_temporal)):
            kind, reason = "missing-time", "it has no start time"
        elif time is not None and time < 0:
            kind, reason = "negative-time", "it starts before time 0"
        elif durative and (not plan.durations or plan.durations[index] is None):
            kind, reason = (
                "missing-duration",
                f"'{name}' takes time, but the step has no duration",
            )
        else:
            continue
        message = f"step {index + 1} is malformed: {step}\n{reason}"
        fix = f"write it as TIME: {step}"
        if durative:
            fix += " [DURATION]"
        return Finding(kind, message, index + 1, plan.position(index), fix)
    return None
