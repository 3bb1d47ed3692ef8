"""Instructions about drawers and knobs."""

from dataclasses import replace

import pytest

from planproof.domains import Category, load_pack
from planproof.domains.category import NO_SIZE
from planproof.domains.english.default_pack import default_pack
from planproof.domains.english.grammar.syntax import Refusal
from planproof.domains.english.meaning.constraints import constraints_of
from planproof.domains.english.meaning.goal import goal_of
from planproof.domains.english.read_back.goal import read_back
from planproof.domains.english.reader import meaning_of
from planproof.perception.geometry.joints import Drawer, Front, Handle, Knob
from planproof.perception.naming.vocabulary import with_categories
from planproof.perception.scene import Scene, SceneObject

PACK = with_categories(
    load_pack("furniture"), {"stove": Category("stove", "unknown", NO_SIZE, plural="stoves")}
)
FRONT = Front((0.6, -0.2), 1.57, 0.25, 0.2, 0.24)


def thing(name, category, x, y, z=0.02, extent=(0.04, 0.04, 0.04), **rest):
    return SceneObject(name, category, "red", None, (x, y, z), extent, outline="square", **rest)


def drawer(number, z):
    slide = Drawer(FRONT, Handle(0.03, 0, z, 0.1, 0.01), z - 0.04, z + 0.04, z - 0.03, 0, 0)
    return thing(f"drawer_{number}", "drawer", 0.6, -0.18, z, (0.25, 0.04, 0.08), holds=True, drawer=slide)


SCENE = Scene(
    (
        *(drawer(number, z) for number, z in ((1, 0.2), (2, 0.12), (3, 0.04))),
        thing("cabinet_1", "cabinet", 0.6, -0.3, 0.12, (0.25, 0.2, 0.24)),
        thing("stove_1", "stove", 0.5, 0.3, knob=Knob((0.4, 0.3), 0.03, 0.01, 0.04, 0.01, 0, 0)),
        thing("cube_1", "cube", 0.4, 0),
        thing("tray_1", "tray", 0.7, 0.2, holds=True),
    )
)
OFF = "stove_1 is switched off, and the knob of stove_1 has been turned back as far as it goes."


def read(instruction, scene=SCENE):
    try:
        meaning = meaning_of(instruction, PACK, scene)
    except Refusal as refusal:
        return f"refused: {refusal}"
    return read_back(PACK, goal_of(meaning.demands, PACK), constraints_of(meaning, PACK))


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Open the top drawer", "drawer_1 is open."),
        ("please pull the lowest drawer out", "drawer_3 is open."),
        ("open the middle drawer of the cabinet", "drawer_2 is open."),
        ("open the middle layer of the drawer", "drawer_2 is open."),
        ("shut all the drawers", "drawer_1, drawer_2 and drawer_3 are closed."),
        ("make sure the bottom drawer is closed", "drawer_3 is closed."),
        ("push the top drawer back in", "drawer_1 is closed."),
        ("put the cube in the bottom drawer of the cupboard", "cube_1 is in drawer_3."),
        ("open the top drawer and put the cube inside", "drawer_1 is open, and cube_1 is in drawer_1."),
        ("put the cube in the top drawer and close it", "cube_1 is in drawer_1, and drawer_1 is closed."),
        ("put the cube on top of the drawer", "cube_1 is on cabinet_1."),
        ("turn on the stove", "stove_1 is switched on."),
        ("switch the stove off", OFF),
        (
            "turn on the stove and put the cube on the stove",
            "stove_1 is switched on, and cube_1 is on stove_1.",
        ),
    ],
)
def test_a_drawer_or_a_knob_is_a_goal(instruction, goal):
    assert read(instruction) == goal
    assert default_pack(instruction) == "furniture"


def test_what_is_opened_and_closed_again_ends_closed():
    said = read("Open the top drawer, put the cube in it and close the drawer")
    assert said.startswith("cube_1 is in drawer_1, and drawer_1 is closed. On the way: drawer_1 is open.")


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ("open the drawer", "could be drawer_1, drawer_2 or drawer_3"),
        ("open a drawer", "Say which drawer"),
        ("open the tray", "tray_1 is no drawer"),
        ("open the cabinet", "cabinet_1 is no drawer"),
        ("turn on the cube", "No knob of cube_1"),
        ("turn the cube", "no skill to turn"),
        ("close it", "not clear what 'it'"),
        ("don't open the top drawer", "cannot account"),
    ],
)
def test_what_cannot_be_worked_is_refused(instruction, reason):
    assert reason in read(instruction)


def test_of_two_drawers_none_is_the_middle_one():
    assert "no one middle" in read("open the middle drawer", replace(SCENE, objects=SCENE.objects[1:]))


@pytest.mark.parametrize(
    "instruction",
    [
        "put the cube close to the tray",
        "switch the cubes on the left",
        "switch the can and the cube on the table",
    ],
)
def test_other_uses_of_those_words_need_no_furniture(instruction):
    assert default_pack(instruction) == "arranging"
