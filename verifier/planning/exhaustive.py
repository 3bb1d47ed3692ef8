"""Visit every state that can be reached, cheapest first, by the validator's own rules.

It is slow, but its proofs and optima hold whatever the task's numbers and conditions
are.
"""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import count
from typing import TYPE_CHECKING

from planproof.verifier import limits
from planproof.verifier.grounding.budget import Deadline, GaveUp, Unsupported
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.planning.features import (
    counts_steps,
    has_action_costs,
    timing,
    updates_cost,
)
from planproof.verifier.planning.observers import (
    check_proof,
    observed,
    without_observers,
)
from planproof.verifier.planning.space import Space, World
from planproof.verifier.semantics.arithmetic import calculate
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


def exhaustive_plan(
    task: PlanningTask, deadline: Deadline, optimal: bool
) -> Plan | None:
    """A plan, valid but for `unobserved` constraints, or None.

    Raises `GaveUp` or `Unsupported`.
    """
    if feature := timing(task.domain, task.problem):
        raise Unsupported(f"it does not support {feature}")
    has_costs = has_action_costs(task.domain, task.problem)
    if optimal and not (has_costs or counts_steps(task.problem)):
        raise Unsupported(
            "it is optimal only for the number of steps, or for fixed action costs"
        )
    space = Space(PlanningTask(*observed(task, deadline)), deadline)
    costs = {
        move.step: _cost(task, move.step, has_costs and optimal) for move in space.moves
    }
    steps = _cheapest(space, costs)
    if steps is None:
        check_proof(task.domain, task.problem)
        return None
    return without_observers(Plan(steps), task.domain)


def _cost(task: PlanningTask, step: Step, has_costs: bool) -> Number:
    action = task.domain.actions.get(step.action)
    if action is None:  # An observer's step.
        return 0
    if not has_costs:
        return 1
    binding = {
        parameter.name: name
        for parameter, name in zip(action.parameters, step.args, strict=True)
    }
    for effect in action.effects:
        if updates_cost(effect):
            return calculate(effect.amount, binding, State(task).value) or 0
    return 0


def _cheapest(space: Space, costs: dict[Step, Number]) -> tuple[Step, ...] | None:
    """Dijkstra's search. Of plans that cost the same, it takes the shortest."""
    tick = count()
    best: dict[World, tuple[Number, int]] = {space.start: (0, 0)}
    came_from: dict[World, tuple[World, Step]] = {}
    queue = [(best[space.start], next(tick), space.start)]
    while queue:
        price, _, world = heappop(queue)
        if price > best[world]:
            continue
        if space.after(world, space.goal):
            return _path(came_from, world)
        for move, new in space.successors(world):
            dearer = (price[0] + costs[move.step], price[1] + 1)
            if new not in best or dearer < best[new]:
                best[new] = dearer
                came_from[new] = (world, move.step)
                heappush(queue, (dearer, next(tick), new))
        if len(best) > limits.STATES:
            raise GaveUp(f"the task has more than {limits.STATES:,} states")
    return None


def _path(came_from: dict[World, tuple[World, Step]], world: World) -> tuple[Step, ...]:
    steps = []
    while world in came_from:
        world, step = came_from[world]
        steps.append(step)
    return tuple(reversed(steps))
