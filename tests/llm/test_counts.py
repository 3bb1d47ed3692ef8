"""A count, where some such things are in place already."""

from dataclasses import replace

import pytest

from planproof.verifier import Abstention, holds

SCENE = "blue bowl, red apple in blue_bowl, yellow lemon, green lime, red can"


@pytest.mark.parametrize("words", ["Put a fruit in the bowl", "put one fruit into the bowl"])
def test_it_is_not_clear_whether_one_more_is_meant(table, words):
    refusal = table(SCENE).read(words)
    assert isinstance(refusal, Abstention)
    assert "red_apple is in blue_bowl already" in refusal.reason


@pytest.mark.parametrize(
    ("words", "steps"),
    [
        ("Put another fruit in the bowl", 2),
        ("Put one more fruit in the bowl", 2),
        ("add a fruit to the bowl", 2),
        ("put two more fruits in the bowl", 4),
        ("make sure at least one fruit is in the bowl", 0),
        ("put a can in the bowl", 2),
    ],
)
def test_more_is_more_and_at_least_is_in_all(table, words, steps):
    assert len(table(SCENE).propose(words).steps) == steps


def test_another_is_not_met_by_swapping(table, pack):
    scene = table(SCENE)
    goal = scene.read("Put another fruit in the bowl")
    swapped = scene.moved({"red_apple": "table", "yellow_lemon": "blue_bowl"})
    added = scene.moved({"green_lime": "blue_bowl"})
    assert [holds(pack.domain, replace(s.problem(), goal=goal)) for s in (swapped, added)] == [False, True]


def test_more_than_there_are_is_refused(table):
    assert "2 elsewhere" in table(SCENE).read("put three more fruits in the bowl").reason
