"""Ask a model whether a picture shows a fact, one fact to a question."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from planproof.domains import Pack
from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import Memory, ask_each
from planproof.llm.model import Model
from planproof.llm.replies.schemas import record
from planproof.llm.task import Need, Proposal, Task
from planproof.perception.scene import Box
from planproof.verifier import Atom, Fact, Finding, Review, holds
from planproof.verifier.grounding.grounder import goal_facts
from planproof.verifier.pddl.conditions import form

if TYPE_CHECKING:
    from PIL.Image import Image

_ANSWER = {"enum": ["yes", "no", "cannot tell"]}
_SHAPE = {"type": "object", "properties": {"answer": _ANSWER}, "required": ["answer"]}
# For an answer against the proposal: what the model does, and the change it calls for.
_CONTRADICTIONS = {"yes": ("affirms", "add"), "no": ("denies", "remove")}


class FactQuestions:
    """About one picture. A question that has had an answer is not asked again."""

    def __init__(self, model: Model, pack: Pack, image: "Image") -> None:
        self._model = model
        self._pack = pack
        self._image = image
        self._answers: dict[str, str] = {}

    def answers(
        self, claims: Sequence[tuple[Fact, bool]], boxes: Mapping[str, Box]
    ) -> list[str | None]:
        """A claim is a fact, or with False its negation.

        None stands for an answer that cannot be read.
        """
        prompts = [self._prompt(fact, holds, boxes) for fact, holds in claims]
        new = [
            prompt for prompt in dict.fromkeys(prompts) if prompt not in self._answers
        ]
        answers = ask_each(self._model, list(map(self._request, new)), _SHAPE)
        for prompt, answer in zip(new, answers, strict=True):
            if answer.fault is None:
                self._answers[prompt] = answer.value["answer"]
        return [self._answers.get(prompt) for prompt in prompts]

    def _request(self, prompt: str) -> Request:
        message = Message("user", prompt, (self._image,))
        return Request(FactCritic.name, (message,), record(answer=_ANSWER))

    def _prompt(self, fact: Fact, holds: bool, boxes: Mapping[str, Box]) -> str:
        signature = self._pack.domain.predicates[fact[0]]
        (meaning,) = briefing.predicate_lines(self._pack, [signature], in_full=True)
        return self._model.prompt(
            "fact",
            fact=self._pack.say_fact(fact, holds),
            meaning=meaning,
            boxes={name: list(boxes[name]) for name in fact[1:] if name in boxes},
        )


class FactCritic:
    """Where nothing is measured.

    A question by itself leaves the model no plan to defend.

    Of the facts that it left out, only those that the goal is about are asked.
    """

    name = "fact check"
    needs: tuple[Need, ...] = ("picture",)

    def __init__(self, model: Model) -> None:
        self.model = model
        self._memory = Memory[FactQuestions]()

    def check(self, task: Task, proposal: Proposal) -> Review:
        assert task.picture and proposal.stated, (
            "only facts that were read from a picture are checked"
        )
        domain = task.pack.domain
        problem = task.problem_of(proposal)
        wanted = {
            fact for fact in goal_facts(domain, problem) if fact[0] in domain.predicates
        }
        # To call a task complete on a picture alone, the picture must show it.
        decisive = wanted if holds(domain, problem) else set()
        by_user = problem.init ^ proposal.stated.init
        claimed = sorted((problem.init | wanted) - by_user)
        facts = [fact for fact in claimed if task.pack.predicates[fact[0]].visible]
        fresh = FactQuestions(self.model, task.pack, task.picture.plain)
        questions = self._memory.of(task).setdefault("questions", fresh)
        answers = questions.answers([(fact, True) for fact in facts], proposal.boxes)
        findings = []
        for fact, answer in zip(facts, answers, strict=True):
            is_stated = holds(domain, problem, Atom(fact[0], fact[1:]))
            expected = "yes" if is_stated else "no"
            if answer != expected:
                findings.append(_finding(task, fact, answer, fact in decisive))
        if any(finding.severity == "error" for finding in findings):
            return Review(self.name, "fail", tuple(findings), self.model.name)
        if None in answers:
            return Review(self.name, "cannot-judge", tuple(findings), self.model.name)
        return Review(self.name, "pass", tuple(findings), self.model.name)


def _finding(task: Task, fact: Fact, answer: str | None, decisive: bool) -> Finding:
    english = task.pack.say_fact(fact)
    text = form(*fact)
    details = {"fact": text}
    if answer in _CONTRADICTIONS:
        verb, change = _CONTRADICTIONS[answer]
        message = f"asked by itself, the model {verb} that {english}: {text}"
        fix = f"look again, and {change} {text} if that is right"
        return Finding("contradicted-fact", message, fix=fix, details=details)
    why = "cannot tell" if answer else "gives no readable answer on"
    message = f"the model {why} whether {english}"
    if decisive:
        message += ", on which completion rests"
        return Finding("unconfirmed-fact", message, severity="error", details=details)
    return Finding("unconfirmed-fact", message, severity="warning", details=details)
