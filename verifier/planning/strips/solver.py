"""Find a plan with pyperplan: ground, compile to STRIPS, search, shorten, validate."""

from collections.abc import Callable, Collection, Sequence

from planproof.verifier.grounding.budget import Deadline, GaveUp, Unsupported
from planproof.verifier.grounding.formula import Formula, Test, leaves_of
from planproof.verifier.grounding.grounder import GroundAction, Grounder
from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.planning.features import counts_steps, timing
from planproof.verifier.planning.observers import (
    check_proof,
    observed,
    without_observers,
)
from planproof.verifier.planning.shorten import drop_needless
from planproof.verifier.planning.strips.balance import cannot_balance
from planproof.verifier.planning.strips.compilation import Compilation
from planproof.verifier.planning.strips.pruning import pruned
from planproof.verifier.planning.strips.pyperplan import search
from planproof.verifier.planning.strips.task import Strips
from planproof.verifier.planning.strips.variables import COUNTER_RANGE, Variables
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge
from planproof.verifier.validation.verdict import Verdict


def strips_plan(
    task: PlanningTask,
    deadline: Deadline,
    allow: Callable[[Step], bool] | None,
    exclusive: list[Collection[Fact]],
    optimal: bool,
) -> Plan | None:
    """A plan, valid but for `unobserved` constraints, or None.

    Raises `GaveUp` or `Unsupported`.
    """
    if feature := timing(task.domain, task.problem):
        raise Unsupported(f"{feature} cannot be put in STRIPS")
    if optimal and not counts_steps(task.problem):
        raise Unsupported("it finds the fewest steps, and the task has another metric")
    if judge(task, Plan(())).valid:
        return Plan(())
    grounder = Grounder(task, deadline)
    goal = grounder.goal()
    actions = grounder.actions(allow)
    if grounder.recursive:
        raise Unsupported(
            f"the derived predicate '{min(grounder.recursive)}' is recursive"
        )

    # Plan as if no counter were ever in the way, then follow those that were, until
    # the plan is valid.
    counted: set[Fact] = set()
    while True:
        variables = Variables(grounder.initial, actions, goal, counted)
        compilation = Compilation(variables, actions, goal, exclusive, deadline)
        steps = _plan(compilation, deadline, optimal)
        if steps is None:
            return None
        verdict = judge(task, Plan(steps))
        if verdict.valid:
            if not optimal:
                steps = drop_needless(task.domain, task.problem, steps)
            return Plan(steps)
        if verdict.failure == "constraint":
            return _constrained_plan(task, deadline, allow, exclusive, optimal)
        blocking = _fluents_tested(verdict, steps, actions, goal)
        if blocking <= counted:
            why = verdict.findings[0].message.replace("\n", ": ")
            raise Unsupported(
                f"the task's numeric effects cannot be put in STRIPS: {why}"
            )
        counted |= blocking


def _constrained_plan(
    task: PlanningTask,
    deadline: Deadline,
    allow: Callable[[Step], bool] | None,
    exclusive: list[Collection[Fact]],
    optimal: bool,
) -> Plan | None:
    """Observers make the search longer, so they wait until a constraint is broken."""

    def allowed(step: Step) -> bool:
        return allow is None or step.action not in task.domain.actions or allow(step)

    plan = strips_plan(
        PlanningTask(*observed(task, deadline)), deadline, allowed, exclusive, optimal
    )
    if plan is None:
        check_proof(task.domain, task.problem)
        return None
    plan = without_observers(plan, task.domain)
    if optimal:
        return plan
    return Plan(drop_needless(task.domain, task.problem, plan.steps))


def _plan(
    compilation: Compilation, deadline: Deadline, optimal: bool
) -> tuple[Step, ...] | None:
    """None only if there is no plan, however far the counters go."""
    task = compilation.strips
    # Leaving the range counts as success here: if even that is impossible, the range
    # has lost no plan.
    escapes = [
        escape._replace(adds=task.goal, deletes=escape.needs & ~task.goal)
        for escape in compilation.escapes
    ]
    generous = pruned(Strips(task.init, task.goal, task.operators + escapes), deadline)
    if generous is None or (escapes and cannot_balance(generous, deadline)):
        return None
    if optimal and escapes:
        raise Unsupported(
            "it follows numbers only so far, so it cannot prove a plan the shortest"
        )
    # Book-keeping would be counted as steps.
    if optimal and any(operator.step is None for operator in generous.operators):
        raise Unsupported(
            "it can prove a plan the shortest"
            " only if the goal is a conjunction of literals"
        )
    exact = pruned(task, deadline) if escapes else generous
    if exact is not None:
        operators = search(exact, deadline, optimal)
        if operators is not None:
            return tuple(each.step for each in operators if each.step is not None)
    if escapes and search(generous, deadline) is not None:
        raise GaveUp(
            "no plan keeps every counter a whole number"
            f" of at most {COUNTER_RANGE} from its start"
        )
    return None


def _fluents_tested(
    verdict: Verdict,
    steps: Sequence[Step],
    actions: Sequence[GroundAction],
    goal: Formula,
) -> set[Fact]:
    """The fluents in the condition at which the plan failed."""
    failed = goal
    if verdict.step is not None:
        preconditions = {action.step: action.precondition for action in actions}
        failed = preconditions[steps[verdict.step - 1]]
    fluents: set[Fact] = set()
    for leaf in leaves_of(failed):
        if isinstance(leaf, Test):
            fluents.update(leaf.fluents)
    return fluents
