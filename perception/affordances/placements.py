"""Where an object of any shape can go in a container of any shape, and how many would
fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Floats
from planproof.perception.geometry.body import (
    COLUMN,
    column_tops,
    solid_points,
    to_base,
    to_local,
)
from planproof.perception.geometry.cloud import Indices
from planproof.perception.geometry.footprint import turn
from planproof.perception.geometry.hollow import Hollow
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace

LONGEST = 1.5
"""A thing may be so many times as long as the opening. It then lies with one end on the
rim."""
MOSTLY = 0.62
HEAP = 0.015
"""How far above the rim an object's underside may be let go."""
BRIDGE = 0.1
PACKING = 0.8
MAP_REACH = 0.35
MOST_SPOTS = 250


@dataclass(frozen=True)
class Placement:
    """Of an object's centre, with the height of its underside where it first touches
    something."""

    x: float
    y: float
    yaw: float
    bottom: float
    cost: float


def fits_in(thing: SceneObject, container: SceneObject) -> bool:
    narrowest, widest = _hollow(container).spans
    return (
        min(thing.extent[:2]) < narrowest - 0.004
        and max(thing.extent[:2]) < LONGEST * widest
    )


def room_in(container: SceneObject, coming: Sequence[SceneObject], scene: Scene) -> int:
    """How many of the coming objects fit by their area, and then how many more like the
    largest."""
    if not all(fits_in(thing, container) for thing in coming):
        return 0
    occupants = [
        thing
        for thing in scene.objects
        if thing.inside == container.name and thing.on is None
    ]
    free = PACKING * _hollow(container).area - sum(map(_area, occupants))
    areas = sorted(map(_area, coming), reverse=True) or [np.pi * 0.03**2]
    count = int(np.count_nonzero(np.cumsum(areas) <= free))
    if count == len(areas):
        count += int((free - sum(areas)) / areas[0])
    return count if occupants else max(count, 1)


def placements_in(
    thing: SceneObject,
    container: SceneObject,
    scene: Scene,
    workspace: Workspace,
    leave_room: bool,
) -> list[Placement]:
    """The best come first: low down, and with least over the rim."""
    assert thing.body is not None, "it was measured from points"
    hollow = _hollow(container)
    spots = _spots(container, workspace)
    heights = _height_map(
        container, [each for each in scene.objects if each.name != thing.name]
    )
    nearby = ndimage.maximum_filter(heights, 3)
    tops = column_tops(thing.body.surface, 1.6 * COLUMN)
    lift = _underside(thing, tops)
    floor = container.position[2] + hollow.floor
    rim = container.position[2] + hollow.rim
    # Away from the middle leaves room for more, and near it is safer.
    inset_cost = 0.04 if leave_room else -0.3

    placements = []
    inset = hollow.inset(to_local(spots, container))
    for yaw in container.yaw + np.radians(np.arange(0, 360, 15)):
        # It is the centre of mass that has to be over the opening.
        centres = spots - turn(thing.body.balance, yaw)
        covered = centres[:, None] + turn(tops, yaw)
        cells = _cells(covered, container)
        x, y = np.moveaxis(cells.clip(0, len(heights) - 1), -1, 0)
        bottoms = (heights[x, y] - lift).max(axis=1)
        local = to_local(covered, container)
        inside = (hollow.inset(local) > 0).mean(axis=1)
        # The hand may be a little off, so it counts what the object could touch then.
        highest = (nearby[x, y] - lift).max(axis=1)
        costs = highest - floor + 0.2 * (1 - inside) + inset_cost * inset
        # With both ends on the rim it would stay there. With one end inside, that end
        # drops in.
        costs += BRIDGE * hollow.is_bridged_by(
            hollow.centre + (local - hollow.centre) * 1.1
        )
        possible = np.flatnonzero((inside > MOSTLY) & (bottoms < rim + HEAP))
        possible = possible[np.argsort(costs[possible])]
        # The best few, and some of the rest in case the hand has no room at those.
        for index in (*possible[:3], *possible[3 :: len(possible) // 12 + 1]):
            at = centres[index].tolist()
            placements.append(
                Placement(
                    at[0], at[1], float(yaw), float(bottoms[index]), float(costs[index])
                )
            )
    return sorted(placements, key=lambda each: each.cost)


def _hollow(container: SceneObject) -> Hollow:
    assert container.body is not None and container.body.hollow is not None, (
        "it holds things"
    )
    return container.body.hollow


def _area(thing: SceneObject) -> float:
    assert thing.body is not None, "it was measured from points"
    return len(column_tops(thing.body.surface)) * COLUMN**2 * 0.9


def _spots(container: SceneObject, workspace: Workspace) -> Floats:
    hollow = _hollow(container)
    step = max(np.sqrt(hollow.area / MOST_SPOTS), 0.004)
    line = step * np.arange(-20, 21)
    local = hollow.centre + np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    spots = to_base(local[hollow.inset(local) > 0.012], container)
    return np.asarray(spots[workspace.work_area.contains(*spots.T)])


def _height_map(container: SceneObject, things: Sequence[SceneObject]) -> Floats:
    """Around the container.

    What its wall hides of its floor is taken to be as low as the rest.
    """
    side = 2 * round(MAP_REACH / COLUMN) + 1
    heights = np.full((side, side), container.position[2] + _hollow(container).floor)
    for thing in things:
        if thing.presence != "held":
            points = solid_points(thing)
            cells = _cells(points[:, :2], container)
            within = ((cells >= 0) & (cells < side)).all(axis=1)
            np.maximum.at(heights, tuple(cells[within].T), points[within, 2])
    return np.asarray(ndimage.grey_closing(heights, size=(2, 2)))


def _cells(points: Floats, container: SceneObject) -> Indices:
    """Where each x, y is in the container's height map."""
    return np.rint((points - container.position[:2] + MAP_REACH) / COLUMN).astype(int)


def _underside(thing: SceneObject, tops: Floats) -> Floats:
    """How far above its lowest point it is, under each column.

    A rounded thing is below as it is above.
    """
    is_rounded = not thing.flat_top and thing.extent[2] < 1.3 * min(thing.extent[:2])
    if not is_rounded or (thing.body and thing.body.hollow):
        return np.zeros(len(tops))
    return np.asarray(np.clip(thing.extent[2] / 2 - tops[:, 2], 0, thing.extent[2] / 2))
