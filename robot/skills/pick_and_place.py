"""Pick an object up, and set it down in a container, on another or on the table."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.affordances import room
from planproof.perception.affordances.grasp import Grasp, standoff, suits_wrist
from planproof.perception.affordances.grasps import (
    AMPLE,
    BRUSH,
    clearances,
    flat_margin,
    grasps_among,
    obstacles_to,
    ranked_grasps,
)
from planproof.perception.affordances.placements import Placement, placements_in
from planproof.perception.affordances.room import DROPS, NUDGE, Spot
from planproof.perception.affordances.tops import spots_on, top_of
from planproof.perception.geometry.footprint import Footprint, turn
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Hand
from planproof.robot.skills.handler import Grip, SkillFailed
from planproof.robot.skills.skill import Situation

LET_GO_WIDTH = 0.005
ANY_YAW = tuple(np.radians(np.arange(0, 360, 10)).tolist())
HOLLOW_DROPS = (*DROPS, 0.035, 0.05)
TABLE_SPOTS = 8
"""How many are tried."""
MOST_REFUSALS = 40


def pick(situation: Situation, thing: SceneObject) -> None:
    if grip := situation.handler.grip:
        raise SkillFailed("refused", f"the gripper already holds {grip.thing.name}")
    hand = situation.handler.workspace.hand
    obstacles = obstacles_to(thing, situation.scene)
    grasps = grasps_among(thing, obstacles, hand)
    if not grasps:
        raise SkillFailed("refused", f"{thing.name} is too wide for the gripper")
    grasps = [each for each in grasps if _within_reach(each, situation)] or grasps
    grasp = _surest(grasps, obstacles, situation)
    if isinstance(grasp, str):
        raise SkillFailed("refused", f"no grasp of {thing.name} fits: {grasp}")
    # A first failure may be chance. After that, each try leaves out the grasps that are
    # like the last. Points may have been measured wrong, so a grasp that was chosen
    # from them gets no second chance.
    if thing.body is None:
        alike, retries = _alike, situation.failures - 1
    else:
        alike, retries = _near, situation.failures
    for _try in range(retries):
        grasps = [each for each in grasps if not alike(each, grasp)] or grasps
        other = _surest(grasps, obstacles, situation)
        if isinstance(other, Grasp):
            grasp = other
    situation.handler.take(thing, grasp, situation.scene)


def place_in(situation: Situation, thing: SceneObject, container: SceneObject) -> None:
    if container.body:
        _put_in_hollow(situation, thing, container)
    else:
        spots = _spots_in(situation, thing, container)
        put(situation, thing, spots, container.bottom + WALL, f"in {container.name}")


def place_on(situation: Situation, thing: SceneObject, base: SceneObject) -> None:
    if base.name == thing.name:
        raise SkillFailed("refused", f"{thing.name} cannot go on itself")
    square = (base.yaw + np.arange(4) * np.pi / 2).tolist()
    turns = (square, ANY_YAW) if base.outline == "square" else (ANY_YAW,)
    spots = spots_on(thing, base, situation.scene, situation.handler.workspace)
    put(
        situation, thing, iter(spots), top_of(base), f"on {base.name}", turns, base=base
    )


def place_on_table(situation: Situation, thing: SceneObject) -> None:
    put(
        situation,
        thing,
        _spots_on_table(situation, thing),
        situation.scene.table_height,
        "on the table",
    )


def _spots_in(
    situation: Situation, thing: SceneObject, container: SceneObject
) -> Iterator[Spot]:
    scene = _without(thing, situation.scene)
    workspace = situation.handler.workspace
    own = room.packing_radius(thing)
    roomiest = room.roomiest_spot_in(container, scene, own, workspace)
    if roomiest and situation.failures > 1:
        yield roomiest
    # The planned size of slot comes first, so that the room that was counted is still
    # there afterwards.
    for radius in (room.slot_radius(container, situation.scene, situation.wanted), own):
        if radius >= own:
            yield from room.spots_in(container, scene, radius, workspace)
    if roomiest:
        yield roomiest


def _spots_on_table(situation: Situation, thing: SceneObject) -> Iterator[Spot]:
    scene = situation.scene
    workspace = situation.handler.workspace
    # A place that something is to take is kept free.
    others = {other for _, other in situation.asked.get("in-place-of", ())}
    reserved = [
        replace(each, name="a place", position=(*scene.first_place(each), 0.0))
        for each in scene.objects
        if each.name in others
    ]
    scene = replace(scene, objects=(*scene.objects, *reserved))
    tried: list[Spot] = []
    while len(tried) < TABLE_SPOTS:
        spot = room.spot_on_table(thing, scene, workspace, tried)
        if not spot:
            return
        tried.append(spot)
        yield spot


def put(
    situation: Situation,
    thing: SceneObject,
    spots: Iterator[Spot],
    ground: float,
    where: str,
    turns: Sequence[Sequence[float]] = (ANY_YAW,),
    suits: Callable[[Spot, float], bool] = lambda spot, yaw: True,
    base: SceneObject | None = None,
) -> None:
    """Set the held object down at the first spot where the hand fits.

    It is turned so that both it and the hand have most room, to a yaw that `suits`.
    """
    handler = situation.handler
    grip = _grip_on(thing, situation)
    hand = handler.workspace.hand
    reason = ""
    for spot in spots:
        centre = (*spot, ground + grip.thing.extent[2] / 2)
        near = obstacles_to(replace(grip.thing, position=centre), situation.scene)
        obstacles = [other for other in near if other.top > ground + AMPLE]
        beside = [other for other in obstacles if other != base]
        for yaws in turns:
            options: list[Grasp] = []
            for yaw in yaws:
                if suits(spot, yaw):
                    options += _releases(grip, spot, ground, yaw, beside, hand)
            if not options:
                continue
            best = _surest(options, obstacles, situation)
            if isinstance(best, Grasp):
                return handler.release(grip, best, centre, situation.scene)
            reason = reason or f": {best}"
    raise SkillFailed(
        "refused", f"there is no free spot for {thing.name} {where}{reason}"
    )


def _put_in_hollow(
    situation: Situation, thing: SceneObject, container: SceneObject
) -> None:
    """Let go as low as the hand fits, at the best place where it does."""
    handler = situation.handler
    grip = _grip_on(thing, situation)
    scene = situation.scene
    hand = handler.workspace.hand
    others_follow = any(
        each.name != thing.name
        for each in room.bound_for(container, scene, situation.wanted)
    )
    placements = placements_in(
        grip.thing, container, scene, handler.workspace, others_follow
    )
    options: dict[Grasp, Placement] = {}
    for placement in placements:
        # After a failure it lets go from higher up, in case it met something that does
        # not show.
        for drop in HOLLOW_DROPS[min(2 * situation.failures, 4) :]:
            pose = _hand_at(
                grip,
                (placement.x, placement.y),
                placement.yaw,
                placement.bottom + drop,
                hand,
            )
            if pose and _within_reach(pose, situation):
                penalty = 0.5 * (placement.cost + drop)
                options[replace(pose, penalty=penalty)] = placement
    if not options:
        raise SkillFailed(
            "refused", f"there is no free spot for {thing.name} in {container.name}"
        )
    obstacles = obstacles_to(replace(grip.thing, position=container.position), scene)
    best = _surest(list(options), obstacles, situation)
    if isinstance(best, str):
        raise SkillFailed(
            "refused",
            f"there is no free spot for {thing.name} in {container.name}: {best}",
        )
    at = options[best]
    handler.release(
        grip, best, (at.x, at.y, at.bottom + grip.thing.extent[2] / 2), scene
    )


def _surest(
    poses: Sequence[Grasp], obstacles: Sequence[SceneObject], situation: Situation
) -> Grasp | str:
    """The best of the hand's poses that the whole arm has room for, or why none is."""
    handler = situation.handler
    hand = handler.workspace.hand
    reason = ""
    refused: list[Grasp] = []
    for pose, clearance in ranked_grasps(poses, obstacles, hand):
        if clearance <= BRUSH or len(refused) >= MOST_REFUSALS:
            return reason or _collision(pose, obstacles, hand)
        if any(_is_same_for_the_arm(pose, other) for other in refused):
            continue
        obstacle = handler.obstacle_to(pose, situation.scene)
        if obstacle is None:
            return pose
        reason = reason or obstacle
        refused.append(pose)
    return reason


