"""A small change to a plan, and the kind of mistake that it puts right."""

from typing import Any, Literal, NamedTuple

from planproof.verifier.pddl.problem import Step

Mistake = Literal[
    "missing-step",
    "wrong-order",
    "repeated-step",
    "needless-step",
    "wrong-arguments",
    "wrong-action",
]


class Edit(NamedTuple):
    """Take out the step at index `remove`, and put `insert` before that at `before`.

    Without `before`, the new steps go at the end.

    `swapped` says that the inserted step is the removed one with two arguments
    exchanged.
    """

    mistake: Mistake
    remove: int | None = None
    insert: tuple[Step, ...] = ()
    before: int | None = None
    swapped: bool = False

    def __str__(self) -> str:
        steps = " ".join(map(str, self.insert))
        if self.remove is None:
            if self.before is None:
                return f"insert {steps} at the end"
            return f"insert {steps} before step {self.before + 1}"
        removed = f"step {self.remove + 1}"
        if not self.insert:
            return f"remove {removed}"
        if self.mistake == "wrong-order":
            if self.before is None:
                return f"move {removed} to the end"
            return f"move {removed} before step {self.before + 1}"
        if self.swapped:
            return f"swap the arguments of {removed}: {steps}"
        return f"replace {removed} with {steps}"

    def to_json(self) -> dict[str, Any]:
        return {
            "remove": _step_number(self.remove),
            "insert": [str(step) for step in self.insert],
            "before": _step_number(self.before),
        }


def _step_number(index: int | None) -> int | None:
    if index is None:
        return None
    return index + 1
