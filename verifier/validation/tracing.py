"""The trace that goes with a verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planproof.verifier.explanation.trace import Trace, trace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.verdict import Verdict

if TYPE_CHECKING:
    from planproof.verifier.explanation.timed_trace import TimedTrace


def trace_of(
    task: PlanningTask, plan: Plan, verdict: Verdict, tolerance: float
) -> Trace | TimedTrace:
    """The verdict is the validator's, on this task and plan."""
    is_malformed = verdict.failure == "malformed"
    if not task.is_temporal and (is_malformed or not plan.has_parallel_steps):
        return trace(task, plan)
    from planproof.verifier.explanation.timed_trace import TimedTrace, timed_trace

    if is_malformed:
        reason = f"step {verdict.step} is malformed, so the plan cannot be run in time"
        return TimedTrace(stopped=verdict.step, limitation=reason)
    stopped = verdict.step if verdict.failure == "precondition" else None
    return timed_trace(task, plan, tolerance, stopped)
