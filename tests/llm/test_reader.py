"""A goal is judged by which arrangements satisfy it, never by how it is written."""

import shutil
from dataclasses import replace
from itertools import permutations, product

import pytest

from planproof.domains import goal_classes, load_pack, read_back
from planproof.verifier import Abstention, holds

CANS = "pink tray, grey tray, red can, yellow can in pink_tray, red can, yellow can, blue cube"
SHAPES = (
    "white tray, black tray, red cube, blue ball, small red ball, blue cube, green cube, large green ball"
)
KITCHEN = "white tray, blue bowl, red bell pepper, green apple, yellow lemon, green lime, red can"
CUBES = "pink tray, grey tray, red cube, green cube, blue cube"


def satisfies(table, goal, places):
    assert not isinstance(goal, Abstention), goal.reason
    return holds(table.pack.domain, table.moved(places).problem(), goal)


def assert_means(table, instruction, /, **wanted):
    """Just the things named must be where they are named; all others may be anywhere."""
    goal, things = table.read(instruction), table.scene.objects
    places = {name: place for place, names in wanted.items() for name in names.split()}
    assert satisfies(table, goal, places)
    for item, place in product(things, ["table", *(thing.name for thing in things if thing.holds)]):
        if not item.holds:
            expected = places.get(item.name, place) == place
            assert satisfies(table, goal, places | {item.name: place}) is expected, (item.name, place)
    classes = goal_classes(table.pack, replace(table.problem(), goal=goal))
    assert all(each.members for each in classes if each.required)
    assert "?" not in read_back(table.pack, goal)


@pytest.mark.parametrize(
    "instruction",
    [
        "Put all the reds cans into the pink tray, and all the yellow cans into the grey tray",
        "Could you move every red can to the pink tray and each yellow can to the gray tray, please?",
        "RED CANS GO IN THE PINK TRAY; YELLOW CANS BELONG IN THE GREY TRAY",
        "Red cans in the pink tray, yellow in the grey one.",
        "red cans -> pink tray, yellow cans -> grey tray",
        "Pink tray: red cans. Grey tray: yellow cans.",
        "Sort the cans: red into the left tray and the rest into the right tray",
        "Sort the cans so that the red ones are in the pink tray and the yellow ones are in the other tray",
        "Pick up each red can and drop it in the pink tray. Then move the other cans to the grey tray.",
        "Make sure both red cans are in the pink tray and all of the yellow tins are in the grey tray",
        "Put the red and yellow cans in the pink and grey trays respectively",
        "1. Put red cans in the tray on the left\n2. Put cans that aren\u2019t red in the right one",
        "I want the cans in the pink tray, except the yellow ones, which go in the grey tray",
        "Fill the pink tray with the red cans and the grey tray with the yellow cans",
        "red cans in the pink tray\nyellow cans in the grey tray",
        "Sort the cans into the trays: red in pink, yellow in grey",
        "Put the red cans in the pink tray first, then the cans that are left in the grey tray",
        "Put the remaining cans in the grey tray and the two red cans in the pink tray",
    ],
)
def test_cans(table, instruction):
    assert_means(
        table(CANS), instruction, pink_tray="red_can_1 red_can_2", grey_tray="yellow_can_1 yellow_can_2"
    )


def test_the_papers_other_instructions(table):
    assert_means(
        table(SHAPES),
        "Put all the red cubes and balls to the left tray, "
        "and all the blue cubes and balls to the right tray",
        white_tray="red_cube small_red_ball",
        black_tray="blue_cube blue_ball",
    )
    assert_means(
        table(KITCHEN),
        "Put all the bell peppers and apples into the tray, and all the lemons and limes into the bowl",
        white_tray="red_bell_pepper green_apple",
        blue_bowl="yellow_lemon green_lime",
    )


@pytest.mark.parametrize(
    ("things", "names"),
    [
        ("the blocks", "red_cube blue_cube green_cube"),
        ("the red and blue cubes", "red_cube blue_cube"),
        ("the red cubes and the balls", "red_cube blue_ball small_red_ball large_green_ball"),
        ("the red cubes and blue balls", "red_cube blue_ball"),
        ("the red and the blue cube", "red_cube blue_cube"),
        ("the cubes and balls that are red", "red_cube small_red_ball"),
        ("the red ones", "red_cube small_red_ball"),
        ("everything green", "green_cube large_green_ball"),
        ("everything but the balls", "red_cube blue_cube green_cube"),
        ("all the cubes (except the red one)", "blue_cube green_cube"),
        ("the cubes and balls, apart from the red and green ones,", "blue_cube blue_ball"),
        ("the cubes that are neither red nor blue", "green_cube"),
        ("all non-green balls", "blue_ball small_red_ball"),
        ("the objects that are not cubes", "blue_ball small_red_ball large_green_ball"),
        ("the red balls but not the blue ones", "small_red_ball"),
        ("the little ball", "small_red_ball"),
        ("the medium-sized ball", "blue_ball"),
        ("the biggest ball", "large_green_ball"),
        ("the two smallest balls", "small_red_ball blue_ball"),
        ("the leftmost ball", "blue_ball"),
        ("the middle cube", "blue_cube"),
        ("the cubes on the right", "blue_cube green_cube"),
        ("the cube on the right", "green_cube"),
        ("red_cube", "red_cube"),
    ],
)
def test_ways_to_name_things(table, things, names):
    assert_means(table(SHAPES), f"put {things} into the white tray", white_tray=names)


