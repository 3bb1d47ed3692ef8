"""Test a pack: lint it, run its examples, and walk at random against its invariants."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal, NamedTuple

from planproof.authoring.coverage import ActionPart, uncovered_actions, untested_parts
from planproof.authoring.examples import Example, read_examples
from planproof.authoring.layout import example_problems, expectation
from planproof.authoring.pack_lint.breaches import Watch, breach_finding
from planproof.authoring.pack_lint.counterexamples import Counterexample
from planproof.authoring.pack_lint.linting import LintResult, lint
from planproof.domains import load_pack
from planproof.domains.invariants import exclusive_groups
from planproof.domains.locate import domain_file
from planproof.domains.pack import Pack
from planproof.verifier import (
    Finding,
    InputError,
    Position,
    Problem,
    read_problem,
    read_text,
    solve,
)
from planproof.verifier.analysis.walks import Walker
from planproof.verifier.finding import did_you_mean
from planproof.verifier.lint.codes import UNREADABLE
from planproof.verifier.lint.linter import read_files
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.inputs import Document

_CLAIMS = ("solvable", "unsolvable")


class ExampleOutcome(NamedTuple):
    name: str
    kind: Literal["plan", "solvable", "unsolvable"]
    fault: Finding | None


@dataclass(frozen=True)
class PackReport:
    lint: LintResult
    outcomes: tuple[ExampleOutcome, ...] = ()
    walked: int = 0
    """Steps of the random walks."""
    breaches: tuple[Finding, ...] = ()
    uncovered: tuple[str, ...] = ()
    """Actions that run in no example."""
    untested: tuple[ActionPart, ...] = ()
    """Parts of the other actions that no example would miss.

    Only looked for once all else passes.
    """
    was_run: bool = True
    """False if the pack could not be loaded."""

    @property
    def failures(self) -> tuple[Finding, ...]:
        errors = [each for each in self.lint.findings if each.severity == "error"]
        faults = [outcome.fault for outcome in self.outcomes if outcome.fault]
        return (*errors, *faults, *self.breaches)

    def __bool__(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        remarks = [
            finding for finding in self.lint.findings if finding.severity != "error"
        ]
        return {
            "passed": bool(self),
            "examples": [
                {"id": each.name, "kind": each.kind, "passed": not each.fault}
                for each in self.outcomes
            ],
            "walked": self.walked,
            "uncovered": list(self.uncovered),
            "untested": [part._asdict() for part in self.untested],
            "findings": [finding.to_json() for finding in (*self.failures, *remarks)],
        }


def check_pack(
    domain: str | os.PathLike[str],
    *,
    seed: int = 0,
    walks: int = 10,
    length: int = 40,
    time_limit: float = 10.0,
    coverage: bool = True,
) -> PackReport:
    """`walks` start in each example problem.

    `time_limit` is the planner's, for each problem.
    """
    if walks < 0 or length < 1 or not time_limit > 0:
        raise InputError.of(
            "bad-option", "the walks, their length and the time limit must be positive"
        )
    path = domain_file(domain)
    linted = lint(path)
    try:
        pack = load_pack(path)
    except InputError:
        if any(
            finding.kind in UNREADABLE or finding.severity == "error"
            for finding in linted.findings
        ):
            return PackReport(linted, was_run=False)
        raise
    examples, passed, outcomes = _run_examples(pack)
    problems = dict(_problems(pack))
    outcomes += _claims(pack, problems, passed, time_limit)
    starts = list(problems.items())
    for example in examples:
        # A problem that is written inside its case has no file of its own.
        if not os.path.exists(example.problem_file):
            starts.append((example.name, example.problem))
    walked, breaches = _walk(pack, starts, seed, walks, length)
    # Lint has said which action breaks an invariant, and where it stands.
    told = {each.details["action"] for each in linted.findings if _is_breach(each)}
    breaches = [each for each in breaches if each.details["action"] not in told]
    uncovered = uncovered_actions(pack.domain, examples)
    report = PackReport(
        linted, tuple(outcomes), walked, tuple(breaches), tuple(uncovered)
    )
    if not (report and coverage):
        return report
    covered = [name for name in pack.domain.actions if name not in uncovered]
    return replace(
        report, untested=tuple(untested_parts(pack.domain, examples, covered))
    )


def _run_examples(
    pack: Pack,
) -> tuple[list[Example], list[Example], list[ExampleOutcome]]:
    """The examples that can be read, those that pass, and the outcome of every case."""
    examples = []
    passed = []
    outcomes = []
    for case in list(read_examples(pack)):
        if not isinstance(case, Example):
            name, unreadable = case
            outcomes.append(ExampleOutcome(name, "plan", unreadable))
            continue
        examples.append(case)
        fault = case.fault(pack.domain)
        outcomes.append(ExampleOutcome(case.name, "plan", fault))
        if not fault:
            passed.append(case)
    return examples, passed, outcomes


def _is_breach(finding: Finding) -> bool:
    return (finding.kind, finding.severity) == ("broken-invariant", "error")


def _problems(pack: Pack) -> Iterator[tuple[str, Problem]]:
    """Those that can be read. Lint reports the others."""
    for file in example_problems(str(pack.domain_path)):
        try:
            yield file, read_problem(read_text(file), pack.domain, file)
        except InputError:
            continue


def _claims(
    pack: Pack, problems: dict[str, Problem], passed: Sequence[Example], limit: float
) -> Iterator[ExampleOutcome]:
    for file, problem in problems.items():
        text = read_text(file)
        name = os.path.basename(file)
        if (claim := expectation(text)) is None:
            continue
        at = Position(file, text.count("\n", 0, text.lower().index("expect:")) + 1)
        if claim not in _CLAIMS:
            fix = did_you_mean(claim, _CLAIMS, "expectations")
            mistake = Finding(
                "bad-case", f"'{claim}' cannot be expected", None, at, fix
            )
            yield ExampleOutcome(name, "solvable", mistake)
        elif claim == "unsolvable":
            fault = _planned(pack, problem, "unsolvable", at, limit)
            yield ExampleOutcome(name, "unsolvable", fault)
        elif any(_solves(example, problem) for example in passed):
            yield ExampleOutcome(name, "solvable", None)
        else:
            fault = _planned(pack, problem, "solved", at, limit)
            yield ExampleOutcome(name, "solvable", fault)


def _solves(example: Example, problem: Problem) -> bool:
    return example.problem == problem and example.expected["verdict"] == "valid"


def _planned(
    pack: Pack, problem: Problem, wanted: str, at: Position, limit: float
) -> Finding | None:
    # The invariants are what is under test, so a proof that nothing solves it must not
    # rest on them.
    exclusive = exclusive_groups(pack, problem) if wanted == "solved" else ()
    solution = solve(
        pack.domain, problem, time_limit=limit, exclusive=exclusive, planner="auto"
    )
    if solution.status == wanted:
        return None
    if solution.status == "solved":
        plan = " ".join(map(str, solution.steps))
        message = f"it should be unsolvable, but this plan solves it\n{plan}"
        fix = "find the step that should not be able to run"
        return Finding("failed-example", message, position=at, fix=fix)
    if solution.status == "unsolvable":
        message = "it should be solvable, but no plan exists"
        fix = "add the plan that you have in mind as a case, to see where it fails"
        return Finding("failed-example", message, position=at, fix=fix)
    message = f"no planner could decide it: {solution.reason}"
    fix = "make the problem smaller, or raise --time-limit"
    return Finding("undecided-example", message, position=at, fix=fix)


def _walk(
    pack: Pack,
    starts: Sequence[tuple[str, Problem]],
    seed: int,
    walks: int,
    length: int,
) -> tuple[int, list[Finding]]:
    """For each action that breaks an invariant, the shortest walk that shows it."""
    if not pack.invariants:
        return 0, []
    steps = 0
    found: list[Counterexample] = []
    for name, problem in starts:
        task = PlanningTask(pack.domain, problem)
        walker = Walker(task)
        watch = Watch(pack, task, name)
        for number in range(walks):
            moves = list(walker.at_random(Random(f"{seed} {number}"), length))
            steps += len(moves)
            if first := next(watch.breaches(moves), None):
                found.append(first)
    longest_first = sorted(found, key=lambda each: -len(each.plan))
    shortest = {each.step.action: each for each in longest_first}
    if not shortest:
        return steps, []
    source, domain, _ = read_files(Document(str(pack.domain_path)), ())[0]
    actions = domain.actions if domain else {}
    return steps, [
        breach_finding(each, source.where(actions.get(name)))
        for name, each in shortest.items()
    ]
