"""Mending a plan in time: first its times alone, then its steps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from planproof.verifier.finding import InputError
from planproof.verifier.grounding.budget import Deadline, GaveUp, Unsupported
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.planning.repair.alignment import Entry
from planproof.verifier.planning.repair.edits import RepairEdit, edits_between
from planproof.verifier.planning.timing.compression import compressed
from planproof.verifier.planning.timing.scheduling import (
    Scheduler,
    Slot,
    plan_of,
    slots_of,
)
from planproof.verifier.semantics.task import PlanningTask

Mender = Callable[[PlanningTask, Sequence[Step], float], Iterator[Sequence[Entry]]]
"""Gives repairs of steps without time, within some seconds."""


class TimedRepair(NamedTuple):
    """`entries` count positions in `order`, which has the old plan's indices."""

    order: Sequence[int]
    entries: Sequence[Entry]
    plan: Plan

    def edits(self, old: Plan) -> tuple[RepairEdit, ...]:
        edits = list(edits_between(old, self.order, self.entries))
        before, after = plan_lines(old), plan_lines(self.plan)
        for entry, line in zip(self.entries, after, strict=False):
            if isinstance(entry, int) and line != before[index := self.order[entry]]:
                edits.append(RepairEdit("retime", index + 1, before[index], line))
        return tuple(edits)


def repair_in_time(
    task: PlanningTask, plan: Plan, deadline: Deadline, mend: Mender
) -> TimedRepair | None:
    """The plan that it gives has passed the validator."""
    slots = slots_of(plan)
    as_written = range(len(slots))
    order = plan.order or as_written

    def scheduled(
        order: Sequence[int], entries: Sequence[Entry], may_drop: bool = False
    ) -> TimedRepair | None:
        wishes = [
            slots[order[each]] if isinstance(each, int) else Slot(each)
            for each in entries
        ]
        scheduler = Scheduler(task, Deadline(deadline.spare() / 2), plan.end)
        with suppress(GaveUp, InputError):
            if (found := scheduler.schedule(wishes, may_drop)) is not None:
                left = [
                    entry for entry, slot in zip(entries, found, strict=True) if slot
                ]
                return TimedRepair(order, left, plan_of(found, plan.end))
        return None

    def well_formed(order: Sequence[int]) -> list[Entry]:
        return [at for at, index in enumerate(order) if task.fits(plan.steps[index])]

    if len(well_formed(order)) == len(order):
        for each in dict.fromkeys([tuple(order), tuple(as_written)]):
            if found := scheduled(each, as_written):
                return found
    with suppress(Unsupported):
        untimed = PlanningTask(*compressed(task.domain, task.problem))
        steps = [plan.steps[index] for index in order]
        for entries in mend(untimed, steps, deadline.spare() / 2):
            if found := scheduled(order, entries):
                return found
    return scheduled(order, well_formed(order), may_drop=True)
