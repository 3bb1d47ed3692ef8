"""Where nothing is measured, ask about each of the model's facts again, one at a time."""

from collections.abc import Mapping

from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import ask
from planproof.llm.model import Model
from planproof.llm.schemas import record
from planproof.llm.task import Need, Proposal, Task
from planproof.perception.scene import Box
from planproof.verifier import Fact, Finding, Review
from planproof.verifier.pddl.conditions import form

_ANSWER = {"enum": ["yes", "no", "cannot tell"]}
_SHAPE = {"type": "object", "properties": {"answer": _ANSWER}, "required": ["answer"]}


class FactCritic:
    """A question by itself leaves the model no plan to defend. It cannot find a fact that was left out."""

    name = "fact check"
    needs: tuple[Need, ...] = ("picture",)

    def __init__(self, model: Model) -> None:
        self.model = model
        self._latest: tuple[Task | None, dict[str, str | None]] = None, {}

    def check(self, task: Task, proposal: Proposal) -> Review:
        stated = sorted(proposal.stated.init) if proposal.stated else []
        answers = {
            fact: self._answer(task, fact, proposal.boxes)
            for fact in stated
            if task.pack.predicates[fact[0]].visible
        }
        findings = [_finding(task, fact, answer) for fact, answer in answers.items() if answer != "yes"]
        if "no" in answers.values():
            return Review(self.name, "fail", tuple(findings), self.model.name)
        unread = None in answers.values()
        return Review(self.name, "cannot-judge" if unread else "pass", tuple(findings), self.model.name)

    def _answer(self, task: Task, fact: Fact, boxes: Mapping[str, Box]) -> str | None:
        if self._latest[0] is not task:
            self._latest = task, {}
        answers = self._latest[1]
        where = {name: list(boxes[name]) for name in fact[1:] if name in boxes}
        prompt = self.model.prompt("fact", fact=task.pack.say_fact(fact), boxes=where)
        if answers.get(prompt) is None:
            question = Message("user", prompt, (task.picture.plain,) if task.picture else ())
            answer = ask(self.model, Request(self.name, (question,), record(answer=_ANSWER)), _SHAPE)
            answers[prompt] = None if answer.fault else answer.value["answer"]
        return answers[prompt]


def _finding(task: Task, fact: Fact, answer: str | None) -> Finding:
    english, details = task.pack.say_fact(fact), {"fact": form(*fact)}
    if answer == "no":
        message = f"asked by itself, the model denies that {english}: {form(*fact)}"
        return Finding(
            "denied-fact",
            message,
            fix=f"look again, and remove {form(*fact)} if it is false",
            details=details,
        )
    why = "cannot tell" if answer else "gives no readable answer on"
    return Finding(
        "unconfirmed-fact", f"the model {why} whether {english}", severity="warning", details=details
    )
