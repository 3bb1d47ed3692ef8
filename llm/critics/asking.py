"""One question to a model that judges."""

from dataclasses import replace
from typing import Generic, TypeVar

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.model import Answer, Model
from planproof.llm.task import Task
from planproof.verifier import Finding, Review

Value = TypeVar("Value")


class Memory(Generic[Value]):
    """What a critic has answered about the latest task. Another task starts afresh."""

    def __init__(self) -> None:
        self._task: Task | None = None
        self._answers: dict[str, Value] = {}

    def of(self, task: Task) -> dict[str, Value]:
        if task is not self._task:
            self._task, self._answers = task, {}
        return self._answers


def ask(model: Model, request: Request, shape: Schema) -> Answer:
    """An answer that cannot be read is asked for once more."""
    answer = model.ask(request, shape)
    if answer.fault is None:
        return answer
    feedback = model.prompt("feedback", findings=briefing.feedback_lines([answer.fault]), round=1)
    again = (Message("assistant", answer.text[:600].strip() or "(nothing)"), Message("user", feedback))
    return model.ask(replace(request, messages=request.messages + again), shape)


def unjudged(checker: str, model: Model, fault: Finding) -> Review:
    """An unreadable answer is no verdict, and nothing that a planner could mend."""
    message = f"the {checker}'s answer cannot be read: {fault.message}"
    return Review(
        checker, "cannot-judge", (replace(fault, message=message, fix=None, severity="warning"),), model.name
    )
