"""Slide an object along the table with the edges of both fingers."""

import math

from planproof.perception.affordances.push_routes import SIDES, push_away, push_to_side
from planproof.perception.affordances.pushes import Push, why_unsteady
from planproof.perception.scene import SceneObject
from planproof.robot.skills.handler import SkillFailed
from planproof.robot.skills.skill import Situation

BACK_OFF = 0.008
"""Fingers that rose while they touched it would tip it."""


def push(situation: Situation, thing: SceneObject, side: str) -> None:
    if side not in SIDES:
        raise SkillFailed(
            "refused",
            f"{thing.name} can be pushed {' or '.join(SIDES)}, and to nothing else",
        )
    _check(situation, thing)
    way = push_to_side(
        thing,
        side,
        situation.scene,
        situation.handler.workspace,
        _followers(situation, thing, side),
    )
    if way is None:
        raise SkillFailed("refused", f"{thing.name} has no clear way to the {side}")
    _slide(situation, thing, way)


def push_aside(situation: Situation, thing: SceneObject, item: SceneObject) -> None:
    _check(situation, thing)
    way = push_away(thing, item, situation.scene, situation.handler.workspace)
    if way is None:
        raise SkillFailed(
            "refused", f"{thing.name} has no clear way to move away from {item.name}"
        )
    _slide(situation, thing, way)


def _followers(situation: Situation, thing: SceneObject, side: str) -> list[str]:
    """The others on this half of which the goal asks the same."""
    asked = {fact[0] for fact in situation.wanted if fact[1:] == (thing.name,)}
    followers = []
    for other in situation.scene.objects:
        is_on_this_half = SIDES[side] * other.position[1] < 0
        if other.name == thing.name or not is_on_this_half:
            continue
        if any((predicate, other.name) in situation.wanted for predicate in asked):
            followers.append(other.name)
    return followers


def _check(situation: Situation, thing: SceneObject) -> None:
    if grip := situation.handler.grip:
        raise SkillFailed("refused", f"the gripper holds {grip.thing.name}")
    for other in situation.scene.objects:
        if other.on == thing.name:
            raise SkillFailed(
                "refused", f"{other.name} stands on {thing.name}, and may fall"
            )
    if reason := why_unsteady(thing, situation.handler.workspace.hand):
        raise SkillFailed("refused", reason)


def _slide(situation: Situation, thing: SceneObject, way: Push) -> None:
    handler, scene = situation.handler, situation.scene
    handler.travel_to(way.start, scene, way.yaw)
    handler.open(way.opening)
    handler.come_down(way.start, scene)
    handler.move_to(way.end, scene)
    handler.moved(way.result(thing), way.centre, scene)
    share = BACK_OFF / math.dist(way.start, way.end)
    x, y, z = (
        end + share * (start - end)
        for start, end in zip(way.start, way.end, strict=True)
    )
    handler.move_to((x, y, z), scene)
    handler.retreat(scene)
