"""Compare a goal, read back in English, with the instruction. No logic can do this."""

from planproof.domains import read_back
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import Memory, ask, unjudged
from planproof.llm.model import Model
from planproof.llm.schemas import BOOLEAN, record, text
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, Review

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
        self._memory = Memory[Review]()

    def check(self, task: Task, proposal: Proposal) -> Review:
        """A goal is judged once a task, so that repeating it cannot wear the critic down."""
        reviews, english = self._memory.of(task), read_back(task.pack, proposal.goal)
        if english not in reviews or reviews[english].answer == "cannot-judge":
            reviews[english] = self._review(task, proposal, english)
        return reviews[english]

    def _review(self, task: Task, proposal: Proposal, english: str) -> Review:
        prompt = self.model.prompt(
            "goal_critic",
            instruction=task.instruction,
            goal=english,
            objects=list(task.problem_of(proposal).objects),
            has_picture=task.picture is not None,
        )
        question = Message("user", prompt, (task.picture.image,) if task.picture else ())
        answer = ask(self.model, Request(self.name, (question,), _SCHEMA), _SHAPE)
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        if answer.value["same"]:
            return Review(self.name, "pass", (), self.model.name)
        lines = [f'the goal is not what the instruction asks for: it reads "{english}"']
        lines += " ".join((answer.value.get("difference") or "").split()).splitlines()
        finding = Finding("goal-mismatch", "\n".join(lines), fix="state the goal again, from the instruction")
        return Review(self.name, "fail", (finding,), self.model.name)
