"""Hold a stated problem's objects to those that were found."""

from collections.abc import Iterator, Mapping

from planproof.audit.boxes import box_text, lies_on
from planproof.llm.task import Proposal, Task
from planproof.perception.scene import Box
from planproof.verifier import Finding, Problem
from planproof.verifier.finding import suggest


def grounded_boxes(task: Task) -> Mapping[str, Box]:
    return task.picture.boxes if task.picture else {}


def meant_name(
    task: Task, proposal: Proposal, name: str, known: Mapping[str, str]
) -> str | None:
    """Which known object a strange name stands for: by its box, or its spelling."""
    boxes = {each: box for each, box in grounded_boxes(task).items() if each in known}
    if name in proposal.boxes and (under := lies_on(proposal.boxes[name], boxes)):
        return under
    unused = set(known)
    if proposal.stated:
        unused -= proposal.stated.objects.keys()
    return suggest(name, sorted(unused)) or suggest(name, sorted(known))


def object_faults(task: Task, proposal: Proposal, stated: Problem) -> Iterator[Finding]:
    """On a photograph, only what the detector found counts.

    It can miss things, and only guesses at types.
    """
    if task.has("facts"):
        yield from _wrong_objects(task, proposal, stated)
    yield from _missed_objects(task, stated)


def _wrong_objects(
    task: Task, proposal: Proposal, stated: Problem
) -> Iterator[Finding]:
    found = task.problem.objects
    for name, kind in stated.objects.items():
        actual = found.get(name) or task.pack.domain.constants.get(name)
        if actual is None:
            message = f"there is no object {name}"
            if meant := meant_name(task, proposal, name, found):
                message += f"\ndid you mean {meant}?"
            yield Finding(
                "invented-object",
                message,
                fix=f"remove the object {name}",
                details={"object": name, "meant": meant},
            )
        elif actual != kind:
            yield Finding(
                "wrong-type",
                f"{name} is of the type {actual}, not {kind}",
                fix=f"its type is {actual}",
                details={"object": name, "type": actual, "stated": kind},
            )


def _missed_objects(task: Task, stated: Problem) -> Iterator[Finding]:
    boxes = grounded_boxes(task)
    for name, kind in task.problem.objects.items():
        if name not in stated.objects:
            fix = f"add the object {name} - {kind}"
            if box := boxes.get(name):
                fix += f" at {box_text(box)}"
            yield Finding(
                "missed-object",
                f"the problem leaves out the object {name}",
                fix=fix,
                details={"object": name, "type": kind, "box": box and list(box)},
            )
