"""What the built-in reader makes of pushes."""

import pytest

from planproof.domains import load_pack, read_back
from planproof.llm.embedded import read_goal
from planproof.verifier import Abstention

PUSHING = load_pack("pushing")
THINGS = "pink tray, red cube, blue cube, green can"


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Push the red cube to the left", "red_cube is on the left."),
        ("please slide the can right", "green_can is on the right."),
        ("Push all the cubes over to the right side of the table", "Every cube is on the right."),
        (
            "Push the can to the left and the red cube to the right",
            "green_can is on the left, and red_cube is on the right.",
        ),
        (
            "Push the cubes on the left to the right",
            "red_cube and blue_cube are on the right.",
        ),
        (
            "Put the can in the tray, then push the red cube left",
            "green_can is in pink_tray, and red_cube is on the left.",
        ),
    ],
)
def test_a_push_is_a_goal_about_a_side(table, instruction, goal):
    assert read_back(PUSHING, read_goal(instruction, PUSHING, table(THINGS).scene)) == goal


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        ("Push the red cube", "cannot make a whole request"),
        ("Push the red cube to the left of the tray", "cannot make a whole request"),
        ("Push the red cube into the tray", "cannot account for"),
        ("Push the tray to the left", "does not move a tray"),
        ("Push the cubes to the left and the red cube to the right", "two places"),
    ],
)
def test_other_pushes_are_refused(table, instruction, cause):
    refusal = read_goal(instruction, PUSHING, table(THINGS).scene)
    assert isinstance(refusal, Abstention)
    assert cause in refusal.reason


def test_a_pack_that_cannot_push_names_one_that_can(table):
    assert "--domain pushing" in table(THINGS).read("Push the can to the left").reason
