"""Relations in the closed loop, judged by the true state, and constraints that the validator holds."""

import math

import numpy as np
import pytest

from planproof import Step, plan, run
from planproof.bench.judge import is_inside
from planproof.llm.task import Proposal
from planproof.verifier import And, Atom

TABLE = (
    ("pink tray", 0.5, 0.26),
    ("red cube", 0.4, -0.25),
    ("blue can", 0.6, -0.1),
    ("green cube", 0.38, 0.02),
)


def places(result):
    assert result.outcome == "complete", result.reason
    return [np.array(each.position[:2]) for each in result.world]


def test_a_landmark_is_moved_before_what_goes_by_it(scene_file):
    instruction = "Put the red cube to the right of the can, and the can behind the green cube"
    _, red, can, green = places(run(instruction, scene=scene_file(*TABLE)))
    assert can - green == pytest.approx((0.07, 0), abs=0.02)
    assert red - can == pytest.approx((0, -0.07), abs=0.02)


def test_two_things_are_swapped(scene_file):
    result = run("Swap the red cube and the can", scene=scene_file(*TABLE))
    _, red, can, _ = places(result)
    assert max(math.dist(red, TABLE[2][1:]), math.dist(can, TABLE[1][1:])) < 0.01
    assert result.actions == 6


def test_things_are_lined_up(scene_file):
    x, y = np.array(places(run("Line them up", scene=scene_file(*TABLE)))[1:]).T
    assert np.ptp(x) < 0.02
    assert np.diff(np.sort(y)).max() < 0.12


def test_a_thing_is_picked_up_and_held(scene_file):
    result = run("Pick up the can", scene=scene_file(*TABLE))
    assert (result.outcome, result.holding) == ("complete", "blue_can_1")
    assert result.world[2].position[2] > 0.2


def test_a_place_on_the_way_is_visited(scene_file):
    steps = []
    listener = [lambda event: hasattr(event, "attempt") and steps.append(event.attempt.step.action)]
    result = run(
        "Put the can in the tray, then put it on the table", scene=scene_file(*TABLE), listeners=listener
    )
    assert (result.outcome, steps) == ("complete", ["grasp", "place", "grasp", "put-down"]), result.reason
    assert not is_inside(result.world[2], result.world[0])


def test_with_no_room_there_nothing_is_picked_up(scene_file):
    result = run(
        "Put the can in front of the cube", scene=scene_file(("red cube", 0.31, 0), ("blue can", 0.6, 0.2))
    )
    assert (result.outcome, result.actions) == ("abstained", 0)
    assert "room in front of red_cube_1" in result.reason


class Fixed:
    """A scripted proposer with one plan."""

    name = "scripted"

    def __init__(self, *steps):
        self.steps = tuple(Step(action, tuple(rest)) for action, *rest in map(str.split, steps))

    def propose(self, task, history=()):
        goal = And(tuple(Atom("in", step.args) for step in self.steps if step.action == "place")[-2:])
        return Proposal(goal, self.steps, False, self.name)


CAN, CUBE = (
    ("grasp blue_can_1", "place blue_can_1 pink_tray"),
    ("grasp red_cube_1", "place red_cube_1 pink_tray"),
)
GREEN = ("grasp green_cube_1", "place green_cube_1 pink_tray", "grasp green_cube_1", "put-down green_cube_1")


@pytest.mark.parametrize(
    ("steps", "broken"), [(CAN + CUBE, None), (CUBE + CAN, "sometime-before"), (GREEN + CAN + CUBE, "always")]
)
def test_any_proposer_is_held_to_the_order_and_the_prohibition(scene_file, steps, broken):
    instruction = "First put the can in the tray, then the red cube. Never put the green cube in the tray."
    result = plan(instruction, camera="sim", scene=scene_file(*TABLE), proposer=Fixed(*steps), rounds=1)
    reviews = {review.checker: review for review in result.rounds[0].reviews}
    assert reviews["validator"].answer == ("fail" if broken else "pass")
    assert not broken or broken in str([each.to_json() for each in reviews["validator"].findings])


def test_what_is_forbidden_but_so_at_first_may_stay_and_not_go_back(scene_file):
    scene = scene_file(("pink tray", 0.5, 0.26), ("red cube", 0.4, -0.25), ("green cube", 0.5, 0.26))
    instruction = "Put the red cube in the tray. Never put the green cube in the tray."
    out_and_back = ("grasp green_cube_1", "put-down green_cube_1", *GREEN[:2])
    for steps, answer in ((CUBE, "pass"), (out_and_back + CUBE, "fail")):
        result = plan(instruction, camera="sim", scene=scene, proposer=Fixed(*steps), rounds=1)
        assert {each.checker: each.answer for each in result.rounds[0].reviews}["validator"] == answer
    assert run(instruction, scene=scene).outcome == "complete"


def test_a_model_can_propose_a_relation_that_the_reader_vouches_for(scene_file, scripted):
    instruction, scene = "Put the can next to the green cube", scene_file(*TABLE)
    known = plan(instruction, camera="sim", scene=scene)
    reply = {
        "objects": list(known.problem.objects),
        "facts": [f"({' '.join(fact)})" for fact in sorted(known.problem.init)],
        "goal": [{"pddl": str(known.problem.goal)}],
        "is_complete": False,
        "plan": [{"step": str(step)} for step in known.steps],
    }
    model = scripted(planner=reply, critic={"approve": True})
    result = run(instruction, scene=scene, model=model)
    assert (result.outcome, result.actions) == ("complete", 2), result.reason
    assert len(model.backend.prompts("planner")) == 1
