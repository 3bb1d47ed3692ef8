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
    """Take out the step at index `remove`, and put `insert` before the one at `before`, or else at the end.

    `swapped` says that the inserted step is the removed one with two arguments exchanged.
    """

    mistake: Mistake
    remove: int | None = None
    insert: tuple[Step, ...] = ()
    before: int | None = None
    swapped: bool = False

    def __str__(self) -> str:
        steps = " ".join(map(str, self.insert))
        place = (
            "at the end" if self.before is None else f"before step {self.before + 1}"
        )
        if self.remove is None:
            return f"insert {steps} {place}"
        if not self.insert:
            return f"remove step {self.remove + 1}"
        if self.mistake == "wrong-order":
            return f"move step {self.remove + 1} {'to the end' if self.before is None else place}"
        if self.swapped:
            return f"swap the arguments of step {self.remove + 1}: {steps}"
        return f"replace step {self.remove + 1} with {steps}"

    def to_json(self) -> dict[str, Any]:
        return {
            "remove": None if self.remove is None else self.remove + 1,
            "insert": [str(step) for step in self.insert],
            "before": None if self.before is None else self.before + 1,
        }
