"""Join what one more view shows to what is known.

The better reading wins, whichever came first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.frame import Frame
from planproof.perception.geometry.cloud import joined
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import SceneObject
from planproof.perception.shapes.detection import Detection, boxed

SKIN = 0.008
"""Two views' points of one surface lie this close."""


def merged(
    known: list[Detection],
    seen: list[Detection],
    containers: Sequence[SceneObject],
    earlier: Sequence[Frame],
    frame: Frame,
) -> list[Detection]:
    """`seen` are the items of `frame`, and `known` those of the `earlier` frames."""
    old_unknowns, items = _unrefuted(known, [frame])
    new_unknowns, new_items = _unrefuted(seen, earlier)
    # At the border, a part of a larger thing can pass for a whole small one.
    whole = [unknown for unknown in old_unknowns if unknown.uncut]
    for item in new_items:
        if _is_part_of(item, whole):
            continue
        rivals = [each for each in items if overlap(each.thing, item.thing)]
        if all(_improves(item, rival) for rival in rivals):
            items = [*_without(items, rivals), item]
    whole = [
        each for each in _unaccounted(new_unknowns, items, containers) if each.uncut
    ]
    items = [item for item in items if not _is_part_of(item, whole)]
    obstacles = _unaccounted(old_unknowns, items, containers)
    for unknown in _unaccounted(new_unknowns, items, containers):
        same = [each for each in obstacles if _touch(each.thing, unknown.thing)]
        obstacles = [*_without(obstacles, same), _united([*same, unknown], containers)]
    return items + obstacles


def _unrefuted(
    detections: list[Detection], frames: Sequence[Frame]
) -> tuple[list[Detection], list[Detection]]:
    """The unknown objects, and the fitted ones, that those frames do not refute."""
    unknowns, fitted = [], []
    for detection in detections:
        if detection.cloud:
            if not _seen_through(detection, frames):
                unknowns.append(detection)
        elif not _is_refuted(detection, frames):
            fitted.append(detection)
    return unknowns, fitted


def _is_part_of(item: Detection, whole: list[Detection]) -> bool:
    """Whether the border cuts it, and it overlaps something that was seen whole."""
    return not item.uncut and any(overlap(each.thing, item.thing) for each in whole)


def _unaccounted(
    unknowns: list[Detection],
    items: Sequence[Detection],
    containers: Sequence[SceneObject],
) -> list[Detection]:
    return [each for each in unknowns if not _accounted_for(each, items, containers)]


def overlap(one: SceneObject, other: SceneObject) -> bool:
    """Whether two objects claim the same space, by more than a measurement's error."""
    shared_height = min(one.top, other.top) - max(one.bottom, other.bottom)
    return shared_height > 0.012 and Footprint.of(one).gap(Footprint.of(other)) < -0.01


def _without(items: list[Detection], gone: list[Detection]) -> list[Detection]:
    return [each for each in items if not any(each is other for other in gone)]


def _touch(one: SceneObject, other: SceneObject) -> bool:
    return Footprint.of(one).gap(Footprint.of(other)) < 0.002


def _is_refuted(item: Detection, frames: Sequence[Frame]) -> bool:
    """A fit that the border cuts may reach into space that another frame shows to be
    empty."""
    if item.uncut or not item.placed:
        return False
    points = item.placed.surface(inset=0.003)
    return any(
        (frame.depth_beyond(points) > SKIN / 2).mean() > 0.25 for frame in frames
    )


def _seen_through(unknown: Detection, frames: Sequence[Frame]) -> bool:
    """Whether other frames show that nothing is there.

    Where its depth is a guess, bare floor shows that.
    """
    assert unknown.cloud
    points = unknown.cloud.thinned(300).points
    if unknown.thing.lacks_depth:
        points = points + np.array([0, 0, 0.012 + WALL]) * (points[:, 2:] < 0.001)
    return any((frame.depth_beyond(points) > SKIN).mean() > 0.8 for frame in frames)


def _accounted_for(
    unknown: Detection, items: Sequence[Detection], containers: Sequence[SceneObject]
) -> bool:
    """Whether most of its points lie on things that have been read better."""
    assert unknown.cloud
    if unknown.thing.lacks_depth and any(
        overlap(unknown.thing, each.thing) for each in items
    ):
        return True
    points = unknown.cloud.thinned(300).points
    on = np.zeros(len(points), bool)
    for item in items:
        near = Footprint.of(item.thing).distance(points) < SKIN
        on |= near & (points[:, 2] < item.thing.top + SKIN)
    for container in containers:
        near = np.abs(Footprint.of(container).distance(points)) < 1.5 * SKIN
        on |= near & (points[:, 2] < container.top + SKIN)
    return bool(on.mean() > 0.6)


def _united(sides: list[Detection], containers: Sequence[SceneObject]) -> Detection:
    """Each view shows one side of an obstacle, and the arm must clear them all."""
    measured = [side for side in sides if not side.thing.lacks_depth]
    if not measured:
        return sides[0]
    if len(measured) == 1:
        return measured[0]
    cloud = joined([side.cloud for side in measured if side.cloud])
    best = max(measured, key=lambda side: side.uncut)
    points = cloud.points[cloud.firm] if cloud.firm.any() else cloud.points
    return replace(best, thing=boxed(points, containers, best.thing.color), cloud=cloud)


def _certainty(item: Detection) -> tuple[int, float]:
    """How much is known, and then from how many points."""
    attributes = (item.thing.category, item.thing.color, item.thing.size)
    return len(attributes) - attributes.count(None), item.score


def _improves(item: Detection, rival: Detection) -> bool:
    """A settled reading gives way only to another one, from a much better view."""
    if item.thing.lacks_depth != rival.thing.lacks_depth and item.uncut:
        return rival.thing.lacks_depth
    if item.uncut != rival.uncut:
        return item.uncut and (
            item.thing.category is not None or rival.thing.category is None
        )
    lead = 1.0 if rival.thing.doubtful else 1.5
    if item.is_settled and rival.is_settled and item.score < lead * rival.score:
        return item.thing.color is not None and rival.thing.color is None
    return _certainty(item) > _certainty(rival)
