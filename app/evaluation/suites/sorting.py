"""Judge a sorting plan on what is truly on the table. Nothing here uses PDDL, the goal or the validator."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planproof.bench.judge import is_inside
from planproof.domains import Pack
from planproof.perception.scene import SceneObject
from planproof.robot.sim.scenes import SortingTask
from planproof.robot.sim.world import TrueObject
from planproof.verifier import Step

_NEAR, _OVERLAP = 0.04, 0.4
"""Metres between centres, or the least overlap of boxes, for a perceived object to be a true one."""


class TrueTable(NamedTuple):
    """One object. It is located by its position in metres, or else by its box in pixels."""

    name: str
    inside: str | None = None
    belongs: str | None = None
    """The container that it has to end in. None for what is to be left alone."""
    position: Sequence[float] | None = None
    box: Sequence[float] | None = None


class Judged(NamedTuple):
    semantic: bool
    """Every step can be done, and moves a thing that has to move to where it belongs."""
    complete: bool
    """The steps can be done, and after them all is in place. If it was so before, there are none."""
    why: str


def truths_of(task: SortingTask, world: Sequence[TrueObject]) -> list[TrueTable]:
    names = [f"the {each.prop} (object {number})" for number, each in enumerate(world)]
    bins = list(zip(names, world, task.bins, strict=False))
    return [
        TrueTable(
            name,
            next(
                (
                    box
                    for box, container, _ in bins
                    if box != name and is_inside(each, container)
                ),
                None,
            ),
            next(
                (
                    box
                    for box, _, rule in bins
                    if (each.prop.color, each.prop.category.name) in rule.takes
                ),
                None,
            ),
            each.position,
        )
        for name, each in zip(names, world, strict=True)
    ]


def matched(
    seen: Sequence[SceneObject], truths: Sequence[TrueTable]
) -> dict[str, TrueTable]:
    """By the names that perception gave. The closest pairs are made first, and each object is in one."""
    pairs = sorted(
        (_distance(thing, truth), a, b)
        for a, thing in enumerate(seen)
        for b, truth in enumerate(truths)
    )
    found: dict[str, TrueTable] = {}
    for distance, a, b in pairs:
        if (
            distance <= 1
            and seen[a].name not in found
            and truths[b] not in found.values()
        ):
            found[seen[a].name] = truths[b]
    return found


def _distance(thing: SceneObject, truth: TrueTable) -> float:
    """1 is as far as a match can be. A large thing's centre is harder to place."""
    if truth.position is not None:
        return math.dist(thing.position[:2], truth.position[:2]) / max(
            _NEAR, thing.extent[0] / 4
        )
    if thing.box is None or truth.box is None:
        return math.inf
    a, b = thing.box, truth.box
    both = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(
        0, min(a[3], b[3]) - max(a[1], b[1])
    )
    either = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b)) - both
    return (1 - both / max(either, 1)) / (1 - _OVERLAP)


def judge_plan(
    pack: Pack,
    steps: Sequence[Step],
    named: Mapping[str, TrueTable],
    truths: Sequence[TrueTable],
) -> Judged:
    where, held, faults = {each.name: each.inside for each in truths}, None, []
    for number, step in enumerate(steps, 1):
        skill = pack.actions[step.action].skill if step.action in pack.actions else None
        things = [named.get(name) for name in step.args]
        match skill, things:
            case "pick", [TrueTable() as item] if (
                held is None and item.name not in _containers(truths)
            ):
                held, is_right = item, item.belongs not in (None, where[item.name])
                where[item.name] = "the gripper"
            case "place-in", [TrueTable() as item, TrueTable() as target] if (
                item == held and target.name in _containers(truths)
            ):
                held, where[item.name], is_right = (
                    None,
                    target.name,
                    target.name == item.belongs,
                )
            case (("place-on-table" | "place-on"), [TrueTable() as item, *_]) if (
                item == held
            ):
                held, where[item.name], is_right = None, None, False
            case _:
                return Judged(False, False, f"step {number}, {step}, cannot be done")
        faults += (
            []
            if is_right
            else [f"step {number}, {step}, should not be done to {item.name}"]
        )
    left = [
        each for each in truths if where[each.name] != (each.belongs or each.inside)
    ]
    was_done = all(each.belongs in (None, each.inside) for each in truths)
    faults += (
        ["there is no step, and the task is not done"]
        if not steps and not was_done
        else []
    )
    unfinished = [
        f"{each.name} does not end in {each.belongs or 'its place'}" for each in left
    ]
    return Judged(
        not faults,
        not left and not (was_done and steps),
        "\n".join([*faults, *unfinished]),
    )


def _containers(truths: Sequence[TrueTable]) -> set[str | None]:
    return {name for each in truths for name in (each.inside, each.belongs)}
