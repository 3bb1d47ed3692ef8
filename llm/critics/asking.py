"""One question to a model that judges."""

from dataclasses import replace
from typing import TYPE_CHECKING

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.model import Answer, Model
from planproof.verifier import Finding, Review

if TYPE_CHECKING:
    from PIL.Image import Image


def ask(
    model: Model,
    purpose: str,
    prompt: str,
    image: "Image | None",
    schema: Schema,
    shape: Schema | None = None,
) -> Answer:
    """An answer that cannot be read is asked for once more."""
    question = Message("user", prompt, (image,) if image else ())
    answer = model.ask(Request(purpose, (question,), schema), shape)
    if answer.fault is None:
        return answer
    feedback = model.prompt("feedback", findings=briefing.feedback_lines([answer.fault]), round=1)
    again = (
        question,
        Message("assistant", answer.text[:600].strip() or "(nothing)"),
        Message("user", feedback),
    )
    return model.ask(Request(purpose, again, schema), shape)


def unjudged(checker: str, model: Model, fault: Finding) -> Review:
    """An unreadable answer is no verdict, and nothing that a planner could mend."""
    message = f"the {checker}'s answer cannot be read: {fault.message}"
    return Review(
        checker, "cannot-judge", (replace(fault, message=message, fix=None, severity="warning"),), model.name
    )
