"""Shortening a plan by greedy action elimination."""

from collections.abc import Iterable

from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.planning.features import has_constraints
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.validation.check import judge


def drop_needless(
    domain: Domain, problem: Problem, steps: Iterable[Step]
) -> tuple[Step, ...]:
    """Leave out each step, with those that then cannot run, wherever the goal is still reached.

    A plan that is not valid comes back as it is.
    """
    task, plan = PlanningTask(domain, problem), tuple(steps)
    if not judge(task, Plan(plan)).valid:
        return plan
    constrained = has_constraints(domain, problem)
    state, index = State(task), 0
    while index < len(plan):
        trial = state.copy()
        rest = tuple(step for step in plan[index + 1 :] if try_step(trial, step))
        reached = trial.truth(problem.goal, {}) == TRUE
        # A constraint can need a step that the goal does not.
        if reached and (
            not constrained or judge(task, Plan(plan[:index] + rest)).valid
        ):
            # From the start again, since an earlier step may have served only those that were dropped.
            plan, state, index = plan[:index] + rest, State(task), 0
        else:
            try_step(state, plan[index])
            index += 1
    return plan
