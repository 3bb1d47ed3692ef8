"""The code method on a task.

A pack that came from no description is described to the model as a thing.
"""

from collections.abc import Sequence
from typing import Any

from planproof.domains import Pack
from planproof.domains.thing_description.literals import VALUE, WHOLE, thing_file
from planproof.domains.thing_description.reader import read_description
from planproof.domains.thing_description.symbols import Symbols
from planproof.domains.thing_description.thing import Call, thing_of, words
from planproof.llm import briefing
from planproof.llm.papers.coding.programmer import Programmer
from planproof.llm.task import Proposal, Task, unreadable
from planproof.verifier import Finding, Problem, Round, Step
from planproof.verifier.frozen import replace


class CodeProposer:
    """It states no goal, so the task must have one: see `Stating`."""

    def __init__(self, programmer: Programmer) -> None:
        self._programmer = programmer
        self.name = programmer.model.name

    def propose(self, task: Task, history: Sequence[Round[Proposal]]) -> Proposal:
        goal = task.goal or task.problem.goal
        file = thing_file(task.pack)
        description = read_description(file)[0] if file else _described(task.pack)
        findings = []
        earlier_code = ""
        if history:
            findings = briefing.feedback_lines(history[-1].findings)
            earlier_code = history[-1].proposal.reply or ""
        traced = self._programmer.trace(
            description,
            _state(task.problem_for(goal), is_thing=file is not None),
            briefing.instruction_of(task),
            findings,
            earlier_code,
        )
        if stop := traced.stopped:
            details = {"outcome": stop.outcome, "cause": stop.cause}
            fault = Finding(
                f"code-{stop.outcome}", f"the code did not run: {stop}", details=details
            )
            return unreadable(self.name, fault, traced.code)
        thing = thing_of(description)
        if file:
            steps = tuple(map(Symbols(thing).step, traced.calls))
        else:
            operations = [each.name for each in thing.operations]
            actions = dict(zip(operations, task.pack.domain.actions, strict=True))
            steps = tuple(_step(actions[call.operation], call) for call in traced.calls)
        return Proposal(goal, steps, not steps, self.name, reply=traced.code)


def _described(pack: Pack) -> dict[str, Any]:
    actions = {}
    lines = briefing.action_lines(pack)
    for action, line in zip(pack.domain.actions.values(), lines, strict=True):
        about = f"{line['meaning']}. Needs {line['needs']}. Does {line['does']}."
        described: dict[str, Any] = {"description": about}
        inputs = {}
        for parameter in action.parameters:
            about = f"the name of a {parameter.type}"
            inputs[parameter.name[1:]] = {"type": "string", "description": about}
        if inputs:
            described["input"] = {
                "type": "object",
                "properties": inputs,
                "required": list(inputs),
            }
        actions[action.name] = described
    signatures = {**pack.domain.predicates, **pack.domain.functions}
    meanings = zip(
        signatures, briefing.predicate_lines(pack, signatures.values()), strict=True
    )
    properties = {
        name: {"description": meaning, "readOnly": True} for name, meaning in meanings
    }
    return {
        "title": pack.name,
        "description": pack.description,
        "properties": properties,
        "actions": actions,
    }


def _state(problem: Problem, is_thing: bool) -> str:
    if is_thing:
        init = frozenset(fact for fact in problem.init if fact[0] != WHOLE)
        values = {
            fluent: value
            for fluent, value in problem.values.items()
            if fluent[0] != VALUE
        }
        problem = replace(problem, objects={}, init=init, values=values)
    objects = [
        f"{kind}: {' '.join(names)}"
        for kind, names in briefing.names_by_type(problem.objects).items()
    ]
    return "\n".join(
        [*objects, *briefing.fact_lines(problem), "Any other fact is false."]
    )


def _step(action: str, call: Call) -> Step:
    return Step(action, tuple(map(_one_word, call.values.values())))


def _one_word(value: object) -> str:
    """Whatever the code passed stays one word of the step."""
    name = str(value).strip().lower()
    if name.replace("-", "_").isidentifier():
        return name
    return "_".join(words(name)) or "blank"
