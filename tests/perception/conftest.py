"""A world with things that the tabletop pack lacks, and a stand-in for a model that finds them."""

import runpy
from pathlib import Path

import pytest

STAND_IN = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))


@pytest.fixture
def stand_in():
    """`stand_in({"sponge": ["yellow"]})`: see `ColorDetector`."""
    return STAND_IN["ColorDetector"]


@pytest.fixture
def household(tabletop, scene_file):
    """`household(entries...)` is a simulation that can also hold sponges, boxes, pucks, eggs and basins."""
    return lambda *entries, **options: STAND_IN["household"](tabletop, scene_file(*entries), **options)
