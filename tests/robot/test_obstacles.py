"""Motion among keep-out boxes and things that were seen, judged by MuJoCo's contacts."""

import json
from dataclasses import replace

import pytest

from planproof import InputError, KeepOut, Pose, Workspace, load_cell
from planproof.bench.judge import is_inside
from planproof.bench.obstacles import ObstacleJudge
from planproof.bench.skills import play
from planproof.domains.category import Category
from planproof.perception.geometry.blocks import Obstacle, Surroundings
from planproof.robot.arm import MotionRefused
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.motion.rehearsal import RehearsalArm
from planproof.robot.safety import SafetyRules
from planproof.robot.sim.simulation import Simulation

LEFT, RIGHT = Pose((0.55, 0.28, 0.15)), Pose((0.55, -0.28, 0.15))
WALL = KeepOut((0.45, 0.75), (-0.02, 0.02), (0, 0.3), "wall")


def rehearsed(start, *boxes, surroundings=None):
    workspace = Workspace(keep_out=boxes)
    inner = RehearsalArm(workspace, start, lambda: None)
    arm = GuardedArm(inner, workspace, SafetyRules())
    arm.avoid(surroundings or Surroundings())
    return arm, inner.motions


def test_the_straight_way_comes_first():
    arm, motions = rehearsed(LEFT)
    arm.travel(RIGHT)
    assert len(motions) == 1


def test_a_line_into_a_keep_out_box_is_refused_before_it_starts():
    arm, motions = rehearsed(LEFT, WALL)
    with pytest.raises(MotionRefused, match="the hand would hit the keep-out box 'wall'"):
        arm.move(RIGHT)
    assert not motions


def test_a_way_round_is_the_same_each_time():
    ways = []
    for _ in range(2):
        arm, motions = rehearsed(LEFT, WALL)
        arm.travel(RIGHT)
        ways.append([motion.pose for motion in motions])
    assert ways[0] == ways[1]
    assert len(ways[0]) > 1
    assert ways[0][-1].position == pytest.approx(RIGHT.position, abs=0.001)


def test_the_links_and_the_load_count_too():
    over_the_forearm = KeepOut((0.1, 0.3), (-0.3, 0.3), (0.55, 0.7))
    assert "link" in rehearsed(LEFT, over_the_forearm)[0].obstacle_at(Pose((0.5, 0, 0.3)))

    kerb = Obstacle.between("a box", (0.4, -0.05, 0), (0.7, 0.05, 0.08))
    long_load = Obstacle("a bottle", (0, 0, 0.05), (0.04, 0.04, 0.14))
    for load, count in ((None, 1), (long_load, 2)):
        arm, motions = rehearsed(LEFT, surroundings=Surroundings((kerb,), load))
        arm.travel(RIGHT)
        assert min(len(motions), 2) == count


def test_with_no_way_round_nothing_moves():
    arm, motions = rehearsed(LEFT, KeepOut((0.2, 0.9), (-0.02, 0.02), (0, 1.2)))
    with pytest.raises(MotionRefused):
        arm.travel(RIGHT)
    assert not motions


def test_the_judge_sees_a_contact_that_the_guards_would_have_refused(tabletop, scene_file):
    scene = scene_file(("red cube", 0.4, 0.3))
    simulation = Simulation(scene, tabletop.categories, workspace=Workspace(keep_out=(WALL,)))
    judge = ObstacleJudge(simulation.world, ())
    simulation.cell.arm.move(Pose((0.55, 0, 0.25)))
    assert any("keep-out box 0" in contact for contact in judge.contacts)


def test_a_tall_thing_that_fits_no_shape_is_not_touched(tabletop, tmp_path):
    """It stands right under the camera, and the pack has no such category."""
    pillar = Category("pillar", "box", (0.07, 0.07, 0.4))
    objects = [
        {"category": "tray", "color": "pink", "position": [0.5, 0.27]},
        {"category": "pillar", "color": "white", "position": [0.45, 0.0]},
        {"category": "cube", "color": "red", "position": [0.5, -0.25]},
    ]
    (tmp_path / "scene.json").write_text(json.dumps({"objects": objects}))
    ceiling = KeepOut((0.55, 0.8), (-0.4, -0.15), (0.55, 0.6))
    categories = {**tabletop.categories, "pillar": pillar}
    simulation = Simulation(tmp_path / "scene.json", categories, workspace=Workspace(keep_out=(ceiling,)))
    judge = ObstacleJudge(simulation.world, [1])
    finished, _ = play("Put the red cube in the tray", tabletop, simulation)
    tray, _, cube = simulation.world.truth()
    assert (finished.outcome, is_inside(cube, tray), judge.contacts) == ("complete", True, set()), (
        finished.reason
    )


def test_keep_out_boxes_come_from_the_cells_file(tmp_path):
    file = tmp_path / "planproof.toml"
    file.write_text('[[keep_out]]\nname = "wall"\nx = [0.45, 0.75]\ny = [-0.02, 0.02]\nz = [0, 0.3]\n')
    assert load_cell(file).workspace == replace(Workspace(), keep_out=(WALL,))
    pasted = tmp_path / "pasted.toml"
    pasted.write_text(file.read_text().replace("wall", "the\xa0wall"), encoding="utf-8")
    assert load_cell(pasted).workspace.keep_out[0].name == "the wall"
    for old, new, message in (("[0, 0.3]", "[0.3, 0]", "smaller number"), ("z = [0, 0.3]", "", "'z'")):
        broken = tmp_path / "broken.toml"
        broken.write_text(file.read_text().replace(old, new))
        with pytest.raises(InputError, match=message):
            load_cell(broken)
