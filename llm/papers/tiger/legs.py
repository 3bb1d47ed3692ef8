"""Plan and validate grounded subgoals one after another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from planproof.domains import Pack
from planproof.domains.rearrangement.planner import find_plan
from planproof.llm.papers.tiger.subgoals import FIND, PICK, Subgoal, meaning
from planproof.verifier import (
    Abstention,
    And,
    Condition,
    Finding,
    Problem,
    Step,
    check_plan,
    holds,
    state_after,
)
from planproof.verifier.analysis.walks import Walker
from planproof.verifier.pddl.conditions import conjuncts
from planproof.verifier.semantics.task import PlanningTask

_NEARBY = 600
"""Moves that are tried breadth first.

Most subgoals are a step or two away, and a planner takes long to start.
"""


class Target(NamedTuple):
    subgoal: Subgoal
    condition: Condition
    lasts: bool


class SubgoalPlan(NamedTuple):
    target: Target
    steps: tuple[Step, ...]


def targets(
    pack: Pack, problem: Problem, subgoals: Sequence[tuple[Subgoal, bool]]
) -> list[Target] | Finding:
    """Where the robot does not move about, a pack has nothing to say of Find, and it is
    left out.
    """
    types = {**pack.domain.constants, **problem.objects}
    found = []
    for subgoal, lasts in subgoals:
        if (condition := meaning(pack, subgoal, types)) is not None:
            found.append(Target(subgoal, condition, lasts))
        elif subgoal.verb != FIND:
            kinds = " and ".join(f"{name} is a {types[name]}" for name in subgoal.args)
            return Finding(
                "bad-subgoal", f"{subgoal} has no meaning in '{pack.name}': {kinds}"
            )
    return found


def goal_of(wanted: Sequence[Target]) -> Condition:
    parts = tuple(dict.fromkeys(target.condition for target in wanted if target.lasts))
    if len(parts) == 1:
        return parts[0]
    return And(parts)


def plan_in_turn(
    pack: Pack, problem: Problem, wanted: Sequence[Target], resuming: bool = False
) -> list[SubgoalPlan] | Finding:
    """Later legs keep what earlier ones reached of the problem's goal.

    Nothing is fetched for a subgoal that holds already. When `resuming`, what led up to
    it counts as done.
    """
    asked = {part for part, positive in conjuncts(problem.goal) if positive}
    legs: list[SubgoalPlan] = []
    kept: list[Condition] = []
    for index, target in enumerate(wanted):
        served = _served(wanted[index:], resuming)
        if not holds(pack.domain, problem, served.condition):
            problem = replace(problem, goal=And((*kept, target.condition)))
            steps = _steps(pack, problem)
            if isinstance(steps, Abstention):
                return Finding(
                    "unreachable-subgoal",
                    f"{target.subgoal} cannot be reached. {steps.reason}",
                )
            if not (verdict := check_plan(pack.domain, problem, steps)).valid:
                return verdict.findings[0]
            legs.append(SubgoalPlan(target, steps))
            problem = state_after(pack.domain, problem, steps)
        if target.lasts and target.condition in asked:
            kept.append(target.condition)
    return legs


def _served(remaining: Sequence[Target], resuming: bool) -> Target:
    """The target that the first of these is a means to, which may be itself."""
    for target in remaining:
        is_a_means = resuming or target.subgoal.verb in (FIND, PICK)
        if target.lasts or not is_a_means:
            return target
    return remaining[0]


def _steps(pack: Pack, problem: Problem) -> tuple[Step, ...] | Abstention:
    if holds(pack.domain, problem):
        return ()
    walker = Walker(PlanningTask(pack.domain, problem))
    for move in islice(walker.breadth_first(), _NEARBY):
        if move.after.at_goal() and check_plan(pack.domain, problem, move.steps).valid:
            return move.steps
    planned = find_plan(pack, problem)
    if isinstance(planned, Abstention):
        return planned
    return planned.steps
