"""Each checker's answer about a case, in one form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from planproof.evaluation.compare.truth import verdict_word
from planproof.llm.critics.plan import PlanCritic
from planproof.llm.model import Model
from planproof.llm.replies.verdicts import stated_verdict
from planproof.llm.task import Proposal, Task, TaskChecker
from planproof.methods.catalogue import CHECKERS, checker_named
from planproof.methods.evaluator import judged
from planproof.methods.guards import GuardedChecker
from planproof.methods.method import build_method
from planproof.methods.vouching.vouching import USER
from planproof.user.plugins import load_plug_in
from planproof.verifier import Finding, Review, Verdict, render

NAMES = (
    "symbolic",
    "critic",
    "judge",
    "imagine",
    "rules",
    "hybrid",
    "goal-critic",
    "recorded",
)
WITH_A_MODEL = ("critic", "judge", "imagine", "hybrid", "goal-critic")
_REASONS = {
    "critic-precondition": "precondition",
    "critic-physical": "precondition",
    "critic-unfinished": "goal",
    "critic-completion": "goal",
    "goal-mismatch": "goal",
    "unvouched-goal": "goal",
    "critic-unneeded": "needless",
    "remove": "needless",
    "needless-step": "needless",
    "detour": "needless",
}


class CheckerAnswer(NamedTuple):
    answer: Literal["accept", "reject", "unreadable", "skipped"]
    said: str = ""
    flagged: tuple[int, ...] | None = None
    """None from a checker that names no steps."""
    reason: str | None = None
    """A failure as the validator names them, or `needless`."""
    model: str | None = None


def symbolic(verdict: Verdict) -> CheckerAnswer:
    if verdict.verdict == "error":
        return CheckerAnswer("unreadable", proof(verdict))
    if verdict.valid:
        return CheckerAnswer("accept", proof(verdict), (), verdict.failure)
    step = verdict.step or (verdict.length or 0) + 1
    return CheckerAnswer("reject", proof(verdict), (step,), verdict.failure)


def proof(verdict: Verdict) -> str:
    if verdict.valid:
        return "valid: every step can run, and the goal holds"
    return "\n".join(
        render(finding) for finding in verdict.findings if finding.severity == "error"
    )


def recorded(fields: Mapping[str, Any], length: int) -> CheckerAnswer:
    stored = fields.get("recorded")
    if not isinstance(stored, dict):
        return CheckerAnswer("skipped", "the case has no recorded verdict")
    answers: dict[str, Any] = {"valid": "accept", "invalid": "reject"}
    failure = stored.get("failure")
    verdict = stored.get("verdict")
    # A null says that whoever stored it could not read the reply.
    if "verdict" not in stored:
        verdict = stated_verdict(str(stored.get("reply") or ""))
    return CheckerAnswer(
        answers.get(verdict_word(verdict), "unreadable"),
        said=str(stored.get("reply") or ""),
        flagged=_recorded_steps(stored, length),
        reason=failure if isinstance(failure, str) else None,
        model=str(stored.get("model") or "unnamed"),
    )


def _recorded_steps(stored: Mapping[str, Any], length: int) -> tuple[int, ...] | None:
    step = str(stored.get("step"))
    if step.isdecimal():
        return (int(step),)
    if stored.get("failure") == "goal":
        return (length + 1,)
    if "step" in stored:
        return ()
    return None


def asked(
    name: str, model: Model | None, task: Task, proposal: Proposal, verdict: Verdict
) -> CheckerAnswer:
    """`name` is a built-in checker's, `hybrid`, or `module:Class`."""
    replies: list[str] = []
    model_name = None
    if model:
        model_name = model.name
        model.listeners.append(lambda exchange: replies.append(exchange.reply.strip()))
    if name == "hybrid" and not verdict.valid:
        return symbolic(verdict)._replace(model=model_name)
    if name == "hybrid" and model:
        reviews = _as_in_a_run(model, task, proposal)
    else:
        checker = _checker(name, model)
        for need in checker.needs:
            if not task.has(need):
                return CheckerAnswer("skipped", f"a case has no {need}")
        reviews = [checker.check(task, proposal)]
    messages = [finding.message for finding in _findings(reviews)]
    said = "\n\n".join(replies) or "\n".join(messages)
    answer = _of_reviews(reviews, len(proposal.steps))
    return answer._replace(said=said, model=model_name)


def _checker(name: str, model: Model | None) -> TaskChecker:
    if name == PlanCritic.name and model:
        return PlanCritic(model, reads_prose=True)
    if name in CHECKERS:
        return checker_named(name, model)
    return GuardedChecker(load_plug_in(name, model))


def _as_in_a_run(model: Model, task: Task, proposal: Proposal) -> list[Review]:
    """With an instruction the goal is the proposer's, and a run would abstain unless it
    is vouched for."""
    if task.instruction:
        task = replace(task, goal=None)
    reviews = judged(build_method("hybrid", model), task, proposal).reviews
    deciding = []
    for review in reviews:
        if review.checker == USER:
            deciding.append(replace(review, answer="fail"))
        elif review.answer != "cannot-judge" or review.blocks:
            deciding.append(review)
    return deciding


def _findings(reviews: Sequence[Review]) -> Iterator[Finding]:
    for review in reviews:
        yield from review.findings


def _of_reviews(reviews: Sequence[Review], length: int) -> CheckerAnswer:
    answers = {review.answer for review in reviews}
    if answers == {"pass"}:
        return CheckerAnswer("accept", flagged=())
    if "fail" not in answers:
        return CheckerAnswer("unreadable")
    errors = [each for each in _findings(reviews) if each.severity == "error"]
    if not errors:
        return CheckerAnswer("reject", flagged=())
    # An error that has no step comes last.
    errors.sort(key=lambda error: _step_of(error, length) or length + 2)
    steps = [_step_of(error, length) for error in errors]
    flagged = tuple(dict.fromkeys(filter(None, steps)))
    return CheckerAnswer("reject", flagged=flagged, reason=_reason(errors[0]))


def _step_of(finding: Finding, length: int) -> int | None:
    """What is wrong with the goal counts as the step after the last."""
    if finding.step:
        return finding.step
    if _reason(finding) == "goal":
        return length + 1
    return None


def _reason(finding: Finding) -> str | None:
    if finding.kind in ("missing", "infeasible"):
        return "precondition" if finding.step else "goal"
    return _REASONS.get(finding.kind, finding.kind)
