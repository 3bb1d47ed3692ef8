"""Each checker's answer about a case, in one form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from planproof.evaluation.compare.truth import verdict_word
from planproof.llm.model import Model
from planproof.llm.task import Proposal, Task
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
    **dict.fromkeys(("critic-precondition", "critic-physical"), "precondition"),
    **dict.fromkeys(
        ("critic-unfinished", "critic-completion", "goal-mismatch", "unvouched-goal"),
        "goal",
    ),
    **dict.fromkeys(
        ("critic-unneeded", "remove", "needless-step", "detour"), "needless"
    ),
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
    flagged = () if verdict.valid else (verdict.step or (verdict.length or 0) + 1,)
    return CheckerAnswer(
        "accept" if verdict.valid else "reject",
        proof(verdict),
        flagged,
        verdict.failure,
    )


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
    answer: Any = {"valid": "accept", "invalid": "reject"}.get(
        verdict_word(stored.get("verdict")), "unreadable"
    )
    step, failure = str(stored.get("step")), stored.get("failure")
    named = (
        (int(step),) if step.isdecimal() else (length + 1,) if failure == "goal" else ()
    )
    flagged = named if named or "step" in stored else None
    reason = failure if isinstance(failure, str) else None
    return CheckerAnswer(
        answer,
        str(stored.get("reply") or ""),
        flagged,
        reason,
        str(stored.get("model") or "unnamed"),
    )


def asked(
    name: str, model: Model | None, task: Task, proposal: Proposal, verdict: Verdict
) -> CheckerAnswer:
    """`name` is a built-in checker's, `hybrid`, or `module:Class`."""
    replies: list[str] = []
    if model:
        model.listeners.append(lambda exchange: replies.append(exchange.reply.strip()))
    if name == "hybrid" and not verdict.valid:
        return symbolic(verdict)._replace(model=model.name if model else None)
    if name == "hybrid" and model:
        reviews = _as_in_a_run(model, task, proposal)
    else:
        checker = (
            checker_named(name, model)
            if name in CHECKERS
            else GuardedChecker(load_plug_in(name, model))
        )
        if lacking := [need for need in checker.needs if not task.has(need)]:
            return CheckerAnswer("skipped", f"a case has no {lacking[0]}")
        reviews = [checker.check(task, proposal)]
    findings = [finding for review in reviews for finding in review.findings]
    said = "\n\n".join(replies) or "\n".join(finding.message for finding in findings)
    return _of_reviews(reviews, len(proposal.steps))._replace(
        said=said, model=model.name if model else None
    )


def _as_in_a_run(model: Model, task: Task, proposal: Proposal) -> list[Review]:
    """With an instruction the goal is the proposer's, and a run would abstain unless it is vouched for."""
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


def _of_reviews(reviews: Sequence[Review], length: int) -> CheckerAnswer:
    answers = {review.answer for review in reviews}
    if "fail" not in answers:
        return (
            CheckerAnswer("accept", flagged=())
            if answers == {"pass"}
            else CheckerAnswer("unreadable")
        )
    errors = [
        each
        for review in reviews
        for each in review.findings
        if each.severity == "error"
    ]
    places = [
        (each.step or (length + 1 if _reason(each) == "goal" else 0), _reason(each))
        for each in errors
    ]
    places.sort(key=lambda place: place[0] or length + 2)
    flagged = tuple(dict.fromkeys(step for step, _ in places if step))
    return CheckerAnswer(
        "reject", flagged=flagged, reason=places[0][1] if places else None
    )


def _reason(finding: Finding) -> str | None:
    if finding.kind in ("missing", "infeasible"):
        return "precondition" if finding.step else "goal"
    return _REASONS.get(finding.kind, finding.kind)
