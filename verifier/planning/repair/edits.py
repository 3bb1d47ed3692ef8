"""The difference between a plan and its repair, in terms of the plan as written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from planproof.verifier.pddl.plan import Plan
from planproof.verifier.planning.repair.alignment import Entry


@dataclass(frozen=True)
class RepairEdit:
    """`step` and `before` are numbers in the old plan, from 1.

    With no `before`, a step goes last.
    """

    kind: Literal["insert", "remove", "replace", "move", "retime"]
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
            case "retime":
                return f"retime step {self.step}, {self.old}, as {self.new}"
            case "move":
                return f"move step {self.step}, {self.old}, to run {where}"

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class _EditGap(NamedTuple):
    """The edits between two steps that are kept."""

    removals: list[RepairEdit]
    inserts: list[RepairEdit]


def edits_between(
    plan: Plan, order: Sequence[int], entries: Sequence[Entry]
) -> tuple[RepairEdit, ...]:
    """The kept `entries` are indices into `order`, in which the plan's steps run."""
    gaps = _gaps(plan, order, entries)
    moved = _turn_into_moves(gaps)
    edits = []
    for removals, inserts in gaps:
        edits += _merged([edit for edit in removals if edit not in moved], inserts)
    return tuple(edits)


def _gaps(plan: Plan, order: Sequence[int], entries: Sequence[Entry]) -> list[_EditGap]:
    gaps = []
    new: list[str] = []
    start = 0
    for entry in (*entries, len(order)):
        if not isinstance(entry, int):
            new.append(str(entry))
            continue
        removals = []
        for index in order[start:entry]:
            old = plan.garbled.get(index, str(plan.steps[index]))
            removals.append(RepairEdit("remove", index + 1, old))
        before = order[entry] + 1 if entry < len(order) else None
        inserts = [RepairEdit("insert", new=text, before=before) for text in new]
        gaps.append(_EditGap(removals, inserts))
        new = []
        start = entry + 1
    return gaps


def _turn_into_moves(gaps: list[_EditGap]) -> set[RepairEdit]:
    """Inserting a step that is removed elsewhere is a move. Returns those removals."""
    removed: dict[str | None, list[RepairEdit]] = {}
    for gap in gaps:
        for edit in gap.removals:
            removed.setdefault(edit.old, []).append(edit)
    moved = set()
    for gap in gaps:
        for index, edit in enumerate(gap.inserts):
            if removed.get(edit.new):
                source = removed[edit.new].pop(0)
                gap.inserts[index] = replace(
                    edit, kind="move", step=source.step, old=source.old
                )
                moved.add(source)
    return moved


def _merged(removals: list[RepairEdit], inserts: list[RepairEdit]) -> list[RepairEdit]:
    """A removal and an insertion in its place read better as one edit."""
    merged: list[RepairEdit] = []
    for removal, insert in zip_longest(removals, inserts):
        if not removal or not insert or insert.kind == "move":
            return merged + removals[len(merged) :] + inserts[len(merged) :]
        merged.append(replace(removal, kind="replace", new=insert.new))
    return merged
