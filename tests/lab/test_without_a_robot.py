"""`doctor`, `observe`, `plan` and dry runs on a cell whose devices are stored frames or stand-ins."""

import json
import math
import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import planproof
from planproof import events
from planproof.cli import main
from planproof.lab import host
from planproof.lab.coverage import out_of_reach, uncovered
from planproof.perception.calibration.stored import Calibration, save_calibration
from planproof.perception.frame import Frame, load_frame
from planproof.perception.workspace import Area, Workspace
from planproof.robot.arm import Pose
from planproof.robot.franka import realtime
from planproof.robot.model.fr3 import CAMERA_IN_HAND

TASK = "Put the red cube in the pink tray"
CAMERA = """
import numpy as np
from dataclasses import replace
from pathlib import Path
from planproof.perception.frame import load_frame

class Live:
    def grab(self):
        frame = load_frame(Path("frames"))
        noise = np.random.default_rng().normal(0, 1e-5, frame.depth.shape)
        return replace(frame, depth=frame.depth * (1 + noise), camera_to_base=np.eye(4))

class Frozen:
    def grab(self):
        return load_frame(Path("frames"))

class Raw:
    def grab(self):
        frame = load_frame(Path("frames"))
        return replace(frame, depth=(frame.depth * 1000).astype(np.uint16))
"""


@pytest.fixture
def cli(scene_file, tmp_path, monkeypatch, capsys):
    """In a folder with `frames`, of a tray and a cube, and cameras that show it."""

    def call(*arguments):
        status = main([*arguments, "--json"])
        out, err = capsys.readouterr()
        return status, json.loads(out), err

    monkeypatch.chdir(tmp_path)
    Path("cameras.py").write_text(CAMERA)
    scene_file(("pink tray", 0.5, -0.2), ("red cube", 0.45, 0.1))
    assert call("observe", "--scene", "scene.json", "--save", "frames")[0] == 0
    return call


def fix_camera(more="", drop=0.0):
    Path("planproof.toml").write_text(f'[camera]\nsource = "cameras.py:Live"\nmount = "fixed"\n{more}')
    pose = load_frame(Path("frames")).camera_to_base
    pose[2, 3] -= drop
    save_calibration(Calibration("fixed", pose), "calibration.json")


def checks(report):
    return {check["name"]: check for check in report["checks"]}


def test_saving_overwrites_nothing(cli):
    before = Path("frames/depth.png").read_bytes()
    status, result, _ = cli("observe", "--save", "frames")
    assert (status, result["error"], Path("frames/depth.png").read_bytes()) == (2, "bad-option", before)


def test_a_fixed_camera_needs_no_robot(cli):
    fix_camera()
    status, seen, _ = cli("observe", "--cell", "planproof.toml")
    cube = next(each for each in seen["objects"] if each["category"] == "cube")
    assert (status, seen["calibrated"]) == (0, True)
    assert math.dist(cube["position"], (0.45, 0.1, 0.02)) < 0.005


def test_an_uncalibrated_camera_can_be_looked_through_but_not_planned_on(cli):
    status, seen, said = cli("observe", "--camera", "cameras.py:Live")
    found = {each["category"]: each["position"] for each in seen["objects"]}
    assert (status, seen["calibrated"], "pose is a guess" in said) == (0, False, True)
    assert np.subtract(found["cube"], found["tray"])[:2] == pytest.approx((-0.05, 0.3), abs=0.01)
    for command in ("plan", TASK), ("run", TASK, "--dry-run"):
        assert cli(*command, "--camera", "cameras.py:Live")[1]["error"] == "no-calibration"


def test_a_dry_run_on_stored_frames_lists_each_motion(cli):
    status, result, _ = cli("run", TASK, "--camera", "frames", "--dry-run", "--out", "dry")
    assert (status, result["outcome"], result["actions"], "world" in result) == (0, "planned", 0, False)
    grasp, place = (step["motions"] for step in result["motions"])
    closing = [each["kind"] for each in grasp].index("close")
    assert math.dist(grasp[closing - 1]["position"], (0.45, 0.1, 0.02)) < 0.01
    assert grasp[closing]["width"] == pytest.approx(0.04, abs=0.004)
    opening = [each["kind"] for each in place].index("open")
    assert math.dist(place[opening - 1]["position"][:2], (0.5, -0.2)) < 0.1
    assert "not carried out" in Path("dry/report.html").read_text()
    assert cli("run", "--replay", "dry")[0] == 2


def test_a_look_pose_out_of_reach_is_an_error(cli):
    Path("planproof.toml").write_text("[[looks]]\nposition = [0.7, 0.38, 1.2]")
    status, _, said = cli("run", TASK, "--camera", "frames", "--dry-run")
    assert (status, "cannot reach" in said) == (2, True)


def test_a_dry_run_in_the_simulator_moves_no_object(cli):
    status, result, _ = cli("run", TASK, "--scene", "scene.json", "--dry-run")
    assert (status, len(result["motions"])) == (0, 2)
    assert result["world"][1]["position"] == pytest.approx([0.45, 0.1, 0.02], abs=0.001)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--robot", "franka"], "no robot address is given"),
        (["--camera", "frames"], "only on the simulated camera"),
        (["--robot", "franka", "--camera", "sim"], "simulator's camera"),
        (["--robot", "franka", "--disturb", "slip"], "--disturb is only for the simulator"),
        (["--cell", "nowhere.toml"], "nowhere.toml"),
    ],
)
def test_what_cannot_be_combined_is_refused(cli, options, said):
    status, _, err = cli("run", TASK, "--yes", *options)
    assert (status, said in err, Path("runs").exists()) == (2, True, False)


