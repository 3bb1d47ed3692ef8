"""Where nothing is measured, ask about each of the model's facts again, one at a time."""

from collections.abc import Mapping

from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import Memory, ask
from planproof.llm.model import Model
from planproof.llm.schemas import record
from planproof.llm.task import Need, Proposal, Task
from planproof.perception.scene import Box
from planproof.verifier import Atom, Fact, Finding, Review, holds
from planproof.verifier.pddl.conditions import form
from planproof.verifier.planning.grounding import goal_facts

_ANSWER = {"enum": ["yes", "no", "cannot tell"]}
_SHAPE = {"type": "object", "properties": {"answer": _ANSWER}, "required": ["answer"]}


class FactCritic:
    """A question by itself leaves the model no plan to defend.

    Of the facts that it left out, only those that the goal is about are asked.
    """

    name = "fact check"
    needs: tuple[Need, ...] = ("picture",)

    def __init__(self, model: Model) -> None:
        self.model = model
        self._memory = Memory[str | None]()

    def check(self, task: Task, proposal: Proposal) -> Review:
        domain, problem = task.pack.domain, task.problem_of(proposal)
        wanted = {fact for fact in goal_facts(domain, problem) if fact[0] in domain.predicates}
        # To call a task complete on a picture alone, the picture must show it.
        decisive = wanted if holds(domain, problem) else set()
        findings, unread = [], False
        for fact in sorted(problem.init | wanted):
            if task.pack.predicates[fact[0]].visible:
                stated = bool(holds(domain, problem, Atom(fact[0], fact[1:])))
                answer = self._answer(task, fact, proposal.boxes)
                unread |= answer is None
                if answer != ("yes" if stated else "no"):
                    findings.append(_finding(task, fact, answer, fact in decisive))
        if any(finding.severity == "error" for finding in findings):
            return Review(self.name, "fail", tuple(findings), self.model.name)
        return Review(self.name, "cannot-judge" if unread else "pass", tuple(findings), self.model.name)

    def _answer(self, task: Task, fact: Fact, boxes: Mapping[str, Box]) -> str | None:
        answers = self._memory.of(task)
        where = {name: list(boxes[name]) for name in fact[1:] if name in boxes}
        prompt = self.model.prompt("fact", fact=task.pack.say_fact(fact), boxes=where)
        if answers.get(prompt) is None:
            question = Message("user", prompt, (task.picture.plain,) if task.picture else ())
            answer = ask(self.model, Request(self.name, (question,), record(answer=_ANSWER)), _SHAPE)
            answers[prompt] = None if answer.fault else answer.value["answer"]
        return answers[prompt]


def _finding(task: Task, fact: Fact, answer: str | None, decisive: bool) -> Finding:
    english, text = task.pack.say_fact(fact), form(*fact)
    if answer in ("yes", "no"):
        verb, change = ("denies", "remove") if answer == "no" else ("affirms", "add")
        message = f"asked by itself, the model {verb} that {english}: {text}"
        fix = f"look again, and {change} {text} if that is right"
        return Finding("contradicted-fact", message, fix=fix, details={"fact": text})
    why = "cannot tell" if answer else "gives no readable answer on"
    message = f"the model {why} whether {english}" + (", on which completion rests" if decisive else "")
    return Finding(
        "unconfirmed-fact", message, severity="error" if decisive else "warning", details={"fact": text}
    )
