"""One checker on one case, as a row of results."""

import os
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

from planproof.domains import Pack, read_back
from planproof.domains.loader import pack_in
from planproof.evaluation.compare import checkers, goal_trials
from planproof.evaluation.compare.checkers import CheckerAnswer
from planproof.evaluation.compare.truth import NEEDLESS, Truth, truth_of
from planproof.llm.briefing import fact_lines
from planproof.llm.model import Model
from planproof.llm.task import Proposal, Task
from planproof.report.study.tables import Row
from planproof.validation import pack_phrases
from planproof.verifier import Verdict
from planproof.verifier.batch.cases import Case
from planproof.verifier.batch.validating import verdict_on
from planproof.verifier.validation.inputs import CachingValidator, Document, Options
from planproof.verifier.validation.verdict import BAD_REPLY

_LONGEST_TEXT = 8000


class Entrant(NamedTuple):
    label: str
    checker: str
    model: Model | None = None


class Unit(NamedTuple):
    number: int
    case: Case
    entrant: int


class _Desk(threading.local):
    """What one thread keeps from case to case of one study."""

    def __init__(self) -> None:
        self.open("")

    def open(self, study: str) -> None:
        self.study, self.validator = (
            study,
            CachingValidator(Options(phrases=pack_phrases)),
        )
        self.packs: dict[Document, Pack] = {}
        self.latest: tuple[int, Verdict, float] | None = None


_DESK = _Desk()


@dataclass(frozen=True)
class Judging:
    entrants: tuple[Entrant, ...]
    study: str
    """A digest of the cases, so that a worker that outlives a study takes nothing from it into the next."""

    def label(self, unit: Unit) -> Row:
        return {
            "case": unit.number,
            "id": unit.case.id,
            "checker": self.entrants[unit.entrant].label,
        }

    def __call__(self, unit: Unit) -> Row:
        case, entrant = unit.case, self.entrants[unit.entrant]
        verdict, seconds = self._verdict(unit)
        truth = truth_of(case.fields, verdict)
        if truth is None or isinstance(case.inputs, Verdict):
            said = (
                checkers.proof(verdict)
                if verdict.code
                else "its `expected` verdict is neither valid nor invalid"
            )
            return {
                "answer": "unusable",
                "said": said,
                "is_broken": verdict.input != "plan" or verdict.code not in BAD_REPLY,
            }
        model, began = entrant.model and entrant.model.twin(), time.perf_counter()
        if model and entrant.checker == goal_trials.CHECKER:
            return {
                "domain": _domain_name(*case.inputs[:2]),
                "truth_from": truth.source,
                "model": model.name,
                **goal_trials.tried(
                    model, _task(case), is_right=truth.mistake != "wrong-goal"
                ),
                **vars(model.usage),
                "seconds": round(time.perf_counter() - began, 6),
            }
        if entrant.checker == "symbolic":
            answer = checkers.symbolic(verdict)
        elif entrant.checker == "recorded":
            answer = checkers.recorded(case.fields, verdict.length or 0)
        else:
            answer = _asked(entrant.checker, model, case, verdict)
        seconds = (
            time.perf_counter()
            - began
            + (seconds if entrant.checker in ("symbolic", "hybrid") else 0)
        )
        row = {
            "domain": _domain_name(*case.inputs[:2]),
            "length": verdict.length,
            "mistake": truth.mistake,
            "truth": "valid" if truth.valid else "invalid",
            "truth_from": truth.source,
            **answer._replace(said=answer.said[:_LONGEST_TEXT])._asdict(),
            **_scores(answer, truth, entrant.checker),
            **(vars(model.usage) if model else {}),
            "seconds": None if entrant.checker == "recorded" else round(seconds, 6),
        }
        if (
            case.fields.get("expected_from") == "validator"
            and truth.source == "expected"
        ):
            row["is_generated"] = True
        return (
            row | _evidence(case, verdict)
            if row["right"] is False or answer.answer == "unreadable"
            else row
        )

    def _verdict(self, unit: Unit) -> tuple[Verdict, float]:
        if _DESK.study != self.study:
            _DESK.open(self.study)
        if _DESK.latest is None or _DESK.latest[0] != unit.number:
            began = time.perf_counter()
            _DESK.latest = (
                unit.number,
                verdict_on(unit.case, _DESK.validator),
                time.perf_counter() - began,
            )
        return _DESK.latest[1:]


