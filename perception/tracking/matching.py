"""Tell which of the objects that have turned up in a new place is which of those that
left their own."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from planproof.perception.color.histogram import likeness
from planproof.perception.scene import SceneObject, Vector
from planproof.perception.segmentation.instance import Instance

NEAR = 0.12
"""How far from where it was expected an object may have rolled or toppled."""
NO_MATCH = 1e3


@dataclass(frozen=True)
class Match:
    earlier: SceneObject
    is_mistakable: bool


def matches(
    new: Sequence[tuple[Instance, SceneObject]],
    missing: Sequence[SceneObject],
    fell_from: Mapping[str, Vector],
    could_be: Callable[[Instance, SceneObject], bool],
) -> dict[int, Match]:
    """By the index in `new`.

    `could_be` is asked only about an object that is far from where it should be.
    """
    costs = np.full((len(new), len(missing)), NO_MATCH)
    for row, (instance, thing) in enumerate(new):
        for column, earlier in enumerate(missing):
            assert earlier.instance is not None, "it was seen by the same survey"
            start = fell_from.get(earlier.name, earlier.position)
            distance = off_the_line(thing.position, start, earlier.position)
            alike = likeness(instance.histogram, earlier.instance.histogram)
            unlike = abs(math.log(max(thing.extent) / max(earlier.extent)))
            if unlike > 0.7 or alike < 0.3:
                continue
            if (distance < NEAR and alike > 0.4) or could_be(instance, earlier):
                costs[row, column] = (
                    1 - alike + unlike + min(distance, 2 * NEAR) / NEAR / 4
                )
    found = {}
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < NO_MATCH:
            rivals = np.delete(costs[:, column], row)
            is_mistakable = bool((rivals < costs[row, column] + 0.15).any())
            found[int(row)] = Match(missing[column], is_mistakable)
    return found


def off_the_line(point: Vector, start: Vector, end: Vector) -> float:
    line, offset = np.subtract(end, start), np.subtract(point, start)
    along = np.clip(offset @ line / max(line @ line, 1e-12), 0, 1)
    return float(np.linalg.norm(offset - along * line))
