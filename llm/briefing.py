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
    """`(in ?item - item ?container - container): ?item is in ?container`, and `in_full`
    its meaning.
    """
    lines = []
    for signature in signatures:
        names = [parameter.name for parameter in signature.parameters]
        meaning = pack.say_fact((signature.name, *names))
        if signature.name in pack.domain.functions:
            written = form("=", signature, "NUMBER")
            explanation = pack.functions[signature.name].meaning
        else:
            written = str(signature)
            explanation = pack.predicates[signature.name].meaning
        if in_full and explanation:
            meaning += f" ({explanation})"
        lines.append(f"{written}: {meaning}")
    return lines


def action_lines(pack: Pack) -> list[dict[str, str]]:
    lines = []
    for action in pack.domain.actions.values():
        step = Step(action.name, tuple(each.name for each in action.parameters))
        line = {
            "form": form(action.name, *action.parameters),
            "meaning": pack.say_step(step),
            "needs": str(action.precondition),
            "does": " ".join(map(str, action.effects)),
        }
        lines.append(line)
    return lines


def domain_values(pack: Pack) -> dict[str, Any]:
    """What the prompt `actions` shows."""
    derived = []
    for name, rules in pack.domain.derived.items():
        for rule in rules:
            derived.append(f"{form(name, *rule.parameters)} holds if {rule.body}")
    return {
        "description": pack.description,
        "has_robot": any(action.skill for action in pack.actions.values()),
        "subtypes": _subtypes(pack),
        "constants": names_by_type(pack.domain.constants),
        "actions": action_lines(pack),
        "derived": derived,
    }


def _subtypes(pack: Pack) -> list[tuple[str, str]]:
    """Each type with a parent that says more than `object`."""
    pairs = []
    for name, parents in pack.domain.types.items():
        pairs += [(name, parent) for parent in parents if parent != "object"]
    return pairs


def goal_text(pack: Pack, goal: Condition) -> str:
    """In English and in PDDL, since the English of a domain without phrases is only a
    guess.
    """
    return f"{read_back(pack, goal)} That is {goal}"


def names_by_type(objects: Mapping[str, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, kind in objects.items():
        names.setdefault(kind, []).append(name)
    return names


def fact_lines(problem: Problem) -> list[str]:
    """A line for each predicate. What is unknown is left out."""
    values = [
        form("=", form(*fluent), number_text(value))
        for fluent, value in sorted(problem.values.items())
        if fluent not in problem.unknown
    ]
    lines = grouped(problem.init - problem.unknown)
    if values:
        lines.append(" ".join(values))
    return lines


def constraint_lines(pack: Pack, problem: Problem) -> list[str]:
    return [str(each) for each in (*pack.domain.constraints, *problem.constraints)]


def instruction_of(task: Task) -> str:
    """The instruction, or for a task without one its goal."""
    if instruction := task.instruction.strip():
        return instruction
    return goal_text(task.pack, task.goal or task.problem.goal)


def images(task: Task) -> "tuple[Image, ...]":
    if task.picture is None:
        return ()
    return (task.picture.image,)


def side_lines(task: Task) -> list[str]:
    """A camera may face the robot, or be turned on its wrist, so the picture's left
    need not be meant.
    """
    if task.picture is None:
        return []
    if task.scene is None:
        return [
            "Left and right are the robot's. "
            "If the picture does not show where it stands, take the camera's."
        ]
    standing = sorted(task.scene.objects, key=lambda thing: -thing.position[1])
    names_a_side = re.search("left|right|middle", task.instruction, re.IGNORECASE)
    if not (names_a_side and standing):
        return ["Left and right are the robot's, not the picture's."]
    order = ", ".join(thing.name for thing in standing)
    return [
        "Left and right are the robot's, not the picture's. "
        f"From its left to its right: {order}."
    ]


def state_values(task: Task, problem: Problem) -> dict[str, Any]:
    """What the prompts `actions` and `state` show."""
    return {
        **domain_values(task.pack),
        "has_picture": task.picture is not None,
        "objects": names_by_type({**task.pack.domain.constants, **problem.objects}),
        "facts": fact_lines(problem),
        "constraints": constraint_lines(task.pack, problem),
        "instruction": instruction_of(task),
        "sides": side_lines(task),
    }


def review_values(task: Task, proposal: Proposal) -> dict[str, Any]:
    steps = [str(step) for step in proposal.steps]
    return state_values(task, task.problem_of(proposal)) | {"steps": steps}


def one_line(said: str | None) -> str:
    return " ".join((said or "").split())


def grouped(facts: Iterable[Fact]) -> list[str]:
    lines = []
    for _, group in groupby(sorted(facts), lambda fact: fact[0]):
        lines.append(" ".join(form(*fact) for fact in group))
    return lines


def feedback_lines(findings: Iterable[Finding]) -> list[str]:
    """Only errors: an overruled objection or a remark must not make a model change what
    is right.
    """
    lines = []
    for finding in findings:
        if finding.severity != "error":
            continue
        line = "; ".join(finding.message.splitlines())
        if finding.fix:
            line += f". Fix: {finding.fix}"
        lines.append(line)
    unique = list(dict.fromkeys(lines))
    more = len(unique) - _MOST_FINDINGS
    if more > 0:
        return [*unique[:_MOST_FINDINGS], f"and {more} more"]
    return unique
