"""Set the held object down on the table, in some relation to other things."""

import math

from planproof.domains.spatial import RELATIONS, Silhouette
from planproof.perception.affordances import landmarks
from planproof.perception.affordances.landmarks import Misfit, row_for, spots_for
from planproof.perception.affordances.room import Spot
from planproof.perception.scene import SceneObject
from planproof.robot.skills.handler import SkillFailed
from planproof.robot.skills.pick_and_place import put
from planproof.robot.skills.skill import Situation


def place_by(
    situation: Situation, thing: SceneObject, relation: str, landmark: SceneObject
) -> None:
    if relation not in RELATIONS:
        raise SkillFailed("refused", f"{relation} is none of {', '.join(RELATIONS)}")
    where = f"{relation.replace('_', ' ')} {landmark.name}"
    _put_where(situation, thing, landmarks.by_landmark(relation, landmark), where)


def place_between(
    situation: Situation, thing: SceneObject, one: SceneObject, other: SceneObject
) -> None:
    where = f"between {one.name} and {other.name}"
    _put_where(situation, thing, landmarks.between(one, other), where)


def place_in_place_of(
    situation: Situation, thing: SceneObject, other: SceneObject
) -> None:
    place = situation.scene.first_place(other)
    where = f"where {other.name} was"
    _put_where(situation, thing, landmarks.at_spot(place), where, place)


def place_in_row(situation: Situation, thing: SceneObject) -> None:
    scene = situation.scene
    names = {thing.name} | {each[0] for each in situation.asked.get("in-row", ())}
    members = [each for each in scene.objects if each.name in names]
    row = row_for(members, scene, situation.handler.workspace)
    spots = list(row.free) if row else []
    if row and thing.name in row.in_place:
        spots = [thing.position[:2]]
    # Next to those in place first, so that the row is never in two parts.
    near = [each for each in members if row and each.name in row.in_place] or [thing]
    spots.sort(key=lambda spot: min(math.dist(spot, e.position[:2]) for e in near))
    put(situation, thing, iter(spots), scene.table_height, "in the row")


def _put_where(
    situation: Situation,
    thing: SceneObject,
    misfit: Misfit,
    where: str,
    ideal: Spot | None = None,
) -> None:
    scene = situation.scene
    spots = spots_for(thing, misfit, scene, situation.handler.workspace, ideal=ideal)

    def suits(spot: Spot, yaw: float) -> bool:
        placed = Silhouette.of(thing)._replace(x=spot[0], y=spot[1], yaw=yaw)
        return misfit(placed) is not None

    put(situation, thing, iter(spots), scene.table_height, where, suits=suits)
