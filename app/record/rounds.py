"""A round of revision as JSON, for the run folder and for `plan --json`."""

from collections.abc import Iterable
from typing import Any

from planproof.domains import Pack, read_back
from planproof.llm.task import Proposal
from planproof.verifier import Review, Round, Step


def round_json(latest: Round[Proposal], pack: Pack) -> dict[str, Any]:
    proposal = latest.proposal
    return {
        "round": latest.number,
        "proposer": proposal.proposer,
        "is_repair": proposal.is_repair,
        "readable": proposal.readable,
        "goal": str(proposal.goal),
        "english": read_back(pack, proposal.goal) if proposal.readable else None,
        "is_complete": proposal.is_complete,
        "steps": steps_json(proposal.steps, pack),
        "notes": proposal.notes,
        "reply": proposal.reply,
        "passed": latest.passed,
        "reviews": [_review_json(review) for review in latest.reviews],
    }


def steps_json(steps: Iterable[Step], pack: Pack) -> list[dict[str, Any]]:
    return [{"step": str(step), "english": pack.say_step(step)} for step in steps]


def _review_json(review: Review) -> dict[str, Any]:
    findings = [finding.to_json() for finding in review.findings]
    return {
        "checker": review.checker,
        "model": review.model,
        "answer": review.answer,
        "findings": findings,
    }
