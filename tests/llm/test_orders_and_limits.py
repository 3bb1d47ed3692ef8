"""Ordered towers, adjectives with no noun, and limits on what goes into a container."""

from itertools import pairwise, permutations, product

import pytest

from planproof.verifier import Abstention, holds

SIZED = "pink tray, blue bowl, red cube in pink_tray, small green cube in pink_tray, large blue cube"
FOUR = "pink tray, red cube, green cube, blue cube, yellow cube"
MIXED = "pink tray, grey tray, red cube, green cube, blue cube in pink_tray, white ball in pink_tray"


def satisfies(table, goal, places):
    assert not isinstance(goal, Abstention), goal.reason
    return holds(table.pack.domain, table.moved(places).problem(), goal)


@pytest.mark.parametrize(
    ("scene", "instruction", "order"),
    [
        (SIZED, "Stack the cubes from largest to smallest", "brg"),
        (SIZED, "Stack the cubes by size", "brg"),
        (SIZED, "Stack the cubes by size, smallest on top", "brg"),
        (SIZED, "Stack the cubes by size with the smallest at the bottom", "grb"),
        (FOUR, "Stack the cubes from bottom to top: red, green, blue", "rgb"),
        (FOUR, "Stack the cubes from top to bottom: red, blue", "br"),
        (FOUR, "Stack the red, green and blue cubes in that order", "rgb"),
        (FOUR, "Stack the red cube, then the green cube, then the blue cube", "rgb"),
    ],
)
def test_ordered_towers(table, scene, instruction, order):
    cubes = table(scene)
    goal = cubes.read(instruction)
    names = {thing.color[0]: thing.name for thing in cubes.scene.objects if not thing.holds}
    for tried in permutations(order):
        places = dict.fromkeys(names.values(), "table") | {names[b]: names[a] for a, b in pairwise(tried)}
        assert satisfies(cubes, goal, places) is ("".join(tried) == order)


@pytest.mark.parametrize(
    ("scene", "instruction", "words"),
    [
        (SIZED, "Stack the cubes from left to right", "--model"),
        (SIZED, "Stack the cubes from smallest to largest", "--model"),
        (SIZED, "Put the cubes from the left in the bowl", "'left' stands for a container"),
        (SIZED, "Move the red cube to the largest", "'largest' stands for a container"),
        (SIZED, "Move the red cube to the blue", "'blue' stands for a container"),
        (FOUR, "Stack the cubes by size", "could be"),
        (FOUR, "Stack all the cubes from bottom to top: red, green, blue", "names 3 levels"),
        (FOUR, "Stack the cubes with red at the bottom, then green, and blue on top", "names 3 levels"),
        (MIXED, "Put exactly one cube in the pink tray. Leave the blue cube alone", "counts"),
        (MIXED, "Move the red cube to the other tray", "not clear"),
        (MIXED, "Put exactly one cube in the grey tray. Put the red cube in the grey tray", "adds to it"),
    ],
)
def test_abstains(table, scene, instruction, words):
    assert words in table(scene).read(instruction).reason


@pytest.mark.parametrize(
    ("instruction", "rule"),
    [
        ("Put the cubes, except the red one, and the ball in the grey tray", lambda s: s >= set("gbw")),
        ("Put all cubes except the red one and all balls in the grey tray", lambda s: s >= set("gbw")),
        ("Put everything except the red cube and the ball in the grey tray", lambda s: s >= set("gb")),
        ("Move the ball to the other tray", lambda s: "w" in s),
        ("Clear the table into the grey tray", lambda s: s >= set("rg")),
        ("Put the cubes left on the table in the grey tray", lambda s: s >= set("rg")),
        ("Put only the red cubes in the grey tray", lambda s: s == {"r"}),
        ("Put only the cubes in the grey tray. Do not touch the trays", lambda s: s == set("rgb")),
        ("Put only the cubes and the ball in the grey tray", lambda s: s == set("rgbw")),
        ("Put exactly two cubes in the grey tray", lambda s: len(s - {"w"}) == 2),
        ("Put all cubes except one in the grey tray", lambda s: len(s - {"w"}) == 2),
        ("Put all but one cube in the grey tray", lambda s: len(s - {"w"}) == 2),
    ],
)
def test_what_ends_in_the_grey_tray(table, instruction, rule):
    mixed, names = table(MIXED), ("red_cube", "green_cube", "blue_cube", "white_ball")
    goal = mixed.read(instruction)
    for spots in product(["grey_tray", "table"], repeat=4):
        places = dict(zip(names, spots, strict=True))
        assert satisfies(mixed, goal, places) is rule({n[0] for n in names if places[n] == "grey_tray"})
    assert not isinstance(mixed.propose(instruction), Abstention)


def test_one_of_each_colour(table):
    cans = table("pink tray, red can, red can, yellow can, blue cube")
    goal = cans.read("Put one can of each colour in the tray")
    assert satisfies(cans, goal, {"red_can_2": "pink_tray", "yellow_can": "pink_tray"})
    assert not satisfies(cans, goal, {"red_can_1": "pink_tray", "red_can_2": "pink_tray"})
