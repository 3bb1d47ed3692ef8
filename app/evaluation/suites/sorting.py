"""Judge a sorting plan on what is truly on the table.

Nothing here uses PDDL, the goal or the validator.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from planproof.bench.judge import is_inside
from planproof.domains import Pack
from planproof.perception.scene import SceneObject
from planproof.robot.sim.scenes import SortingTask
from planproof.robot.sim.world import TrueObject
from planproof.verifier import Step

_NEAR, _OVERLAP = 0.04, 0.4
"""Metres between centres, or the least overlap of boxes, for a perceived object to be a
true one."""


class TrueTable(NamedTuple):
    """One object.

    It is located by its position in metres, or else by its box in pixels.
    """

    name: str
    inside: str | None = None
    belongs: str | None = None
    """The container that it has to end in. None for what is to be left alone."""
    position: Sequence[float] | None = None
    box: Sequence[float] | None = None


class Judged(NamedTuple):
    semantic: bool
    """Every step can be done, and moves a thing that has to move to where it
    belongs."""
    complete: bool
    """The steps can be done, and after them all is in place.

    If it was so before, there are none.
    """
    why: str


def truths_of(task: SortingTask, world: Sequence[TrueObject]) -> list[TrueTable]:
    names = [f"the {each.prop} (object {number})" for number, each in enumerate(world)]
    bins = list(zip(names, world, task.bins, strict=False))

    def bin_around(name: str, item: TrueObject) -> str | None:
        for bin_name, container, _ in bins:
            if bin_name != name and is_inside(item, container):
                return bin_name
        return None

    def bin_for(item: TrueObject) -> str | None:
        for bin_name, _, rule in bins:
            if (item.prop.color, item.prop.category.name) in rule.takes:
                return bin_name
        return None

    return [
        TrueTable(name, bin_around(name, item), bin_for(item), item.position)
        for name, item in zip(names, world, strict=True)
    ]


def matched(
    seen: Sequence[SceneObject], truths: Sequence[TrueTable]
) -> dict[str, TrueTable]:
    """By the names that perception gave.

    The closest pairs are made first, and each object is in one.
    """
    pairs = sorted(product(seen, truths), key=lambda pair: _distance(*pair))
    found: dict[str, TrueTable] = {}
    for thing, truth in pairs:
        is_free = thing.name not in found and truth not in found.values()
        if is_free and _distance(thing, truth) <= 1:
            found[thing.name] = truth
    return found


def _distance(thing: SceneObject, truth: TrueTable) -> float:
    """1 is as far as a match can be. A large thing's centre is harder to place."""
    if truth.position is not None:
        tolerance = max(_NEAR, thing.extent[0] / 4)
        return math.dist(thing.position[:2], truth.position[:2]) / tolerance
    if thing.box is None or truth.box is None:
        return math.inf
    return (1 - _intersection_over_union(thing.box, truth.box)) / (1 - _OVERLAP)


def _intersection_over_union(a: Sequence[float], b: Sequence[float]) -> float:
    width = max(0, min(a[2], b[2]) - max(a[0], b[0]))
    height = max(0, min(a[3], b[3]) - max(a[1], b[1]))
    intersection = width * height
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b))
    return intersection / max(areas - intersection, 1)


def judge_plan(
    pack: Pack,
    steps: Sequence[Step],
    named: Mapping[str, TrueTable],
    truths: Sequence[TrueTable],
) -> Judged:
    where = {each.name: each.inside for each in truths}
    containers = {each.inside for each in truths} | {each.belongs for each in truths}
    held = None
    faults = []
    for number, step in enumerate(steps, 1):
        skill = pack.actions[step.action].skill if step.action in pack.actions else None
        things = [named.get(name) for name in step.args]
        match skill, things:
            case "pick", [TrueTable() as item] if (
                held is None and item.name not in containers
            ):
                is_right = item.belongs not in (None, where[item.name])
                held = item
                where[item.name] = "the gripper"
            case "place-in", [TrueTable() as item, TrueTable() as target] if (
                item == held and target.name in containers
            ):
                is_right = target.name == item.belongs
                held = None
                where[item.name] = target.name
            case (("place-on-table" | "place-on"), [TrueTable() as item, *_]) if (
                item == held
            ):
                is_right = False
                held = None
                where[item.name] = None
            case _:
                return Judged(False, False, f"step {number}, {step}, cannot be done")
        if not is_right:
            faults.append(f"step {number}, {step}, should not be done to {item.name}")

    was_done = all(each.belongs in (None, each.inside) for each in truths)
    if not steps and not was_done:
        faults.append("there is no step, and the task is not done")
    unfinished = []
    for each in truths:
        if where[each.name] != (each.belongs or each.inside):
            place = each.belongs or "its place"
            unfinished.append(f"{each.name} does not end in {place}")
    is_complete = not unfinished and not (was_done and steps)
    return Judged(not faults, is_complete, "\n".join([*faults, *unfinished]))