def _task(case: Case) -> Task | None:
    """None where the files cannot be read."""
    assert not isinstance(case.inputs, Verdict)
    domain, read = case.inputs[0], _DESK.validator.task(*case.inputs[:2])
    if isinstance(read, Verdict):
        return None
    if domain not in _DESK.packs:
        _DESK.packs = {domain: pack_in(domain)}
    instruction = (
        given if isinstance(given := case.fields.get("instruction"), str) else ""
    )
    return Task(
        instruction,
        _DESK.packs[domain],
        read.problem,
        goal=read.problem.goal,
        facts="given",
    )


def _asked(
    name: str, model: Model | None, case: Case, verdict: Verdict
) -> CheckerAnswer:
    task, plan = _task(case), verdict.plan
    if task is None or plan is None:
        return CheckerAnswer("skipped", "the case cannot be read")
    if plan.durations or task.pack.domain.durative_actions:
        return CheckerAnswer("skipped", "this checker takes no times")
    steps = tuple(plan.steps[index] for index in plan.order or range(len(plan.steps)))
    return checkers.asked(
        name,
        model,
        task,
        Proposal(task.problem.goal, steps, not steps, "the case"),
        verdict,
    )


def _scores(answer: CheckerAnswer, truth: Truth, checker: str) -> Row:
    """`right` is None where there is no verdict to score."""
    is_the_validator, is_recorded = checker == "symbolic", checker == "recorded"
    if answer.answer not in ("accept", "reject") or (
        is_the_validator and truth.source == "validator"
    ):
        return {"right": None}
    flagged, is_rejected = set(answer.flagged or ()), answer.answer == "reject"
    # To point at a needless step that was planted in a valid plan is no false reject.
    is_needless = (
        truth.mistake in NEEDLESS
        and answer.reason == "needless"
        and not flagged.isdisjoint(truth.steps)
    )
    scores: Row = {"right": is_rejected != truth.valid or is_needless}
    if answer.flagged is None or (
        not truth.valid
        and (not truth.steps or (is_the_validator and not truth.is_located))
    ):
        return scores
    faulty = {*truth.steps, truth.failing}
    scores["steps"] = [
        len(flagged & faulty),
        len(flagged),
        int(bool(flagged & faulty)),
        int(bool(truth.steps)),
    ]
    if is_rejected and not truth.valid:
        scores["right_step"] = bool(answer.flagged) and answer.flagged[0] in faulty
        if answer.reason or not is_recorded:
            scores["right_reason"] = answer.reason == truth.failure or is_needless
    return scores


def _domain_name(domain: Document, problem: Document) -> str:
    """Files that differ often declare the same name."""
    folder, name = os.path.split(domain.name)
    if not name.startswith("<") and (stem := os.path.splitext(name)[0]) != "domain":
        return stem
    task = _DESK.validator.task(domain, problem)
    return (
        os.path.basename(folder) or "unread"
        if isinstance(task, Verdict)
        else task.domain.name
    )


def _evidence(case: Case, verdict: Verdict) -> Row:
    task, steps = _task(case), verdict.plan.texts() if verdict.plan else []
    lines = [f"Instruction: {task.instruction}"] if task and task.instruction else []
    lines += (
        [
            f"Goal: {read_back(task.pack, task.problem.goal)}",
            "At the start:",
            *fact_lines(task.problem),
        ]
        if task
        else []
    )
    texts = {
        "task": "\n".join(lines),
        "plan": "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        or "(no steps)",
        "proof": checkers.proof(verdict),
    }
    return {key: text[:_LONGEST_TEXT] for key, text in texts.items()}
