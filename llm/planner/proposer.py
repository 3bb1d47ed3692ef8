"""Ask the model, and ask again with the findings against its last answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from planproof.domains import read_back
from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.llm.planner.form import Form
from planproof.llm.planner.reading import read_reply
from planproof.llm.planner.schema import reply_schema, reply_shape
from planproof.llm.task import Proposal, Task, unreadable
from planproof.verifier import Abstention, Round

_CUT_OFF_SHOWN = 600
"""Of a reply that ran out of tokens. All of it would invite the same again."""
_UNSHOWN_TEMPLATES = ("at-rest", "find", "go-to")


class ModelProposer:
    """Without `asks_plan` the model only states the problem and the goal."""

    def __init__(self, model: Model, asks_plan: bool = True) -> None:
        self.model, self._asks_plan = model, asks_plan

    @property
    def name(self) -> str:
        return self.model.name

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]] = ()
    ) -> Proposal | Abstention:
        return self.after((), task, history)

    def opening(self, task: Task) -> tuple[Message, Message]:
        """What is the same for every scene comes first, where a server can cache it."""
        values = _values(Form(task, self._asks_plan))
        images = (task.picture.image,) if task.picture else ()
        return (
            Message("system", self.model.prompt("planner_rules", **values)),
            Message("user", self.model.prompt("planner", **values), images),
        )

    def after(
        self, talk: Sequence[Message], task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        """`talk` follows the opening, and ends with a user's turn."""
        form = Form(task, self._asks_plan)
        messages = (*self.opening(task), *talk, *feedback(self.model, history))
        purpose = "planner" if self._asks_plan else "goal writer"
        answer = self.model.ask(
            Request(purpose, messages, reply_schema(form)), reply_shape(form)
        )
        if answer.fault:
            return unreadable(self.name, answer.fault, answer.text)
        proposal = replace(read_reply(answer.value, form, self.name), reply=answer.text)
        if (
            form.asks_goal
            and not (answer.value["goal"] or proposal.steps)
            and proposal.notes
        ):
            return Abstention(
                f"The model states no goal, and says: {proposal.notes[0]}"
            )
        return proposal


def feedback(
    model: Model, history: Sequence[Round[Proposal]], reply: str | None = None
) -> list[Message]:
    """The last reply and what was found against it.

    Only that round, so that prompts do not grow.
    """
    if not history:
        return []
    latest = history[-1]
    said = reply or latest.proposal.reply or ""
    if any(fault.kind == "cut-off" for fault in latest.proposal.faults):
        said = said[:_CUT_OFF_SHOWN]
    text = model.prompt(
        "feedback",
        findings=briefing.feedback_lines(latest.findings),
        round=latest.number,
    )
    return [Message("assistant", said.strip() or "(nothing)"), Message("user", text)]


def _values(form: Form) -> dict[str, Any]:
    task, pack = form.task, form.task.pack
    domain = pack.domain
    problem = task.problem
    goal = None
    if task.goal is not None:
        problem = task.problem_for(task.goal)
        goal = {"pddl": str(task.goal), "english": read_back(pack, task.goal)}
    told = form.told(problem)
    signatures = {**domain.predicates, **domain.functions}
    boxes = task.picture.boxes if task.picture else {}
    return {
        "instruction": task.instruction,
        **briefing.domain_values(pack),
        "has_picture": task.picture is not None,
        "asks_problem": form.asks_problem,
        "asks_plan": form.asks_plan,
        "asks_goal": form.asks_goal,
        "names_freely": form.names_freely,
        "types": [kind for kind in domain.types if kind != "object"] or ["object"],
        "marked": [
            {"name": name, "type": kind, "box": list(boxes[name])}
            for name, kind in form.shown.items()
        ],
        "other_names": briefing.names_by_type({**domain.constants, **told.objects}),
        "asked": briefing.predicate_lines(pack, form.asked.values(), in_full=True),
        "unasked": briefing.predicate_lines(
            pack, (s for n, s in signatures.items() if n not in form.asked)
        ),
        "sides": briefing.side_lines(task),
        "last_failure": task.last_failure,
        "told": briefing.fact_lines(told),
        "constraints": briefing.constraint_lines(pack, told),
        "unknown": briefing.grouped(told.unknown),
        "goal": goal,
        "templates": {
            name.replace("-", " "): str(goal)
            for name, goal in pack.goals.items()
            if name not in _UNSHOWN_TEMPLATES
        },
        "at_rest": str(pack.goals["at-rest"]) if "at-rest" in pack.goals else None,
    }
