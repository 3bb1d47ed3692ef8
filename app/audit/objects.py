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
    """Which known object a strange name stands for: by its box, or else by its spelling."""
    boxes = {each: box for each, box in grounded_boxes(task).items() if each in known}
    if name in proposal.boxes and (under := lies_on(proposal.boxes[name], boxes)):
        return under
    unused = known.keys() - (proposal.stated.objects.keys() if proposal.stated else ())
    return suggest(name, sorted(unused)) or suggest(name, sorted(known))


def object_faults(task: Task, proposal: Proposal, stated: Problem) -> Iterator[Finding]:
    """A detector can miss things and only guesses at types, so on a photograph only what it found counts."""
    found, boxes = task.problem.objects, grounded_boxes(task)
    for name, kind in stated.objects.items() if task.has("facts") else ():
        actual = found.get(name) or task.pack.domain.constants.get(name)
        if actual is None:
            meant = meant_name(task, proposal, name, found)
            yield Finding(
                "invented-object",
                f"there is no object {name}"
                + (f"\ndid you mean {meant}?" if meant else ""),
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
    for name, kind in found.items():
        if name not in stated.objects:
            box = boxes.get(name)
            yield Finding(
                "missed-object",
                f"the problem leaves out the object {name}",
                fix=f"add the object {name} - {kind}"
                + (f" at {box_text(box)}" if box else ""),
                details={"object": name, "type": kind, "box": box and list(box)},
            )
