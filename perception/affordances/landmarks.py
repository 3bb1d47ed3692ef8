"""Free spots on the table that lie in some relation to other things."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from planproof.domains import spatial
from planproof.domains.spatial import Silhouette
from planproof.perception.affordances.room import Spot, room_at, table_grid
from planproof.perception.frame import Floats
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace

SPARE = 0.015
"""By how much a placement and its measuring may be off."""
LEAST_ROOM, USUAL_GAP = 0.006, 0.025
MOST_SPOTS, SPOT_SPACING = 12, 0.015
ROW_GAP, IN_ROW = 0.03, 0.015

Misfit = Callable[[Silhouette], float | None]
"""How far from ideal a thing would be there, or None if it would not be in place."""


def by_landmark(relation: str, landmark: SceneObject) -> Misfit:
    theirs = Silhouette.of(landmark)

    def misfit(own: Silhouette) -> float | None:
        if not spatial.stands(own, relation, theirs, SPARE):
            return None
        off = abs(spatial.gap(own, theirs) - USUAL_GAP)
        if relation == spatial.NEXT_TO:
            return off
        return off + 2 * spatial.offset(own, relation, theirs)[1]

    return misfit


def between(one: SceneObject, other: SceneObject) -> Misfit:
    ends = Silhouette.of(one), Silhouette.of(other)

    def misfit(own: Silhouette) -> float | None:
        if not spatial.is_between(own, *ends, SPARE):
            return None
        uneven = abs(spatial.gap(own, ends[0]) - spatial.gap(own, ends[1]))
        return uneven / 2 + 2 * spatial.along_line(own, *ends)[1]

    return misfit


def at_spot(spot: Spot) -> Misfit:
    def misfit(own: Silhouette) -> float | None:
        off = float(np.hypot(own.x - spot[0], own.y - spot[1]))
        return off if off < spatial.SAME_PLACE - SPARE else None

    return misfit


def spots_for(
    thing: SceneObject,
    misfit: Misfit,
    scene: Scene,
    workspace: Workspace,
    gone: Collection[str] = (),
    ideal: Spot | None = None,
) -> list[Spot]:
    """The best first. What is `gone` will have been taken away by then."""
    points = table_grid(workspace)
    if ideal and workspace.work_area.contains(*ideal, workspace.position_error):
        points = np.vstack([ideal, points])
    room = room_at(points, scene, workspace, {thing.name, *gone})
    narrow = min(thing.extent[:2]) / 2
    radius = Footprint.of(thing).radius
    is_free = room > narrow + LEAST_ROOM
    own = Silhouette.of(thing)
    yaws = [own.yaw]
    if abs(own.length - own.width) > SPARE:
        yaws = [0.0, np.pi / 2]

    ranked = []
    for (x, y), free in zip(points[is_free].tolist(), room[is_free], strict=True):
        fits = [misfit(own._replace(x=x, y=y, yaw=yaw)) for yaw in yaws]
        costs = [cost for cost in fits if cost is not None]
        if costs:
            crowding = max(radius + USUAL_GAP - free, 0)
            ranked.append((min(costs) + crowding, (x, y)))
    spots: list[Spot] = []
    for _, spot in sorted(ranked):
        if all(np.hypot(*np.subtract(spot, each)) > SPOT_SPACING for each in spots):
            spots.append(spot)
        if len(spots) == MOST_SPOTS:
            break
    return spots


@dataclass(frozen=True)
class RowOfItems:
    """It runs from the robot's right to its left."""

    in_place: frozenset[str]
    free: tuple[Spot, ...]


def row_for(
    members: Sequence[SceneObject], scene: Scene, workspace: Workspace
) -> RowOfItems | None:
    """The one with room for all that has most of them in it already."""
    radius = max(Footprint.of(each).radius for each in members)
    # In whole centimetres, so that it is the same at the next look.
    pitch = round(2 * radius + ROW_GAP, 2)
    loose = [each for each in members if stands_on_table(each)]
    if len(loose) == len(members) and _is_a_row(members, pitch):
        return RowOfItems(frozenset(each.name for each in members), ())
    steps = np.outer(np.arange(len(members)), (0, pitch))
    starts = [table_grid(workspace)]
    starts += [np.array(each.position[:2]) - steps for each in loose]
    slots = np.vstack(starts)[:, None] + steps

    places = np.array([each.position[:2] for each in loose]).reshape(-1, 2)
    apart = np.linalg.norm(slots[:, :, None] - places, axis=-1)
    is_taken = (apart < IN_ROW).any(axis=2)
    room = room_at(slots.reshape(-1, 2), scene, workspace, ()).reshape(is_taken.shape)
    is_within = workspace.work_area.contains(slots[..., 0], slots[..., 1])
    is_usable = (is_taken | (is_within & (room > radius + 2 * LEAST_ROOM))).all(axis=1)
    if not is_usable.any():
        return None
    merit = is_taken.sum(axis=1) - _row_cost(slots, apart, is_taken, room, radius)
    best = int(np.where(is_usable, merit, -np.inf).argmax())
    is_in = (apart[best] < IN_ROW).any(axis=0)
    return RowOfItems(
        frozenset(each.name for each, there in zip(loose, is_in, strict=True) if there),
        tuple((x, y) for x, y in slots[best][~is_taken[best]].tolist()),
    )


def _row_cost(
    slots: Floats, apart: Floats, is_taken: np.ndarray, room: Floats, radius: float
) -> Floats:
    """Under 1. It is least where the row is straight, and has space around it."""
    off_slot = np.where(is_taken, apart.min(axis=2, initial=1.0), 0).sum(axis=1)
    crowding = np.where(is_taken, 0, np.maximum(radius + 0.05 - room, 0)).max(axis=1)
    aside = np.abs(slots[..., 1].mean(axis=1))
    return np.asarray(5 * off_slot + 5 * crowding + 0.1 * aside)


def _is_a_row(members: Sequence[SceneObject], pitch: float) -> bool:
    x, y = np.array([each.position[:2] for each in members]).T
    return bool(np.ptp(x) < 1.5 * IN_ROW and np.diff(np.sort(y)).max() < 1.5 * pitch)


def stands_on_table(thing: SceneObject) -> bool:
    return thing.presence != "held" and thing.on is None and thing.inside is None
