"""The judge: a model that reads a goal and steps, and marks what should go and what is
lacking.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.critics.asking import ask, unjudged
from planproof.llm.model import Model
from planproof.llm.papers.judge.marks import gap, removal
from planproof.llm.replies.schemas import array, record, text
from planproof.llm.task import Proposal, Task
from planproof.verifier import Review

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_MARKS = 12


class Judge:
    name = "judge"
    needs = ()

    def __init__(self, model: Model) -> None:
        self.model = model

    def check(self, task: Task, proposal: Proposal) -> Review:
        values = briefing.review_values(task, proposal)
        return self.review(
            values["instruction"], values["steps"], values, briefing.images(task)
        )

    def review(
        self,
        goal: str,
        steps: Sequence[str],
        state: Mapping[str, Any] | None = None,
        images: "tuple[Image, ...]" = (),
    ) -> Review:
        """The steps are any text.

        `state` is from `briefing.state_values`, where there is a domain.
        """
        values = {
            **(state or {}),
            "has_state": state is not None,
            "instruction": goal,
            "steps": steps,
        }
        messages = (
            Message("system", self.model.prompt("judge_rules", **values)),
            Message("user", self.model.prompt("judge", **values), images),
        )
        request = Request(self.name, messages, _schema(len(steps), decoding=True))
        answer = ask(self.model, request, _schema(len(steps), decoding=False))
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        # One mark of each kind for a step.
        findings = {}
        for mark in answer.value["marks"]:
            make = removal if mark["mark"] == "REMOVE" else gap
            finding = make(steps, int(mark["step"]), mark["reason"])
            findings[finding.kind, finding.step] = finding
        if findings:
            return Review(self.name, "fail", tuple(findings.values()), self.model.name)
        return Review(self.name, "pass", (), self.model.name)


def _schema(steps: int, decoding: bool) -> Schema:
    """A missing step may belong after the last one."""
    longest_reason = most_marks = None
    if decoding:
        longest_reason = 200
        most_marks = min(_MOST_MARKS, steps + 1)
    marks = []
    for mark, last in (("REMOVE", steps), ("MISSING", steps + 1)):
        if last:
            step = {"type": "integer", "minimum": 1, "maximum": last}
            reason = text(longest_reason)
            marks.append(record(step=step, reason=reason, mark={"enum": [mark]}))
    return record(marks=array({"anyOf": marks}, most=most_marks))
