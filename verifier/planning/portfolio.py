"""Find a plan with whichever planner can take the task.

Only a plan that the validator passes comes back.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from planproof.verifier.analysis.blocked_goal import why_unreachable
from planproof.verifier.finding import InputError, did_you_mean
from planproof.verifier.grounding.budget import Deadline, GaveUp, Unsupported
from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.planning.exhaustive import exhaustive_plan
from planproof.verifier.planning.external.planners import (
    EXTERNAL,
    candidates,
    external_plan,
    lacking,
)
from planproof.verifier.planning.features import has_preferences, timing
from planproof.verifier.planning.observers import unobserved
from planproof.verifier.planning.strips.solver import strips_plan
from planproof.verifier.planning.timing.compression import compressed
from planproof.verifier.planning.timing.scheduling import Scheduler, Slot, plan_of
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge

PLANNERS = ("auto", "pyperplan", *EXTERNAL, "exhaustive", "sequential")

_NO_WAY = "no sequence of steps reaches the goal"
_PYPERPLAN_SHARE = 1 / 3
_PYPERPLAN_SECONDS = 5.0
"""Where a faster planner waits behind it. pyperplan mostly succeeds at once, or not."""


@dataclass(frozen=True)
class Solution:
    """`unsolvable` is a proof, given the steps allowed.

    After `gave-up` a plan may still exist. `plan` has the steps with their times and
    durations. `optimal` says that no plan has a better `cost`.
    """

    status: Literal["solved", "unsolvable", "gave-up", "unsupported"]
    steps: tuple[Step, ...] = ()
    reason: str = ""
    planner: str | None = None
    cost: float | None = None
    optimal: bool = False
    notes: tuple[str, ...] = ()
    plan: Plan | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.status == "solved"


class _Unobserved(Unsupported):
    """The plan breaks a constraint that every planner is blind to.

    So the next planner is not worth its time.
    """


def solve(
    domain: Domain,
    problem: Problem,
    *,
    time_limit: float = 30.0,
    allow: Callable[[Step], bool] | None = None,
    exclusive: Iterable[Collection[Fact]] = (),
    planner: str = "pyperplan",
    optimal: bool = False,
) -> Solution:
    """A valid plan. Unless `optimal`, it need not be the best.

    pyperplan's is always the same one. `planner` is one of `PLANNERS`: "auto" goes on
    to the others where pyperplan has no answer. `allow` says which ground steps may be
    used. `exclusive` lists groups of facts of which at most one is ever true; that
    keeps conditional effects from multiplying the operators.
    """
    if planner not in PLANNERS:
        fix = did_you_mean(planner, PLANNERS, "planners")
        raise InputError.of("usage", f"there is no planner '{planner}'", fix=fix)
    task = PlanningTask(domain, problem)
    deadline = Deadline(time_limit)
    groups = list(exclusive)
    names = _planners_to_try(planner, domain, problem)
    # No planner for time can prove that there is no plan.
    if task.is_temporal and (proof := why_unreachable(domain, problem)):
        return Solution("unsolvable", reason=proof)
    if domain.processes or domain.events:
        reason = "processes and events (PDDL+) are validated, but not planned with"
        return Solution("unsupported", reason=reason)
    has_more = any(name in EXTERNAL and not lacking(name) for name in names[1:])
    status: Literal["gave-up", "unsupported"] = "unsupported"
    reasons = {}
    for name in names:
        limit = deadline
        if has_more and name == "pyperplan" and not allow:
            limit = Deadline(min(time_limit * _PYPERPLAN_SHARE, _PYPERPLAN_SECONDS))
        elif name == "tamer" and "sequential" in names:
            limit = Deadline(deadline.spare() / 2)
        try:
            if name == "pyperplan":
                plan = strips_plan(task, limit, allow, groups, optimal)
            elif allow:
                raise Unsupported("it cannot be told which steps are allowed")
            elif name == "exhaustive":
                plan = exhaustive_plan(task, limit, optimal)
            elif name == "sequential":
                plan = _sequential_plan(task, limit, optimal)
            else:
                plan = external_plan(name, task, limit, optimal)
            if plan is None:
                why = None if allow else why_unreachable(domain, problem)
                return Solution("unsolvable", reason=why or _NO_WAY, planner=name)
            return _solution(task, plan, name, optimal)
        except _Unobserved as reason:
            return Solution(
                "unsupported",
                reason=str(reason),
                planner=name if len(names) == 1 else None,
            )
        except Unsupported as reason:
            reasons[name] = str(reason)
        except (GaveUp, InputError) as reason:
            status = "gave-up"
            reasons[name] = str(reason)
        except RecursionError:
            status = "gave-up"
            reasons[name] = "a condition has too many cases to compile to STRIPS"
        if not deadline.spare() and status == "gave-up":
            break
    if (
        status == "gave-up"
        and not allow
        and (proof := why_unreachable(domain, problem))
    ):
        return Solution("unsolvable", reason=proof)
    if len(names) == 1:
        return Solution(status, reason=reasons[names[0]], planner=names[0])
    return Solution(
        status,
        reason="; ".join(f"{name}: {reason}" for name, reason in reasons.items()),
    )


def _planners_to_try(planner: str, domain: Domain, problem: Problem) -> list[str]:
    if planner == "auto":
        names = ["pyperplan", *candidates(domain, problem)]
    elif planner == "enhsp" and not lacking(planner):
        names = [planner]
    else:
        return [planner]
    if not timing(domain, problem):
        names.append("exhaustive")  # For the proofs that the others cannot give.
    else:
        names.append("sequential")
    return names


def _sequential_plan(task: PlanningTask, deadline: Deadline, optimal: bool) -> Plan:
    """Plan as if no step took time, then start each as early as it can."""
    if optimal or not task.is_temporal:
        raise Unsupported("it is for tasks with time, and cannot prove a plan optimal")
    untimed = solve(
        *compressed(task.domain, task.problem),
        planner="auto",
        time_limit=deadline.left() * 0.8,
    )
    if untimed.status == "unsolvable":
        raise GaveUp("there is no plan whose steps could run one after another")
    if not untimed:
        raise GaveUp(untimed.reason)
    slots = Scheduler(task, deadline).schedule(list(map(Slot, untimed.steps)))
    if slots is None:
        raise GaveUp("it found steps, but no times at which they can run")
    return plan_of(slots)


def _solution(task: PlanningTask, plan: Plan, planner: str, optimal: bool) -> Solution:
    verdict = judge(task, plan)
    if verdict.failure == "constraint" and (
        feature := unobserved(task.domain, task.problem)
    ):
        raise _Unobserved(
            f"{feature} cannot guide the search,"
            " and the plan found without them breaks one"
        )
    if not verdict.valid:
        why = verdict.findings[0].message.replace("\n", ": ")
        raise GaveUp(f"its plan failed validation: {why}")
    notes = []
    if has_preferences(task.domain, task.problem):
        notes.append(
            "preferences did not guide the search;"
            " the cost counts those that the plan breaks"
        )
    return Solution(
        "solved",
        tuple(plan.steps),
        "",
        planner,
        verdict.cost,
        optimal,
        tuple(notes),
        plan,
    )
