"""Make a broken plan valid with few edits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import islice
from typing import Literal

from planproof.verifier.analysis.blocked_goal import why_unreachable
from planproof.verifier.finding import InputError
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.planning.features import (
    has_constraints,
    has_preferences,
)
from planproof.verifier.planning.portfolio import Solution, solve
from planproof.verifier.planning.repair.alignment import Alignment, Entry
from planproof.verifier.planning.repair.edits import RepairEdit, edits_between
from planproof.verifier.planning.repair.in_time import TimedRepair, repair_in_time
from planproof.verifier.planning.space import Space
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import run
from planproof.verifier.validation.check import judge, state_after

_SEARCH_SHARE = 0.5
"""Of the time limit. The rest is kept for the planners."""
_SCHEDULED = 6
"""How many repairs of a temporal plan's steps are tried in time."""


@dataclass(frozen=True)
class Repair:
    """If `valid` or `repaired`, `steps` has passed the validator.

    `kept` of them are the old plan's. The other statuses are those of a `Solution`.
    `plan` has the steps with their times and durations.
    """

    status: Literal["valid", "repaired", "unsolvable", "gave-up", "unsupported"]
    steps: tuple[Step, ...] = ()
    edits: tuple[RepairEdit, ...] = ()
    kept: int = 0
    cost: float | None = None
    reason: str = ""
    notes: tuple[str, ...] = ()
    plan: Plan | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.status in ("valid", "repaired")


def repair(
    domain: Domain,
    problem: Problem,
    plan: Plan | Iterable[Step],
    *,
    time_limit: float = 30.0,
) -> Repair:
    """A valid plan that keeps many of these steps, in their order.

    A valid plan comes back as it is.
    """
    if not isinstance(plan, Plan):
        plan = Plan(tuple(plan))
    task = PlanningTask(domain, problem)
    deadline = Deadline(time_limit)
    order = plan.order or range(len(plan.steps))
    steps = [plan.steps[index] for index in order]
    if (verdict := judge(task, plan)).valid:
        same = plan if plan.times else Plan(steps)
        return Repair(
            "valid", tuple(steps), kept=len(steps), cost=verdict.cost, plan=same
        )
    notes = []
    if has_constraints(domain, problem) or has_preferences(domain, problem):
        notes.append(
            "constraints and preferences do not guide the edits;"
            " they are only checked afterwards"
        )
    if task.is_temporal:
        return _repair_in_time(task, plan, deadline, notes)
    solutions: list[Solution] = []
    for entries in _candidates(task, steps, deadline, notes, solutions):
        new = Plan(
            tuple(steps[each] if isinstance(each, int) else each for each in entries)
        )
        if (verdict := judge(task, new)).valid:
            edits = edits_between(plan, order, entries)
            return _repaired(new, entries, edits, verdict.cost, notes)
    return _failure(solutions[-1], deadline, tuple(notes))


def _repaired(
    plan: Plan,
    entries: Sequence[Entry],
    edits: tuple[RepairEdit, ...],
    cost: float | None,
    notes: Sequence[str],
) -> Repair:
    kept = sum(isinstance(entry, int) for entry in entries)
    return Repair(
        "repaired", tuple(plan.steps), edits, kept, cost, "", tuple(notes), plan
    )


def _repair_in_time(
    task: PlanningTask, plan: Plan, deadline: Deadline, notes: list[str]
) -> Repair:
    def mend(
        untimed: PlanningTask, steps: Sequence[Step], seconds: float
    ) -> Iterator[Sequence[Entry]]:
        return islice(
            _candidates(untimed, steps, Deadline(seconds), notes, []), _SCHEDULED
        )

    if reason := why_unreachable(task.domain, task.problem):
        return Repair("unsolvable", reason=reason)
    found = repair_in_time(task, plan, deadline, mend)
    if found is None:
        solution = solve(
            task.domain, task.problem, planner="auto", time_limit=deadline.spare()
        )
        if solution.status == "unsolvable":
            return _failure(solution, deadline, tuple(notes))
        if solution.plan is None:
            reason = (
                "no other times or few edits make it valid, and no new plan was found"
            )
            return Repair(
                "gave-up", reason=f"{reason} ({solution.reason})", notes=tuple(notes)
            )
        order = plan.order or range(len(plan.steps))
        steps = [plan.steps[index] for index in order]
        found = TimedRepair(order, _reusing(steps, [], solution.steps), solution.plan)
    cost = judge(task, found.plan).cost
    return _repaired(found.plan, found.entries, found.edits(plan), cost, notes)


def _candidates(
    task: PlanningTask,
    steps: Sequence[Step],
    deadline: Deadline,
    notes: list[str],
    solutions: list[Solution],
) -> Iterator[Sequence[Entry]]:
    """Repairs that are yet to be validated, best first.

    The planners' answers are added to `solutions`.
    """
    yield from _alignments(
        task, steps, Deadline(deadline.spare() * _SEARCH_SHARE), notes
    )
    # Plan onwards from ever less of what runs, since the steps may have led into a
    # dead end.
    runs = list(_runnable(task, steps))
    for length in sorted(
        {len(runs), max(0, len(runs) - 1), len(runs) // 2, 0}, reverse=True
    ):
        start = state_after(
            task.domain, task.problem, [steps[index] for index in runs[:length]]
        )
        seconds = deadline.spare()
        if length:
            seconds /= 2
        solutions.append(solve(task.domain, start, planner="auto", time_limit=seconds))
        if solutions[-1].status == "solved":
            yield _reusing(steps, runs[:length], solutions[-1].steps)


def _failure(solution: Solution, deadline: Deadline, notes: tuple[str, ...]) -> Repair:
    """Why there is no repair, from the planners' answer for the whole task."""
    if solution.status == "unsolvable":
        return Repair("unsolvable", reason=solution.reason, notes=notes)
    if solution.status == "unsupported":
        return Repair("unsupported", reason=solution.reason, notes=notes)
    if not deadline.spare():
        return Repair("gave-up", reason=str(deadline.passed()), notes=notes)
    reason = solution.reason or "the repaired plan failed validation"
    return Repair("gave-up", reason=reason, notes=notes)


def _alignments(
    task: PlanningTask, steps: Sequence[Step], deadline: Deadline, notes: list[str]
) -> list[list[Entry]]:
    """The repairs that the search finds in its time, best first."""
    drafts = []
    try:
        alignment = Alignment(Space(task, deadline), steps)
        drafts = alignment.quick()
        bound = drafts[0].cost if drafts else None
        drafts = alignment.thorough(bound) + drafts
    except (GaveUp, InputError, RecursionError):
        notes.append(
            "the search for few edits reached a limit,"
            " so a repair that keeps more may exist"
        )
    return [draft.plan() for draft in drafts]


def _runnable(task: PlanningTask, steps: Sequence[Step]) -> Iterator[int]:
    """The steps that run if those that cannot are left out."""
    state = State(task)
    for index, ground in enumerate(task.ground_all(steps)):
        if ground is not None and run(state, [ground]) is None:
            yield index


def _reusing(
    steps: Sequence[Step], kept: Sequence[int], new: Sequence[Step]
) -> list[Entry]:
    """The kept steps and then the new ones.

    Those of the new that the old plan had too count as kept.
    """
    start = kept[-1] + 1 if kept else 0
    entries: list[Entry] = list(new)
    matcher = SequenceMatcher(None, steps[start:], new, autojunk=False)
    for old, place, size in matcher.get_matching_blocks():
        entries[place : place + size] = range(start + old, start + old + size)
    return [*kept, *entries]
