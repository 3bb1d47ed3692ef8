"""The simulated arm and camera."""

import mujoco
import numpy as np
import pytest

from planproof.bench.judge import misplaced
from planproof.robot.arm import MotionRefused, Pose, Reflex
from planproof.robot.sim.scenes import STATES, TASKS
from planproof.robot.sim.simulation import Simulation


@pytest.fixture
def one_cube(scene_file, tabletop):
    return Simulation(scene_file(("red cube", 0.5, 0)), tabletop.categories)


def test_the_flange_is_where_an_fr3_s_is(one_cube):
    model, data = one_cube.world.model, one_cube.world.data
    data.qpos[:7] = (0, -np.pi / 4, 0, -3 * np.pi / 4, 0, np.pi / 2, np.pi / 4)
    mujoco.mj_kinematics(model, data)
    assert data.body("hand").xpos == pytest.approx((0.3069, 0, 0.5903), abs=1e-4)


@pytest.mark.parametrize(("friction", "lifted"), [(1.2, True), (0.001, False)])
def test_a_grasp_holds_by_friction_alone(one_cube, friction, lifted):
    arm, model = one_cube.cell.arm, one_cube.world.model
    model.geom_friction[model.geom_priority > 0, 0] = friction
    arm.move(Pose((0.5, 0, 0.1)))
    arm.move(Pose((0.5, 0, 0.02)), gently=True)
    arm.close()
    arm.move(Pose((0.5, 0, 0.2)))
    assert (one_cube.world.truth()[0].position[2] > 0.19) == lifted


def test_an_object_falls_when_the_fingers_open(one_cube):
    arm = one_cube.cell.arm
    arm.move(Pose((0.5, 0, 0.1)))
    arm.move(Pose((0.5, 0, 0.02)), gently=True)
    arm.close()
    arm.move(Pose((0.5, 0, 0.025)))
    one_cube.world.wait(1)
    arm.open(0.05)
    assert one_cube.world.truth()[0].position[2] == pytest.approx(0.02, abs=0.0005)


def test_contact_stops_the_arm_until_it_recovers(one_cube):
    arm = one_cube.cell.arm
    arm.move(Pose((0.4, 0.2, 0.05)))
    with pytest.raises(Reflex, match="contact"):
        arm.move(Pose((0.4, 0.2, -0.05)), gently=True)
    with pytest.raises(Reflex):
        arm.move(Pose((0.4, 0.2, 0.2)))
    arm.recover()
    arm.move(Pose((0.4, 0.2, 0.2)))
    assert arm.pose().position == pytest.approx((0.4, 0.2, 0.2), abs=0.001)


def test_a_pose_out_of_reach_is_refused_without_motion(one_cube):
    before = one_cube.cell.arm.pose()
    with pytest.raises(MotionRefused):
        one_cube.cell.arm.move(Pose((1.2, 0, 0.2)))
    assert one_cube.cell.arm.pose() == before


def test_the_camera_is_imperfect(one_cube):
    first, second = one_cube.cell.camera.capture(), one_cube.cell.camera.capture()
    valid = (first.depth > 0) & (second.depth > 0)
    assert (first.depth - second.depth)[valid].std() / np.sqrt(2) >= 0.002
    red = first.color[..., 0] > 3 * first.color[..., 1].astype(int)
    assert (first.depth[red] == 0).mean() > 10 * (first.depth[200:300, 100:300] == 0).mean() > 0
    assert len(np.unique(first.color[red], axis=0)) > 100


def test_a_seed_fixes_the_frame_and_changes_the_shades(tabletop, scene_file):
    path = scene_file(("red cube", 0.5, 0))
    frames = [Simulation(path, tabletop.categories, seed=seed).cell.camera.capture() for seed in (1, 1, 2)]
    assert np.array_equal(frames[0].color, frames[1].color)
    assert np.array_equal(frames[0].depth, frames[1].depth)
    assert abs(frames[0].color.mean() - frames[2].color.mean()) > 1


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("scene", TASKS)
def test_built_in_scenes_are_in_the_state_that_they_name(tabletop, scene, state):
    for seed in range(8):
        simulation = Simulation(scene, tabletop.categories, state=state, seed=seed)
        left = len(misplaced(TASKS[scene], simulation.world.truth()))
        assert left == simulation.layout.moves
        assert left in {"initial": range(4, 9), "incomplete": range(1, 8), "complete": [0]}[state]


def test_mujocos_warnings_are_logged_and_leave_no_file(tabletop, tmp_path, monkeypatch, capfd, caplog):
    monkeypatch.chdir(tmp_path)
    world = Simulation("cans", tabletop.categories).world
    world.data.qvel[0] = float("nan")
    with caplog.at_level("INFO", "planproof.mujoco"):
        mujoco.mj_step(world.model, world.data)
    assert "QVEL" in caplog.text
    assert (*capfd.readouterr(), *tmp_path.iterdir()) == ("", "")
