"""The fit and its refusals, on rendered boards."""

from dataclasses import replace

import numpy as np
import pytest

from planproof.perception.calibration.board import Board
from planproof.perception.calibration.solving import solve

MOUNTS = ["wrist", "fixed"]


def assert_recovered(rendered, outcome, rig):
    assert outcome.refusal is None
    millimetres, degrees = rendered.error(outcome.calibration.pose, rig.camera)
    assert millimetres < 2 and degrees < 0.5
    return millimetres, degrees


def refusal(views, mount="wrist"):
    outcome = solve(views, mount, Board())
    assert outcome.calibration is None
    return outcome.refusal


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("mount", MOUNTS)
def test_a_known_pose_is_recovered_within_2_mm_and_half_a_degree(rendered, mount, seed, record_property):
    rig = rendered.Rig.of(mount, seed)
    outcome = solve(rig.views(), mount, Board())
    millimetres, degrees = assert_recovered(rendered, outcome, rig)
    record_property("error", f"{millimetres:.2f} mm {degrees:.3f} degrees")
    assert millimetres < 3 * outcome.uncertainty[0] and not outcome.dropped
    assert 0.2 < outcome.held_out.millimetres < 1, "the residual shows the arm's noise"


def test_the_boards_height_is_measured(rendered):
    outcome = solve(rendered.Rig.of("wrist", table=-0.03).views(), "wrist", Board())
    assert outcome.board_height == pytest.approx(-0.03, abs=0.001) and outcome.board_tilt < 0.2


def test_views_that_repeat_or_show_no_board_do_not_count(rendered):
    rig = rendered.Rig.of("wrist")
    *views, last = rig.views(rig.guided(8))
    dark = replace(last, frame=replace(last.frame, color=np.zeros_like(last.frame.color)))
    outcome = solve([*views, dark, replace(views[2], name="again")], "wrist", Board())
    assert outcome.refusal.kind == "too-few-views" and "7 of the views" in outcome.refusal.message
    assert "not in the picture" in outcome.dropped["view-08"] and "view-03" in outcome.dropped["again"]


@pytest.mark.parametrize("mount", MOUNTS)
@pytest.mark.parametrize(
    ("degrees", "kind"), [((3, 3, 3), "too-little-rotation"), ((1, 1, 60), "single-axis")]
)
def test_the_hand_must_turn_about_two_axes(rendered, mount, degrees, kind):
    rig = rendered.Rig.of(mount)
    assert refusal(rig.views(rig.guided(9, degrees)), mount).kind == kind


@pytest.mark.parametrize(("mount", "claimed"), [MOUNTS, MOUNTS[::-1]])
def test_the_wrong_mount_is_named(rendered, mount, claimed):
    finding = refusal(rendered.Rig.of(mount).views(), claimed)
    assert finding.kind == "wrong-mount" and f'mount = "{mount}"' in finding.fix


@pytest.mark.parametrize(("mount", "scale"), [("wrist", 0.97), ("fixed", 0.97), ("wrist", 1.41)])
def test_a_print_of_another_size_is_measured(rendered, mount, scale):
    rig = rendered.Rig.of(mount, scale=scale)
    outcome = solve(views := rig.views(), mount, Board())
    assert outcome.refusal.kind == "wrong-scale"
    assert (outcome.square_by_motion, outcome.square_by_depth) == pytest.approx([30 * scale] * 2, rel=0.005)
    assert_recovered(rendered, solve(views, mount, Board(30 * scale)), rig)


def test_a_print_that_is_nearly_right_is_corrected(rendered):
    rig = rendered.Rig.of("wrist", scale=0.993)
    outcome = solve(rig.views(), "wrist", Board())
    assert_recovered(rendered, outcome, rig)
    assert "a square was taken as 29." in outcome.notes[0]


def test_wrong_depth_is_not_blamed_on_the_print(rendered):
    rig = rendered.Rig.of("wrist", depth_scale=1.04)
    outcome = solve(rig.views(), "wrist", Board())
    assert_recovered(rendered, outcome, rig)
    assert "depth calibration" in outcome.notes[0]


@pytest.mark.parametrize("mount", MOUNTS)
def test_a_few_wrong_views_are_left_out(rendered, mount):
    rig = rendered.Rig.of(mount)
    views = rig.views()
    for index, slip in (
        (0, rendered.pose((0, 0, 0), (0.01, 0.01, 0))),
        (9, rendered.pose((4, 0, 3), (0, 0, 0))),
    ):
        views[index] = replace(views[index], flange=views[index].flange @ slip)
    outcome = solve(views, mount, Board())
    assert sorted(outcome.dropped) == ["view-01", "view-10"]
    assert_recovered(rendered, outcome, rig)


@pytest.mark.parametrize("mount", MOUNTS)
@pytest.mark.parametrize(("when", "metres"), [(5, 0.02), (8, 0.006)])
def test_a_board_that_slipped_half_way_is_refused(rendered, mount, when, metres):
    rig = rendered.Rig.of(mount)
    views = rig.views(rig.guided(when))
    rig.paper = rig.paper @ rendered.pose((0, 0, 1), (metres, 0, 0))
    assert refusal(views + rig.views(rig.guided(15 - when)), mount).kind in ("poor-fit", "uncertain")


@pytest.mark.parametrize(("millimetres", "kind"), [(1.8, "uncertain"), (8, "poor-fit")])
def test_a_loose_camera_is_refused(rendered, millimetres, kind):
    rig = rendered.Rig.of("wrist")
    views = rig.views(rig.guided(9, (14, 14, 14)))
    loose = [
        replace(view, flange=view.flange @ rendered.shaken(rig.random, millimetres, 0.1)) for view in views
    ]
    assert refusal(loose).kind == kind
