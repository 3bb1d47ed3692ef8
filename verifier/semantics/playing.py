"""A plan in time, run as its planner meant it.

Planners print rounded numbers. Where the written durations fail, the exact ones that
they stand for are tried too.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from planproof.verifier.frozen import replace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import COMPARISONS, Undefined, calculate
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.timeline import TimedFailure, Timeline

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_FINE = Fraction(1, 1000)
"""A duration that is rounded more coarsely counts only as the one that it stands for."""
_RUNS = 50


def timeline_for(task: PlanningTask, plan: Plan, tolerance: Number) -> Timeline:
    """For a well-formed plan. It has not run yet."""
    if not task.domain.is_hybrid:
        return Timeline(task, plan, tolerance)
    from planproof.verifier.semantics.continuous.timeline import ContinuousTimeline

    return ContinuousTimeline(task, plan, tolerance)


def attempted(timeline: Timeline, until: Number | None = None) -> Timeline:
    """Run it, and keep its failure in it."""
    try:
        timeline.run(until)
    except TimedFailure as failure:
        timeline.failure = failure
    return timeline


def played(task: PlanningTask, plan: Plan, tolerance: Number) -> Timeline:
    """The run that gets further. With a tolerance of 0, all numbers are as written."""
    if not tolerance:
        plan = replace(plan, rounding=())
    written = attempted(timeline_for(task, plan, tolerance))
    is_fine = all(plan.rounding[at] <= _FINE for at in written.bounds_missed)
    if written.succeeded and is_fine:
        return written
    meant = written
    exact: dict[int, Number] = {}
    # A bound that reads a changed fluent is known only once a run has come so far.
    found = _exact_durations(task, plan) | written.bounds_missed
    for _ in range(_RUNS):
        if found.items() <= exact.items():
            break
        exact |= found
        meant = attempted(_with_durations(task, plan, tolerance, exact))
        found = meant.bounds_missed
    if not is_fine:
        return meant
    return max(written, meant, key=_progress)


def _with_durations(
    task: PlanningTask, plan: Plan, tolerance: Number, exact: Mapping[int, Number]
) -> Timeline:
    durations = [exact.get(at, each) for at, each in enumerate(plan.durations)]
    rounding = [max(each, tolerance) for each in plan.rounding]
    # The start times are rounded too, so a gap to an exact end can be of any size.
    error = max(plan.rounding[at] for at in exact)
    if tolerance < error and not any((time or 0) % (2 * error) for time in plan.times):
        tolerance = 0
    return timeline_for(
        task, replace(plan, durations=durations, rounding=rounding), tolerance
    )


def _progress(timeline: Timeline) -> tuple[bool, bool, int]:
    return timeline.succeeded, timeline.failure is None, timeline.happened


def _exact_durations(task: PlanningTask, plan: Plan) -> dict[int, Number]:
    """By step, where the written one is a rounding of its bound in the first state."""
    exact = {}
    state = State(task)
    for at, error in enumerate(plan.rounding):
        name, args = plan.steps[at]
        action = task.domain.durative_actions.get(name)
        written = plan.durations[at]
        if action is None or written is None:
            continue
        binding = dict(
            zip((each.name for each in action.parameters), args, strict=True)
        )
        for _, bound in action.duration:
            try:
                limit = calculate(bound.right, binding, state.value)
            except Undefined:
                continue
            if limit is None or COMPARISONS[bound.operator](written, limit):
                continue
            if "=" in bound.operator and -error <= written - limit <= error:
                exact[at] = limit
    return exact
