"""The nouns that an instruction adds to a pack."""

import pytest

from planproof.domains import load_pack
from planproof.llm.embedded import check_wording
from planproof.perception.naming.vocabulary import for_instruction


@pytest.mark.parametrize(
    ("instruction", "loose", "containers"),
    [
        ("put the sponges in the box", ["sponge"], ["box"]),
        (
            "Put all small red coffee mugs into the left basket, then stack the cubes.",
            ["coffee mug"],
            ["basket"],
        ),
        ("shove knives, batteries and tomatoes to the bin neatly", ["knife", "battery", "tomato"], ["bin"]),
        ("sponges go in the box and the tennis balls in the tray", ["sponge", "tennis ball"], ["box"]),
        ("put the boxes in the tray", ["box"], []),
        ("sort the pens and the glasses into the jar and the cup", ["pen", "glass"], ["jar", "cup"]),
        ("take the glue stick out of the crate near the front corner", ["glue stick"], ["crate"]),
        ("put the wooden cubes in a row", ["wooden cube"], []),
        ("Can you put the scissors in the empty pot?", ["scissors"], ["pot"]),
        ("put the oranges in the orange bowl", ["orange fruit"], []),
        ("put the cookies in the cookie tin", ["cookie"], ["cookie tin"]),
        ("put the crème brûlée in the box)) (:goal", ["creme brulee"], ["box"]),
        ("put the 海绵 in the tray", [], []),
        ("put red_can_1 in the pink tray", [], []),
        ("put the apple and the orange in the bowl", ["orange fruit"], []),
        ("put the orange cup and the orange one on the plate", ["cup"], ["plate"]),
        (
            "put the box of crackers and the cheez-it box in the bin",
            ["box of crackers", "cheez it box"],
            ["bin"],
        ),
        (
            "put the phillips screwdriver and the soup can in the bowl",
            ["phillips screwdriver", "soup can"],
            [],
        ),
        ("wipe the table", [], []),
        ("", [], []),
    ],
)
def test_which_words_are_new_nouns(tabletop, stand_in, instruction, loose, containers):
    pack = for_instruction(tabletop, instruction, stand_in({}))
    new = [each for each in pack.categories.values() if not each.has_shape]
    assert [[each.name for each in new if each.holds == holds] for holds in (False, True)] == [
        loose,
        containers,
    ]
    assert load_pack(pack.domain_path).domain == pack.domain
    assert all(pack.domain.constants[each.symbol] == "category" for each in new)


@pytest.mark.parametrize(
    "things",
    [
        "sponges",
        "coffee mugs",
        "knives",
        "oranges",
        "crème brûlée",
        "scissors",
        "orange",
        "can of soup",
        "Cheez-It box",
    ],
)
def test_the_built_in_reader_knows_them(tabletop, stand_in, things):
    instruction = f"put the {things} in the box"
    assert check_wording(instruction, tabletop) is not None
    assert check_wording(instruction, for_instruction(tabletop, instruction, stand_in({}))) is None


def test_the_pack_stays_as_it_is_where_nothing_could_find_them(tabletop, stand_in):
    by_boxes = stand_in({})
    by_boxes.finds_phrases = False
    for detector in (None, by_boxes):
        assert for_instruction(tabletop, "put the sponges in the box", detector) is tabletop


def test_known_nouns_add_nothing(tabletop, stand_in):
    instruction = "Put the bell peppers, soda cans and each piece of fruit in the containers"
    pack = for_instruction(tabletop, instruction, stand_in({}))
    assert (pack.domain, pack.categories.keys()) == (tabletop.domain, tabletop.categories.keys())
