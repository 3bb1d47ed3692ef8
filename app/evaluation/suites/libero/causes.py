"""Why an episode failed, from LIBERO's true state once the episode has ended."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from planproof import events
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Scene, SceneObject
from planproof.run_result import RunResult

CAUSES = ("perception", "naming", "reading", "grasp", "placing", "skill")
"""`skill` is one that the pack lacks."""
SAME_PLACE = 0.035
LIFTED = 0.03
_MOVES = ("on", "in")


def cause_of(
    result: RunResult, history: Sequence[events.Event], truth: Mapping[str, Any]
) -> str:
    """The first stage that went wrong."""
    kinds = {finding.kind for finding in result.findings}
    if "no-skill" in kinds:
        return "skill"
    if "wording" in kinds:
        return "reading"
    moves = [fact for fact in truth["goal"] if fact[0].lower() in _MOVES]
    if len(moves) < len(truth["goal"]):
        return _of_a_fixture(result, history)
    looks = [event.look for event in history if isinstance(event, events.Looked)]
    if not looks:
        return "perception"
    _, item, place = moves[0]
    seen = _seen_at(truth["at_start"][item], looks[0].scene)
    # A region of something large is no object, and has no place of its own.
    target = truth["at_start"].get(place)
    seen_target = target and _seen_at(target, looks[0].scene)
    if seen is None or (target and seen_target is None):
        return "perception"
    goals = [str(each.goal) for each in history if isinstance(each, events.GoalFrozen)]
    said = set((goals or [_planned_for(history)])[0].replace(")", " ").split())
    if seen.name not in said or (seen_target and seen_target.name not in said):
        return _misunderstood(result)
    if truth["highest"].get(item, -1) < truth["at_start"][item][2] + LIFTED:
        has_no_place = "room" in result.reason and "fingers" not in result.reason
        return "placing" if has_no_place else "grasp"
    return "placing"


def _of_a_fixture(result: RunResult, history: Sequence[events.Event]) -> str:
    """For a drawer or a knob, `grasp` covers moving it too."""
    is_understood = any(isinstance(each, events.GoalFrozen) for each in history)
    if is_understood or _planned_for(history):
        return "grasp"
    if result.reason.startswith("There is no drawer"):
        return "perception"
    return _misunderstood(result)


def _planned_for(history: Sequence[events.Event]) -> str:
    """Where no plan was found, the abstention still tells what the goal lacks."""
    ending = history[-1]
    if isinstance(ending, events.Finished) and ending.reason.startswith("No plan"):
        return " ".join(finding.message for finding in ending.findings)
    return ""


def _misunderstood(result: RunResult) -> str:
    if result.reason.startswith("The instruction"):
        return "reading"
    return "naming"


def _seen_at(place: Sequence[float], scene: Scene) -> SceneObject | None:
    """A body's origin lies at its centre or at its foot."""
    there = []
    for thing in scene.objects:
        is_centred = math.dist(thing.position[:2], place[:2]) < SAME_PLACE
        is_level = thing.bottom - SAME_PLACE < place[2] < thing.top
        if is_centred and is_level and Footprint.of(thing).distance(place) < 0:
            there.append(thing)
    return min(there, key=lambda each: abs(each.bottom - place[2]), default=None)