@pytest.mark.parametrize(
    ("scene", "instruction", "wanted"),
    [
        (KITCHEN, "the fruit goes in the bowl", {"blue_bowl": "green_apple yellow_lemon green_lime"}),
        (KITCHEN, "put the green apples and lemons in the bowl", {"blue_bowl": "green_apple yellow_lemon"}),
        (KITCHEN, "put the lime in the bowl, and the can too", {"blue_bowl": "green_lime red_can"}),
        (
            KITCHEN,
            "put the citrus in the bowl and everything else in the tray",
            {"blue_bowl": "yellow_lemon green_lime", "white_tray": "red_bell_pepper green_apple red_can"},
        ),
        (
            KITCHEN,
            "put the fruit in the bowl but leave the lime where it is",
            {"blue_bowl": "green_apple yellow_lemon", "table": "green_lime"},
        ),
        (
            KITCHEN,
            "Don't touch the can or the fruit. Put the rest in the tray.",
            {"white_tray": "red_bell_pepper", "table": "red_can green_apple yellow_lemon green_lime"},
        ),
        (CANS, "take the can out of the pink tray", {"table": "yellow_can_1"}),
        (
            CANS,
            "take the cans out of the pink tray and put them in the other one",
            {"grey_tray": "yellow_can_1"},
        ),
        (CANS, "move the cans in the pink tray to the grey tray", {"grey_tray": "yellow_can_1"}),
        (CANS, "put the yellow cans on the table into the empty tray", {"grey_tray": "yellow_can_2"}),
        (CANS, "put the yellow cans back on the table", {"table": "yellow_can_1 yellow_can_2"}),
        (
            "red tray, blue bowl, red cube, blue cube in red_tray, red ball",
            "put each cube in the container of the same colour",
            {"red_tray": "red_cube", "blue_bowl": "blue_cube"},
        ),
        (
            "red tray, blue tray, red cube in blue_tray, blue cube in red_tray",
            "move the cubes in the red tray to the blue tray and the cubes in the blue tray to the red tray",
            {"red_tray": "red_cube", "blue_tray": "blue_cube"},
        ),
    ],
)
def test_other_requests(table, scene, instruction, wanted):
    assert_means(table(scene), instruction, **wanted)


@pytest.mark.parametrize(
    ("instruction", "rule"),
    [
        ("put two cubes in the pink tray", lambda pink, grey: len(pink) >= 2),
        ("put 1 cube in the pink tray and another in the pink tray", lambda pink, grey: len(pink) >= 2),
        ("put a cube in each tray", lambda pink, grey: pink and grey),
        (
            "put the red cube and another cube in the pink tray",
            lambda pink, grey: "r" in pink and len(pink) > 1,
        ),
        (
            "put one of the cubes in the pink tray and the rest in the grey tray",
            lambda pink, grey: (len(pink), len(grey)) == (1, 2),
        ),
        ("put the red cube in either tray", lambda pink, grey: "r" in pink + grey),
        ("empty the pink tray", lambda pink, grey: not pink),
        ("empty the pink tray, then put the red cube in it", lambda pink, grey: pink == "r"),
    ],
)
def test_goals_that_leave_a_choice(table, instruction, rule):
    cubes, names = table(CUBES), ("red_cube", "green_cube", "blue_cube")
    goal = cubes.read(instruction)
    for spots in product(["pink_tray", "grey_tray", "table"], repeat=3):
        places = dict(zip(names, spots, strict=True))
        pink, grey = (
            "".join(n[0] for n in names if places[n] == tray) for tray in ("pink_tray", "grey_tray")
        )
        assert satisfies(cubes, goal, places) is bool(rule(pink, grey)), places


ANY_ORDER = "rgb rbg grb gbr brg bgr"


