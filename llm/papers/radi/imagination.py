"""The model as a world model: it imagines the whole plan's effects, and says whether the task gets done."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
from planproof.llm.critics.asking import ask, unjudged
from planproof.llm.model import Model
from planproof.llm.planner import patterns
from planproof.llm.planner.form import Form
from planproof.llm.planner.reading import read_steps
from planproof.llm.replies.schemas import BOOLEAN, NULL, any_of, array, record, text
from planproof.llm.task import Proposal, Task
from planproof.verifier import Finding, InputError, Review, check_plan, state_after

_MOST_CHANGES = 16
_SHAPE = {
    "type": "object",
    "properties": {
        **{key: {"type": ["string", "null"]} for key in ("effects", "conflict")},
        **dict.fromkeys(("now_true", "now_false"), array(text())),
        "step": {"type": ["integer", "null"]},
        "feasible": BOOLEAN,
    },
    "required": ["feasible"],
}


class Imagination:
    name = "imagine"
    needs = ()

    def __init__(self, model: Model) -> None:
        self.model = model

    def check(self, task: Task, proposal: Proposal) -> Review:
        values = briefing.review_values(task, proposal)
        messages = (
            Message("system", self.model.prompt("imagine_rules", **values)),
            Message(
                "user",
                self.model.prompt("judge", **values, has_state=True),
                briefing.images(task),
            ),
        )
        answer = ask(
            self.model,
            Request(self.name, messages, _schema(task, len(proposal.steps))),
            _SHAPE,
        )
        if answer.fault:
            return replace(
                unjudged("world model", self.model, answer.fault), checker=self.name
            )
        said, remarks = answer.value, tuple(_compared(task, proposal, answer.value))
        if said["feasible"]:
            return Review(self.name, "pass", remarks, self.model.name)
        step = (
            int(said["step"])
            if 1 <= (said.get("step") or 0) <= len(proposal.steps)
            else None
        )
        where = (
            "does not do the task"
            if step is None
            else f"stops at step {step}, {proposal.steps[step - 1]}"
        )
        why = briefing.one_line(said.get("conflict") or said.get("effects"))
        conflict = Finding(
            "infeasible", f"as imagined, the plan {where}\n{why}".strip(), step
        )
        return Review(self.name, "fail", (conflict, *remarks), self.model.name)


def _schema(task: Task, steps: int) -> Schema:
    domain = task.pack.domain
    fixed = {*domain.static_predicates, *domain.derived}
    changing = (each for each in domain.predicates.values() if each.name not in fixed)
    facts = patterns.list_matching(
        patterns.calls(Form(task), changing), most=_MOST_CHANGES
    )
    step = (
        any_of([{"type": "integer", "minimum": 1, "maximum": steps}, NULL])
        if steps
        else NULL
    )
    return record(
        effects=text(500),
        now_true=facts,
        now_false=facts,
        conflict=text(200),
        step=step,
        feasible=BOOLEAN,
    )


def _compared(
    task: Task, proposal: Proposal, said: Mapping[str, Any]
) -> Iterable[Finding]:
    """The imagined state against the one that the domain gives, where the plan ends or stops.

    It is a note, so the planner never hears of it.
    """
    domain, problem = task.pack.domain, task.problem_of(proposal)
    try:
        verdict = check_plan(domain, problem, proposal.steps)
        if verdict.failure == "malformed":
            return
        end = state_after(
            domain,
            problem,
            proposal.steps[: verdict.step - 1 if verdict.step else None],
        ).init
    except InputError:
        return
    added, deleted = (
        {
            (fact.action, *fact.args)
            for fact in read_steps(said.get(key, ()))[0]
            if fact.action in domain.predicates.keys() - domain.derived.keys()
        }
        for key in ("now_true", "now_false")
    )
    imagined, true = (
        ((problem.init - deleted) | added) ^ problem.init,
        end ^ problem.init,
    )
    missed, invented = (
        briefing.grouped(facts) for facts in (true - imagined, imagined - true)
    )
    right, wrong = len(true & imagined), len(imagined - true)
    lines = [
        f"of {len(true)} facts that change, {right} were imagined, with {wrong} that do not"
    ]
    lines += [
        f"{label}: {' '.join(facts)}"
        for label, facts in (("missed", missed), ("invented", invented))
        if facts
    ]
    counts = {
        "true": len(true),
        "imagined": len(imagined),
        "both": len(true & imagined),
    }
    details = counts | {"effects": briefing.one_line(said.get("effects"))}
    yield Finding("imagined-state", "\n".join(lines), severity="note", details=details)
