"""What the arm can do. A pack binds each of its actions to a skill by name."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from planproof.domains.category import WALL
from planproof.perception.footprint import Footprint, turn
from planproof.perception.grasps import AMPLE, Grasp, best_grasp, obstacles_to, possible_grasps
from planproof.perception.room import packing_radius, roomiest_spot_in, slot_radius, spot_on_table, spots_in
from planproof.perception.scene import Scene, SceneObject
from planproof.robot.handler import Grip, Handler, SkillFailed
from planproof.verifier import Fact

LET_GO_HEIGHT = 0.003
LET_GO_WIDTH = 0.005


@dataclass(frozen=True)
class Situation:
    handler: Handler
    scene: Scene
    wanted: Collection[Fact] = ()
    """The facts that the goal is about."""
    failures: int = 0
    """How often this step has failed before. A skill then tries another way."""


def pick(situation: Situation, thing: SceneObject) -> None:
    if grip := situation.handler.grip:
        raise SkillFailed("refused", f"the gripper already holds {grip.thing.name}")
    hand = situation.handler.workspace.hand
    grasps = possible_grasps(thing, hand)
    if not grasps:
        raise SkillFailed("refused", f"{thing.name} is too wide for the gripper")
    obstacles = obstacles_to(thing, situation.scene)
    grasp, _ = best_grasp(grasps, obstacles, hand)
    # A first failure may be chance. After that, each try leaves out the grasps that are like the last.
    for _try in range(situation.failures - 1):
        grasps = [each for each in grasps if not _alike(each, grasp)] or grasps
        grasp, _ = best_grasp(grasps, obstacles, hand)
    situation.handler.take(thing, grasp, situation.scene)


def place_in(situation: Situation, thing: SceneObject, container: SceneObject) -> None:
    scene, workspace = _without(thing, situation.scene), situation.handler.workspace
    if situation.failures > 1 and (
        spot := roomiest_spot_in(container, scene, packing_radius(thing), workspace)
    ):
        return _put(situation, thing, spot, container.bottom + WALL)
    # The planned size of slot comes first, so that the room that was counted is still there afterwards.
    for radius in (slot_radius(container, situation.scene, situation.wanted), packing_radius(thing)):
        if radius >= packing_radius(thing) and (spots := spots_in(container, scene, radius, workspace)):
            return _put(situation, thing, spots[0], container.bottom + WALL)
    raise SkillFailed("refused", f"{container.name} has no free spot for {thing.name}")


def place_on(situation: Situation, thing: SceneObject, base: SceneObject) -> None:
    if base.name == thing.name:
        raise SkillFailed("refused", f"{thing.name} cannot go on itself")
    _put(
        situation,
        thing,
        base.position[:2],
        base.top,
        square_to=base.yaw if base.outline == "square" else None,
    )


def place_on_table(situation: Situation, thing: SceneObject) -> None:
    spot = spot_on_table(thing, situation.scene, situation.handler.workspace)
    if spot is None:
        raise SkillFailed("refused", f"the table has no free spot for {thing.name}")
    _put(situation, thing, spot, situation.scene.table_height)


def _put(
    situation: Situation,
    thing: SceneObject,
    spot: tuple[float, float],
    ground: float,
    square_to: float | None = None,
) -> None:
    """Set the held object down, turned so that it and the fingers have most room."""
    handler, grip = situation.handler, situation.handler.grip
    if grip is None or grip.thing.name != thing.name:
        raise SkillFailed("refused", f"{thing.name} is not in the gripper")
    centre = (*spot, ground + grip.thing.extent[2] / 2)
    obstacles = [
        other
        for other in obstacles_to(replace(grip.thing, position=centre), _without(thing, situation.scene))
        if other.top > ground + AMPLE
    ]
    yaws = np.radians(np.arange(0, 360, 10)) if square_to is None else square_to + np.arange(4) * np.pi / 2
    options = [
        _release(grip, spot, ground, float(yaw), drop, obstacles, handler.workspace.hand.max_opening)
        for yaw, drop in itertools.product(yaws, (0.0, 0.01, 0.02))
    ]
    # The hand can only take the half of these that faces away from the base.
    bearing = np.arctan2(spot[1], spot[0])
    options = [option for option in options if np.cos(option.yaw - bearing) >= 0]
    handler.release(grip, best_grasp(options, obstacles, handler.workspace.hand)[0], centre, situation.scene)


def _release(
    grip: Grip,
    spot: tuple[float, float],
    ground: float,
    yaw: float,
    drop: float,
    obstacles: list[SceneObject],
    widest: float,
) -> Grasp:
    """The hand's pose that leaves the object at a spot and yaw, from a height of `drop`."""
    turned = yaw - grip.thing.yaw
    x, y = (spot + turn(np.subtract(grip.grasp.position[:2], grip.thing.position[:2]), turned)).tolist()
    z = ground + grip.grasp.position[2] - grip.thing.bottom + LET_GO_HEIGHT + drop
    border = replace(Footprint.of(grip.thing), centre=spot, yaw=yaw).border(16)
    gaps = [Footprint.of(other).distance(border) for other in obstacles]
    room = min(
        [
            AMPLE,
            *(
                (-WALL - gap if o.holds and gap.mean() < 0 else gap).min()
                for o, gap in zip(obstacles, gaps, strict=True)
            ),
        ]
    )
    opening = min(grip.grasp.width + LET_GO_WIDTH, widest)
    return Grasp(
        (x, y, z), grip.grasp.yaw + turned, grip.grasp.width, opening, 0.2 * drop + 2 * (AMPLE - room)
    )


def _alike(one: Grasp, other: Grasp) -> bool:
    return one.position[2] == other.position[2] and abs(np.sin(one.yaw - other.yaw)) < 0.3


def _without(thing: SceneObject, scene: Scene) -> Scene:
    return replace(scene, objects=tuple(other for other in scene.objects if other.name != thing.name))
