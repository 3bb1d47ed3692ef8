"""From an instruction to subgoals, from each subgoal to tasks, and from those to
actions.
"""

import json
from collections.abc import Sequence
from typing import Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.model import Model
from planproof.llm.planner import patterns
from planproof.llm.planner.form import Form
from planproof.llm.planner.reading import read_steps
from planproof.llm.replies.schemas import array, record, text
from planproof.llm.task import Proposal, Task, unreadable
from planproof.verifier import Finding, Round, Signature

_MOST_SUBGOALS, _MOST_TASKS, _MOST_STEPS = 8, 8, 16


class _Unreadable(Exception):
    def __init__(self, fault: Finding, reply: str) -> None:
        self.fault = fault
        self.reply = reply


class Decomposer:
    """It states no goal, so the task must have one: see `Stating`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.name = model.name

    def propose(self, task: Task, history: Sequence[Round[Proposal]]) -> Proposal:
        goal = task.goal or task.problem.goal
        values = briefing.state_values(task, task.problem_for(goal))
        notes: list[str] = []
        try:
            if history and history[-1].proposal.readable:
                texts = self._corrected(task, values, history[-1])
            else:
                texts, notes = self._decomposed(task, values)
        except _Unreadable as error:
            return unreadable(self.name, error.fault, error.reply)
        steps, faults = read_steps(texts)
        reply = json.dumps({"steps": texts}, ensure_ascii=False)
        return Proposal(
            goal, steps, not steps, self.name, tuple(notes), faults=faults, reply=reply
        )

    def _decomposed(
        self, task: Task, values: dict[str, Any]
    ) -> tuple[list[str], list[str]]:
        steps: list[str] = []
        notes = []
        # The goal level does not see the scene.
        prompt = Message(
            "user", self.model.prompt("radi_goal", instruction=values["instruction"])
        )
        subgoals = self._list(
            "subgoals", (prompt,), array(text(120), 1, _MOST_SUBGOALS)
        )
        for subgoal in subgoals:
            told = values | {"subgoal": subgoal, "steps": steps}
            tasks = self._list(
                "tasks",
                self._messages("radi_task", task, told),
                array(text(120), 0, _MOST_TASKS),
            )
            summary = "; ".join(map(briefing.one_line, tasks)) or "nothing to do"
            notes.append(f"{briefing.one_line(subgoal)}: {summary}")
            if tasks:
                messages = self._messages("radi_action", task, told | {"tasks": tasks})
                steps += self._list("steps", messages, _steps(task, _MOST_STEPS))
        return steps, notes

    def _corrected(
        self, task: Task, values: dict[str, Any], latest: Round[Proposal]
    ) -> list[str]:
        steps = [str(step) for step in latest.proposal.steps]
        told = values | {
            "steps": steps,
            "findings": briefing.feedback_lines(latest.findings),
        }
        return self._list(
            "steps",
            self._messages("radi_correct", task, told),
            _steps(task, len(steps) + _MOST_STEPS),
        )

    def _messages(
        self, prompt: str, task: Task, values: dict[str, Any]
    ) -> tuple[Message, ...]:
        return (
            Message("system", self.model.prompt("radi_rules", **values)),
            Message("user", self.model.prompt(prompt, **values), briefing.images(task)),
        )

    def _list(
        self, key: str, messages: tuple[Message, ...], entries: Schema
    ) -> list[str]:
        shape = {
            "type": "object",
            "properties": {key: array(text(), most=500)},
            "required": [key],
        }
        answer = self.model.ask(
            Request(f"decomposer ({key})", messages, record(**{key: entries})), shape
        )
        if answer.fault:
            raise _Unreadable(answer.fault, answer.text)
        if key == "steps":
            return list(answer.value[key])
        return list(answer.value[key][: entries.get("maxItems")])


def _steps(task: Task, most: int) -> Schema:
    actions = (
        Signature(action.name, action.parameters)
        for action in task.pack.domain.actions.values()
    )
    return patterns.list_matching(patterns.calls(Form(task), actions), most=most)
