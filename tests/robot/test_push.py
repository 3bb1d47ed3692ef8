"""Pushing, from an instruction to the simulator's true state."""

import math

import pytest

from planproof.bench.judge import is_inside
from planproof.bench.skills import HANDS, play
from planproof.domains import load_pack
from planproof.perception.affordances.push_routes import barriers, push_to_side
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace
from planproof.robot.sim.simulation import Simulation


@pytest.fixture
def pushed(scene_file):
    def run(instruction, *objects, hand="slim"):
        pack, workspace = load_pack("pushing"), Workspace(hand=HANDS[hand])
        simulation = Simulation(scene_file(*objects), pack.categories, workspace=workspace)
        finished, touched = play(instruction, pack, simulation)
        assert touched == []
        return finished, simulation.world.truth()

    return run


def has_stayed(thing):
    return math.dist(thing.position[:2], thing.prop.position) < 0.002


@pytest.mark.parametrize(("noun", "hand"), [("can", "slim"), ("cube", "stock"), ("carton", "stock")])
def test_a_thing_is_pushed_past_its_neighbours(pushed, noun, hand):
    others = [("blue ball", 0.36, 0.04), ("green cube", 0.65, 0)]
    instruction = f"Push the red {noun} to the left"
    finished, (thing, *rest) = pushed(
        instruction, (f"red {noun}", 0.5, -0.15, {"yaw": 0.1}), *others, hand=hand
    )
    assert (finished.outcome, finished.actions) == ("complete", 1)
    assert thing.position[1] > thing.prop.extent[1] / 2
    assert thing.rotation[2, 2] > 0.99
    assert all(map(has_stayed, rest))


def test_the_front_one_goes_first_and_leaves_room(pushed):
    finished, cartons = pushed(
        "Slide the cartons to the right", ("red carton", 0.5, 0.25), ("red carton", 0.5, 0.08)
    )
    assert (finished.outcome, finished.actions) == ("complete", 2)
    assert cartons[1].position[1] + 0.09 < cartons[0].position[1] < 0


def test_what_stands_on_it_comes_off_first(pushed):
    finished, (carton, cube) = pushed(
        "Push the carton to the left", ("red carton", 0.5, -0.12), ("blue cube", {"on": 0})
    )
    assert (finished.outcome, finished.actions) == ("complete", 3)
    assert carton.position[1] > 0
    assert cube.position[2] < 0.025


def test_a_neighbour_that_is_too_wide_to_grasp_is_pushed_aside(pushed):
    objects = [("pink tray", 0.5, 0.25), ("small red cube", 0.5, -0.15), ("large blue carton", 0.5, -0.245)]
    finished, (tray, cube, carton) = pushed("Put the cube in the tray", *objects, hand="stock")
    assert (finished.outcome, finished.actions) == ("complete", 3)
    assert is_inside(cube, tray)
    assert not has_stayed(carton)


@pytest.mark.parametrize(
    ("objects", "hand", "cause"),
    [
        (
            [("red cube", 0.5, -0.2), ("blue ball", 0.5, -0.1)],
            "slim",
            "blue_ball_1 bars the way of red_cube_1",
        ),
        ([("red cube", 0.5, -0.2), ("pink tray", 0.5, 0)], "slim", "does not have a straight way"),
        ([("red cube", 0.5, -0.37)], "slim", "does not have a straight way"),
        ([("red cube", 0.33, -0.25, {"yaw": 0.6}), ("pink tray", 0.55, 0)], "slim", "straight way"),
        ([("red ball", 0.5, -0.1)], "slim", "not safe to push"),
        ([("red can", 0.5, -0.1)], "stock", "not safe to push"),
    ],
)
def test_an_unsafe_push_is_not_begun(pushed, objects, hand, cause):
    finished, _ = pushed(f"Push the {objects[0][0]} to the left", *objects, hand=hand)
    assert (finished.outcome, finished.actions) == ("abstained", 0)
    assert cause in finished.reason


def test_unknown_objects_and_blind_spots_are_in_the_way():
    shape = {"extent": (0.04,) * 3, "outline": "square", "flat_top": True}
    cube = SceneObject("cube", "cube", "red", "medium", (0.5, -0.15, 0.02), **shape)
    unknown = SceneObject("unknown", None, None, None, (0.5, -0.06, 0.02), **shape)
    assert push_to_side(cube, "left", Scene((cube,)), Workspace())
    assert barriers(cube, "left", Scene((cube, unknown)), Workspace()) == {"unknown"}
    assert not push_to_side(cube, "left", Scene((cube,), blind_spots=((0.5, -0.06),)), Workspace())
    assert not push_to_side(unknown, "left", Scene((unknown,)), Workspace())
