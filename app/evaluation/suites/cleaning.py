"""Recall, precision and rounds to settle, on plans with planted errors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from planproof.cleaning.cleaner import ROUNDS, Cleaner
from planproof.cleaning.demonstrations import Demonstration, DemonstrationLine
from planproof.cleaning.files import check_method
from planproof.cleaning.proof import Proof
from planproof.domains.loader import pack_in
from planproof.evaluation.cases.generating import instruction_for, planted
from planproof.evaluation.cases.sources import sources
from planproof.evaluation.compare.truth import NEEDLESS
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
    SuiteCase,
    SuiteOptions,
    numbered,
    share,
)
from planproof.report.study.statistics import Share, f_score
from planproof.report.study.tables import Cell, Row, Table
from planproof.verifier import InputError, read_problem, write_problem
from planproof.verifier.validation.inputs import Document

_PLANS = 100
_KINDS = (*NEEDLESS, "missing")
_SETTLED = ("clean", "cleaned", "incomplete")


class FaultyPlan(NamedTuple):
    domain: Document
    problem: str
    mistake: str
    steps: tuple[str, ...]
    true: tuple[str, ...]


class Cleaning(Suite):
    title = "Cleaning plans with planted errors"

    def __init__(self, options: SuiteOptions) -> None:
        options.refuse("trials", "robot", "cell", "variants")
        self._data = options.data or "household"
        self._seed = options.seed
        self._rounds = options.rounds or ROUNDS
        self.notes = (
            f"Each plan is from '{self._data}', and has one planted error. An edit is"
            " right if it undoes that error.",
            "A method's last rewrite is scored, settled or not. With the validator it"
            " is shown the domain and the state; without, only the task and the steps.",
            "The plans were trimmed, and are judged, by the logic that `symbolic` uses,"
            " so it is a ceiling and no rival.",
        )

    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]:
        if options.choice.get("proposer") or options.choice.get("checkers"):
            raise InputError.of(
                "bad-option",
                "this suite takes the methods of `clean`, and no proposer or checker",
            )
        usual = ["rules", "symbolic"]
        if options.model:
            usual.insert(0, "judge")
        return [_method_spec(name, options) for name in options.methods or usual]

    def items(self) -> Sequence[SuiteCase]:
        random = Random(self._seed)
        pool = sources(self._data, (), _PLANS, random)
        items: list[SuiteCase] = []
        for source, kind, made in islice(planted(pool, _KINDS, random), _PLANS):
            case = FaultyPlan(
                source.file,
                write_problem(source.sound.problem),
                kind,
                steps=tuple(map(str, made.steps)),
                true=tuple(map(str, source.sound.steps)),
            )
            items.append(SuiteCase(f"{len(items) + 1:03}-{kind}", case))
        return items

    def work(self, case: FaultyPlan, spec: MethodSpec) -> Row:
        pack = pack_in(case.domain)
        problem = read_problem(case.problem, pack.domain)
        proof = Proof(pack, problem)
        lines = tuple(
            DemonstrationLine(step, number) for number, step in enumerate(case.steps, 1)
        )
        demonstration = Demonstration("", instruction_for(pack, problem.goal), lines)
        cleaner = Cleaner(
            demonstration,
            spec.choice["name"],
            proof if spec.choice["validator"] else None,
            spec.model,
            spec.critic,
            keep_recoveries=False,
        )
        result = cleaner.clean(self._rounds)
        draft = [line.text for line in result.draft]
        needed = _edits(case.steps, case.true)
        made = _edits(case.steps, draft)
        is_valid = proof.check(result.draft).answer == "pass"
        said = []
        for each in result.rounds:
            for finding in each.findings:
                said.append(f"round {each.number}: {finding.message}")
        return {
            "mistake": case.mistake,
            "outcome": result.outcome,
            "rounds": len(result.rounds),
            "needed": needed.total(),
            "made": made.total(),
            "hits": (needed & made).total(),
            "success": is_valid and len(draft) <= len(case.true),
            "task": f"{demonstration.instruction}\n{numbered(case.steps)}",
            "plan": numbered(draft),
            "why": f"Before the error, the plan was:\n{numbered(case.true)}",
            "said": "\n".join(said),
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        yield _edit_scores(rows)
        yield _by_error(rows)
        yield _settling(rows, self._rounds)
        yield papers.CLEANING


def _method_spec(name: str, options: SuiteOptions) -> MethodSpec:
    check_method(name, name == "judge" and options.model is not None)
    fixed = {"rules": False, "symbolic": True}
    validator = fixed.get(name, options.choice.get("validator", True))
    choice = {"name": name, "validator": validator}
    if name != "judge":
        return MethodSpec(name, choice=choice)
    label = "judge" if validator else "judge, no validator"
    return MethodSpec(label, options.model, options.critic, choice)


def _edits(old: Sequence[str], new: Sequence[str]) -> Counter[tuple[str, str]]:
    """Without their places, so that either copy of a repeated step may go."""
    before, after = Counter(old), Counter(new)
    removed = Counter(("-", step) for step in (before - after).elements())
    added = Counter(("+", step) for step in (after - before).elements())
    return removed + added


def _recall_and_precision(rows: Sequence[Row]) -> tuple[Share, Share]:
    hits = needed = made = 0
    for row in rows:
        hits += row["hits"]
        needed += row["needed"]
        made += row["made"]
    return Share(hits, needed), Share(hits, made)


def _edit_scores(by_method: Mapping[str, Sequence[Row]]) -> Table:
    lines = []
    for label, rows in by_method.items():
        recall, precision = _recall_and_precision(rows)
        score = f_score(precision, recall)
        unreadable = share(rows, outcome="unjudged").whole
        lines.append((label, recall, precision, score, share(rows), unreadable))
    return Table(
        "Edits",
        ("method", "recall", "precision", "F", "mended", "unreadable"),
        lines,
        "A plan is mended if it is valid, and no longer than before the error.",
        ("recall", "precision", "mended"),
    )


def _by_error(by_method: Mapping[str, Sequence[Row]]) -> Table:
    lines = []
    for label, rows in by_method.items():
        for kind in _KINDS:
            of_kind = [row for row in rows if row["mistake"] == kind]
            lines.append((label, kind, *_recall_and_precision(of_kind)))
    columns = ("method", "error", "recall", "precision")
    return Table("By error", columns, lines, plotted=("recall", "precision"))


def _settling(by_method: Mapping[str, Sequence[Row]], most_rounds: int) -> Table:
    bounds = range(1, most_rounds + 1)
    lines = []
    for label, rows in by_method.items():
        taken = [row["rounds"] for row in rows if row["outcome"] in _SETTLED]
        line: list[Cell] = [label]
        for bound in bounds:
            line.append(Share(sum(rounds <= bound for rounds in taken), len(rows)))
        lines.append(line)
    return Table(
        "Settled within so many rounds",
        ("method", *map(str, bounds)),
        lines,
        "The last round is the one that finds nothing more, rightly or not.",
    )
