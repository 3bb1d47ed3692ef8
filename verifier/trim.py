"""Take out of a valid plan the steps that serve no goal, and say why each went."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from planproof.verifier.analysis.needless import Group, detours, loops, unlinked
from planproof.verifier.explanation.effort import Effort
from planproof.verifier.explanation.trace import StateChanges, temporal_feature, trace
from planproof.verifier.finding import Finding
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge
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
    """If `status` is `trimmed`, `steps` has passed the validator. Otherwise `findings` says what is wrong.

    `kept` are the recoveries that were left in on request.
    """

    status: Literal["trimmed", "invalid", "unsupported"]
    steps: tuple[Step, ...] = ()
    removed: tuple[Needless, ...] = ()
    kept: tuple[Needless, ...] = ()
    cost: float | None = None
    findings: tuple[Finding, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "trimmed"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "plan": [str(step) for step in self.steps]
            if self.status == "trimmed"
            else None,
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
    """The remaining steps keep their order. The result is not always the shortest plan among them."""
    task = PlanningTask(domain, problem)
    plan = plan if isinstance(plan, Plan) else Plan(tuple(plan))
    if feature := unanalysed(task):
        message = f"trim cannot analyse {feature}: a step may matter without a causal link to the goal"
        return Trimmed("unsupported", findings=(Finding("unsupported", message),))
    before = judge(task, plan)
    if not before.valid:
        return Trimmed("invalid", findings=before.findings)
    trimming = _Trimming(task, plan, set())
    removed, kept = trimming.removed(), []
    if keep_recoveries and (
        kept := [step for step in removed if step.kind == "recovery"]
    ):
        trimming = _Trimming(task, plan, {step.number - 1 for step in kept})
        removed = trimming.removed()
    steps = tuple(plan.steps[index] for index in trimming.left)
    after = judge(task, Plan(steps))
    if not after.valid:
        whole = tuple(
            plan.steps[index] for index in plan.order or range(len(plan.steps))
        )
        warning = _warning(
            "not-trimmed", "the shorter plan failed validation, so every step is kept"
        )
        return Trimmed("trimmed", whole, cost=before.cost, findings=(warning,))
    findings = tuple(_remarks(problem, before, after, trimming.complete))
    return Trimmed("trimmed", steps, tuple(removed), tuple(kept), after.cost, findings)


def unanalysed(task: PlanningTask) -> str | None:
    """What, if anything, gives steps a purpose that causal links do not show."""
    if task.domain.has_preferences or task.problem.has_preferences:
        return "preferences"
    if task.domain.constraints or task.problem.constraints:
        return "trajectory constraints"
    return temporal_feature(task)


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


class _Trimming:
    """Removes groups of steps until none is found. Steps are known by their index in the file."""

    def __init__(self, task: PlanningTask, plan: Plan, protected: set[int]) -> None:
        self._task, self._plan, self._protected = task, plan, protected
        self._changes = {
            number - 1: changes for number, _, changes in trace(task, plan).steps
        }
        self._groups: list[tuple[Group, str]] = []
        self.left = list(self._changes)
        self._effort = Effort(_TRIAL_STEPS)
        for _ in range(_ROUNDS):
            length = len(self.left)
            for how in ("loop", "link", "trial"):
                self._remove(how)
            if len(self.left) == length:
                break
        self.complete = self._effort.left >= 0 and len(self.left) == length

    def _remove(self, how: str) -> None:
        task, left = self._task, self.left
        ground = [
            step
            for step in task.ground_all(self._plan.steps[index] for index in left)
            if step
        ]
        kept = [
            position for position, index in enumerate(left) if index in self._protected
        ]
        if how == "link":
            groups = self._paired(
                left[position] for position in unlinked(task, ground, kept)
            )
        else:
            find = loops if how == "loop" else partial(detours, effort=self._effort)
            groups = [
                [left[position] for position in group]
                for group in find(task, ground, set(kept))
            ]
        self._groups += [(group, how) for group in groups]
        gone = {index for group in groups for index in group}
        self.left = [index for index in left if index not in gone]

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
            redone = [
                index
                for index in attempts[_attempt(steps[last])][-20:]
                if rank[index] < rank[first]
                and steps[index] == steps[last]
                and _undoes(self._changes[first], self._changes[index])
            ]
            kind, reason = self._explain(group, how, alike[at : at + 1], redone)
            found += [
                Needless(index + 1, steps[index], kind, reason) for index in group
            ]
        return sorted(found)

    def _explain(
        self, group: Group, how: str, retries: list[int], redone: list[int]
    ) -> tuple[Kind, str]:
        first, changes = group[0], self._changes
        undoing = next(
            (index for index in group[1:] if _undoes(changes[index], changes[first])),
            None,
        )
        if undoing is not None and retries:
            story = f"step {undoing + 1} undoes step {first + 1}, and step {retries[0] + 1} tries again"
            return "recovery", story
        if undoing is not None and redone:
            story = f"step {first + 1} undoes step {redone[-1] + 1}, and step {group[-1] + 1} does it again"
            return "recovery", story
        if len(group) > 1:
            outcome = "are not needed for the goal" if how == "trial" else "cancel out"
            return "detour", f"{_listed(group)} {outcome}"
        if how == "loop":
            return "idle", "it changes nothing that a condition reads"
        if how == "link":
            return "unused", "no chain of causal links leads from it to the goal"
        return "unused", "the other steps reach the goal without it"


def _attempt(step: Step) -> object:
    """A retry is the same action on the same first object. Its target may be another."""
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
    return (
        f"steps {', '.join(str(index + 1) for index in group[:-1])} and {group[-1] + 1}"
    )
