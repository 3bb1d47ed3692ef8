"""A later look asks the detector only about what has changed. It is a stand-in: see stand_in.py."""

import numpy as np
import pytest

from planproof.domains import Category
from planproof.perception.frame import Frame
from planproof.perception.geometry.table import level
from planproof.perception.naming.vocabulary import for_instruction
from planproof.perception.perceiver import Perceiver
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.sim.prop import Prop

TABLE = (("blue box", 0.5, 0.22), ("yellow sponge", 0.4, -0.1), ("green puck", 0.6, -0.2))
COLORS = {"sponge": ["yellow", "red"], "box": ["blue"], "puck": ["green"]}


class Table:
    def __init__(self, simulation, pack, detector):
        self.world, self.asked, self._tracker = simulation.world, [], Tracker()
        self.detector = detector
        self._camera, find = simulation.cell.camera, detector.find
        detector.find = lambda *arguments: self.asked.append(1) or find(*arguments)
        categories = for_instruction(pack, "put the sponge and the puck in the box", detector).categories
        self._perceiver = Perceiver(categories.values(), Workspace().table, self._tracker, detector)

    def look(self):
        self.asked.clear()
        self._perceiver.begin_look()
        self._perceiver.add(self._camera.capture())
        self._tracker.remember(scene := self._perceiver.scene())
        return {thing.name: thing for thing in scene.objects}


@pytest.fixture
def table(tabletop, household, stand_in):
    table = Table(household(*TABLE), tabletop, stand_in(COLORS))
    assert [*table.look()] == ["blue_box", "green_puck_1", "yellow_sponge_1"] and table.asked
    return table


def test_where_nothing_has_moved_no_model_is_asked(table):
    assert [*table.look()] == ["blue_box", "green_puck_1", "yellow_sponge_1"]
    assert not table.asked


def test_what_a_person_moves_keeps_its_name(table):
    table.world.set_down(1, (0.5, 0.22), 1.0)
    table.world.wait(0.3)
    seen = table.look()
    assert len(seen) == 3 and seen["yellow_sponge_1"].inside == "blue_box"


def test_what_is_taken_away_is_not_remembered_as_there(table):
    table.world.set_down(1, (-0.15, 0.45), 0.0)
    assert [*table.look()] == ["blue_box", "green_puck_1"]


def test_a_thing_of_the_same_shape_in_the_same_place_is_another(table):
    sponge = table.world.props[1]
    table.world.set_down(1, (-0.15, 0.45), 0.0)
    table.world.add(Prop(sponge.category, "red", sponge.position, yaw=sponge.yaw))
    assert [*table.look()] == ["blue_box", "green_puck_1", "red_sponge_1"]


def test_what_is_laid_across_a_container_s_rim_is_not_in_it(tabletop, household, stand_in):
    table = Table(household(("blue cup", 0.5, 0.2), ("yellow sponge", 0.4, -0.1)), tabletop, stand_in(COLORS))
    table.look()
    table.world.add(Prop(Category("sponge", "box", (0.16, 0.04, 0.02)), "red", (0.5, 0.2), bottom=0.061))
    seen = table.look()["red_sponge_1"]
    assert seen.bottom > 0.05 and seen.inside is None


def test_a_new_thing_s_mask_does_not_swallow_what_it_was_set_down_in(table):
    table.world.set_down(1, (0.5, 0.22), 1.0)
    table.world.wait(0.3)
    patches = table.detector._patches

    def with_the_box(image, color):
        if color == "yellow":
            return [next(patches(image, "yellow")) | next(patches(image, "blue"))]
        return [] if color == "blue" else patches(image, color)

    table.detector._patches = with_the_box
    sponge = table.look()["yellow_sponge_1"]
    assert sponge.inside == "blue_box" and sponge.extent[0] < 0.09


def test_a_close_view_of_something_tall_is_not_levelled_to_its_top():
    down = np.array([[0, -1, 0, 0.5], [-1, 0, 0, 0], [0, 0, -1, 0.4], [0, 0, 0, 1.0]])
    depth = np.full((120, 160), 0.2)
    depth[:, :50] = 0.4
    frame = Frame(np.zeros((120, 160, 3), np.uint8), depth, 200, 200, 80, 60, down)
    assert level(frame, Workspace().table)[1] == pytest.approx(0.2)
    assert level(frame, Workspace().table, height=0.01)[1] == pytest.approx(0, abs=1e-6)
