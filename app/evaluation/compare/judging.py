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


class ComparedChecker(NamedTuple):
    """A checker with one of the models, if it asks any."""

    label: str
    name: str
    model: Model | None = None


class Unit(NamedTuple):
    number: int
    case: Case
    checker: int
    """Its place among those that are compared."""


class _ThreadCache(threading.local):
    """What one thread keeps from case to case of one study."""

    def __init__(self) -> None:
        self.reset("")

    def reset(self, study: str) -> None:
        self.study = study
        self.validator = CachingValidator(Options(phrases=pack_phrases))
        self.packs: dict[Document, Pack] = {}
        self.latest: tuple[int, Verdict, float] | None = None


_CACHE = _ThreadCache()


@dataclass(frozen=True)
class Judging:
    compared: tuple[ComparedChecker, ...]
    study: str
    """A digest of the cases, so that a worker that outlives a study takes nothing from
    it into the next."""

    def label(self, unit: Unit) -> Row:
        return {
            "case": unit.number,
            "id": unit.case.id,
            "checker": self.compared[unit.checker].label,
        }

    def __call__(self, unit: Unit) -> Row:
        case = unit.case
        checker = self.compared[unit.checker]
        verdict, validator_seconds = self._verdict(unit)
        truth = truth_of(case.fields, verdict)
        if truth is None or isinstance(case.inputs, Verdict):
            return _unusable(verdict)

        model = checker.model and checker.model.twin()
        began = time.perf_counter()
        if model and checker.name == goal_trials.CHECKER:
            is_right = truth.mistake != "wrong-goal"
            return {
                "domain": _domain_name(*case.inputs[:2]),
                "truth_from": truth.source,
                "model": model.name,
                **goal_trials.tried(model, _task(case), is_right),
                **vars(model.usage),
                "seconds": round(time.perf_counter() - began, 6),
            }
        answer = _answer(checker.name, model, case, verdict)
        seconds = time.perf_counter() - began
        if checker.name in ("symbolic", "hybrid"):
            seconds += validator_seconds

        row = {
            "domain": _domain_name(*case.inputs[:2]),
            "length": verdict.length,
            "mistake": truth.mistake,
            "truth": "valid" if truth.valid else "invalid",
            "truth_from": truth.source,
            **answer._replace(said=answer.said[:_LONGEST_TEXT])._asdict(),
            **_scores(answer, truth, checker.name),
        }
        if model:
            row |= vars(model.usage)
        row["seconds"] = None if checker.name == "recorded" else round(seconds, 6)
        is_validators = case.fields.get("expected_from") == "validator"
        if is_validators and truth.source == "expected":
            row["is_generated"] = True
        if row["right"] is False or answer.answer == "unreadable":
            row |= _evidence(case, verdict)
        return row

    def _verdict(self, unit: Unit) -> tuple[Verdict, float]:
        """The validator's, with the seconds that it took."""
        if _CACHE.study != self.study:
            _CACHE.reset(self.study)
        if _CACHE.latest is None or _CACHE.latest[0] != unit.number:
            began = time.perf_counter()
            verdict = verdict_on(unit.case, _CACHE.validator)
            _CACHE.latest = (unit.number, verdict, time.perf_counter() - began)
        return _CACHE.latest[1:]


def _unusable(verdict: Verdict) -> Row:
    said = "its `expected` verdict is neither valid nor invalid"
    if verdict.code:
        said = checkers.proof(verdict)
    is_broken = verdict.input != "plan" or verdict.code not in BAD_REPLY
    return {"answer": "unusable", "said": said, "is_broken": is_broken}


def _task(case: Case) -> Task | None:
    """None where the files cannot be read."""
    assert not isinstance(case.inputs, Verdict)
    read = _CACHE.validator.task(*case.inputs[:2])
    if isinstance(read, Verdict):
        return None
    domain = case.inputs[0]
    if domain not in _CACHE.packs:
        _CACHE.packs = {domain: pack_in(domain)}
    instruction = case.fields.get("instruction")
    if not isinstance(instruction, str):
        instruction = ""
    pack = _CACHE.packs[domain]
    return Task(instruction, pack, read.problem, goal=read.problem.goal, facts="given")


def _answer(
    name: str, model: Model | None, case: Case, verdict: Verdict
) -> CheckerAnswer:
    if name == "symbolic":
        return checkers.symbolic(verdict)
    if name == "recorded":
        return checkers.recorded(case.fields, verdict.length or 0)
    task = _task(case)
    plan = verdict.plan
    if task is None or plan is None:
        return CheckerAnswer("skipped", "the case cannot be read")
    if plan.durations or task.pack.domain.durative_actions:
        return CheckerAnswer("skipped", "this checker takes no times")
    steps = tuple(plan.steps[index] for index in plan.order or range(len(plan.steps)))
    proposal = Proposal(task.problem.goal, steps, not steps, "the case")
    return checkers.asked(name, model, task, proposal, verdict)


def _scores(answer: CheckerAnswer, truth: Truth, checker: str) -> Row:
    """`right` is None where there is no verdict to score."""
    is_the_validator = checker == "symbolic"
    if answer.answer not in ("accept", "reject"):
        return {"right": None}
    if is_the_validator and truth.source == "validator":
        return {"right": None}

    flagged = set(answer.flagged or ())
    is_rejected = answer.answer == "reject"
    # To point at a needless step that was planted in a valid plan is no false reject.
    is_needless = (
        truth.mistake in NEEDLESS
        and answer.reason == "needless"
        and not flagged.isdisjoint(truth.steps)
    )
    scores: Row = {"right": is_rejected != truth.valid or is_needless}
    is_unlocated = not truth.steps or (is_the_validator and not truth.is_located)
    if answer.flagged is None or (not truth.valid and is_unlocated):
        return scores

    faulty = {*truth.steps, truth.failing}
    hits = flagged & faulty
    scores["steps"] = [len(hits), len(flagged), int(bool(hits)), int(bool(truth.steps))]
    if is_rejected and not truth.valid:
        scores["right_step"] = bool(answer.flagged) and answer.flagged[0] in faulty
        if answer.reason or checker != "recorded":
            scores["right_reason"] = answer.reason == truth.failure or is_needless
    return scores


def _domain_name(domain: Document, problem: Document) -> str:
    """Files that differ often declare the same name."""
    folder, name = os.path.split(domain.name)
    stem = os.path.splitext(name)[0]
    if not name.startswith("<") and stem != "domain":
        return stem
    task = _CACHE.validator.task(domain, problem)
    if isinstance(task, Verdict):
        return os.path.basename(folder) or "unread"
    return task.domain.name


def _evidence(case: Case, verdict: Verdict) -> Row:
    lines = []
    if task := _task(case):
        if task.instruction:
            lines.append(f"Instruction: {task.instruction}")
        lines.append(f"Goal: {read_back(task.pack, task.problem.goal)}")
        lines += ["At the start:", *fact_lines(task.problem)]
    steps = verdict.plan.texts() if verdict.plan else []
    plan = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    return {
        "task": "\n".join(lines)[:_LONGEST_TEXT],
        "plan": plan[:_LONGEST_TEXT] or "(no steps)",
        "proof": checkers.proof(verdict)[:_LONGEST_TEXT],
    }
