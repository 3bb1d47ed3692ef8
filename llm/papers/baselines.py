"""Approximations of the prompting baselines: reason first, draw a scene graph first, or
look back first.
"""

from collections.abc import Sequence
from dataclasses import replace

from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import ask, unjudged
from planproof.llm.model import Answer, Model
from planproof.llm.planner import ModelProposer
from planproof.llm.replies.schemas import BOOLEAN, array, record, text, unbounded
from planproof.llm.task import Proposal, Task, unreadable
from planproof.verifier import Abstention, Finding, Review, Round

_REASONING = record(reasoning=array(text(300), 1, 12))
_GRAPH = record(
    objects=array(record(name=text(40), attributes=array(text(40), most=4)), most=30),
    relations=array(
        record(subject=text(40), relation=text(40), object=text(40)), most=40
    ),
)
_PREPARATIONS = {"cot": _REASONING, "ccot": _GRAPH}
_INNER_CHECKS = ("form", "scene", "task")
_INNER = record(**{key: record(fault=text(200), ok=BOOLEAN) for key in _INNER_CHECKS})
_OUTER = record(changes=text(400), done=BOOLEAN, problem=text(300))


class Preparing:
    """`cot` has the model reason before it plans, and `ccot` has it write a scene
    graph. Once a look.
    """

    def __init__(self, model: Model, kind: str) -> None:
        self._planner = ModelProposer(model)
        self._model = model
        self._kind = kind
        self.name = model.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        request = Message("user", self._model.prompt(self._kind))
        if not history or task.memory.get(self._kind) is None:
            rules, scene = self._planner.opening(task)
            # Chat templates want the roles to alternate.
            messages = rules, replace(scene, text=f"{scene.text}\n\n{request.text}")
            answer = self._model.ask(
                Request(self._kind, messages, _PREPARATIONS[self._kind]),
                {"type": "object"},
            )
            task.memory[self._kind] = None if answer.fault else answer.text
            if answer.fault:
                return unreadable(self.name, answer.fault, answer.text)
        talk = (
            Message("assistant", task.memory[self._kind]),
            Message("user", self._model.prompt("then_plan")),
        )
        return self._planner.after(talk, task, history)


class Replanning:
    """ReplanVLM's outer correction: after acting, the model compares the scene with
    what it was before.
    """

    def __init__(self, model: Model) -> None:
        self._planner = ModelProposer(model)
        self._model = model
        self.name = model.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        before: tuple[Task, Proposal] | None = task.memory.get("replanvlm")
        if not history:
            task.memory["replanvlm-talk"] = ()
        if before and not history and task.goal is not None:
            answer = self._outer_check(*before, task)
            if answer.value:
                if answer.value["done"]:
                    return Proposal(task.goal, (), True, self.name, reply=answer.text)
                task.memory["replanvlm-talk"] = (
                    Message("assistant", answer.text),
                    Message("user", self._model.prompt("then_plan")),
                )
        proposal = self._planner.after(task.memory["replanvlm-talk"], task, history)
        if isinstance(proposal, Proposal):
            task.memory["replanvlm"] = task, proposal
        return proposal

    def _outer_check(self, earlier: Task, done: Proposal, task: Task) -> Answer:
        """On the two pictures, or without any on the facts before and after."""
        images = tuple(each.picture.plain for each in (earlier, task) if each.picture)
        before = after = None
        if not images:
            before = briefing.fact_lines(earlier.problem)
            after = briefing.fact_lines(task.problem)
        prompt = self._model.prompt(
            "replan_outer",
            instruction=briefing.instruction_of(task),
            steps=[task.pack.say_step(step) for step in done.steps],
            before=before,
            after=after,
        )
        request = Request("outer check", (Message("user", prompt, images),), _OUTER)
        return ask(self._model, request, unbounded(_OUTER))


class InnerCheck:
    """ReplanVLM's inner correction: checks of the plan's form, and of its fit to the
    scene and the task.
    """

    name = "inner check"
    needs = ()

    def __init__(self, model: Model) -> None:
        self.model = model

    def check(self, task: Task, proposal: Proposal) -> Review:
        prompt = self.model.prompt(
            "replan_inner", **briefing.review_values(task, proposal)
        )
        messages = (Message("user", prompt, briefing.images(task)),)
        answer = ask(
            self.model, Request(self.name, messages, _INNER), unbounded(_INNER)
        )
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        findings = []
        for key in _INNER_CHECKS:
            part = answer.value[key]
            if not part["ok"]:
                fault = briefing.one_line(part["fault"])
                message = f"the plan fails the {key} check: {fault}"
                findings.append(Finding(f"inner-{key}", message))
        if findings:
            return Review(self.name, "fail", tuple(findings), self.model.name)
        return Review(self.name, "pass", (), self.model.name)