def test_a_cells_file_that_is_not_named_leaves_the_simulator_alone(cli):
    Path("planproof.toml").write_text("[work_area]\ny = [-0.38, 0.0]")
    assert cli("run", TASK, "--scene", "scene.json", "--dry-run")[1]["outcome"] == "planned"
    assert cli("run", TASK, "--scene", "scene.json", "--dry-run", "--cell", ".")[1]["outcome"] == "abstained"


def test_a_camera_of_ones_own_is_held_to_fresh_metres(cli):
    from planproof.environments.arm import devices

    with devices.sensor_of(devices.described(camera="cameras.py:Frozen")) as sensor:
        sensor.grab()
        with pytest.raises(planproof.InputError, match="stale"):
            sensor.grab()
    assert "in metres" in cli("observe", "--camera", "cameras.py:Raw")[2]


def test_doctor_says_how_to_mend_each_failure(cli, chat_server):
    fix_camera(f'[model]\nurl = "{chat_server("", models=[]).url}"', drop=0.05)
    status, report, _ = cli("doctor")
    found = checks(report)
    assert (status, report["ready"], found["camera"]["status"]) == (1, False, "ok")
    assert {found[name]["status"] for name in ("table", "model")} == {"failed"}
    assert found["robot"]["status"] in ("failed", "skipped")
    assert all(check["fix"] for check in report["checks"] if check["status"] == "failed")


def test_doctor_refuses_a_mistyped_file(cli):
    Path("planproof.toml").write_text("[camera]\nmout = 'fixed'")
    status, _, said = cli("doctor")
    assert (status, "did you mean 'mount'?" in said) == (2, True)


@pytest.mark.parametrize(
    ("flag", "kernel", "insisted", "status"),
    [
        ("1", "#1 SMP", True, "ok"),
        (None, "#1 SMP PREEMPT_RT Debian 6.12.9-1", True, "ok"),
        ("0", "#1 SMP PREEMPT_DYNAMIC", True, "failed"),
        (None, "#1 SMP", False, "warning"),
    ],
)
def test_the_real_time_kernel(tmp_path, monkeypatch, flag, kernel, insisted, status):
    monkeypatch.setattr("platform.version", lambda: kernel)
    monkeypatch.setattr(realtime, "REALTIME_FLAG", tmp_path / "realtime")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    if flag:
        realtime.REALTIME_FLAG.write_text(f"{flag}\n")
    assert host.realtime(insisted).status == status


def test_uncovered_parts_are_found_and_a_second_view_covers_them():
    down = np.array([[0, -1, 0, 0.5], [-1, 0, 0, 0.2], [0, 0, -1, 0.57], [0, 0, 0, 1]], float)
    # At the height of a can's top it shows 25 cm to each side.
    left = Frame(np.zeros((100, 100, 3), np.uint8), np.ones((100, 100)), 100, 100, 50, 50, down)
    share, (part,) = uncovered([left], Workspace())
    assert (*part.x, *part.y) == pytest.approx((0.3, 0.7, -0.38, -0.05), abs=0.011)
    assert share == pytest.approx(0.33 / 0.76, abs=0.02)
    right = replace(left, camera_to_base=down - np.outer([0, 0.4, 0, 0], [0, 0, 0, 1]))
    assert uncovered([left, right], Workspace()) == (0, [])


@pytest.mark.parametrize(
    ("cell", "status", "said"),
    [
        ("", "ok", "no part of the table is blind"),
        ("[table]\ny = [-0.9, 0.9]\nx = [0.2, 1.4]", "warning", "blind spots"),
        ("[[looks]]\nposition = [0.41, 0, 0.45]", "warning", "of the work area is in no view"),
    ],
)
def test_doctor_says_what_the_looks_leave_blind_with_the_colour_lens(cli, cell, status, said):
    hand = np.eye(4)
    hand[:3, :3] = Rotation.from_euler("z", -np.pi / 4).as_matrix()
    save_calibration(Calibration("wrist", hand @ CAMERA_IN_HAND), "calibration.json")
    Path("planproof.toml").write_text(f'[camera]\nsource = "frames"\nmount = "wrist"\n{cell}')
    (view,) = [check for check in planproof.doctor() if check.name == "view"]
    assert (view.status, said in view.message) == (status, True), view


def test_what_is_out_of_reach_is_found():
    look, too_high = Pose((0.4, 0, 0.5)), Pose((0.7, 0, 1.0))
    assert out_of_reach([too_high, look], Workspace()) == ([too_high], [])
    _, places = out_of_reach([look], Workspace(work_area=Area((0.35, 0.92), (-0.2, 0.2))))
    assert {x for x, _, _ in places} == {0.92}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_waits_for_it(cli, number):
    heard, before = [], signal.getsignal(number)

    def interrupt(event):
        if isinstance(event, events.Acted | events.Finished):
            signal.raise_signal(number)

    with pytest.raises(planproof.Interrupted) as caught:
        planproof.run(TASK, scene="scene.json", out="run", listeners=[interrupt, heard.append])
    assert [type(event) for event in heard[-2:]] == [events.Acted, events.Finished]
    result = caught.value.result
    assert (caught.value.status, result.holding, result.report.exists()) == (128 + number, "red_cube_1", True)
    assert signal.getsignal(number) == before
