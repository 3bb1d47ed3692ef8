"""The difference between a plan and its repair, in the terms of the plan as it was written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal

from planproof.verifier.pddl.plan import Plan
from planproof.verifier.planning.repair.alignment import Entry


@dataclass(frozen=True)
class RepairEdit:
    """`step` and `before` are numbers in the old plan, from 1. With no `before`, a step goes last."""

    kind: Literal["insert", "remove", "replace", "move"]
    step: int | None = None
    old: str | None = None
    new: str | None = None
    before: int | None = None

    def __str__(self) -> str:
        where = "at the end" if self.before is None else f"before step {self.before}"
        match self.kind:
            case "insert":
                return f"insert {self.new} {where}"
            case "remove":
                return f"remove step {self.step}, {self.old}"
            case "replace":
                return f"replace step {self.step}, {self.old}, with {self.new}"
            case "move":
                return f"move step {self.step}, {self.old}, to run {where}"

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def edits_between(
    plan: Plan, order: Sequence[int], entries: Sequence[Entry]
) -> tuple[RepairEdit, ...]:
    """The kept `entries` are indices into `order`, the order in which the plan's steps run."""
    gaps: list[tuple[list[RepairEdit], list[RepairEdit]]] = []
    new: list[str] = []
    start = 0
    for entry in (*entries, len(order)):
        if not isinstance(entry, int):
            new.append(str(entry))
            continue
        before = order[entry] + 1 if entry < len(order) else None
        removals = [
            RepairEdit("remove", i + 1, plan.garbled.get(i, str(plan.steps[i])))
            for i in order[start:entry]
        ]
        gaps.append(
            (removals, [RepairEdit("insert", new=text, before=before) for text in new])
        )
        new, start = [], entry + 1

    removed: dict[str | None, list[RepairEdit]] = {}
    for edit in (edit for removals, _ in gaps for edit in removals):
        removed.setdefault(edit.old, []).append(edit)
    moved = set()
    for _, inserts in gaps:
        for index, edit in enumerate(inserts):
            if removed.get(edit.new):
                source = removed[edit.new].pop(0)
                inserts[index] = replace(
                    edit, kind="move", step=source.step, old=source.old
                )
                moved.add(source)
    return tuple(
        edit
        for old, added in gaps
        for edit in _merged([e for e in old if e not in moved], added)
    )


def _merged(removals: list[RepairEdit], inserts: list[RepairEdit]) -> list[RepairEdit]:
    """Between two kept steps, a removal and an insertion in its place read better as one edit."""
    merged: list[RepairEdit] = []
    for removal, insert in zip_longest(removals, inserts):
        if not removal or not insert or insert.kind == "move":
            return merged + removals[len(merged) :] + inserts[len(merged) :]
        merged.append(replace(removal, kind="replace", new=insert.new))
    return merged