@pytest.mark.parametrize(
    ("instruction", "orders"),
    [
        ("stack the green cube on the red cube and the blue cube on the green one", "rgb"),
        ("put the green block on top of the red block, then put the blue block on top of it", "rgb"),
        ("stack blue on green on red", "rgb"),
        ("unstack the cubes, then stack green on red and blue on green", "rgb"),
        ("the red cube goes under the green cube and the green cube under the blue cube", "rgb"),
        ("build a tower with red at the bottom, then green, and blue on top", "rgb"),
        ("build a tower with blue on top, then green, then red", "rgb"),
        ("stack the cubes from top to bottom: blue, green, red", "rgb"),
        ("make a tower of the red, green and blue cubes from bottom to top", "rgb"),
        ("stack the green cube on the red one, with the blue one on top", "rgb"),
        ("stack the cubes with the red one at the bottom", "rgb rbg"),
        ("stack the cubes on the red cube", "rgb rbg"),
        ("stack the cubes so that the green one is in the middle", "rgb bgr"),
        ("build a tower of the three cubes", ANY_ORDER),
        ("stack all the cubes", ANY_ORDER),
        ("make a three-cube tower", ANY_ORDER),
        ("put the red, green and blue cubes on top of each other", ANY_ORDER),
    ],
)
def test_towers(table, instruction, orders):
    cubes = table(CUBES)
    goal = cubes.read(instruction)
    for bottom, middle, top in permutations(["red_cube", "green_cube", "blue_cube"]):
        wanted = bottom[0] + middle[0] + top[0] in orders.split()
        assert satisfies(cubes, goal, {middle: bottom, top: middle}) is wanted
        assert not satisfies(cubes, goal, {middle: bottom})


@pytest.mark.parametrize("instruction", ["unstack the cubes", "take the tower apart", "empty the pink tray"])
def test_a_thing_still_in_the_gripper_is_not_put_away(table, instruction):
    cubes = table("pink tray, red cube, blue cube")
    goal = cubes.moved({"red_cube": "pink_tray", "blue_cube": "red_cube"}).read(instruction)
    assert satisfies(cubes, goal, {})
    assert not satisfies(cubes, goal, {"blue_cube": "hand"})


@pytest.mark.parametrize(
    ("instruction", "covers_it"),
    [
        ("put the red cans in the left tray", True),
        ("put the cube in the right tray and the rest in the left tray", True),
        ("put both red cans in the left tray", False),
        ("put the cans on the left in the left tray", False),
    ],
)
def test_a_class_covers_a_can_added_later_and_a_name_does_not(table, instruction, covers_it):
    before = "red can, red can, blue cube in grey_tray"
    goal = table(f"pink tray, grey tray, {before}").read(instruction)
    # The trays have changed sides, too.
    later = table(f"grey tray, pink tray, {before}, red can")
    done = {"red_can_1": "pink_tray", "red_can_2": "pink_tray"}
    assert satisfies(later, goal, done) is not covers_it
    assert satisfies(later, goal, done | {"red_can_3": "pink_tray"})


def test_one_and_another_keep_the_adjectives_of_the_count_before(table):
    cans = table(CANS)
    goal = cans.read("put a red can in the pink tray and another in the grey tray")
    assert satisfies(cans, goal, {"red_can_1": "grey_tray", "red_can_2": "pink_tray"})
    assert not satisfies(cans, goal, {"yellow_can_2": "grey_tray", "red_can_2": "pink_tray"})


@pytest.mark.parametrize(
    "instruction", ["stack each red can on a yellow can", "put a red can on each yellow can"]
)
def test_each_makes_pairs_and_not_a_tower(table, instruction):
    cans = table(CANS)
    goal = cans.read(instruction)
    assert satisfies(cans, goal, {"red_can_1": "yellow_can_2", "red_can_2": "yellow_can_1"})
    assert not satisfies(cans, goal, {"red_can_1": "yellow_can_2", "red_can_2": "red_can_1"})


def test_a_shared_colour_or_a_group_needs_only_some_member(table):
    scene = table("pink tray, red cube, blue ball, yellow lemon")
    assert_means(scene, "put the red cubes and balls in the tray", pink_tray="red_cube")
    assert_means(scene, "put the fruit in the tray", pink_tray="yellow_lemon")


def test_a_category_added_in_the_toml_alone_can_be_named(table, pack, tmp_path):
    shutil.copytree(pack.domain_path.parent, tmp_path / "pack")
    with (tmp_path / "pack" / "domain.toml").open("a") as toml:
        toml.write('\n[categories."tea box"]\nshape = "box"\nsize = [0.06, 0.04, 0.03]\n')
    scene = table(CUBES).of(load_pack(tmp_path / "pack"), "pink tray, red tea box")
    assert (
        read_back(scene.pack, scene.read("put the tea boxes in the tray")) == "Every tea box is in pink_tray."
    )
