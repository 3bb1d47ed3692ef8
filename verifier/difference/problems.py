"""Is a problem the one that was meant?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from planproof.verifier.difference.closest import closest, resemblance
from planproof.verifier.difference.goals import (
    GoalPair,
    literals_of,
    state_in_only,
)
from planproof.verifier.difference.isomorphism import isomorphisms
from planproof.verifier.difference.likeness import likeness
from planproof.verifier.difference.structure import (
    Link,
    Renaming,
    Structure,
    goal_links,
    initial_structure,
    renamed,
    text_link,
    text_of,
)
from planproof.verifier.difference.witnesses import Reachable, Witness
from planproof.verifier.finding import Finding, InputError, Severity
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.pddl.conditions import form, named_objects, substitute
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge
from planproof.verifier.validation.verdict import Verdict

TIME_LIMIT = 20.0
_EXPLAINING_SHARE = 0.1
_SHOWN = 30
_DECISIVE = 10_000

Outcome = Literal["equivalent", "different", "undecided", "error"]
Relation = Literal["same", "stronger", "weaker", "neither"]
_RELATIONS: dict[tuple[bool, bool], Relation] = {
    (False, False): "same",
    (False, True): "stronger",
    (True, False): "weaker",
    (True, True): "neither",
}
_SAID = {
    "stronger": "the goal is stronger than the reference's",
    "weaker": "the goal is weaker than the reference's",
    "neither": "the goal is neither stronger nor weaker than the reference's",
    None: "the goal is not written as the reference's",
}


@dataclass(frozen=True)
class Difference:
    """`mapping` leads from the candidate's names to the reference's.

    `goal` is how the candidate's goal stands to the reference's under it, if that is
    known. `plan` is the verdict on the candidate's plan, renamed, for the reference.
    """

    verdict: Outcome
    mapping: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    goal: Relation | None = None
    plan: Verdict | None = None

    def __bool__(self) -> bool:
        return self.verdict == "equivalent"

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "mapping": dict(self.mapping),
            "findings": [finding.to_json() for finding in self.findings],
            "goal": self.goal,
            "plan": None if self.plan is None else self.plan.to_json(),
        }


def diff_problems(
    domain: Domain,
    reference: Problem,
    candidate: Problem,
    plan: Plan | None = None,
    time_limit: float = TIME_LIMIT,
) -> Difference:
    """Equivalent, if some renaming of objects makes the initial states equal and the
    goals hold in the same reachable states."""
    pair = _ProblemPair(domain, reference, candidate, Deadline(time_limit))
    try:
        result = pair.compared()
        if plan is not None:
            result = replace(
                result,
                plan=judge(pair.task, renamed_plan(plan, result.mapping, candidate)),
            )
    except InputError as error:
        return Difference("undecided", findings=(error.finding,))
    return replace(result, findings=result.findings + candidate.warnings)


def renamed_plan(plan: Plan, mapping: Mapping[str, str], candidate: Problem) -> Plan:
    """An object with no partner is marked, lest it pass for one of the same name."""
    taken = set(mapping.values())
    names = {name: f"{name}'" for name in candidate.objects if name in taken} | dict(
        mapping
    )
    steps = [
        Step(action, tuple(names.get(arg, arg) for arg in args))
        for action, args in plan.steps
    ]
    return replace(plan, steps=steps)


def is_solvable(
    domain: Domain, problem: Problem, time_limit: float = TIME_LIMIT
) -> bool | None:
    """Leaving its constraints aside. None if that cannot be told in time."""
    states = Reachable(PlanningTask(domain, problem), Deadline(time_limit))
    try:
        literals = literals_of(problem.goal, states)
        if literals is None:
            return states.state_where(problem.goal) is not None
        return states.state_with(literals) is not None
    except (GaveUp, InputError):
        return None


class _ProblemPair:
    """Lists hold the candidate's part, and then the reference's."""

    def __init__(
        self, domain: Domain, reference: Problem, candidate: Problem, deadline: Deadline
    ) -> None:
        self.task = PlanningTask(domain, reference)
        self._problems = candidate, reference
        self._deadline = deadline
        self._states = Reachable(self.task, deadline)
        self._starts = [
            initial_structure(PlanningTask(domain, each)) for each in self._problems
        ]
        self._wholes = []
        for start, problem in zip(self._starts, self._problems, strict=True):
            names = set(start.names)
            rules = [
                text_link("constraint", str(each), names)
                for each in problem.constraints
            ]
            self._wholes.append(start.plus([*goal_links(problem.goal, names), *rules]))

    def compared(self) -> Difference:
        ours, theirs = self._wholes
        same_start = None
        limits: list[Finding] = []
        try:
            renaming = next(isomorphisms(ours, theirs, likeness, self._deadline), None)
            if renaming is None:
                found = isomorphisms(
                    self._starts[0],
                    self._starts[1],
                    resemblance(ours, theirs),
                    self._deadline,
                )
                same_start = next(found, None)
            if same_start is not None:
                renaming = self._by_meaning(same_start)
            if renaming is not None:
                return self._equivalent(renaming)
        except GaveUp as reason:
            limits.append(
                Finding(
                    "undecided", f"no proof either way: {reason}", severity="warning"
                )
            )
        weights = {"type": 2, "init": 1}
        if same_start is not None:
            weights = dict.fromkeys(weights, _DECISIVE)
        elif not limits:
            # The starts differ, so the verdict is in. The rest only explains it.
            self._states = Reachable(
                self.task, Deadline(self._deadline.left() * _EXPLAINING_SHARE)
            )
        mapping = closest(ours, theirs, weights, [same_start] if same_start else [])
        relation, states = self._relation(mapping)
        findings = [*self._findings(mapping, relation, states), *limits]
        return Difference(
            "undecided" if limits else "different",
            self._in_order(mapping),
            tuple(findings),
            relation,
        )

    def _by_meaning(self, first: Renaming) -> Renaming | None:
        goals = [each.goal for each in self._problems]
        renaming = GoalPair(self._states, self._starts, goals, first).renaming()
        if renaming is not None and any(self._unshared("constraint", renaming)):
            raise GaveUp(
                "a renaming makes the goals agree, but not the constraints as they are written"
            )
        return renaming

    def _equivalent(self, renaming: Renaming) -> Difference:
        notes = []
        missing, extra = self._unshared("goal", renaming)
        if missing or extra:
            message = "the goals are written differently, and hold in the same states"
            goal = self._problems[1].goal
            with suppress(GaveUp):
                literals = literals_of(goal, self._states)
                if literals is not None and self._states.is_ruled_out(literals):
                    message = (
                        "the goals are written differently, and neither can ever hold"
                    )
            notes.append(listing("implied", message, missing, extra, "note"))
        candidate, reference = self._problems
        scoring = [
            {
                renamed(text_link("", str(part), names), table)
                for part in (each.metric, *each.soft_goals, *each.preferences)
            }
            for each, names, table in (
                (candidate, set(renaming), renaming),
                (reference, set(renaming.values()), {}),
            )
        ]
        if scoring[0] != scoring[1]:
            message = "the metric or the preferences differ, which changes costs alone"
            notes.append(Finding("metric", message, severity="note"))
        return Difference("equivalent", self._in_order(renaming), tuple(notes), "same")

    def _in_order(self, renaming: Renaming) -> Renaming:
        return {
            name: renaming[name] for name in self._starts[0].names if name in renaming
        }

    def _unshared(self, part: str, mapping: Renaming) -> tuple[list[str], list[str]]:
        """What only the reference has, and only the candidate, in the reference's names."""
        taken = set(self._starts[1].names)
        names = {
            name: f"{name}'" for name in self._starts[0].names if name in taken
        } | mapping
        ours = {renamed(link, names) for link in _links(self._wholes[0], part)}
        theirs = _links(self._wholes[1], part)
        return sorted(map(text_of, theirs - ours)), sorted(map(text_of, ours - theirs))

    def _relation(
        self, mapping: Renaming
    ) -> tuple[Relation | None, list[Witness | None]]:
        """Among the reference's states; and one in which only each goal holds."""
        candidate, reference = self._problems
        if not any(self._unshared("goal", mapping)):
            return "same", [None, None]
        witnesses: list[Witness | None] = [None, None]
        if named_objects(candidate.goal) <= {*mapping, *self.task.domain.constants}:
            goal = substitute(candidate.goal, mapping)
            with suppress(GaveUp):
                witnesses[0] = state_in_only(goal, reference.goal, self._states)
                witnesses[1] = state_in_only(reference.goal, goal, self._states)
                return _RELATIONS[
                    witnesses[0] is not None, witnesses[1] is not None
                ], witnesses
        return None, witnesses

    def _findings(
        self,
        mapping: Renaming,
        relation: Relation | None,
        witnesses: Sequence[Witness | None],
    ) -> Iterator[Finding]:
        for part, kind, message in (
            ("type", "objects", "the objects or their types differ"),
            ("init", "init", "the initial states differ"),
            ("constraint", "constraints", "the constraints differ"),
        ):
            missing, extra = self._unshared(part, mapping)
            if missing or extra:
                yield listing(kind, message, missing, extra)
        if relation == "same":
            return
        finding = listing("goal", _SAID[relation], *self._unshared("goal", mapping))
        lines = [finding.message]
        shown = {}
        static = self.task.domain.static_predicates
        for whose, witness in zip(("candidate", "reference"), witnesses, strict=True):
            if witness:
                facts = sorted(
                    form(*fact) for fact in witness.state.facts if fact[0] not in static
                )
                values = {
                    form(*each): float(value)
                    for each, value in witness.state.values.items()
                    if each[0]
                    in self.task.domain.functions.keys()
                    - self.task.domain.static_functions
                }
                texts = facts + [
                    f"{name} = {value:g}" for name, value in values.items()
                ]
                lines.append(f"only the {whose}'s goal holds in: {_listed(texts)}")
                shown[whose] = {
                    "facts": facts,
                    "values": values,
                    "plan": plan_lines(witness.plan),
                }
        details = {**finding.details, "relation": relation, "only": shown}
        yield replace(finding, kind="goal", message="\n".join(lines), details=details)


def _links(structure: Structure, part: str) -> set[Link]:
    return {link for link in structure.links if link[0].startswith(f"{part} ")}


def listing(
    kind: str,
    message: str,
    missing: list[str],
    extra: list[str],
    severity: Severity = "error",
) -> Finding:
    lines = [message]
    for word, texts in (("missing", missing), ("extra", extra)):
        if texts:
            lines.append(f"{word}: {_listed(texts)}")
    return Finding(
        kind,
        "\n".join(lines),
        severity=severity,
        details={"missing": missing, "extra": extra},
    )


def _listed(texts: Sequence[str]) -> str:
    text = ", ".join(texts[:_SHOWN]) or "a state with no facts"
    if len(texts) > _SHOWN:
        text += f" and {len(texts) - _SHOWN} more"
    return text
