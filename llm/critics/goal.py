"""Compare a goal, read back in English, with the instruction. No logic can do this."""

from collections.abc import Sequence

from planproof.domains import read_back
from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import ask_each, unjudged
from planproof.llm.model import Answer, Model
from planproof.llm.replies.schemas import BOOLEAN, record, text
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, Problem, Review

_SCHEMA = record(difference=text(240), same=BOOLEAN)
_SHAPE = {
    "type": "object",
    "properties": {"difference": {"type": ["string", "null"]}, "same": BOOLEAN},
    "required": ["same"],
}


class GoalCritic:
    name = "goal critic"
    needs = ()

    def __init__(self, model: Model) -> None:
        self.model = model

    def check(self, task: Task, proposal: Proposal) -> Review:
        problem = task.problem_of(proposal)
        (review,) = self.reviews(task, problem, [read_back(task.pack, proposal.goal)])
        return review

    def reviews(
        self, task: Task, problem: Problem, goals: Sequence[str]
    ) -> list[Review]:
        """Each goal, in English, is a question of its own."""
        requests = []
        for english in goals:
            prompt = self.model.prompt(
                "goal_critic",
                instruction=task.instruction,
                goal=english,
                objects=list(problem.objects),
                has_picture=task.picture is not None,
                sides=briefing.side_lines(task),
            )
            message = Message("user", prompt, briefing.images(task))
            requests.append(Request(self.name, (message,), _SCHEMA))
        answers = ask_each(self.model, requests, _SHAPE)
        return [
            self._review(english, answer)
            for english, answer in zip(goals, answers, strict=True)
        ]

    def _review(self, english: str, answer: Answer) -> Review:
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        if answer.value["same"]:
            return Review(self.name, "pass", (), self.model.name)
        lines = [f'the goal is not what the instruction asks for: it reads "{english}"']
        lines += briefing.one_line(answer.value.get("difference")).splitlines()
        finding = Finding(
            "goal-mismatch",
            "\n".join(lines),
            fix="state the goal again, from the instruction",
        )
        return Review(self.name, "fail", (finding,), self.model.name)
