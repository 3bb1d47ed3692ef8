"""Open and close a drawer, and turn a knob. The next look says whether it worked."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planproof.perception.affordances.grasp import STANDOFF, facing
from planproof.perception.affordances.handles import (
    HandleGrasp,
    handle_grasps,
    in_the_hands_way,
    in_the_way_of_a_turn,
    knob_grip,
    knob_opening,
)
from planproof.perception.frame import Floats
from planproof.perception.geometry.joints import PAST_THE_STOP, TURNED, Drawer, Knob
from planproof.perception.scene import SceneObject
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.skills.guiding import guide
from planproof.robot.skills.handler import SkillFailed
from planproof.robot.skills.skill import Situation

AWAY = STANDOFF / 2
"""From here the fingers go straight in to a handle, and to here they come back."""
STICKING_UP = 0.005


def open_drawer(situation: Situation, thing: SceneObject) -> None:
    _slide(situation, thing, _drawer(thing).travel)


def close_drawer(situation: Situation, thing: SceneObject) -> None:
    highest = situation.scene.table_height + _drawer(thing).high + STICKING_UP
    for other in situation.scene.objects:
        if other.inside == thing.name and other.top > highest:
            raise SkillFailed("refused", f"{other.name} sticks up out of {thing.name}")
    _slide(situation, thing, 0.0)


def turn_on(situation: Situation, appliance: SceneObject) -> None:
    _turn(situation, appliance, TURNED)


def turn_off(situation: Situation, appliance: SceneObject) -> None:
    """Half a turn looks like none, so it goes on until the knob's stop holds it.

    A knob that had further to go is then seen not to be square.
    """
    _turn(situation, appliance, PAST_THE_STOP)


def _slide(situation: Situation, thing: SceneObject, extension: float) -> None:
    handler, scene = situation.handler, situation.scene
    drawer = _drawer(thing)
    table = np.array([0, 0, scene.table_height])
    start, end = drawer.handle_at(drawer.extension), drawer.handle_at(extension)
    start, end = start + table, end + table
    # The drawer moves with the hand, so it is never in the arm's way.
    others = tuple(
        each for each in scene.objects if thing.name not in (each.name, each.inside)
    )
    without = replace(situation, scene=replace(scene, objects=others))
    reasons = []
    for grasp in _in_turn(handle_grasps(drawer, handler.workspace), situation.failures):
        if met := in_the_hands_way(thing, grasp, scene, handler.workspace.hand):
            reasons.append(f"the hand would hit {met[0].name}")
            continue
        away = -AWAY * grasp.axes[2]
        way = [_pose(each, grasp) for each in (start + away, start, end, end + away)]
        poses = handler.with_elbow_for(way, without.scene)
        if isinstance(poses, str):
            reasons.append(poses)
            continue
        _go_to(situation, poses[0])
        what = f"the handle of {thing.name}"
        try:
            guide(without, poses, grasp.opening, drawer.handle.thickness, what)
        except (SkillFailed, MotionRefused):
            handler.expect(_as_left(thing, poses[0], handler.pose()), scene)
            raise
        handler.expect(_as_left(thing, poses[0], handler.pose()), scene)
        return
    reason = next(iter(reasons), "it is too low, or too far")
    raise SkillFailed(
        "refused", f"the handle of {thing.name} is out of reach: {reason}"
    )


def _turn(situation: Situation, appliance: SceneObject, angle: float) -> None:
    handler, scene = situation.handler, situation.scene
    hand = handler.workspace.hand
    knob = appliance.knob
    if knob is None:
        raise SkillFailed("refused", f"no knob of {appliance.name} was seen")
    what = f"the knob of {appliance.name}"
    x, y, z = knob_grip(knob, scene, hand)
    reasons = []
    for first, last in _yaws(knob, angle):
        if other := next(in_the_way_of_a_turn(knob, (first, last), scene, hand), None):
            reasons.append(f"the hand would hit {other.name}")
            continue
        stops = ((z + STANDOFF, first), (z, first), (z, last), (z + STANDOFF, last))
        way = [handler.pointing_down((x, y, height), yaw) for height, yaw in stops]
        poses = handler.with_elbow_for(way, scene)
        if isinstance(poses, str):
            reasons.append(poses)
            continue
        _go_to(situation, poses[0])
        return guide(situation, poses, knob_opening(knob, hand), knob.width, what)
    raise SkillFailed("refused", f"{what} is out of reach: {reasons[0]}")


def _go_to(situation: Situation, pose: Pose) -> None:
    if grip := situation.handler.grip:
        raise SkillFailed("refused", f"the gripper holds {grip.thing.name}")
    situation.handler.go_to(pose, situation.scene)


def _as_left(thing: SceneObject, before: Pose, after: Pose) -> SceneObject:
    """The drawer has gone as far as the hand has."""
    drawer = _drawer(thing)
    places = drawer.front.local(np.array([before.position, after.position]))
    extension = max(drawer.extension + float(places[1, 0] - places[0, 0]), 0.0)
    return replace(thing, drawer=replace(drawer, extension=extension))


def _yaws(knob: Knob, angle: float) -> Iterator[tuple[float, float]]:
    """The hand's, before and after. First those that wind the wrist least."""
    turn = angle - knob.angle
    halfway = facing(knob.square + knob.angle + turn / 2, *knob.centre)
    for middle in (halfway, halfway - math.copysign(math.pi, halfway)):
        yield middle - turn / 2, middle + turn / 2


def _in_turn(grasps: list[HandleGrasp], failures: int) -> list[HandleGrasp]:
    """After a failure, another comes first."""
    return grasps[failures:] + grasps[:failures]


def _pose(position: Floats, grasp: HandleGrasp) -> Pose:
    x, y, z = position.tolist()
    return Pose((x, y, z), grasp.yaw, lean_left=grasp.roll)


def _drawer(thing: SceneObject) -> Drawer:
    if thing.drawer is None:
        raise SkillFailed("refused", f"{thing.name} is no drawer")
    return thing.drawer
