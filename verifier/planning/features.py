"""What a task uses that decides which planners can take it."""

from planproof.verifier.pddl.conditions import Fluent
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Update, simple_effects
from planproof.verifier.pddl.problem import Metric, Problem

TOTAL_COST = Fluent("total-cost")


def timing(domain: Domain, problem: Problem) -> str | None:
    """The name of what makes the task temporal, if anything does."""
    if domain.durative_actions:
        return "durative actions"
    return "timed initial literals" if problem.timed_literals else None


def has_constraints(domain: Domain, problem: Problem) -> bool:
    return bool(domain.constraints or problem.constraints)


def has_preferences(domain: Domain, problem: Problem) -> bool:
    return domain.has_preferences or problem.has_preferences


def counts_steps(problem: Problem) -> bool:
    """Whether, in a task without time, the shortest plan is the cheapest."""
    return problem.metric in (None, Metric("minimize", Fluent("total-time")))


def has_action_costs(domain: Domain, problem: Problem) -> bool:
    """Whether the metric sums a fixed cost, never negative, for each step: what optimal planners assume."""
    if problem.metric != Metric("minimize", TOTAL_COST) or _reads_cost(domain, problem):
        return False
    for action in domain.actions.values():
        costs = [
            e
            for e in simple_effects(action.effects)
            if isinstance(e, Update) and e.fluent == TOTAL_COST
        ]
        if len(costs) > 1 or not all(
            c in action.effects and _is_fixed(c, domain, problem) for c in costs
        ):
            return False
    return True


def _reads_cost(domain: Domain, problem: Problem) -> bool:
    """Then the dearer way to a state may be the only one that leads on."""
    parts: list[object] = [problem.goal, *problem.constraints, *domain.constraints]
    parts += (rule.body for rules in domain.derived.values() for rule in rules)
    for action in domain.actions.values():
        parts.append(action.precondition)
        parts += (
            each
            for each in action.effects
            if not (isinstance(each, Update) and each.fluent == TOTAL_COST)
        )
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
