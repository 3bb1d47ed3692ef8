"""A pack's example plans, each with what is expected of it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from planproof.authoring.layout import CASES, EXAMPLES, beside
from planproof.authoring.pack_lint.breaches import Watch, breach_finding
from planproof.authoring.plan_files import plan_cases
from planproof.domains.pack import Pack
from planproof.verifier import (
    Condition,
    Domain,
    Finding,
    InputError,
    Position,
    Problem,
    Verdict,
    read_condition,
    read_plan,
    read_problem,
)
from planproof.verifier.analysis.walks import Transition
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.cases import Case
from planproof.verifier.explanation.unmet import misses
from planproof.verifier.finding import did_you_mean
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step
from planproof.verifier.validation.check import judge

_EXPECTED = ("verdict", "failure", "step", "cost", "holds")
_CHOICES = {
    "verdict": ("valid", "invalid"),
    "failure": ("malformed", "precondition", "goal", "constraint"),
}


@dataclass(frozen=True)
class Example:
    name: str
    position: Position
    problem_file: str
    problem: Problem
    plan: Plan
    expected: Mapping[str, Any]
    holds: Condition | None
    """Where the plan ends, or just before the step that cannot run."""
    watch: Watch

    def fault(self, domain: Domain, explain: bool = True) -> Finding | None:
        """How the example departs from what is expected, under this `domain`."""
        task = PlanningTask(domain, self.problem)
        verdict = judge(task, self.plan, explain=explain)
        if differences := verdict.differences(self.expected):
            lines = ["; ".join(differences)]
            if verdict.findings:
                lines += verdict.findings[0].message.split("\n")
            return self._finding(lines, _advice(verdict, self.expected))
        moves = [] if task.is_temporal else list(self.moves(task))
        if example := next(self.watch.breaches(moves), None):
            return breach_finding(example, self.position)
        state = moves[-1].after if moves else State(task)
        if self.holds is not None and state.truth(self.holds, {}) != TRUE:
            lines = [f"after {len(moves)} of its steps, what it `holds` does not"]
            lines += map(str, misses(state, self.holds, {}))
            return self._finding(lines, "check the effects")
        return None

    def moves(self, task: PlanningTask) -> Iterator[Transition]:
        """The steps that run, up to the first that cannot."""
        order = self.plan.order or range(len(self.plan.steps))
        steps = tuple(self.plan.steps[index] for index in order)
        state = State(task)
        for count, step in enumerate(steps, 1):
            after = state.copy()
            if not try_step(after, step):
                return
            yield Transition(steps[:count], state, after)
            state = after

    def _finding(self, lines: list[str], fix: str) -> Finding:
        return Finding(
            "failed-example",
            f"'{self.name}': " + "\n".join(lines),
            position=self.position,
            fix=fix,
        )


def _advice(verdict: Verdict, expected: Mapping[str, Any]) -> str:
    step = expected.get("step")
    if (
        expected.get("failure") == "precondition"
        and isinstance(step, int)
        and (verdict.step or step + 1) > step
    ):
        return (
            f"step {step} ran: its action lacks a precondition, "
            "or an earlier one an effect"
        )
    return "mend the domain, or what the example expects"


def read_examples(pack: Pack) -> Iterator[Example | tuple[str, Finding]]:
    """Each case, or its name and why it cannot be run.

    Whatever domain a case names, it gets the pack's.
    """
    domain_file = str(pack.domain_path)
    problems: dict[object, tuple[Problem, Watch]] = {}

    def example(case: Case, file: str) -> Example | tuple[str, Finding]:
        position = Position(file, case.line)
        try:
            return _example(pack, case, position, problems)
        except InputError as error:
            return str(case.id), _cannot_run(case, position, error.finding)

    named = set()
    if file := beside(domain_file, EXAMPLES, CASES):
        try:
            for case in read_cases(file, domain=domain_file):
                if isinstance(plan := case.fields.get("plan"), str):
                    named.add(
                        os.path.realpath(os.path.join(os.path.dirname(file), plan))
                    )
                yield example(case, file)
        except InputError as error:
            if error.finding.kind != "empty-file":
                yield CASES, error.finding
    for case, plan_file in plan_cases(domain_file, pack.domain.name):
        # A case says for itself what is expected of its plan.
        if os.path.realpath(plan_file) not in named:
            yield example(case, plan_file)


def _cannot_run(case: Case, position: Position, cause: Finding) -> Finding:
    """It points into the file at fault if there is one, and otherwise at the case."""
    if cause.position and os.path.exists(cause.position.file or ""):
        position = cause.position
    message = f"'{case.id}' cannot be run: {cause.message}"
    return Finding(cause.kind, message, position=position, fix=cause.fix)


def _example(
    pack: Pack, case: Case, at: Position, problems: dict[object, tuple[Problem, Watch]]
) -> Example:
    if isinstance(case.inputs, Verdict):
        raise InputError(case.inputs.findings[0])
    domain = pack.domain
    _, source, written = case.inputs
    expected = _expected(case.fields.get("expected"))
    if source not in problems:
        problem = read_problem(source.read(), domain, source.name)
        watch = Watch(pack, PlanningTask(domain, problem), source.name)
        problems[source] = (problem, watch)
    problem, watch = problems[source]
    phrases = pack.action_phrases
    objects = {**domain.constants, **problem.objects}
    plan = read_plan(written.read(), domain, objects, written.name, phrases=phrases)
    holds = None
    if expected.get("holds") is not None:
        holds = read_condition(expected["holds"], domain, problem.objects)
    if holds is not None and PlanningTask(domain, problem).is_temporal:
        raise InputError.of(
            "bad-case",
            "`holds` cannot follow steps that take time",
            fix="put it in the goal",
        )
    return Example(str(case.id), at, source.name, problem, plan, expected, holds, watch)


def _expected(given: object) -> Mapping[str, Any]:
    if not isinstance(given, dict) or given.get("verdict") is None:
        fix = 'add "expected": {"verdict": "valid"}, or "invalid"'
        raise InputError.of(
            "bad-case", "it expects no verdict, so it could not fail", fix=fix
        )
    for key, value in given.items():
        if key not in _EXPECTED:
            raise InputError.of(
                "bad-case",
                f"'{key}' cannot be expected",
                fix=did_you_mean(key, _EXPECTED, "keys"),
            )
        if value is not None and key in _CHOICES and value not in _CHOICES[key]:
            fix = did_you_mean(str(value), _CHOICES[key], f"{key}s")
            raise InputError.of("bad-case", f"{value!r} is no {key}", fix=fix)
    if not isinstance(given.get("holds"), str | None):
        raise InputError.of(
            "bad-case", "`holds` must be a condition in quotes", fix='write "(and ...)"'
        )
    return given
