"""Find a plan: ground, compile to STRIPS, search, shorten, validate."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..check import judge
from ..finding import InputError
from ..pddl.conditions import Fact
from ..pddl.domain import Domain
from ..pddl.plan import Plan
from ..pddl.problem import Problem, Step
from ..semantics.task import Task
from ..verdict import Verdict
from .balance import cannot_balance
from .budget import Deadline, GaveUp, Unsupported
from .compilation import Compilation
from .formula import Formula, Test, leaves_of
from .grounding import GroundAction, Grounder
from .pruning import pruned
from .search import search
from .shorten import drop_needless
from .strips import Strips
from .variables import COUNTER_RANGE, Variables


@dataclass(frozen=True)
class Solution:
    """`unsolvable` is a proof, given the steps allowed. After `gave-up` a plan may still exist."""

    status: Literal["solved", "unsolvable", "gave-up", "unsupported"]
    steps: tuple[Step, ...] = ()
    reason: str = ""


def solve(
    domain: Domain,
    problem: Problem,
    *,
    time_limit: float = 30.0,
    allow: Callable[[Step], bool] | None = None,
    exclusive: Iterable[Collection[Fact]] = (),
) -> Solution:
    """A valid plan, not necessarily the shortest, and always the same one for the same task.

    `allow` says which ground steps may be used. `exclusive` lists groups of facts of which at most one is
    ever true; that keeps conditional effects from multiplying the operators.
    """
    try:
        return _solve(Task(domain, problem), Deadline(time_limit), allow, list(exclusive))
    except Unsupported as reason:
        return Solution("unsupported", reason=str(reason))
    except (GaveUp, InputError) as reason:
        return Solution("gave-up", reason=str(reason))
    except RecursionError:
        return Solution("gave-up", reason="a condition has too many cases to compile to STRIPS")


def _solve(
    task: Task, deadline: Deadline, allow: Callable[[Step], bool] | None, exclusive: list[Collection[Fact]]
) -> Solution:
    if judge(task, Plan(())).valid:
        return Solution("solved")
    grounder = Grounder(task, deadline)
    goal, actions = grounder.goal(), grounder.actions(allow)
    if grounder.recursive:
        raise Unsupported(f"the derived predicate '{min(grounder.recursive)}' is recursive")

    # Plan as if no counter were ever in the way, then follow those that were, until the plan is valid.
    counted: set[Fact] = set()
    while True:
        variables = Variables(grounder.initial, actions, goal, counted)
        steps = _plan(Compilation(variables, actions, goal, exclusive, deadline), deadline)
        if steps is None:
            return Solution("unsolvable", reason="no sequence of steps reaches the goal")
        verdict = judge(task, Plan(steps))
        if verdict.valid:
            return Solution("solved", drop_needless(task.domain, task.problem, steps))
        blocking = _fluents_tested(verdict, steps, actions, goal)
        if blocking <= counted:
            why = verdict.findings[0].message.replace("\n", ": ")
            raise Unsupported(f"the task's numeric effects cannot be put in STRIPS: {why}")
        counted |= blocking


def _plan(compilation: Compilation, deadline: Deadline) -> tuple[Step, ...] | None:
    """None only if there is no plan, however far the counters go."""
    task = compilation.strips
    # Leaving the range counts as success here: if even that is impossible, the range has lost no plan.
    escapes = [e._replace(adds=task.goal, deletes=e.needs & ~task.goal) for e in compilation.escapes]
    generous = pruned(Strips(task.init, task.goal, task.operators + escapes), deadline)
    if generous is None or (escapes and cannot_balance(generous, deadline)):
        return None
    exact = pruned(task, deadline) if escapes else generous
    if exact is not None and (operators := search(exact, deadline)) is not None:
        return tuple(operator.step for operator in operators if operator.step is not None)
    if escapes and search(generous, deadline) is not None:
        raise GaveUp(f"no plan keeps every counter a whole number of at most {COUNTER_RANGE} from its start")
    return None


def _fluents_tested(
    verdict: Verdict, steps: Sequence[Step], actions: Sequence[GroundAction], goal: Formula
) -> set[Fact]:
    """The fluents in the condition at which the plan failed."""
    failed = goal
    if verdict.step is not None:
        failed = next(action.precondition for action in actions if action.step == steps[verdict.step - 1])
    return {fluent for leaf in leaves_of(failed) if isinstance(leaf, Test) for fluent in leaf.fluents}
