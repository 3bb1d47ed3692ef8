"""Scene objects from MJCF files. The models here are written by the tests."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from planproof.robot.sim.recording import MotionRecording
from planproof.robot.sim.scan import read_scan
from planproof.robot.sim.simulation import Simulation
from planproof.verifier import InputError

BRICK = '<geom type="box" size="0.04 0.02 0.015" pos="0.1 0 0.3" rgba="0.1 0.2 0.9 1"/>'


def write_model(path, body=BRICK, assets=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<mujoco><asset>{assets}</asset><worldbody><body>{body}</body></worldbody></mujoco>")
    return path


def write_cup(path):
    """One mesh, whose convex hull is shut."""
    profile = [(0, 0), (0.05, 0), (0.05, 0.05), (0.046, 0.05), (0.046, 0.004), (0, 0.004)]
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    vertices = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    faces = []
    for ring in range(len(profile) - 1):
        for step in range(24):
            a, b = 24 * ring + step, 24 * ring + (step + 1) % 24
            faces += [(a, b, b + 24), (a, b + 24, a + 24)]
    numbers = [" ".join(map(str, np.ravel(each))) for each in (vertices, faces)]
    mesh = '<mesh name="cup" vertex="{}" face="{}"/>'.format(*numbers)
    return write_model(path, '<geom type="mesh" mesh="cup" mass="0.2" rgba="0.8 0.1 0.1 1"/>', mesh)


@pytest.fixture
def simulate(tmp_path, tabletop):
    def start(*objects):
        scene = tmp_path / "scenes" / "scene.json"
        scene.parent.mkdir(exist_ok=True)
        scene.write_text(json.dumps({"objects": objects}))
        return Simulation(scene, tabletop.categories)

    return start


def test_a_model_rests_where_it_is_put_and_is_drawn_there(opengl, simulate, tmp_path):
    write_model(tmp_path / "things" / "brick.xml")
    simulation = simulate({"model": "../things/brick.xml", "position": [0.5, 0.1], "yaw": np.pi / 2})
    (brick,) = simulation.world.truth()
    assert brick.position == pytest.approx((0.5, 0.1, 0.015), abs=0.001)
    assert brick.to_json()["model"].endswith("brick.xml")
    frame = simulation.cell.camera.capture()
    rows, columns = np.nonzero(
        (frame.color[..., 2] > 2 * frame.color[..., 0].astype(int)) & (frame.depth > 0)
    )
    points = frame.unproject(columns, rows, frame.depth[rows, columns])
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    assert [*low[:2], *high] == pytest.approx([0.48, 0.06, 0.52, 0.14, 0.03], abs=0.006)
    assert not (frame.primitive or simulation.cell.primitive)


def test_what_is_put_in_a_hollow_mesh_reaches_its_floor(opengl, simulate, tmp_path):
    write_cup(tmp_path / "scenes" / "cup.xml")
    simulation = simulate(
        {"model": "cup.xml", "position": [0.5, 0]}, {"category": "cube", "color": "blue", "on": 0}
    )
    assert simulation.world.truth()[1].position[2] == pytest.approx(0.024, abs=0.003)
    assert simulation.world.model.body("prop0").mass == pytest.approx(0.2)
    (shape,) = MotionRecording(simulation.world).to_json()["bodies"][-2]["shapes"]
    assert shape["type"] == "mesh" and len(shape["triangles"]) % 9 == 0 < len(shape["triangles"])


def test_a_solid_model_keeps_its_own_geoms(tmp_path):
    assert read_scan(write_model(tmp_path / "brick.xml")).shell == ()


def test_one_file_may_be_used_twice_but_not_in_one_place(opengl, simulate, tmp_path):
    write_model(tmp_path / "scenes" / "brick.xml")
    first = {"model": "brick.xml", "position": [0.5, 0]}
    assert len(simulate(first, first | {"position": [0.5, 0.1]}).world.truth()) == 2
    with pytest.raises(InputError, match=r"object 1 \(brick\) overlaps object 0"):
        simulate(first, first | {"position": [0.51, 0]})


@pytest.mark.parametrize(
    ("body", "assets", "cause"),
    [
        (None, "", "no such file"),
        ("<geom", "", "XML"),
        ('<geom type="mesh" mesh="m"/>', '<mesh name="m" file="gone.obj"/>', "gone.obj"),
        (f"{BRICK}<body>{BRICK}</body>", "", "2 bodies"),
        (f'<joint type="hinge"/>{BRICK}', "", "not free"),
        ('<geom size="40"/>', "", "in metres"),
        ('<geom size="0.02" contype="0" conaffinity="0"/>', "", "collides"),
        ('<geom size="0.02" group="3"/>', "", "no camera"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_with_its_cause(simulate, tmp_path, body, assets, cause):
    if body:
        write_model(tmp_path / "scenes" / "thing.xml", body, assets)
    with pytest.raises(InputError, match=rf"thing\.xml.*{cause}"):
        simulate({"model": "thing.xml", "position": [0.5, 0]})


def test_with_no_opengl_the_command_says_what_to_install(tmp_path):
    write_model(tmp_path / "brick.xml")
    (tmp_path / "scene.json").write_text('{"objects": [{"model": "brick.xml", "position": [0.5, 0]}]}')
    command = [sys.executable, "-m", "planproof", "observe", "--scene", "scene.json"]
    environment = os.environ | {"MUJOCO_GL": "disable"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "apt install libegl1" in done.stderr and "Traceback" not in done.stderr
