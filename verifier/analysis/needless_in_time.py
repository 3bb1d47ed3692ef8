"""Steps that a plan in time does without. The others keep their times."""

from __future__ import annotations

from collections.abc import Container, Sequence

from planproof.verifier.explanation.effort import Effort
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.playing import played
from planproof.verifier.semantics.task import PlanningTask

_LARGEST_GROUP = 6
_EVENT = 8
"""The effort of one event, beside that of a step without time."""


def needless_groups(
    task: PlanningTask,
    plan: Plan,
    left: Sequence[int],
    protected: Container[int],
    effort: Effort,
    tolerance: float,
) -> list[list[int]]:
    """Each step is left out in turn, with those that then fail, last step first."""
    groups = []
    for first in reversed(left):
        if first not in left:
            continue
        group = [first]
        while (
            len(group) <= _LARGEST_GROUP
            and group[-1] not in protected
            and effort.left >= 0
        ):
            rest = [index for index in left if index not in group]
            try:
                run = played(task, plan.only(rest), exact(tolerance))
            except InputError:
                break
            effort.spend(len(rest) + _EVENT * len(run.past))
            if run.succeeded:
                groups.append([index for index in left if index in group])
                left = rest
            if run.failure is None or run.failure.event.step is None:
                break
            group.append(rest[run.failure.event.step])
    return groups
