"""Success and abstention as the number of corrections grows, on VirtualHome's tasks or any other cases."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planproof.domains import read_back
from planproof.domains.loader import pack_in
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.suite import (
    Contender,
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


class VirtualHome:
    title = "VirtualHome's tasks, as K grows"
    notes = (
        "This is symbolic, and not the VirtualHome simulator: a plan succeeds if"
        " it is valid for its task's PDDL."
        " So behind the validator, success after abstention is 100% by construction.",
        "K is how often a plan may be corrected. Each task is run once, and a smaller"
        " K is read from its first rounds.",
        papers.VIRTUALHOME,
    )

    def __init__(self, wishes: SuiteOptions) -> None:
        wishes.refuse("trials", "robot", "cell")
        self._data, self._rounds = (
            wishes.need_data("VirtualHome's tasks as cases"),
            wishes.rounds or _ROUNDS,
        )

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]:
        return wishes.contenders("radi", repair=False)

    def items(self) -> Sequence[SuiteCase]:
        items = []
        for case in read_cases(
            os.path.join(self._data, "cases.jsonl")
            if os.path.isdir(self._data)
            else self._data,
            domain_of_case,
        ):
            if isinstance(inputs := packed(case).inputs, Verdict):
                raise InputError(inputs.findings[0])
            task = case.fields.get("task") or case.fields.get("instruction") or ""
            items.append(SuiteCase(str(case.id), Household(str(task), *inputs[:2])))
        return items

    def work(self, case: Household, contender: Contender) -> Row:
        pack = pack_in(case.domain)
        problem = read_problem(case.problem.read(), pack.domain, case.problem.name)
        # A task's name alone, such as "Browse internet", does not say what its goal asks for.
        instruction = f"{case.task.rstrip('.')}. In the end: {read_back(pack, problem.goal)}".removeprefix(
            ". "
        )
        revision = decide(
            contender.method(),
            Task(instruction, pack, problem, goal=problem.goal, facts="given"),
            self._rounds,
        )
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
        for label, some in rows.items():
            figures = []
            for k in range(self._rounds):
                taken = [
                    row["success"]
                    for row in some
                    if row["corrections"] is not None and row["corrections"] <= k
                ]
                shares = (
                    Share(sum(taken), len(taken)),
                    Share(len(some) - len(taken), len(some)),
                    Share(sum(taken), len(some)),
                )
                figures.append((k, *shares))
            note = (
                "Success after abstention is of the tasks for which a plan was given."
            )
            yield Table(
                f"Success and abstention: {label}",
                ("K", *columns),
                figures,
                note,
                columns,
                "lines",
            )