def _is_same_for_the_arm(one: Grasp, other: Grasp) -> bool:
    is_near = math.dist(one.position, other.position) < 0.015
    return is_near and one.tilt == other.tilt and abs(one.yaw - other.yaw) < 0.2


def _grip_on(thing: SceneObject, situation: Situation) -> Grip:
    grip = situation.handler.grip
    if grip is None or grip.thing.name != thing.name:
        raise SkillFailed("refused", f"{thing.name} is not in the gripper")
    return grip


def _within_reach(grasp: Grasp, situation: Situation) -> bool:
    workspace = situation.handler.workspace
    stops = [grasp.position, standoff(grasp.position, grasp.yaw, grasp.tilt)]
    return all(
        workspace.work_area.contains(x, y, workspace.position_error)
        for x, y, _ in stops
    )


def _hand_at(
    grip: Grip, spot: Spot, yaw: float, underside: float, hand: Hand
) -> Grasp | None:
    """The hand's pose when the object has that place and yaw, given how it hangs."""
    turned = yaw - grip.thing.yaw
    off_centre = np.subtract(grip.grasp.position[:2], grip.thing.position[:2])
    x, y = (spot + turn(off_centre, turned)).tolist()
    # The hand can only take the half of the yaws that face away from the base.
    if np.cos(grip.grasp.yaw + turned - np.arctan2(y, x)) < 0:
        return None
    if not suits_wrist(x, y, grip.grasp.yaw + turned, grip.grasp.tilt):
        return None
    opening = min(max(grip.grasp.width, grip.gap) + LET_GO_WIDTH, hand.max_opening)
    if grip.thing.body:
        # Its width is known less well than a fitted shape's.
        opening = max(opening, min(grip.grasp.opening, opening + 2 * LET_GO_WIDTH))
    position = (x, y, underside + grip.hanging)
    return replace(
        grip.grasp,
        position=position,
        yaw=grip.grasp.yaw + turned,
        opening=opening,
        penalty=0.0,
    )


