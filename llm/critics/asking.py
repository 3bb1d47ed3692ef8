"""One question to a model that judges."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.model import Answer, Model
from planproof.llm.task import Task
from planproof.verifier import Finding, Review

Value = TypeVar("Value")
Reread = Callable[[Answer], Answer]


class Memory(Generic[Value]):
    """What a critic has answered about the latest task. Another task starts afresh."""

    def __init__(self) -> None:
        self._task: Task | None = None
        self._answers: dict[str, Value] = {}

    def of(self, task: Task) -> dict[str, Value]:
        if task is not self._task:
            self._task = task
            self._answers = {}
        return self._answers


def ask(
    model: Model, request: Request, shape: Schema, reread: Reread | None = None
) -> Answer:
    return ask_each(model, [request], shape, reread)[0]


def ask_each(
    model: Model,
    requests: Sequence[Request],
    shape: Schema,
    reread: Reread | None = None,
) -> list[Answer]:
    """An answer that cannot be read, even by `reread`, is asked for once more."""

    def answers_to(questions: Sequence[Request]) -> list[Answer]:
        found = model.ask_each(questions, shape)
        return list(map(reread, found)) if reread else found

    answers = answers_to(requests)
    again = {}
    for index, (request, answer) in enumerate(zip(requests, answers, strict=True)):
        if answer.fault:
            feedback = model.prompt(
                "feedback", findings=briefing.feedback_lines([answer.fault]), round=1
            )
            talk = (
                Message("assistant", answer.text[:600].strip() or "(nothing)"),
                Message("user", feedback),
            )
            again[index] = replace(request, messages=request.messages + talk)
    second_answers = answers_to(list(again.values()))
    for index, answer in zip(again, second_answers, strict=True):
        answers[index] = answer
    return answers


def unjudged(checker: str, model: Model, fault: Finding) -> Review:
    """An unreadable answer is no verdict, and nothing that a planner could mend."""
    message = f"the {checker}'s answer cannot be read: {fault.message}"
    warning = replace(fault, message=message, fix=None, severity="warning")
    return Review(checker, "cannot-judge", (warning,), model.name)
