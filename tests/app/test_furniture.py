"""Drawers and knobs in the closed loop, judged by their true joints. The detector is a stand-in."""

import json
import runpy
from pathlib import Path

import pytest

from planproof import plan, run

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "docs/examples/furniture"
ColorDetector = runpy.run_path(str(ROOT / "tests/perception/stand_in.py"))["ColorDetector"]
COLORS = {"cabinet": ["blue"], "cube": ["yellow"], "stove": ["white"], "ball": ["red"]}
CUBE = {"category": "cube", "color": "yellow", "position": [0.35, 0.2]}


@pytest.fixture
def table(tmp_path):
    """`table("cabinet", {"old": "new"}, others...)` has that model, with its text changed."""

    def set_up(name, changes=None, *others, **placing):
        text = (EXAMPLE / f"{name}.xml").read_text()
        for old, new in (changes or {}).items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "model.xml").write_text(text)
        placing = {"position": {"cabinet": [0.56, -0.27], "stove": [0.56, 0.2]}[name], **placing}
        (tmp_path / "scene.json").write_text(
            json.dumps({"objects": [{"model": "model.xml", **placing}, *others]})
        )
        return {"scene": tmp_path / "scene.json", "detector": ColorDetector(COLORS, filled=name == "stove")}

    return set_up


def test_a_cube_is_shut_in_the_top_drawer(table):
    result = run("Put the cube in the top drawer and close it", **table("cabinet", None, CUBE))
    cabinet, cube = result.world
    assert (result.outcome, result.actions) == ("complete", 4), result.reason
    assert "tracked facts: yellow_cube_1 is in drawer_1" in result.reason
    assert max(cabinet.joints.values()) < 0.01
    assert -0.37 < cube.position[1] < -0.18 and 0.18 < cube.position[2] < 0.22


def test_a_drawer_that_jams_is_let_go_of_and_not_called_open(table):
    result = run("Open the bottom drawer", **table("cabinet", {'range="0 0.18"': 'range="0 0.06"'}))
    assert result.outcome == "failed" and result.world[0].joints["lower"] > 0.04


def test_what_would_lie_under_the_open_drawer_is_moved_first(table):
    given = table("cabinet", None, {**CUBE, "position": [0.5, -0.02]})
    steps = plan("Put the cube in the top drawer", camera="sim", **given).steps
    assert [step.action for step in steps] == ["grasp", "put-down", "open-drawer", "grasp", "place"]


def test_a_knob_is_turned_on_and_off_again(table):
    given = table("stove", yaw=0.5)
    on = run("Turn on the stove", **given)
    assert on.outcome == "complete", on.reason
    assert on.world[0].joints["knob"] == pytest.approx(1.2, abs=0.2)
    back = run("Switch the stove on, and then switch it off", **given)
    assert (back.outcome, back.actions) == ("complete", 2)
    assert abs(back.world[0].joints["knob"]) < 0.15


def test_a_knob_that_does_not_turn_is_not_called_on(table):
    result = run("Turn on the stove", **table("stove", {'range="0 2"': 'range="0 0.05"'}))
    assert result.outcome == "failed"


def test_a_knob_that_is_half_a_turn_round_is_not_taken_to_be_off(table):
    result = run("Turn off the stove", **table("stove", {'range="0 2"': 'range="0 4" ref="3.14"'}))
    assert (result.outcome, result.actions) == ("complete", 2), result.reason
    assert abs(result.world[0].joints["knob"]) < 0.15