def _releases(
    grip: Grip,
    spot: Spot,
    ground: float,
    yaw: float,
    obstacles: Sequence[SceneObject],
    hand: Hand,
) -> Iterator[Grasp]:
    """The hand's poses that leave the object at a spot and yaw.

    None, if the object does not fit so.
    """
    pose = _hand_at(grip, spot, yaw, ground, hand)
    if pose is None:
        return
    outline = replace(Footprint.of(grip.thing), centre=spot, yaw=yaw)
    least = AMPLE
    for other in obstacles:
        theirs = Footprint.of(other)
        if other.holds and theirs.distance(spot) < 0:
            gap = -WALL - float(theirs.distance(outline.border()).max())
        else:
            gap = outline.gap(theirs)
        # One round side is enough for the two to slide past each other.
        slides = room.gives_way(other) or (other.category and not grip.thing.flat_top)
        needed = -NUDGE if other.inside and slides else BRUSH + flat_margin(other)
        if gap < needed:
            return
        least = min(least, gap)
    x, y, z = pose.position
    for drop in DROPS:
        penalty = 0.2 * (drop - DROPS[0]) + 2 * (AMPLE - least)
        yield replace(pose, position=(x, y, z + drop), penalty=penalty)


def _collision(grasp: Grasp, obstacles: Sequence[SceneObject], hand: Hand) -> str:
    nearest = obstacles[int(clearances([grasp], obstacles, hand).argmin())]
    if nearest.holds:
        return f"the hand would hit the wall of {nearest.name}"
    return f"the hand would hit {nearest.name}"


def _alike(one: Grasp, other: Grasp) -> bool:
    return (
        one.position[2] == other.position[2] and abs(np.sin(one.yaw - other.yaw)) < 0.3
    )


def _near(one: Grasp, other: Grasp) -> bool:
    return (
        math.dist(one.position[:2], other.position[:2]) < 0.01
        and abs(np.sin(one.yaw - other.yaw)) < 0.75
    )


def _without(thing: SceneObject, scene: Scene) -> Scene:
    return replace(
        scene,
        objects=tuple(other for other in scene.objects if other.name != thing.name),
    )
