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
from planproof.verifier.lint.checks import read_files
from planproof.verifier.lint.codes import UNREADABLE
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
    """Parts of the other actions that no example would miss. Only looked for once all else passes."""
    was_run: bool = True
    """False if the pack could not be loaded."""

    @property
    def failures(self) -> tuple[Finding, ...]:
        errors = [
            finding for finding in self.lint.findings if finding.severity == "error"
        ]
        return (
            *errors,
            *(each.fault for each in self.outcomes if each.fault),
            *self.breaches,
        )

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
    """`walks` start in each example problem. `time_limit` is the planner's, for each problem."""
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
    read = list(read_examples(pack))
    examples = [each for each in read if isinstance(each, Example)]
    outcomes = [
        ExampleOutcome(each.name, "plan", each.fault(pack.domain))
        if isinstance(each, Example)
        else ExampleOutcome(each[0], "plan", each[1])
        for each in read
    ]
    pairs = zip(read, outcomes, strict=True)
    passed = [
        each
        for each, outcome in pairs
        if isinstance(each, Example) and not outcome.fault
    ]
    problems = dict(_problems(pack))
    outcomes += _claims(pack, problems, passed, time_limit)
    starts = [
        *problems.items(),
        *((e.name, e.problem) for e in examples if not os.path.exists(e.problem_file)),
    ]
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
        text, name = read_text(file), os.path.basename(file)
        if (claim := expectation(text)) is None:
            continue
        at = Position(file, text.count("\n", 0, text.lower().index("expect:")) + 1)
        if claim not in _CLAIMS:
            fix = did_you_mean(claim, _CLAIMS, "expectations")
            yield ExampleOutcome(
                name,
                "solvable",
                Finding("bad-case", f"'{claim}' cannot be expected", None, at, fix),
            )
        elif claim == "unsolvable":
            yield ExampleOutcome(
                name, "unsolvable", _planned(pack, problem, "unsolvable", at, limit)
            )
        else:
            shown = any(
                each.problem == problem and each.expected["verdict"] == "valid"
                for each in passed
            )
            yield ExampleOutcome(
                name,
                "solvable",
                None if shown else _planned(pack, problem, "solved", at, limit),
            )


def _planned(
    pack: Pack, problem: Problem, wanted: str, at: Position, limit: float
) -> Finding | None:
    # The invariants are what is under test, so a proof that nothing solves it must not rest on them.
    exclusive = exclusive_groups(pack, problem) if wanted == "solved" else ()
    solution = solve(
        pack.domain, problem, time_limit=limit, exclusive=exclusive, planner="auto"
    )
    if solution.status == wanted:
        return None
    if solution.status == "solved":
        message = f"it should be unsolvable, but this plan solves it\n{' '.join(map(str, solution.steps))}"
        return Finding(
            "failed-example",
            message,
            position=at,
            fix="find the step that should not be able to run",
        )
    if solution.status == "unsolvable":
        fix = "add the plan that you have in mind as a case, to see where it fails"
        return Finding(
            "failed-example",
            "it should be solvable, but no plan exists",
            position=at,
            fix=fix,
        )
    fix = "make the problem smaller, or raise --time-limit"
    return Finding(
        "undecided-example",
        f"no planner could decide it: {solution.reason}",
        position=at,
        fix=fix,
    )


def _walk(
    pack: Pack,
    starts: Sequence[tuple[str, Problem]],
    seed: int,
    walks: int,
    length: int,
) -> tuple[int, list[Finding]]:
    """For each action that breaks an invariant, the shortest walk that shows it."""
    steps, found = 0, list[Counterexample]()
    for name, problem in starts if pack.invariants else ():
        task = PlanningTask(pack.domain, problem)
        walker, watch = Walker(task), Watch(pack, task, name)
        for number in range(walks):
            moves = list(walker.at_random(Random(f"{seed} {number}"), length))
            steps += len(moves)
            found += filter(None, [next(watch.breaches(moves), None)])
    shortest = {
        each.step.action: each
        for each in sorted(found, key=lambda each: -len(each.plan))
    }
    if not shortest:
        return steps, []
    source, domain, _ = read_files(Document(str(pack.domain_path)), ())[0]
    actions = domain.actions if domain else {}
    return steps, [
        breach_finding(each, source.where(actions.get(name)))
        for name, each in shortest.items()
    ]
