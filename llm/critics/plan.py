"""A model's review of a plan: only needed objects, feasible steps, and a completeness
claim that fits.
"""

from collections.abc import Mapping
from typing import Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.critics.asking import Memory, ask, unjudged
from planproof.llm.model import Answer, Model
from planproof.llm.replies.schemas import BOOLEAN, NULL, any_of, array, record, text
from planproof.llm.replies.verdicts import stated_verdict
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

    def __init__(self, model: Model, reads_prose: bool = False) -> None:
        """With `reads_prose`, a plain verdict counts in any form.

        That is fair in a study. What lets an arm move has to be in the form asked for.
        """
        self.model = model
        self._reads_prose = reads_prose
        self._memory = Memory[Review]()

    def check(self, task: Task, proposal: Proposal) -> Review:
        """A rejection holds for the task, so that repeating a proposal cannot wear the
        critic down.
        """
        values = briefing.domain_values(task.pack)
        values["has_robot"] |= task.picture is not None
        rules = self.model.prompt("critic_rules", **values)
        prompt = self._prompt(task, proposal)
        rejections = self._memory.of(task)
        if prompt in rejections:
            return rejections[prompt]
        messages = (
            Message("system", rules),
            Message("user", prompt, briefing.images(task)),
        )
        request = Request(self.name, messages, _schema(len(proposal.steps)))
        answer = ask(
            self.model, request, _SHAPE, _from_prose if self._reads_prose else None
        )
        if answer.fault:
            return unjudged(self.name, self.model, answer.fault)
        objections = answer.value.get("objections", ())
        # Nothing else can judge a physical objection, so it counts even beside an
        # approval.
        is_unsafe = any(each["kind"] == "physical" for each in objections)
        approves = answer.value["approve"] and not is_unsafe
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
        """It shows the instruction in place of the goal, so that a wrong goal does not
        mislead it too.
        """
        pack = task.pack
        problem = task.problem_of(proposal)
        return self.model.prompt(
            "critic",
            has_picture=task.picture is not None,
            objects=briefing.names_by_type(problem.objects),
            facts=briefing.fact_lines(problem),
            constraints=briefing.constraint_lines(pack, problem),
            sides=briefing.side_lines(task),
            instruction=task.instruction,
            goal=briefing.goal_text(pack, proposal.goal),
            steps=_step_values(task, proposal),
            is_complete=proposal.is_complete,
        )


def _from_prose(answer: Answer) -> Answer:
    if not answer.fault or answer.fault.kind == "cut-off":
        return answer
    verdict = stated_verdict(answer.text)
    if verdict is None:
        return answer
    return Answer(answer.text, {"approve": verdict})


def _step_values(task: Task, proposal: Proposal) -> list[dict[str, Any]]:
    """Each step with its objects' boxes: the proposer's, or else the picture's."""
    step_boxes = list(proposal.step_boxes)
    if not step_boxes:
        marked = task.picture.boxes if task.picture else {}
        for step in proposal.steps:
            step_boxes.append({arg: marked[arg] for arg in step.args if arg in marked})
    values = []
    for step, boxes in zip(proposal.steps, step_boxes, strict=True):
        shown = {name: list(box) for name, box in boxes.items()}
        english = task.pack.say_step(step)
        values.append({"pddl": str(step), "english": english, "boxes": shown})
    return values


def _schema(steps: int) -> Schema:
    step: Schema = NULL
    if steps:
        step = any_of([{"type": "integer", "minimum": 1, "maximum": steps}, NULL])
    objection = record(
        kind={"enum": list(OBJECTIONS)},
        step=step,
        fact=any_of([text(100), NULL]),
        reason=text(200),
    )
    return record(objections=array(objection, most=4), approve=BOOLEAN)


def _finding(
    objection: Mapping[str, Any], proposal: Proposal, approved: bool
) -> Finding:
    kind = objection["kind"]
    fact = objection.get("fact")
    number = objection.get("step")
    step = None
    target = "the plan"
    if number and 1 <= number <= len(proposal.steps):
        step = int(number)
        target = f"step {step}, {proposal.steps[step - 1]}"
    lines = [
        f"the critic objects to {target}: {OBJECTIONS[kind]}",
        briefing.one_line(fact),
        briefing.one_line(objection.get("reason")),
    ]
    return Finding(
        f"critic-{kind}",
        "\n".join(filter(None, lines)),
        step,
        severity="note" if approved else "error",
        details={"fact": fact},
    )
