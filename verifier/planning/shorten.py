"""Shortening a planner's plan with the action elimination of `analysis.needless`.

`trim` runs that search too, for a person's plan: it bounds the work, explains each
removal and refuses trajectory constraints. A planner needs the opposite of all three.
"""

import sys
from collections.abc import Iterable

from planproof.verifier.analysis.needless import Group, detours
from planproof.verifier.explanation.effort import Effort
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.planning.features import has_constraints
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge


def drop_needless(
    domain: Domain, problem: Problem, steps: Iterable[Step]
) -> tuple[Step, ...]:
    """Leave out each step, with those that then cannot run, if the goal still holds.

    A plan that is not valid comes back as it is.
    """
    task = PlanningTask(domain, problem)
    plan = tuple(steps)
    if not judge(task, Plan(plan)).valid:
        return plan
    # From the start each time, since an earlier step may have served only those that
    # were dropped.
    while group := _first_detour(task, plan):
        plan = _without(plan, group)
    return plan


def _first_detour(task: PlanningTask, plan: tuple[Step, ...]) -> Group | None:
    ground = [step for step in task.ground_all(plan) if step is not None]
    if len(ground) < len(plan):
        return None  # A durative action cannot be tried as one step.

    def keeps_constraints(group: Group) -> bool:
        """A constraint can need a step that the goal does not."""
        if not has_constraints(task.domain, task.problem):
            return True
        return judge(task, Plan(_without(plan, group))).valid

    unbounded = Effort(sys.maxsize)
    return next(detours(task, ground, (), unbounded, keeps_constraints), None)


def _without(plan: tuple[Step, ...], group: Group) -> tuple[Step, ...]:
    gone = set(group)
    return tuple(step for index, step in enumerate(plan) if index not in gone)
