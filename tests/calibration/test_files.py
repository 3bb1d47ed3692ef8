"""The printed board, calibration.json, stored views and camera.json."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from planproof.cli import main
from planproof.perception.calibration.board import page
from planproof.perception.calibration.stored import Calibration, Residuals, load_calibration, save_calibration
from planproof.perception.calibration.views import CalibrationView, load_views, next_name, save_view
from planproof.perception.frame import Frame, load_frame, save_frame
from planproof.perception.transforms import from_vector
from planproof.verifier import InputError

POSE = from_vector(np.array([0.1, 0, 0.8, 0.05, -0.04, 0.06]))
CALIBRATION = Calibration("wrist", POSE, "0042", Residuals(0.5, 0.4, 0.1), 15, "2026-01-02")
FRAME = Frame(np.zeros((4, 6, 3), np.uint8), np.full((4, 6), 0.5), 5, 5, 3, 2, POSE)
BAD_POSES = [
    (POSE.T, "translation in the last column"),
    (POSE * [1, -1, 1, 1], "mirrors"),
    (POSE + np.outer([50, 0, 0, 0], [0, 0, 0, 1]), "in metres"),
    (POSE * [2, 2, 2, 1], "must have a rotation"),
    (POSE * np.nan, "must hold numbers"),
    (POSE[:3], "4x4"),
]


def change(path, **entries):
    path.write_text(json.dumps(json.loads(path.read_text()) | entries))
    return path


@pytest.fixture
def file(tmp_path):
    save_calibration(CALIBRATION, tmp_path / "calibration.json")
    return tmp_path / "calibration.json"


def test_the_board_prints_at_true_scale_on_a4_and_letter(rendered, tmp_path):
    assert main(["calibrate", "--board", str(tmp_path / "board.pdf")]) == 0
    document, ink = (tmp_path / "board.pdf").read_bytes(), ~np.asarray(page())
    size = np.array(re.search(rb"MediaBox \[ 0 0 (\S+) (\S+)", document).groups(), float) / 72 * 25.4
    assert size[0] <= 279.4 and size[1] <= 210.01 and b"/Width %d" % ink.shape[1] in document
    dot = size[0] / ink.shape[1]
    assert size[1] / ink.shape[0] == pytest.approx(dot)
    rows = np.flatnonzero(ink.any(axis=1))
    pattern, ruler, *_ = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    assert (len(pattern) * dot, ink[pattern].any(axis=0).sum() * dot) == pytest.approx((150, 240), abs=0.05)
    assert ink[ruler].any(axis=0).sum() * dot == pytest.approx(240, abs=0.3)


def test_a_calibration_comes_back_and_no_backup_is_overwritten(file):
    assert load_calibration(file).to_json() | {"pose": 0} == CALIBRATION.to_json() | {"pose": 0}
    assert load_calibration(file).pose == pytest.approx(POSE, abs=1e-6)
    backups = [save_calibration(replace(CALIBRATION, views=views), file) for views in (16, 17)]
    assert [load_calibration(each).views for each in (*backups, file)] == [15, 16, 17]


def test_a_failed_write_leaves_the_old_calibration(file, monkeypatch):
    def full(descriptor):
        raise OSError("no space left")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="no space"):
        save_calibration(replace(CALIBRATION, views=99), file)
    assert load_calibration(file).views == 15 and not list(file.parent.glob(".*"))


def test_a_calibration_from_elsewhere_needs_only_mount_and_pose(file):
    file.write_text(json.dumps({"mount": "fixed", "pose": POSE.round(3).tolist()}), encoding="utf-8-sig")
    pose = load_calibration(file).pose
    assert pose == pytest.approx(POSE, abs=1e-3) and np.linalg.det(pose) == pytest.approx(1)


@pytest.mark.parametrize(("pose", "words"), BAD_POSES)
def test_a_wrong_pose_is_named_in_either_file(file, tmp_path, pose, words):
    with pytest.raises(InputError, match=words):
        load_calibration(change(file, pose=pose.tolist()))
    save_frame(replace(FRAME, camera_to_base=pose), tmp_path)
    with pytest.raises(InputError, match=words):
        load_frame(tmp_path)


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"mout": "wrist"}, "did you mean 'mount'"),
        ({"mount": "hand"}, '"wrist" or "fixed"'),
        ({"serial": 42}, "in quotes"),
        ({"format": 2}, "reads format 1"),
        ({"residuals": {"pixels": 1}}, "a number for each"),
    ],
)
def test_a_wrong_entry_is_named(file, entries, words):
    with pytest.raises(InputError, match=words):
        load_calibration(change(file, **entries))


@pytest.mark.parametrize(
    ("entries", "words"), [({"depth_scale": 1000}, "metres for each"), ({"fx": True}, "number")]
)
def test_a_camera_file_in_other_conventions_is_not_misread(tmp_path, entries, words):
    save_frame(FRAME, tmp_path)
    change(tmp_path / "camera.json", **entries)
    with pytest.raises(InputError, match=words):
        load_frame(tmp_path)


def test_depth_that_a_file_cannot_hold_is_saved_as_unknown(tmp_path):
    depth = np.tile([np.nan, np.inf, -1, 70, 0, 0.5], (4, 1))
    save_frame(replace(FRAME, depth=depth, fx=np.float32(5)), tmp_path)
    assert load_frame(tmp_path).depth[0] == pytest.approx([0, 0, 0, 0, 0, 0.5])


def test_a_half_written_view_is_passed_over_and_a_broken_one_is_named(tmp_path):
    save_view(CalibrationView("view-01", FRAME, POSE), tmp_path)
    save_frame(FRAME, tmp_path / "view-02")
    assert [view.name for view in load_views(tmp_path)] == ["view-01"] and next_name(tmp_path) == "view-03"
    change(tmp_path / "view-01" / "view.json", flange=None)
    with pytest.raises(InputError, match=r"view-01.view\.json: flange must be"):
        load_views(tmp_path)
