"""`planproof calibrate` as a user runs it."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from planproof.environments.arm.cell_file import load_cell
from planproof.robot.arm import LinkLost, MotionRefused, Pose, Reflex

LIMITS = (2, 0.5)
CALIBRATION = Path("calibration.json")


def stored(folder="calibration-views-1"):
    return len(list(Path(folder).glob("view-*/view.json")))


def raising(error):
    def fault():
        raise error

    return fault


def signalling(number):
    return lambda: os.kill(os.getpid(), number)


@pytest.mark.parametrize("mount", ["wrist", "fixed"])
def test_guided_by_hand_and_again_from_the_views(lab, mount):
    cell = lab(mount)
    run = cell.run(person=[*cell.rig.guided(), "done"])
    assert run.status == 0 and (cell.error() < LIMITS).all() and not cell.arm.visited
    assert (
        "that is enough" in run.err and re.search(r"residual +0\.\d+ px", run.out) and "note" not in run.out
    )
    first = CALIBRATION.read_text()
    again = cell.run("--views", "calibration-views-1", "--json")
    assert again.status == 0 and len(cell.opened) == 1
    assert again.json["calibration"] == json.loads(first) and again.json["calibration"]["serial"] == "0042"
    assert Path(again.json["backup"]).read_text() == first


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("mount", ["wrist", "fixed"])
def test_moving_by_itself(lab, mount, seed, record_property):
    cell = lab(mount, seed=seed)
    start = cell.arm.pose()
    run = cell.run("--move", "--json", *["--yes"] * (seed > 0), person=["y"] * (seed == 0))
    assert run.status == 0 and (cell.error() < LIMITS).all()
    record_property("error", "{:.2f} mm {:.3f} degrees".format(*cell.error()))
    assert len(run.json["used"]) >= 15 and cell.arm.visited[-1] == start
    if seed == 0:
        farthest = max(
            np.linalg.norm(np.subtract(pose.position, start.position)) for pose in cell.arm.visited
        )
        assert f"visit {len(cell.arm.visited)} poses, up to {farthest * 100:.0f} cm" in run.err


@pytest.mark.parametrize(("person", "status"), [(["n"], 1), ([""], 1), ([], 2)])
def test_nothing_moves_without_a_yes(lab, person, status):
    cell = lab()
    assert cell.run("--move", person=person).status == status
    assert not cell.arm.visited and os.listdir() == ["planproof.toml"]


def test_a_yes_holds_only_for_the_pose_that_was_shown(lab):
    cell = lab()
    run = cell.run("--move", person=[lambda: cell.arm.guide(Pose((0.48, 0.1, 0.38))), "y"])
    assert run.status == 2 and "arm-moved" in run.err and not cell.arm.visited


@pytest.mark.parametrize(
    ("mount", "start", "words"),
    [
        ("wrist", Pose((0.35, 0.35, 0.3), lean_left=0.6), "the board is not in the picture"),
        ("wrist", Pose((0.27, 0, 0.4), lean_forward=0.5), "outside the work area"),
        ("fixed", Pose((0.5, 0, 0.3)), "too low"),
    ],
)
def test_a_bad_start_moves_nothing(lab, mount, start, words):
    cell = lab(mount)
    cell.arm.guide(start)
    run = cell.run("--move", "--yes")
    assert run.status == 2 and words in run.err and not cell.arm.visited


def test_a_pose_out_of_reach_is_skipped(lab):
    cell = lab()
    cell.arm.faults[3] = raising(MotionRefused("too far"))
    run = cell.run("--move", "--yes")
    assert run.status == 0 and "skipped: too far" in run.err and (cell.error() < LIMITS).all()


@pytest.mark.parametrize(
    ("fault", "statuses", "words"),
    [
        (raising(Reflex("contact", "a bump")), [1], "contact reflex: a bump"),
        (raising(LinkLost("the link is lost")), [2], "the link is lost"),
        (signalling(signal.SIGINT), [130], "interrupted"),
        (signalling(signal.SIGTERM), [130, 143], "interrupted"),
    ],
)
def test_a_fault_stops_the_arm_and_loses_nothing(lab, fault, statuses, words):
    cell = lab()
    CALIBRATION.write_text("the old one")
    cell.arm.faults[3] = fault
    run = cell.run("--move", "--yes")
    assert (
        run.status in statuses and words in run.out + run.err and "calibration-views-1" in run.out + run.err
    )
    assert (len(cell.arm.visited), stored(), cell.arm.stops) == (3, 3, 1)
    assert CALIBRATION.read_text() == "the old one"


def test_a_refusal_keeps_the_old_calibration_and_more_views_mend_it(lab):
    cell = lab(table=-0.04)
    CALIBRATION.write_text("the old one")
    run = cell.run(person=cell.rig.guided(6))
    assert run.status == 1 and "too-few-views" in run.out and CALIBRATION.read_text() == "the old one"
    assert cell.run(person=cell.rig.guided(1)).status == 1
    assert (stored(), stored("calibration-views-2")) == (6, 1)
    run = cell.run("--add", "calibration-views-1", person=cell.rig.guided(9))
    assert run.status == 0 and stored() == 15 and (cell.error() < LIMITS).all()
    assert "correct height under [table]" in run.out
    assert Path("calibration.json.1.bak").read_text() == "the old one"


def test_a_wrong_square_is_mended_without_the_robot(lab):
    cell = lab(scale=0.94)
    run = cell.run("--square", "29.5", "--json", person=cell.rig.guided(12))
    assert (run.status, run.json["outcome"], run.json["findings"][0]["code"]) == (1, "refused", "wrong-scale")
    assert "should be 29.5 mm" in cell.run("--views", run.json["views"]).out and not CALIBRATION.exists()
    assert cell.run("--views", run.json["views"], "--square", "28.2").status == 0
    assert (cell.error() < LIMITS).all()


def test_a_useless_view_is_reported_at_once(lab, rendered):
    cell = lab()
    good, shaky = cell.rig.guided(2)

    def shake():
        cell.arm.flange = lambda: shaky @ rendered.shaken(cell.rig.random, 5, 1)

    run = cell.run(person=[good, good, Pose((0.35, 0.35, 0.3), lean_left=0.6), "what?"])
    assert "where it was for view-01" in run.err and "not in the picture" in run.err and stored() == 1
    shake()
    assert "not taken: the arm moved" in cell.run(person=[""]).err


def test_views_of_two_cameras_are_not_mixed(lab):
    cell = lab()
    cell.run(person=cell.rig.guided(1))
    cell.rig.serial = "0043"
    run = cell.run("--add", "calibration-views-1", person=cell.rig.guided(1))
    assert run.status == 2 and "from the camera 0042" in run.err and stored() == 1
    Path("other.toml").write_text('[camera]\nserial = "0043"\n')
    assert "from the camera 0042" in cell.run("--views", "calibration-views-1", "--cell", "other.toml").err


def test_a_recording_cannot_calibrate(lab):
    cell = lab()
    cell.rig.is_live = False
    run = cell.run("--move", "--yes", "--camera", "a.db3", "--robot", "127.0.0.1", "--json")
    assert (run.status, run.json["error"], cell.arm.visited) == (2, "not-live", [])
    assert (cell.opened[0].camera.source, cell.opened[0].arm.address) == ("a.db3", "127.0.0.1")


def test_a_missing_extra_is_named_before_the_robot_is_called(lab, monkeypatch):
    cell = lab()
    monkeypatch.setitem(sys.modules, "cv2", None)
    run = cell.run("--move", "--yes")
    assert run.status == 2 and ".[realsense]" in run.err and not cell.opened


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--square 0.03", "in millimetres"),
        ("--square nan", "in millimetres"),
        ("--views nowhere", "no such folder"),
        ("--add .", "no views here"),
        ("--views . --move", "not allowed with"),
        ("--board board.pdf --square 25", "--square has no use with --board"),
        ("--board board.png", "PDF"),
        ("--robot sim", "cannot be part of a real cell"),
    ],
)
def test_bad_options(lab, words, complaint):
    cell = lab()
    run = cell.run(*words.split())
    assert run.status == 2 and complaint in run.err and not cell.opened and os.listdir() == ["planproof.toml"]


def test_taught_looks_can_be_appended_to_the_cells_file(lab):
    cell = lab()
    looks = [Pose((0.4, 0.2, 0.5), 0.3, 0.1, -0.2), Pose((0.45, -0.2, 0.5), lean_left=0.25)]
    run = cell.run("--teach", person=[looks[0], Pose((0.3, 0.5, 0.4)), looks[1], "done"])
    assert run.status == 0 and "outside the work area" in run.err and not cell.arm.visited
    with Path("planproof.toml").open("a") as file:
        file.write(run.out)
    for read, taught in zip(load_cell().looks, looks, strict=True):
        assert (*read.position, *read.angles) == pytest.approx((*taught.position, *taught.angles), abs=0.002)


def test_teaching_ends_with_what_was_taught(lab):
    look = Pose((0.4, 0.2, 0.5))
    assert len(lab("fixed").run("--teach", "--json", person=[look, look]).json["looks"]) == 1
    assert lab().run("--teach").status == 1
    run = lab().run("--teach", "--json", person=[look, raising(KeyboardInterrupt())])
    assert run.status == 130 and len(run.json["looks"]) == 1
