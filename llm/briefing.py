"""A domain, a state and findings as the lines that prompts show."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

from planproof.domains import Pack, read_back
from planproof.llm.task import Proposal, Task
from planproof.verifier import Condition, Fact, Finding, Problem, Signature, Step
from planproof.verifier.pddl.conditions import form, number_text

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_FINDINGS = 25


def predicate_lines(
    pack: Pack, signatures: Iterable[Signature], in_full: bool = False
) -> list[str]:
    """`(in ?item - item ?container - container): ?item is in ?container`, and `in_full` its meaning."""
    lines = []
    for signature in signatures:
        meaning = pack.say_fact(
            (signature.name, *(parameter.name for parameter in signature.parameters))
        )
        is_function = signature.name in pack.domain.functions
        spec = (
            pack.functions[signature.name]
            if is_function
            else pack.predicates[signature.name]
        )
        if in_full and spec.meaning:
            meaning += f" ({spec.meaning})"
        lines.append(
            f"{form('=', signature, 'NUMBER') if is_function else signature}: {meaning}"
        )
    return lines


def action_lines(pack: Pack) -> list[dict[str, str]]:
    return [
        {
            "form": form(action.name, *action.parameters),
            "meaning": pack.say_step(
                Step(action.name, tuple(each.name for each in action.parameters))
            ),
            "needs": str(action.precondition),
            "does": " ".join(map(str, action.effects)),
        }
        for action in pack.domain.actions.values()
    ]


def domain_values(pack: Pack) -> dict[str, Any]:
    """What the prompt `actions` shows."""
    rules = [
        (name, rule) for name, some in pack.domain.derived.items() for rule in some
    ]
    derived = [
        f"{form(name, *rule.parameters)} holds if {rule.body}" for name, rule in rules
    ]
    return {
        "description": pack.description,
        "actions": action_lines(pack),
        "derived": derived,
    }


def goal_text(pack: Pack, goal: Condition) -> str:
    """In English and in PDDL, since the English of a domain without phrases is only a guess."""
    return f"{read_back(pack, goal)} That is {goal}"


def names_by_type(objects: Mapping[str, str]) -> dict[str, list[str]]:
    return {
        kind: [n for n, k in objects.items() if k == kind]
        for kind in dict.fromkeys(objects.values())
    }


def fact_lines(problem: Problem) -> list[str]:
    """A line for each predicate. What is unknown is left out."""
    values = [
        form("=", form(*fluent), number_text(value))
        for fluent, value in sorted(problem.values.items())
        if fluent not in problem.unknown
    ]
    return [
        *grouped(problem.init - problem.unknown),
        *([" ".join(values)] if values else []),
    ]


def constraint_lines(pack: Pack, problem: Problem) -> list[str]:
    return [str(each) for each in (*pack.domain.constraints, *problem.constraints)]


def wish(task: Task) -> str:
    """The instruction, or for a task without one its goal."""
    return task.instruction.strip() or goal_text(
        task.pack, task.goal or task.problem.goal
    )


def images(task: Task) -> "tuple[Image, ...]":
    return (task.picture.image,) if task.picture else ()


def side_lines(task: Task) -> list[str]:
    """A camera may face the robot, or be turned on its wrist, so the picture's left need not be meant."""
    if task.picture is None:
        return []
    if task.scene is None:
        return [
            "Left and right are the robot's. If the picture does not show where it stands, take the camera's."
        ]
    standing = sorted(task.scene.objects, key=lambda thing: -thing.position[1])
    if (
        not re.search("left|right|middle", task.instruction, re.IGNORECASE)
        or not standing
    ):
        return ["Left and right are the robot's, not the picture's."]
    order = ", ".join(thing.name for thing in standing)
    return [
        f"Left and right are the robot's, not the picture's. From its left to its right: {order}."
    ]


def state_values(task: Task, problem: Problem) -> dict[str, Any]:
    """What the prompts `actions` and `state` show."""
    return {
        **domain_values(task.pack),
        "has_picture": task.picture is not None,
        "objects": names_by_type({**task.pack.domain.constants, **problem.objects}),
        "facts": fact_lines(problem),
        "constraints": constraint_lines(task.pack, problem),
        "instruction": wish(task),
        "sides": side_lines(task),
    }


def review_values(task: Task, proposal: Proposal) -> dict[str, Any]:
    steps = [str(step) for step in proposal.steps]
    return state_values(task, task.problem_of(proposal)) | {"steps": steps}


def one_line(said: str | None) -> str:
    return " ".join((said or "").split())


def grouped(facts: Iterable[Fact]) -> list[str]:
    return [
        " ".join(form(*fact) for fact in run)
        for _, run in groupby(sorted(facts), lambda fact: fact[0])
    ]


def feedback_lines(findings: Iterable[Finding]) -> list[str]:
    """Only errors: an overruled objection or a remark must not make a model change what is right."""
    lines = [
        "; ".join(finding.message.splitlines())
        + (f". Fix: {finding.fix}" if finding.fix else "")
        for finding in findings
        if finding.severity == "error"
    ]
    unique = list(dict.fromkeys(lines))
    more = len(unique) - _MOST_FINDINGS
    return unique[:_MOST_FINDINGS] + ([f"and {more} more"] if more > 0 else [])
