"""Take out of a valid plan the steps that serve no goal, and say why each went.

The searches are in `analysis.needless`. This runs them in turn and words the reasons.
"""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, NamedTuple

from planproof.verifier.analysis.needless import Group, detours, loops, unlinked
from planproof.verifier.analysis.needless_in_time import needless_groups
from planproof.verifier.explanation.effort import Effort
from planproof.verifier.explanation.timed_trace import timed_trace
from planproof.verifier.explanation.trace import StateChanges, trace
from planproof.verifier.finding import Finding
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import TOLERANCE, judge
from planproof.verifier.validation.verdict import Verdict

Kind = Literal["idle", "unused", "detour", "recovery"]
_TRIAL_STEPS = 2_000_000
_ROUNDS = 10


class Needless(NamedTuple):
    """`number` counts the original plan's steps from 1."""

    number: int
    step: Step
    kind: Kind
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {
            "step": self.number,
            "action": str(self.step),
            "kind": self.kind,
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Trimmed:
    """If `status` is `trimmed`, `steps` has passed the validator.

    Otherwise `findings` says what is wrong. `kept` are the recoveries that were left in
    on request. `plan` has the steps with their times, in a task with time.
    """

    status: Literal["trimmed", "invalid", "unsupported"]
    steps: tuple[Step, ...] = ()
    removed: tuple[Needless, ...] = ()
    kept: tuple[Needless, ...] = ()
    cost: float | None = None
    findings: tuple[Finding, ...] = ()
    plan: Plan = field(default=Plan(()), compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.status == "trimmed"

    def to_json(self) -> dict[str, Any]:
        plan = None
        if self.status == "trimmed":
            plan = plan_lines(self.plan)
        return {
            "status": self.status,
            "plan": plan,
            "cost": self.cost,
            "removed": [step.to_json() for step in self.removed],
            "kept": [step.to_json() for step in self.kept],
            "findings": [finding.to_json() for finding in self.findings],
        }


def trim(
    domain: Domain,
    problem: Problem,
    plan: Plan | Iterable[Step],
    *,
    keep_recoveries: bool = False,
) -> Trimmed:
    """The remaining steps keep their order. A shorter plan among them may exist."""
    task = PlanningTask(domain, problem)
    if not isinstance(plan, Plan):
        plan = Plan(tuple(plan))
    if feature := unanalysed(task):
        message = (
            f"trim cannot analyse {feature}:"
            " a step may matter without a causal link to the goal"
        )
        return Trimmed("unsupported", findings=(Finding("unsupported", message),))
    before = judge(task, plan)
    if not before.valid:
        return Trimmed("invalid", findings=before.findings)
    if task.is_temporal and not plan.times:
        # Step n happens at time n, which must not change with its number.
        plan = replace(plan, times=range(1, len(plan.steps) + 1))
    trimming = _Trimming(task, plan, set())
    removed = trimming.removed()
    kept = []
    if keep_recoveries:
        kept = [step for step in removed if step.kind == "recovery"]
    if kept:
        trimming = _Trimming(task, plan, {step.number - 1 for step in kept})
        removed = trimming.removed()
    shorter = _part(task, plan, trimming.left)
    after = judge(task, shorter)
    if not after.valid:
        whole = _part(task, plan, plan.order or range(len(plan.steps)))
        warning = _warning(
            "not-trimmed", "the shorter plan failed validation, so every step is kept"
        )
        return Trimmed(
            "trimmed",
            tuple(whole.steps),
            cost=before.cost,
            findings=(warning,),
            plan=whole,
        )
    findings = tuple(_remarks(problem, before, after, trimming.complete))
    steps = tuple(shorter.steps)
    return Trimmed(
        "trimmed", steps, tuple(removed), tuple(kept), after.cost, findings, shorter
    )


def _part(task: PlanningTask, plan: Plan, indices: Sequence[int]) -> Plan:
    if not task.is_temporal:
        return Plan(tuple(plan.steps[index] for index in indices))
    return plan.only(indices)


def unanalysed(task: PlanningTask) -> str | None:
    """What, if anything, gives steps a purpose that causal links do not show."""
    if task.domain.has_preferences or task.problem.has_preferences:
        return "preferences"
    if task.domain.constraints or task.problem.constraints:
        return "trajectory constraints"
    return None


def _remarks(
    problem: Problem, before: Verdict, after: Verdict, complete: bool
) -> Iterator[Finding]:
    if not complete:
        yield _warning(
            "trim-incomplete",
            "the plan is too large to try every detour, so some may remain",
        )
    if problem.metric and before.cost is not None and after.cost is not None:
        sign = -1 if problem.metric.direction == "maximize" else 1
        if sign * after.cost > sign * before.cost:
            change = f"from {number_text(before.cost)} to {number_text(after.cost)}"
            yield _warning(
                "metric-worse",
                f"the removed steps served the metric, which goes {change}",
            )


def _warning(kind: str, message: str) -> Finding:
    return Finding(kind, message, severity="warning")


def _changes_by_step(task: PlanningTask, plan: Plan) -> dict[int, StateChanges]:
    """In the order of starting. A durative step's are those of both its ends."""
    if not task.is_temporal:
        return {number - 1: changes for number, _, changes in trace(task, plan).steps}
    found: dict[int, StateChanges] = {}
    for occurrence in timed_trace(task, plan, TOLERANCE).occurrences:
        if occurrence.number is None:
            continue
        changes = occurrence.changes
        if start := found.get(occurrence.number - 1):
            added = {*start.added, *changes.added}
            deleted = {*start.deleted, *changes.deleted}
            values = {**start.values, **changes.values}
            changes = StateChanges(
                tuple(added - deleted), tuple(deleted - added), (), values
            )
        found[occurrence.number - 1] = changes
    return found


class _Trimming:
    """Removes groups of steps until none is found. A step is its index in the file."""

    def __init__(self, task: PlanningTask, plan: Plan, protected: set[int]) -> None:
        self._task = task
        self._plan = plan
        self._protected = protected
        self._changes = _changes_by_step(task, plan)
        self._groups: list[tuple[Group, str]] = []
        self.left = list(self._changes)
        self._effort = Effort(_TRIAL_STEPS)
        for _ in range(_ROUNDS):
            length = len(self.left)
            for how in ("trial",) if task.is_temporal else ("loop", "link", "trial"):
                self._remove(how)
            if len(self.left) == length:
                break
        self.complete = self._effort.left >= 0 and len(self.left) == length

    def _remove(self, how: str) -> None:
        groups = self._find(how)
        self._groups += [(group, how) for group in groups]
        gone = set(chain.from_iterable(groups))
        self.left = [index for index in self.left if index not in gone]

    def _find(self, how: str) -> list[Group]:
        """The searches count positions among the steps that are left."""
        task, left = self._task, self.left
        if task.is_temporal:
            return needless_groups(
                task, self._plan, left, self._protected, self._effort, TOLERANCE
            )
        steps = [self._plan.steps[index] for index in left]
        ground = [step for step in task.ground_all(steps) if step]
        kept = [
            position for position, index in enumerate(left) if index in self._protected
        ]
        if how == "link":
            unused = unlinked(task, ground, kept)
            return self._paired(left[position] for position in unused)
        if how == "loop":
            found = loops(task, ground, set(kept))
        else:
            found = detours(task, ground, set(kept), self._effort)
        groups = []
        for group in found:
            groups.append([left[position] for position in group])
        return groups

    def _paired(self, unused: Iterable[int]) -> list[Group]:
        """A step goes with the later one that does just the opposite."""
        groups: list[Group] = []
        waiting: dict[object, Group] = {}
        for index in unused:
            added, deleted = map(frozenset, self._changes[index][:2])
            if (added or deleted) and (deleted, added) in waiting:
                waiting.pop((deleted, added)).append(index)
            else:
                groups.append([index])
                waiting[added, deleted] = groups[-1]
        return groups

    def removed(self) -> list[Needless]:
        steps = self._plan.steps
        rank = {index: position for position, index in enumerate(self._changes)}
        attempts: dict[object, list[int]] = defaultdict(list)
        for index in self.left:
            attempts[_attempt(steps[index])].append(index)
        found = []
        for group, how in self._groups:
            first, last = group[0], group[-1]
            alike = attempts[_attempt(steps[first])]
            at = bisect(alike, rank[first], key=rank.__getitem__)
            redone = []
            for index in attempts[_attempt(steps[last])][-20:]:
                if (
                    rank[index] < rank[first]
                    and steps[index] == steps[last]
                    and _undoes(self._changes[first], self._changes[index])
                ):
                    redone.append(index)
            kind, reason = self._explain(group, how, alike[at : at + 1], redone)
            for index in group:
                found.append(Needless(index + 1, steps[index], kind, reason))
        return sorted(found)

    def _first_undoing(self, group: Group) -> int | None:
        """The step of the group that undoes its first."""
        for index in group[1:]:
            if _undoes(self._changes[index], self._changes[group[0]]):
                return index
        return None

    def _explain(
        self, group: Group, how: str, retries: list[int], redone: list[int]
    ) -> tuple[Kind, str]:
        first = group[0]
        undoing = self._first_undoing(group)
        if undoing is not None and retries:
            return "recovery", (
                f"step {undoing + 1} undoes step {first + 1},"
                f" and step {retries[0] + 1} tries again"
            )
        if undoing is not None and redone:
            return "recovery", (
                f"step {first + 1} undoes step {redone[-1] + 1},"
                f" and step {group[-1] + 1} does it again"
            )
        if len(group) > 1 and how == "trial":
            return "detour", f"{_listed(group)} are not needed for the goal"
        if len(group) > 1:
            return "detour", f"{_listed(group)} cancel out"
        if how == "loop":
            return "idle", "it changes nothing that a condition reads"
        if how == "link":
            return "unused", "no chain of causal links leads from it to the goal"
        return "unused", "the other steps reach the goal without it"


def _attempt(step: Step) -> object:
    """A retry is the same action on the same first object. Its target may differ."""
    return step.action, step.args[:1]


def _undoes(later: StateChanges, earlier: StateChanges) -> bool:
    return (
        not set(earlier.added).isdisjoint(later.deleted)
        or not set(earlier.deleted).isdisjoint(later.added)
        or any(
            later.values.get(fluent) == (new, old)
            for fluent, (old, new) in earlier.values.items()
        )
    )


def _listed(group: Sequence[int]) -> str:
    if len(group) > 6:
        return f"{len(group)} steps from {group[0] + 1} to {group[-1] + 1}"
    others = ", ".join(str(index + 1) for index in group[:-1])
    return f"steps {others} and {group[-1] + 1}"
