"""A robot of one's own: the manual's arm with six joints, and the ways to get a class wrong."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import pytest

from planproof import InputError, Pose, Reflex, doctor, observe, run
from planproof.cli import main
from planproof.environments.arm.devices import described
from planproof.perception.workspace import Hand
from planproof.robot.model.arm_model import described_model
from planproof.robot.model.kinematics import Kinematics

EXAMPLE = Path(__file__).parents[2] / "docs/examples/six-joints"
SPEC = f"{EXAMPLE / 'arm.py'}:SixJoints"
TASK = "Put the red cube in the tray"


class Arm(runpy.run_path(str(EXAMPLE / "arm.py"))["SixJoints"]):
    description = EXAMPLE / "cell.xml"

    def place(self, name):
        return self.data.body(name).xpos


def variant(**changes):
    return type("Mine", (Arm,), changes)()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_example_carries_out_an_instruction_with_a_report(tmp_path):
    arm = Arm()
    instruction = "First put the red cube in the tray, then put the can behind the blue cube"
    result = run(instruction, robot=arm, detector="built-in", out=tmp_path / "run")
    assert (result.outcome, result.robot) == ("complete", "simulated six-joint arm"), result.reason
    assert np.abs(arm.place("red_cube") - arm.place("green_tray"))[:2].max() < 0.09
    x, y, _ = arm.place("yellow_can") - arm.place("blue_cube")
    assert abs(y) < 0.02 < x < 0.12
    assert "six-joint" in result.report.read_text()


def test_the_check_passes_the_example(capsys):
    assert main(["doctor", "--robot", SPEC, "--move", "--json"]) == 0
    checks = {each["name"]: each["status"] for each in json.loads(capsys.readouterr().out)["checks"]}
    assert checks == dict.fromkeys(checks, "ok") | {"model": "skipped"}
    assert {"motion", "fingers", "table", "view"} <= checks.keys()


def tilted_camera():
    (camera,) = Arm.cameras
    turn = np.array([[1, 0, 0, 0], [0, 0.9976, -0.0698, 0], [0, 0.0698, 0.9976, 0], [0, 0, 0, 1]])
    return [replace(camera, pose=camera.pose @ turn)]


@pytest.mark.parametrize(
    ("changes", "name", "message"),
    [
        ({"description": "none.urdf"}, "class", "no file"),
        ({"flange": "tool0"}, "class", "no link or site called 'tool0'"),
        ({"flange": "wrist_1"}, "class", "4 joints"),
        ({"ready": (0, 0, 90, 0, -90, 0)}, "class", "elbow at 90"),
        ({"ready": (0,) * 7}, "class", "ready has 7 numbers"),
        ({"ready": (0,) * 6}, "class", "does not point down"),
        ({"speed": 50}, "class", "a share"),
        ({"looks": [Pose((0.4, 0, 0.1))]}, "class", "look 1"),
        ({"joints": lambda self: np.degrees(self.data.qpos[:6])}, "arm", "outside"),
        ({"joints": lambda self: self.data.qpos[:8]}, "arm", "a number for each"),
        ({"opening": lambda self: 80}, "arm", "opens to 0.08"),
        ({"connect": lambda self: 1 / 0}, "arm", "ZeroDivisionError"),
        (
            {"capture": lambda self, _: (np.zeros((4, 4, 3), np.uint8), np.full((4, 4), 700))},
            "cameras",
            "metres",
        ),
        ({"capture": lambda self, _: np.zeros((4, 4, 3))}, "cameras", "a pair"),
        ({"follow": lambda self, trajectory: None}, "motion", "from its target"),
        ({"close": lambda self: None}, "fingers", "closed on nothing"),
        ({"cameras": tilted_camera()}, "table", "slope"),
    ],
)
def test_the_check_names_what_is_wrong(changes, name, message):
    failed = [each for each in doctor(robot=variant(**changes), move=True) if each.status == "failed"]
    assert [each.name for each in failed] == [name]
    assert message in failed[0].message


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        (object(), "derive from planproof.Robot"),
        ("none.py:Arm", "FileNotFoundError"),
        ("arm.py", "names no class"),
    ],
)
def test_what_is_no_robot_is_refused(robot, message):
    with pytest.raises(InputError, match=message):
        run(TASK, robot=robot)


def test_an_arm_that_is_not_simulated_moves_only_with_consent():
    moved, closed = [], []
    arm = variant(
        is_simulated=False, follow=lambda self, t: moved.append(t), disconnect=lambda self: closed.append(1)
    )
    result = run(TASK, robot=arm, detector="built-in", ask=lambda question: False)
    assert (result.outcome, moved, closed) == ("abstained", [], [1])
    assert doctor(robot=arm, move=True, ask=lambda question: False)[4].status == "failed"
    assert not moved


def test_a_dry_run_and_a_look_leave_it_where_it_is():
    arm = variant(
        ready=(-0.37, -0.42, 1.3, 0.69, -np.pi / 2, -0.37), follow=lambda self, _: pytest.fail("it moved")
    )
    result = run(TASK, robot=arm, detector="built-in", dry_run=True)
    assert (result.outcome, len(result.motions)) == ("planned", 2), result.reason
    assert len(observe(robot=arm, detector="built-in").scene.objects) == 4


def test_a_reflex_is_recovered_from_and_any_other_error_stops_the_arm():
    calls = []

    def follow(self, trajectory):
        calls.append("follow")
        if len(calls) == 1:
            raise Reflex("contact", "a knock")
        raise OSError("the cable is out")

    arm = variant(
        follow=follow, recover=lambda self: calls.append("recover"), stop=lambda self: calls.append("stop")
    )
    with pytest.raises(InputError, match=r"follow\(\) raised OSError: the cable is out"):
        run(TASK, robot=arm, detector="built-in")
    assert calls == ["follow", "recover", "follow", "stop"]


def test_a_cells_file_adds_to_the_class(tmp_path):
    (tmp_path / "planproof.toml").write_text(
        "[robot]\nspeed = 0.2\n[[keep_out]]\nx = [0.7, 0.8]\ny = [0, 0.1]\nz = [0, 0.3]\n"
    )
    file = described(None, SPEC)
    assert (file.arm.speed, len(file.workspace.keep_out), file.workspace.hand) == (0.2, 1, Arm.workspace.hand)


def test_a_urdf_with_a_ros_packages_meshes_gives_the_same_arm(tmp_path):
    chain = [("0 0 0.16", "0 0 1"), ("0 0.14 0", "0 1 0"), ("0 -0.13 0.42", "0 1 0")]
    chain += [("0 0 0.39", "0 1 0"), ("0 0.13 0", "0 0 1"), ("0 0 0.1", "0 1 0")]
    shape = '<geometry><mesh filename="package://my_arm/meshes/link.obj"/></geometry>'
    parts = ['<link name="link0"/><link name="tool0"/>']
    for index, (origin, axis) in enumerate(chain):
        parts.append(
            f'<link name="link{index + 1}"><collision>{shape}</collision></link>'
            f'<joint name="j{index}" type="continuous">'
            f'<parent link="link{index}"/><child link="link{index + 1}"/>'
            f'<origin xyz="{origin}"/><axis xyz="{axis}"/></joint>'
        )
    parts.append(
        '<joint name="tool" type="fixed"><parent link="link6"/><child link="tool0"/>'
        f'<origin xyz="0 0.1 0" rpy="{-np.pi / 2} {-np.pi / 2} 0"/></joint>'
    )
    for folder in ("urdf", "meshes"):
        (tmp_path / "my_arm" / folder).mkdir(parents=True)
    (tmp_path / "my_arm/meshes/link.obj").write_text(
        "v 0 0 0\nv .02 0 0\nv 0 .02 0\nv 0 0 .02\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    urdf = tmp_path / "my_arm/urdf/arm.urdf"
    urdf.write_text(f'<robot name="arm">{"".join(parts)}</robot>')

    mjcf = mujoco.MjSpec.from_file(str(EXAMPLE / "cell.xml"))
    models = [
        described_model(*each, Hand(), 0.1, 0, Arm.ready, 2) for each in ((urdf, "tool0"), (mjcf, "flange"))
    ]
    joints = np.array([0.3, -0.2, 1.2, 0.4, -1.1, 0.7])
    one, other = (Kinematics(model).flange(joints) for model in models)
    assert one == pytest.approx(other, abs=1e-6)
    assert models[1].compiled.nq == 8, "the things on the table are no part of the arm"
