"""The cost of a valid plan."""

from __future__ import annotations

from typing import TYPE_CHECKING

from planproof.verifier.explanation.unmet import plain
from planproof.verifier.finding import Finding
from planproof.verifier.semantics.arithmetic import Undefined, calculate
from planproof.verifier.semantics.state import State

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


def scored(
    state: State, length: int, total_time: Number
) -> tuple[float | None, tuple[Finding, ...]]:
    """The metric's value in the final state, or else the plan's length.

    If there is no such value, a warning says why not.
    """
    metric = state.task.problem.metric
    if metric is None:
        return length, ()
    state.values.setdefault(("total-time",), total_time)
    try:
        value = calculate(metric.expression, {}, state.value)
        if value is not None:
            return plain(value), ()
        reason = "it rests on an unknown value"
    except Undefined as undefined:
        reason = str(undefined)
    message = f"the cost cannot be worked out: {reason}"
    return None, (Finding("undefined-metric", message, severity="warning"),)
