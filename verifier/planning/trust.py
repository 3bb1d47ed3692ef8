"""Where an outside planner's "unsolvable" and "optimal" hold, as `benchmarks/proofs.py` finds them."""

from ..pddl.conditions import Arithmetic, Compare, Expression, Fluent, fluents_in, leaves
from ..pddl.domain import Domain
from ..pddl.effects import Change, Update
from ..semantics.task import Task
from .budget import Deadline
from .features import TOTAL_COST
from .grounding import Grounder


def doubtful_feature(planner: str, task: Task, deadline: Deadline) -> str | None:
    """What in the task keeps the planner's search from being complete and admissible, if anything does."""
    if planner == "tamer":
        return "its incomplete search"
    if planner == "enhsp":
        return _beyond_simple_numbers(task) or _beyond_plain_steps(task, deadline)
    return None


def _beyond_simple_numbers(task: Task) -> str | None:
    """ENHSP prunes by a relaxation that is sound for linear conditions and fixed increments, in floats."""
    domain = task.domain
    numbers: list[Expression] = []
    for action in domain.actions.values():
        for effect in action.effects:
            if not isinstance(effect, Change | Update):
                return "conditional or quantified effects"
            if isinstance(effect, Update):
                if effect.operator not in ("increase", "decrease") or _varies(effect.amount, domain):
                    return "numbers that change by more than a fixed amount"
                numbers.append(effect.amount)
    for condition in (task.problem.goal, *(action.precondition for action in domain.actions.values())):
        for leaf, is_positive in leaves(condition):
            if isinstance(leaf, Compare):
                if not is_positive:
                    return "negated comparisons"
                numbers += [leaf.left, leaf.right]
    numbers += task.problem.values.values()
    if not all(_is_linear_and_whole(number, domain) for number in numbers):
        return "fractions or products"
    return None


def _varies(expression: Expression, domain: Domain) -> bool:
    return any(fluent.function not in domain.static_functions for fluent in fluents_in(expression))


def _is_linear_and_whole(expression: Expression, domain: Domain) -> bool:
    if isinstance(expression, Fluent):
        return True
    if not isinstance(expression, Arithmetic):
        return expression == int(expression)
    varying = sum(_varies(operand, domain) for operand in expression.operands)
    if expression.operator == "/" or (expression.operator == "*" and varying > 1):
        return False
    return all(_is_linear_and_whole(operand, domain) for operand in expression.operands)


def _beyond_plain_steps(task: Task, deadline: Deadline) -> str | None:
    """ENHSP deletes a fact that one step both deletes and adds, where PDDL keeps it."""
    for action in Grounder(task, deadline).actions(None):
        added = {effect.target for effect in action.effects if effect.operator == "add"}
        deleted = {effect.target for effect in action.effects if effect.operator == "delete"}
        updated = [effect.target for effect in action.effects if effect.operator not in ("add", "delete")]
        does_more = added != deleted or any(target != TOTAL_COST.ground({}) for target in updated)
        if added & deleted and does_more:
            return "a step that adds and deletes one fact"
        if len(set(updated)) < len(updated):
            return "a step that changes one number twice"
        if any(target not in task.values and target != TOTAL_COST.ground({}) for target in updated):
            return "numbers without a value"
    return None
