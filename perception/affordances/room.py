"""Free spots in a container and on the table."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.affordances.grasp import Grasp
from planproof.perception.affordances.grasps import (
    AMPLE,
    BRUSH,
    WALL_MARGIN,
    clearances,
    finger_points,
    flat_margin,
    usual_height,
)
from planproof.perception.affordances.placements import room_in
from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.geometry.joints import FRONT, SIDE, Drawer
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Hand, Workspace
from planproof.verifier import Fact

Spot = tuple[float, float]

SPACING = 0.008
"""Between planned spots."""
LEEWAY = 0.003
"""Between a spot and what is already there. Less than SPACING, so that a placement's
error costs no spot."""
NUDGE = 0.011
DROPS = (0.003, 0.013, 0.023)
"""From how high an object may be let go. The greater ones are for where the hand does
not fit lower down."""
STEP = 0.002
UNDER_THE_HAND = 0.35
"""Under what is lower than this, the hand and the wrist have no room."""
BEFORE_A_DRAWER = 0.2
BLIND_SPOT = (0.05, 0.05, 0.07)
"""The size of what is taken to stand where no frame shows the table."""

FingerTest = Callable[[Floats, Sequence[Spot]], Mask]
"""At which of some places the fingers can open, once the spots so far are taken."""


def blind_spots(scene: Scene) -> list[SceneObject]:
    """An obstacle for each."""
    z = scene.table_height + BLIND_SPOT[2] / 2
    return [
        SceneObject("a blind spot", None, None, None, (x, y, z), BLIND_SPOT)
        for x, y in scene.blind_spots
    ]


def gives_way(thing: SceneObject) -> bool:
    """Whether what comes down on its edge nudges it aside: it is known to be loose, and
    is round on top."""
    return thing.category is not None and not thing.flat_top


def packing_radius(thing: SceneObject) -> float:
    """Of the disc that stands for it in a packing.

    Corners and tips poke into the gaps between discs.
    """
    outline = Footprint.of(thing)
    if outline.outline == "square":
        side = max(outline.length, outline.width)
    else:
        side = min(outline.length, outline.width)
    return (outline.radius + side / 2) / 2


def slot_radius(
    container: SceneObject, scene: Scene, wanted: Collection[Fact] = ()
) -> float:
    """A slot fits the largest item that a `wanted` fact links to the container, or else
    any item."""
    items = [thing for thing in scene.objects if not thing.holds]
    outside = [thing for thing in items if thing.inside != container.name]
    sized = bound_for(container, scene, wanted) or outside or items
    return max(map(packing_radius, sized), default=0.03)


def free_slots(
    container: SceneObject, scene: Scene, workspace: Workspace, wanted: Collection[Fact]
) -> int:
    """Without those where something tall would meet the palm, as it brings the lowest
    of the items."""
    hand = workspace.hand
    coming = bound_for(container, scene, wanted)
    if container.drawer and not container.drawer.is_open:
        return _room_once_open(container.drawer, coming)
    if container.body:
        return room_in(container, coming, scene)
    spots = spots_in(container, scene, slot_radius(container, scene, wanted), workspace)
    hanging = min(
        (usual_height(thing, hand) - thing.bottom for thing in coming), default=1.0
    )
    z = container.bottom + WALL + hanging + DROPS[-1]
    palm = z + hand.palm_above_grip - AMPLE
    tall = [each for each in _standing(scene) if each.top > palm and each not in coming]
    if not tall:
        return len(spots)
    count = 0
    for spot in spots:
        poses = [Grasp((*spot, z), yaw, 0, 0) for yaw in np.radians(range(0, 180, 10))]
        if clearances(poses, tall, hand).min(axis=1).max() > BRUSH:
            count += 1
    return count


def _room_once_open(drawer: Drawer, coming: Sequence[SceneObject]) -> int:
    """If it is empty. The look that follows its opening counts again."""
    narrowest = min(drawer.travel - FRONT, drawer.front.width - 2 * SIDE)
    if any(min(thing.extent[:2]) > narrowest for thing in coming):
        return 0
    return max(len(coming), 1)


def bound_for(
    container: SceneObject, scene: Scene, wanted: Collection[Fact]
) -> list[SceneObject]:
    """The items that a `wanted` fact links to the container, and are not in it yet."""
    linked: set[str] = set()
    for fact in wanted:
        if container.name in fact[1:]:
            linked.update(fact[1:])
    return [
        thing
        for thing in scene.objects
        if thing.name in linked and not thing.holds and thing.inside != container.name
    ]


def spots_in(
    container: SceneObject, scene: Scene, radius: float, workspace: Workspace
) -> list[Spot]:
    """Spots for discs of that radius, in the order to fill them, each with room for the
    fingers to open."""
    fingers = _finger_test(container, scene, radius, workspace.hand)
    points, _ = _free_places(container, scene, radius, workspace)
    spots = _best_packing(container, points, radius, fingers)
    occupants = sum(
        thing.inside == container.name and thing.on is None for thing in scene.objects
    )
    if not occupants:
        return spots
    # One object in the middle of a bowl must not make it full: what goes in next nudges
    # it aside.
    points, room = _free_places(container, scene, radius, workspace, NUDGE)
    tight = _packed(
        points[np.argsort(-room, kind="stable")], 2 * radius + SPACING, fingers
    )
    if len(tight) <= len(spots):
        return spots
    empty = Scene(())
    fingers = _finger_test(container, empty, radius, workspace.hand)
    points, _ = _free_places(container, empty, radius, workspace)
    when_empty = _best_packing(container, points, radius, fingers)
    return max(spots, tight[: max(len(when_empty) - occupants, 0)], key=len)


def _finger_test(
    container: SceneObject, scene: Scene, radius: float, hand: Hand
) -> FingerTest:
    walls = Footprint.of(container)
    near = [
        (Footprint.of(thing), flat_margin(thing))
        for thing in _standing(scene)
        if _is_near(thing, walls)
    ]
    yaws = walls.yaw + np.radians(np.arange(0, 180, 15))[:, None]
    around = turn(finger_points(np.array([2 * (radius + LEEWAY)]), hand), yaws)

    def test(places: Floats, taken: Sequence[Spot]) -> Mask:
        points = places[:, None, None] + around
        room = -walls.distance(points) - WALL - WALL_MARGIN
        for outline, margin in near:
            room = np.minimum(
                room, outline.distance(points) - max(margin - LEEWAY / 2, 0)
            )
        for x, y in taken:
            room = np.minimum(
                room, np.hypot(points[..., 0] - x, points[..., 1] - y) - radius - LEEWAY
            )
        return np.asarray((room.min(axis=2) > 0).any(axis=1))

    return test


def _best_packing(
    container: SceneObject, points: Floats, radius: float, fingers: FingerTest
) -> list[Spot]:
    """The fullest of a few greedy packings: around the wall, or row by row."""
    local = turn(points - container.position[:2], -container.yaw).round(6)
    bearing = np.arctan2(local[:, 1], local[:, 0]).round(2)
    outer_first = (-np.hypot(*local.T) / 0.003).round()
    orders = [np.lexsort((bearing, outer_first))]
    for axis in (0, 1):
        for sign in (1, -1):
            orders.append(np.lexsort((sign * local[:, 1 - axis], -local[:, axis])))
    apart = 2 * radius + SPACING
    packings = [_packed(points[order], apart, fingers) for order in orders]
    return max(packings, key=len)


def roomiest_spot_in(
    container: SceneObject, scene: Scene, radius: float, workspace: Workspace
) -> Spot | None:
    points, room = _free_places(container, scene, radius, workspace)
    if not len(points):
        return None
    x, y = points[np.argsort(-room)[0]].tolist()
    return x, y


def _free_places(
    container: SceneObject,
    scene: Scene,
    radius: float,
    workspace: Workspace,
    overlap: float = 0.0,
) -> tuple[Floats, Floats]:
    """Each place where a disc fits, and the distance from there to the nearest wall or
    object."""
    outline = Footprint.of(container)
    # In a corner, a narrow object needs more room for the fingers than for itself.
    needed = radius + 0.007
    if container.outline == "square":
        needed = max(needed, 0.7 * radius + 0.017)
    margin = WALL + needed
    half = np.array([outline.length, outline.width]) / 2 - margin
    axes = [
        np.linspace(-side, side, 2 * int(side / STEP / 2) * 2 + 1)
        for side in half.clip(0)
    ]
    local = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    points = turn(local, outline.yaw) + outline.centre
    room = -outline.distance(points)
    free = (room >= margin - 1e-6) & workspace.work_area.contains(*points.T)
    for thing in _standing(scene):
        if _is_near(thing, outline):
            distance = Footprint.of(thing).distance(points)
            least = radius + LEEWAY
            if gives_way(thing):
                least -= overlap
            free &= distance > least
            room = np.minimum(room, distance)
    return points[free], room[free]


def spot_on_table(
    thing: SceneObject, scene: Scene, workspace: Workspace, avoid: Collection[Spot] = ()
) -> Spot | None:
    """A place with room for the object and the fingers, as near as can be to where it
    was."""
    points = table_grid(workspace)
    crowding = np.zeros(len(points))
    hand = workspace.hand
    radius = Footprint.of(thing).radius
    room = np.minimum(room_at(points, scene, workspace, [thing.name]) - radius, 0.04)
    for other in _standing(scene):
        if other.name != thing.name:
            # Beside something much lower, it would be in the way of the palm.
            palm = other.position[2] + hand.palm_above_grip - AMPLE
            if not other.holds and scene.table_height + thing.extent[2] > palm:
                apart = np.linalg.norm(points - other.position[:2], axis=1) - radius
                crowding = np.maximum(
                    crowding, np.hypot(*hand.palm) / 2 + 2 * AMPLE - apart
                )
    for spot in avoid:
        room[np.linalg.norm(points - spot, axis=1) < 0.05] = 0
    merit = (
        room
        - 0.2 * crowding
        - 0.01 * np.linalg.norm(points - thing.position[:2], axis=1)
    )
    best = int((merit + (room > SPACING)).argmax())
    if room[best] > SPACING:
        return float(points[best, 0]), float(points[best, 1])
    return None


def table_grid(workspace: Workspace) -> Floats:
    area = workspace.work_area
    axes = [np.arange(low + 0.01, high - 0.005, 0.01) for low, high in (area.x, area.y)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def room_at(
    points: Floats, scene: Scene, workspace: Workspace, without: Collection[str]
) -> Floats:
    """From each x, y to the nearest thing, blind spot or low keep-out box."""
    room = np.ones(len(points))
    for other in _standing(scene):
        if other.name not in without:
            room = np.minimum(room, Footprint.of(other).distance(points))
        if drawer := other.drawer:
            # It is to open, with the hand before it.
            far = drawer.outermost(drawer.travel) + BEFORE_A_DRAWER
            for outline in (drawer.front.strip(0.0, far), drawer.surroundings()):
                room = np.minimum(room, outline.distance(points))
    for box in workspace.keep_out:
        if box.z[0] < scene.table_height + UNDER_THE_HAND:
            centre = sum(box.x) / 2, sum(box.y) / 2
            outline = Footprint(centre, np.ptp(box.x), np.ptp(box.y), 0.0, "square")
            room = np.minimum(
                room, outline.distance(points) - workspace.hand.palm[0] / 2
            )
    return room


def _standing(scene: Scene) -> list[SceneObject]:
    things = [thing for thing in scene.objects if thing.presence != "held"]
    return things + blind_spots(scene)


def _is_near(thing: SceneObject, container: Footprint) -> bool:
    reach = max(0.05, Footprint.of(thing).radius)
    return not thing.holds and bool(container.distance(thing.position) < reach)


def _packed(points: Floats, apart: float, fingers: FingerTest) -> list[Spot]:
    spots: list[Spot] = []
    # The first place usually does. One that fails never passes later, so it is dropped.
    batch = 1
    while len(points):
        fits = fingers(points[:batch], spots)
        if fits.any():
            points = points[fits.argmax() :]
            spots.append((float(points[0, 0]), float(points[0, 1])))
            points = points[np.hypot(*(points - points[0]).T) >= apart]
            batch = 1
        else:
            points = points[batch:]
            batch = min(4 * batch, 256)
    return spots
