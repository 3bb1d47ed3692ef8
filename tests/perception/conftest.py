"""A world with things that the tabletop pack lacks, and a stand-in for a model that finds them."""

import runpy
from pathlib import Path

import pytest

from planproof.perception.shapes.survey import ShapeSurvey
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace

TABLE = Workspace().table
STAND_IN = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))


@pytest.fixture
def stand_in():
    """`stand_in({"sponge": ["yellow"]})`: see `ColorDetector`."""
    return STAND_IN["ColorDetector"]


@pytest.fixture
def household(tabletop, scene_file):
    """`household(entries...)` is a simulation that can also hold sponges, boxes, pucks, eggs and basins."""
    return lambda *entries, **options: STAND_IN["household"](tabletop, scene_file(*entries), **options)


@pytest.fixture
def seen_in(tabletop):
    """`seen_in(frames...)` is the scene that the built-in perception reads from them."""

    def read(*frames, table=TABLE):
        survey = ShapeSurvey(tabletop.categories.values(), table)
        for frame in frames:
            survey.add(frame)
        return Tracker().scene(survey)

    return read
