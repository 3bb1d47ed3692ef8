"""Success and abstention as the number of corrections grows.

The tasks are VirtualHome's, or any other cases.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planproof.domains import read_back
from planproof.domains.loader import pack_in
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
    SuiteCase,
    SuiteOptions,
    last_words,
)
from planproof.llm.task import Task
from planproof.methods.evaluator import decide
from planproof.report.study.statistics import Share
from planproof.report.study.tables import Row, Table
from planproof.validation import domain_of_case
from planproof.verifier import InputError, Verdict, check_plan, read_problem
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.validating import packed
from planproof.verifier.validation.inputs import Document

_ROUNDS = 5


class Household(NamedTuple):
    task: str
    domain: Document
    problem: Document


class VirtualHome(Suite):
    title = "VirtualHome's tasks, as K grows"
    notes = (
        "This is symbolic, and not the VirtualHome simulator: a plan succeeds if"
        " it is valid for its task's PDDL. So behind the validator, success after"
        " abstention is 100% by construction.",
        "K is how often a plan may be corrected. Each task is run once, and a smaller"
        " K is read from its first rounds.",
        papers.VIRTUALHOME,
    )

    def __init__(self, options: SuiteOptions) -> None:
        options.refuse("trials", "robot", "cell")
        self._data = options.need_data("VirtualHome's tasks as cases")
        self._rounds = options.rounds or _ROUNDS

    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]:
        return options.method_specs("radi", repair=False)

    def items(self) -> Sequence[SuiteCase]:
        file = self._data
        if os.path.isdir(file):
            file = os.path.join(file, "cases.jsonl")
        items = []
        for case in read_cases(file, domain_of_case):
            inputs = packed(case).inputs
            if isinstance(inputs, Verdict):
                raise InputError(inputs.findings[0])
            task = case.fields.get("task") or case.fields.get("instruction") or ""
            items.append(SuiteCase(str(case.id), Household(str(task), *inputs[:2])))
        return items

    def work(self, case: Household, spec: MethodSpec) -> Row:
        pack = pack_in(case.domain)
        problem = read_problem(case.problem.read(), pack.domain, case.problem.name)
        # A task's name alone, such as "Browse internet", does not say what its goal
        # asks for.
        goal = read_back(pack, problem.goal)
        instruction = f"{case.task.rstrip('.')}. In the end: {goal}".removeprefix(". ")
        task = Task(instruction, pack, problem, goal=problem.goal, facts="given")
        revision = decide(spec.method(), task, self._rounds)
        row = {"task": instruction} | last_words(revision)
        if revision.accepted is None:
            return row | {"outcome": "abstained", "success": False, "corrections": None}
        verdict = check_plan(pack.domain, problem, revision.accepted.steps)
        why = "\n".join(finding.message for finding in verdict.findings)
        return row | {
            "outcome": verdict.verdict,
            "success": verdict.valid,
            "corrections": len(revision.rounds) - 1,
            "why": why,
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        columns = ("after abstention", "abstention", "overall success")
        note = "Success after abstention is of the tasks for which a plan was given."
        for label, own in rows.items():
            title = f"Success and abstention: {label}"
            figures = [(k, *_shares_within(k, own)) for k in range(self._rounds)]
            yield Table(title, ("K", *columns), figures, note, columns, "lines")


def _shares_within(corrections: int, rows: Sequence[Row]) -> tuple[Share, Share, Share]:
    """Success after abstention, abstention and overall success."""
    planned = successes = 0
    for row in rows:
        if row["corrections"] is not None and row["corrections"] <= corrections:
            planned += 1
            successes += row["success"]
    total = len(rows)
    abstained = total - planned
    return Share(successes, planned), Share(abstained, total), Share(successes, total)
