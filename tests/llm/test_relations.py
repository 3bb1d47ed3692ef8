"""Relations, swaps, rows, prohibitions and order, as the built-in reader takes them."""

import pytest

from planproof.domains import load_pack, read_back
from planproof.domains.english.default_pack import default_pack
from planproof.domains.english.grammar.new_nouns import said_nouns
from planproof.domains.english.reader import constraints_in
from planproof.llm.embedded import check_wording, read_goal
from planproof.perception.scene import Scene, SceneObject
from planproof.verifier import Abstention


def thing(name, x, y, **more):
    color, category = name.split("_")
    holds = category in ("tray", "bowl")
    extent = (0.2, 0.2, 0.03) if holds else (0.045, 0.045, 0.04)
    flat = category in ("cube", "can")
    return SceneObject(name, category, color, None, (x, y, 0.02), extent, holds=holds, flat_top=flat, **more)


SCENE = Scene(
    (
        thing("pink_tray", 0.5, 0.28),
        thing("grey_bowl", 0.5, -0.28),
        thing("red_cube", 0.5, 0.13),
        thing("blue_cube", 0.35, -0.05),
        thing("green_ball", 0.5, -0.02),
        thing("white_ball", 0.68, 0.05),
        thing("yellow_can", 0.31, 0.1),
        thing("yellow_lemon", 0.5, 0.28, inside="pink_tray"),
    )
)


def read(instruction, scene=SCENE):
    pack = load_pack(default_pack(instruction))
    goal = read_goal(instruction, pack, scene)
    if isinstance(goal, Abstention):
        return goal.reason
    return read_back(pack, goal, constraints_in(instruction, pack, scene))


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("the cube next to the tray", "red_cube"),
        ("the ball that's sitting between the two containers", "green_ball"),
        ("the ball not between the tray and the bowl", "white_ball"),
        ("the cube closest to the bowl", "blue_cube"),
        ("whichever ball is nearest the blue cube", "green_ball"),
        ("the ball farthest from you", "white_ball"),
        ("the closest cube", "blue_cube"),
        ("the ball behind the green ball", "white_ball"),
        ("the cube in front of the green ball", "blue_cube"),
        ("the cube to the left of the green ball", "red_cube"),
        ("the thing just right of the red cube", "green_ball"),
        ("the ball in the middle of the table", "green_ball"),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "put {} in the bowl",
        "Take {} and drop it in the bowl.",
        "{} goes in the bowl",
        "{}, put it in the bowl",
    ],
)
def test_a_relation_picks_a_thing_out(words, meant, form):
    assert read(form.format(words)) == f"{meant} is in grey_bowl."


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("put the red cube next to the can", "red_cube is next to yellow_can."),
        ("move the red cube to the left of the can", "red_cube is left of yellow_can."),
        ("put the can on the bowl's right", "yellow_can is right of grey_bowl."),
        ("I'd like the can in front of the bowl please", "yellow_can is in front of grey_bowl."),
        ("move the can so it's behind the blue cube", "yellow_can is behind blue_cube."),
        ("put the can between the cubes", "yellow_can is between red_cube and blue_cube."),
        ("put the can and the white ball next to each other", "yellow_can is next to white_ball."),
        ("pick up the can", "The gripper holds yellow_can."),
        ("take the ball behind the green ball", "The gripper holds white_ball."),
        ("take the lemon out of the tray", "yellow_lemon is on the table."),
        (
            "swap the cubes",
            "red_cube is where blue_cube was at first, and blue_cube is where red_cube was at first.",
        ),
        (
            "exchange the can with the lemon",
            "yellow_can is in pink_tray, and yellow_lemon is where yellow_can was at first.",
        ),
        ("line up the cubes and the can", "red_cube, blue_cube and yellow_can are in the row."),
        (
            "line up the can and the red cube from left to right",
            "red_cube is right of yellow_can.",
        ),
        (
            "put the can away, but not in the tray",
            "yellow_can is in grey_bowl. At all times: yellow_can is not in pink_tray.",
        ),
        (
            "put the cubes in the tray, but don't put the red one in",
            "Every cube that is not red_cube is in pink_tray. At all times: red_cube is not in pink_tray.",
        ),
    ],
)
def test_a_relation_is_a_goal(instruction, goal):
    assert read(instruction) == goal


@pytest.mark.parametrize(
    "instruction",
    [
        "first put the can in the bowl, then the red cube",
        "Put the can in the bowl. After that, put the red cube in the bowl.",
        "put the red cube in the bowl, but first put the can in it",
        "put the red cube in the bowl only after the can is in the bowl",
        "before you put the red cube in the bowl, put the can there",
        "put the red cube in the bowl and the can in the bowl first",
        "put the can and the red cube in the bowl, in that order",
    ],
)
def test_an_order_is_a_constraint(instruction):
    assert read(instruction).endswith(
        "First: yellow_can is in grey_bowl. Only then: red_cube is in grey_bowl."
    )


def test_no_order_is_made_up():
    assert "First" not in read("put the can in the bowl and the red cube in the tray")
    assert "First" not in read("put the can on the red cube, then put the red cube on the blue cube")


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ("clear the table", "into pink_tray or grey_bowl"),
        ("put the can in the bowl, and don't put the can in the bowl", "and forbids it"),
        ("put the can next to the cube", "could be red_cube or blue_cube"),
        ("put the can between the red cube and the balls", "needs 2 things"),
        ("put the can next to the can", "by itself"),
        ("put the can next to the bowl and the can behind the tray", "two places"),
        ("put the cube next to the white ball in the bowl", "There is no cube that is next to white_ball"),
        ("swap the can and the cubes", "two things"),
        ("put the can in the bowl, and never put it next to the tray", "rather than where not"),
        ("put the red cbue in the tray", "did you mean 'cube'"),
        ("put the can nxet to the bowl", "did you mean 'next'"),
    ],
)
def test_what_is_unclear_is_not_guessed(instruction, reason):
    scene = SCENE
    if "white ball in" in instruction:
        scene = Scene((*SCENE.objects[:2], thing("red_cube", 0.32, -0.1), SCENE["white_ball"]))
    assert reason in read(instruction, scene)


def test_the_table_is_cleared_into_its_only_container():
    scene = Scene((SCENE["grey_bowl"], SCENE["red_cube"], SCENE["yellow_can"]))
    assert read("Could you clear the table?", scene) == "red_cube and yellow_can are in grey_bowl."


@pytest.mark.parametrize("instruction", ["open the top drawer", "Please turn on the stove"])
def test_a_skill_that_the_pack_lacks_is_named(tabletop, instruction):
    (finding,) = check_wording(instruction, tabletop).findings
    assert finding.kind == "no-skill"
    assert instruction.removeprefix("Please ").split()[0] in finding.message


def test_the_plain_pack_is_kept_where_it_will_do():
    assert default_pack("Sort the cubes by colour, one by one") == "tabletop"
    assert {default_pack(each) for each in ("swap the cubes", "put the mug on the book")} == {"arranging"}


def test_a_name_may_have_a_colour_or_end_like_a_verb(tabletop):
    instruction = "put the sakura pink cup next to the rice pudding and the salad dressing in the crate"
    nouns = {each.singular: each.is_moved for each in said_nouns(instruction, tabletop)}
    assert nouns == {"sakura pink cup": True, "rice pudding": False, "salad dressing": True, "crate": False}
