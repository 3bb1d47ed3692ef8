"""The motions that a plan would take, if each step had its effect."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from planproof import events
from planproof.domains import Pack
from planproof.perception.facts import by_measure, wanted_facts
from planproof.perception.scene import Scene
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.arm import MotionRefused
from planproof.robot.cell import Cell
from planproof.robot.executor import Unchecked, unfounded
from planproof.robot.motion.rehearsal import RehearsalArm
from planproof.robot.skills import Situation, skill_for
from planproof.robot.skills.handler import Handler, SkillFailed
from planproof.verifier import Approved


def rehearse(
    plan: Approved | Unchecked, scene: Scene, cell: Cell, pack: Pack, tracker: Tracker
) -> Iterator[events.Rehearsed]:
    """It ends at the first step that would be refused.

    The way back to the look pose is part of a step.
    """
    look = cell.looks[-1]
    model = cell.arm.planner.kinematics.arm
    rehearsal = RehearsalArm(cell.workspace, look, lambda: handler.closing_on, model)
    handler = Handler(replace(cell, arm=rehearsal), deepcopy(tracker))
    wanted = wanted_facts(pack, plan.problem)
    asked = by_measure(pack, wanted)
    for number, step in enumerate(plan.steps, 1):
        skill = skill_for(step.action, pack)
        expected = handler.expected(scene)
        rehearsal.motions.clear()
        try:
            if refusal := unfounded(skill.subjects(step, expected), seen=False):
                raise MotionRefused(refusal)
            skill.carry_out(step, Situation(handler, expected, wanted, asked=asked))
            if handler.grip is None:
                handler.go_to_look(look, scene)
        except (SkillFailed, MotionRefused) as error:
            yield events.Rehearsed(number, step, tuple(rehearsal.motions), str(error))
            return
        yield events.Rehearsed(number, step, tuple(rehearsal.motions))
