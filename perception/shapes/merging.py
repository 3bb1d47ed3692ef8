"""Join what one more view shows to what is known. The better reading wins, whichever came first."""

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
    lumps = [each for each in known if each.cloud and not _seen_through(each, [frame])]
    fresh = [each for each in seen if each.cloud and not _seen_through(each, earlier)]
    shaped = [each for each in seen if not (each.cloud or _is_refuted(each, earlier))]
    items = [each for each in known if not (each.cloud or _is_refuted(each, [frame]))]
    for item in shaped:
        rivals = [each for each in items if overlap(each.thing, item.thing)]
        if not item.uncut and any(
            lump.uncut and overlap(lump.thing, item.thing) for lump in lumps
        ):
            continue
        if all(_improves(item, rival) for rival in rivals):
            items = [*_without(items, rivals), item]
    # At the border, a part of a larger thing can pass for a whole small one.
    whole = [
        lump
        for lump in fresh
        if lump.uncut and not _accounted_for(lump, items, containers)
    ]
    items = [
        each
        for each in items
        if each.uncut or not any(overlap(each.thing, x.thing) for x in whole)
    ]
    obstacles = [lump for lump in lumps if not _accounted_for(lump, items, containers)]
    for lump in fresh:
        if not _accounted_for(lump, items, containers):
            same = [each for each in obstacles if _touch(each.thing, lump.thing)]
            obstacles = [*_without(obstacles, same), _united([*same, lump], containers)]
    return items + obstacles


def overlap(one: SceneObject, other: SceneObject) -> bool:
    """Whether two objects claim the same space, by more than a measurement's error."""
    shared_height = min(one.top, other.top) - max(one.bottom, other.bottom)
    return shared_height > 0.012 and Footprint.of(one).gap(Footprint.of(other)) < -0.01


def _without(items: list[Detection], gone: list[Detection]) -> list[Detection]:
    return [each for each in items if not any(each is other for other in gone)]


def _touch(one: SceneObject, other: SceneObject) -> bool:
    return Footprint.of(one).gap(Footprint.of(other)) < 0.002


def _is_refuted(item: Detection, frames: Sequence[Frame]) -> bool:
    """A fit that the border cuts may reach into space that another frame shows to be empty."""
    if item.uncut or not item.placed:
        return False
    points = item.placed.surface(inset=0.003)
    return any(
        (frame.depth_beyond(points) > SKIN / 2).mean() > 0.25 for frame in frames
    )


def _seen_through(lump: Detection, frames: Sequence[Frame]) -> bool:
    """Whether other frames show that nothing is there. Where its depth is a guess, bare floor shows that."""
    assert lump.cloud
    points = lump.cloud.thinned(300).points
    if lump.thing.lacks_depth:
        points = points + np.array([0, 0, 0.012 + WALL]) * (points[:, 2:] < 0.001)
    return any((frame.depth_beyond(points) > SKIN).mean() > 0.8 for frame in frames)


def _accounted_for(
    lump: Detection, items: Sequence[Detection], containers: Sequence[SceneObject]
) -> bool:
    """Whether most of its points lie on things that have been read better."""
    assert lump.cloud
    if lump.thing.lacks_depth and any(
        overlap(lump.thing, each.thing) for each in items
    ):
        return True
    points = lump.cloud.thinned(300).points
    on = np.zeros(len(points), bool)
    for item in items:
        on |= (Footprint.of(item.thing).distance(points) < SKIN) & (
            points[:, 2] < item.thing.top + SKIN
        )
    for each in containers:
        on |= (np.abs(Footprint.of(each).distance(points)) < 1.5 * SKIN) & (
            points[:, 2] < each.top + SKIN
        )
    return bool(on.mean() > 0.6)


def _united(lumps: list[Detection], containers: Sequence[SceneObject]) -> Detection:
    """Each view shows one side of an obstacle, and the arm must clear them all."""
    lumps = [each for each in lumps if not each.thing.lacks_depth] or lumps[:1]
    if len(lumps) == 1:
        return lumps[0]
    clouds = [each.cloud for each in lumps if each.cloud]
    cloud, best = joined(clouds), max(lumps, key=lambda each: each.uncut)
    points = cloud.points[cloud.firm] if cloud.firm.any() else cloud.points
    return replace(best, thing=boxed(points, containers, best.thing.color), cloud=cloud)


def _certainty(item: Detection) -> tuple[int, float]:
    """How much is known, and then from how many points."""
    thing = item.thing
    return sum(
        each is not None for each in (thing.category, thing.color, thing.size)
    ), item.score


def _improves(item: Detection, rival: Detection) -> bool:
    """A settled reading gives way only to another one, from a much better view."""
    if item.thing.lacks_depth != rival.thing.lacks_depth and item.uncut:
        return rival.thing.lacks_depth
    if item.uncut != rival.uncut:
        return item.uncut and (
            item.thing.category is not None or rival.thing.category is None
        )
    if (
        item.is_settled
        and rival.is_settled
        and item.score < (1.0 if rival.thing.doubtful else 1.5) * rival.score
    ):
        return item.thing.color is not None and rival.thing.color is None
    return _certainty(item) > _certainty(rival)
