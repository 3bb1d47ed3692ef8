"""Ask a model what one action of a device needs and does."""

from collections.abc import Sequence
from typing import NamedTuple

from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.llm.replies.schemas import record, text
from planproof.verifier import Finding, Round


class Written(NamedTuple):
    precondition: str
    effect: str
    reply: str
    fault: Finding | None = None


def write_behaviour(
    model: Model, domain: str, action: str, history: Sequence[Round[Written]]
) -> Written:
    messages = [
        Message("user", model.prompt("behaviour", domain=domain, action=action))
    ]
    for latest in history[-1:]:
        feedback = model.prompt(
            "feedback",
            findings=briefing.feedback_lines(latest.findings),
            round=latest.number,
        )
        messages += [
            Message("assistant", latest.proposal.reply[:1500] or "(nothing)"),
            Message("user", feedback),
        ]
    request = Request(
        "action writer",
        tuple(messages),
        record(precondition=text(400), effect=text(400)),
    )
    answer = model.ask(request, record(precondition=text(), effect=text()))
    if answer.fault:
        return Written("", "", answer.text, answer.fault)
    return Written(answer.value["precondition"], answer.value["effect"], answer.text)
