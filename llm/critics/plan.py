"""A model's review of a plan: only needed objects, feasible steps, and a completeness claim that fits."""

from collections.abc import Mapping
from typing import Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.critics.asking import Memory, ask, unjudged
from planproof.llm.model import Model
from planproof.llm.replies.schemas import BOOLEAN, NULL, any_of, array, record, text
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, Review

OBJECTIONS = {
    "unneeded": "it moves something that the task does not require",
    "precondition": "a precondition does not hold",
    "physical": "it cannot be done safely",
    "unfinished": "the task is not done at the end",
    "completion": "the claim about completeness is wrong",
}

_OPTIONAL_TEXT = {"type": ["string", "null"]}
_OBJECTION = {
    "step": {"type": ["integer", "null"]},
    "fact": _OPTIONAL_TEXT,
    "reason": _OPTIONAL_TEXT,
}
_SHAPE = {
    "type": "object",
    "properties": {
        "objections": array(
            {
                "type": "object",
                "properties": {"kind": {"enum": [*OBJECTIONS]}, **_OBJECTION},
                "required": ["kind"],
            }
        ),
        "approve": BOOLEAN,
    },
    "required": ["approve"],
}


class PlanCritic:
    name = "critic"
    needs = ()

    def __init__(self, model: Model) -> None:
        self.model = model
        self._memory = Memory[Review]()

    def check(self, task: Task, proposal: Proposal) -> Review:
        """A rejection holds for the task, so that repeating a proposal cannot wear the critic down."""
        pack, images = task.pack, (task.picture.image,) if task.picture else ()
        rules = self.model.prompt("critic_rules", **briefing.domain_values(pack))
        prompt = self._prompt(task, proposal)
        rejections = self._memory.of(task)
        if prompt in rejections:
            return rejections[prompt]
        messages = Message("system", rules), Message("user", prompt, images)
        answer = ask(
            self.model,
            Request(self.name, messages, _schema(len(proposal.steps))),
            _SHAPE,
        )
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        objections = answer.value.get("objections", ())
        # Nothing else can judge a physical objection, so it counts even beside an approval.
        approves = answer.value["approve"] and all(
            each["kind"] != "physical" for each in objections
        )
        findings = tuple(
            dict.fromkeys(_finding(each, proposal, approves) for each in objections)
        )
        if approves:
            return Review(self.name, "pass", findings, self.model.name)
        unexplained = Finding(
            "critic-unexplained", "the critic rejects the plan, and gives no reason"
        )
        rejections[prompt] = Review(
            self.name, "fail", findings or (unexplained,), self.model.name
        )
        return rejections[prompt]

    def _prompt(self, task: Task, proposal: Proposal) -> str:
        """It shows the instruction in place of the goal, so that a wrong goal does not mislead it too."""
        pack, problem = task.pack, task.problem_of(proposal)
        marked = task.picture.boxes if task.picture else {}
        boxes = proposal.step_boxes or [
            {name: marked[name] for name in step.args if name in marked}
            for step in proposal.steps
        ]
        return self.model.prompt(
            "critic",
            has_picture=task.picture is not None,
            objects=briefing.names_by_type(problem.objects),
            facts=briefing.fact_lines(problem),
            constraints=briefing.constraint_lines(pack, problem),
            sides=briefing.side_lines(task),
            instruction=task.instruction,
            goal=briefing.goal_text(pack, proposal.goal),
            steps=[
                {
                    "pddl": str(step),
                    "english": pack.say_step(step),
                    "boxes": {n: list(b) for n, b in at.items()},
                }
                for step, at in zip(proposal.steps, boxes, strict=True)
            ],
            is_complete=proposal.is_complete,
        )


def _schema(steps: int) -> Schema:
    objection = record(
        kind={"enum": list(OBJECTIONS)},
        step=any_of([{"type": "integer", "minimum": 1, "maximum": steps}, NULL])
        if steps
        else NULL,
        fact=any_of([text(100), NULL]),
        reason=text(200),
    )
    return record(objections=array(objection, most=4), approve=BOOLEAN)


def _finding(
    objection: Mapping[str, Any], proposal: Proposal, approved: bool
) -> Finding:
    kind, fact, number = objection["kind"], objection.get("fact"), objection.get("step")
    step = int(number) if number and 1 <= number <= len(proposal.steps) else None
    target = "the plan" if step is None else f"step {step}, {proposal.steps[step - 1]}"
    said = (
        " ".join((words or "").split()) for words in (fact, objection.get("reason"))
    )
    message = "\n".join(
        [f"the critic objects to {target}: {OBJECTIONS[kind]}", *filter(None, said)]
    )
    return Finding(
        f"critic-{kind}",
        message,
        step,
        severity="note" if approved else "error",
        details={"fact": fact},
    )
