"""Move something that is on a joint, with an arm that is stiff and feels no force.

The joint's true path is off by the camera's error, and an arm that kept to its own would
strain against it.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from planproof.perception.frame import Floats
from planproof.robot.arm import MotionRefused, Pose, Reflex
from planproof.robot.skills.handler import EMPTY_AT_RIM, SkillFailed
from planproof.robot.skills.skill import Situation

SLIDE_STEP, TURN_STEP = 0.04, 0.1
ONE_HOLD = 0.65
"""Radians that a knob is turned before the fingers centre on it again."""
CENTRED, MOST_SHIFT = 0.001, 0.005


def guide(
    situation: Situation, poses: Sequence[Pose], opening: float, width: float, what: str
) -> None:
    """From the first pose: take hold at the second, go to the third, let go and back
    away. `width` is that of what the fingers close on."""
    handler = situation.handler
    _, start, end, after = poses
    handler.open(opening)
    handler.move_straight(start, situation.scene)
    holds = max(math.ceil(start.turn_to(end) / ONE_HOLD), 1)
    try:
        for hold in range(holds):
            _take_hold(situation, opening, width, what)
            shares = hold / holds, (hold + 1) / holds
            _follow(situation, *(start.towards(end, share) for share in shares))
    except Reflex as reflex:
        # The usual way out of a reflex is up, and the fingers are round something fixed.
        handler.recover()
        _let_go(situation, opening, end, after)
        raise SkillFailed("stuck", f"{what} goes no further: {reflex}") from None
    except (SkillFailed, MotionRefused):
        _let_go(situation, opening, end, after)
        raise
    _let_go(situation, opening, end, after)


def _take_hold(situation: Situation, opening: float, width: float, what: str) -> None:
    """Fingers that are off centre stop early, by twice as much. Trying shows which way."""
    handler = situation.handler
    gap = handler.close(width)
    if gap <= EMPTY_AT_RIM:
        raise SkillFailed("empty-grasp", f"the fingers missed {what}")
    if gap < width + 2 * CENTRED:
        return
    first = handler.pose()
    shift = min((gap - width) / 2, MOST_SHIFT) * first.rotation()[:, 1]
    for way in (1, -1, 0):
        handler.open(opening)
        handler.move_straight(_shifted(first, way * shift), situation.scene)
        if handler.close(width) < gap - CENTRED:
            return


def _follow(situation: Situation, start: Pose, end: Pose) -> None:
    """In short steps, each from where the joint has pushed the hand."""
    handler = situation.handler
    way = np.subtract(end.position, start.position)
    length = float(np.linalg.norm(way))
    along = way / max(length, 1e-6)
    count = math.ceil(max(length / SLIDE_STEP, start.turn_to(end) / TURN_STEP, 1))
    for share in np.linspace(0, 1, count + 1)[1:]:
        astray = np.subtract(handler.pose().position, start.position)
        astray -= along * (astray @ along)
        target = _shifted(start.towards(end, share), astray)
        handler.move_straight(target, situation.scene)


def _let_go(situation: Situation, opening: float, end: Pose, after: Pose) -> None:
    """From wherever the hand has got to, back by as much as it would from the end."""
    handler = situation.handler
    handler.open(opening)
    back = np.subtract(after.position, end.position)
    with suppress(MotionRefused):
        handler.move_straight(_shifted(handler.pose(), back), situation.scene)


def _shifted(pose: Pose, by: Floats) -> Pose:
    x, y, z = (pose.position + by).tolist()
    return replace(pose, position=(x, y, z))
