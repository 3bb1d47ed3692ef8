"""What a task uses that decides which planners can take it."""

from typing import TypeGuard

from planproof.verifier.pddl.conditions import Fluent
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Effect, Update, simple_effects
from planproof.verifier.pddl.problem import Metric, Problem

TOTAL_COST = Fluent("total-cost")


def timing(domain: Domain, problem: Problem) -> str | None:
    """The name of what makes the task temporal, if anything does."""
    if domain.processes or domain.events:
        return "processes and events"
    if domain.durative_actions:
        return "durative actions"
    if problem.timed_literals:
        return "timed initial literals"
    return None


def has_constraints(domain: Domain, problem: Problem) -> bool:
    return bool(domain.constraints or problem.constraints)


def has_preferences(domain: Domain, problem: Problem) -> bool:
    return domain.has_preferences or problem.has_preferences


def counts_steps(problem: Problem) -> bool:
    """Whether, in a task without time, the shortest plan is the cheapest."""
    return problem.metric in (None, Metric("minimize", Fluent("total-time")))


def has_action_costs(domain: Domain, problem: Problem) -> bool:
    """Whether the metric sums a fixed cost, never negative, for each step.

    That is what optimal planners assume.
    """
    if problem.metric != Metric("minimize", TOTAL_COST) or _reads_cost(domain, problem):
        return False
    for action in domain.actions.values():
        costs = list(filter(updates_cost, simple_effects(action.effects)))
        if len(costs) > 1:
            return False
        for cost in costs:
            if cost not in action.effects or not _is_fixed(cost, domain, problem):
                return False
    return True


def updates_cost(effect: Effect) -> TypeGuard[Update]:
    return isinstance(effect, Update) and effect.fluent == TOTAL_COST


def _reads_cost(domain: Domain, problem: Problem) -> bool:
    """Then the dearer way to a state may be the only one that leads on."""
    parts: list[object] = [problem.goal, *problem.constraints, *domain.constraints]
    for rules in domain.derived.values():
        parts += [rule.body for rule in rules]
    for action in domain.actions.values():
        parts.append(action.precondition)
        parts += [effect for effect in action.effects if not updates_cost(effect)]
    return any(str(TOTAL_COST) in str(part) for part in parts)


def _is_fixed(cost: Update, domain: Domain, problem: Problem) -> bool:
    amount = cost.amount
    if cost.operator != "increase":
        return False
    if not isinstance(amount, Fluent):
        return isinstance(amount, int | float) and amount >= 0
    values = (
        value
        for fluent, value in problem.values.items()
        if fluent[0] == amount.function
    )
    return amount.function in domain.static_functions and min(values, default=0) >= 0
