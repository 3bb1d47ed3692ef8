"""The model as a world model: it imagines the whole plan's effects, and says whether
the task gets done.
"""

from collections.abc import Iterable, Mapping, Sequence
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
from planproof.verifier import (
    Domain,
    Fact,
    Finding,
    InputError,
    Review,
    check_plan,
    state_after,
)

_MOST_CHANGES = 16
_SHAPE = {
    "type": "object",
    "properties": {
        "effects": {"type": ["string", "null"]},
        "conflict": {"type": ["string", "null"]},
        "now_true": array(text()),
        "now_false": array(text()),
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
        request = Request(self.name, messages, _schema(task, len(proposal.steps)))
        answer = ask(self.model, request, _SHAPE)
        if answer.fault:
            return replace(
                unjudged("world model", self.model, answer.fault), checker=self.name
            )
        said = answer.value
        remarks = tuple(_compared(task, proposal, said))
        if said["feasible"]:
            return Review(self.name, "pass", remarks, self.model.name)
        step = None
        where = "does not do the task"
        if 1 <= (said.get("step") or 0) <= len(proposal.steps):
            step = int(said["step"])
            where = f"stops at step {step}, {proposal.steps[step - 1]}"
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
    step: Schema = NULL
    if steps:
        step = any_of([{"type": "integer", "minimum": 1, "maximum": steps}, NULL])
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
    """The imagined state against the one that the domain gives, where the plan ends or
    stops.

    It is a note, so the planner never hears of it.
    """
    domain = task.pack.domain
    problem = task.problem_of(proposal)
    try:
        verdict = check_plan(domain, problem, proposal.steps)
        if verdict.failure == "malformed":
            return
        ran = proposal.steps
        if verdict.step:
            ran = ran[: verdict.step - 1]
        end = state_after(domain, problem, ran).init
    except InputError:
        return
    added = _facts(said.get("now_true", ()), domain)
    deleted = _facts(said.get("now_false", ()), domain)
    # Both hold the facts that differ from the initial state.
    imagined = ((problem.init - deleted) | added) ^ problem.init
    true = end ^ problem.init

    right = len(true & imagined)
    wrong = len(imagined - true)
    lines = [
        f"of {len(true)} facts that change, {right} were imagined, "
        f"with {wrong} that do not"
    ]
    if missed := briefing.grouped(true - imagined):
        lines.append(f"missed: {' '.join(missed)}")
    if invented := briefing.grouped(imagined - true):
        lines.append(f"invented: {' '.join(invented)}")
    details = {
        "true": len(true),
        "imagined": len(imagined),
        "both": right,
        "effects": briefing.one_line(said.get("effects")),
    }
    yield Finding("imagined-state", "\n".join(lines), severity="note", details=details)


def _facts(texts: Sequence[str], domain: Domain) -> set[Fact]:
    """A fact is written like a step. Those of no basic predicate are left out."""
    basic = domain.predicates.keys() - domain.derived.keys()
    written, _ = read_steps(texts)
    return {(each.action, *each.args) for each in written if each.action in basic}
