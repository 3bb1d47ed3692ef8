"""The hand that a Franka comes with: short, thick fingers under a low palm."""

from dataclasses import replace

import numpy as np
import pytest

from planproof.bench.judge import is_inside
from planproof.bench.skills import play, sorting
from planproof.perception.affordances.grasp import facing, suits_wrist
from planproof.perception.affordances.grasps import best_grasp, obstacles_to, possible_grasps
from planproof.perception.affordances.point_grasps import TILTS
from planproof.perception.affordances.push_routes import push_to_side
from planproof.perception.affordances.room import free_slots, spot_on_table, spots_in
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import SLIM_HAND, STOCK_HAND, Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.cell import Cell
from planproof.robot.motion.path import PathPlanner
from planproof.robot.motion.rehearsal import RehearsalArm
from planproof.robot.motion.viewpoints import overview
from planproof.robot.sim.simulation import Simulation
from planproof.robot.skills import Situation, pick_and_place, push
from planproof.robot.skills.handler import Handler

STOCK, SLIM = Workspace(), Workspace(hand=SLIM_HAND)
CUBE = SceneObject("cube", "cube", "red", "medium", (0.5, -0.1, 0.02), (0.04,) * 3, 0.0, "square", True)
BOWL = SceneObject("bowl", "bowl", "white", None, (0.5, 0.25, 0.02), (0.18, 0.18, 0.04), holds=True)


@pytest.mark.parametrize("seed", range(3))
def test_each_built_in_scene_is_sorted_without_a_wrong_touch(seed):
    episode = sorting(seed, STOCK_HAND)
    assert (episode.verdict, episode.harm) == ("complete", [])


def test_tall_neighbours_are_set_down_out_of_the_palm_s_way(scene_file, tabletop):
    cans = [("blue can", 0.55, 0), ("blue can", 0.5, -0.05)]
    scene = scene_file(("pink tray", 0.5, 0.25), ("small red cube", 0.5, 0), *cans)
    simulation = Simulation(scene, tabletop.categories, workspace=STOCK)
    finished, touched = play("Put the cube in the tray", tabletop, simulation)
    tray, cube, *_ = simulation.world.truth()
    assert (finished.outcome, finished.actions, touched) == ("complete", 6, [])
    assert is_inside(cube, tray)


def test_a_hand_that_is_larger_than_planned_for_is_caught_by_the_judge(scene_file, tabletop):
    scene = scene_file(("pink tray", 0.5, 0.25), ("small red cube", 0.5, 0), ("blue can", 0.55, 0))
    simulation = Simulation(scene, tabletop.categories, workspace=STOCK)
    simulation.cell = replace(simulation.cell, workspace=SLIM)
    assert "the hand touched a blue can" in play("Put the cube in the tray", tabletop, simulation)[1]


def test_no_slot_is_counted_where_the_palm_would_meet_a_tall_occupant():
    small = replace(CUBE, position=(0.5, -0.1, 0.015), extent=(0.03,) * 3)
    can = SceneObject("can", "can", "red", "large", (0.5, 0.25, 0.048), (0.056, 0.056, 0.088), inside="bowl")
    scene, wanted = Scene((BOWL, can, small)), [("in", "cube", "bowl")]
    assert free_slots(BOWL, scene, STOCK, wanted) == 0 < free_slots(BOWL, scene, SLIM, wanted)


@pytest.mark.parametrize("beside", [(0.545, -0.1, 0.02), (0.5, -0.145, 0.02)])
def test_the_fingers_close_past_an_unknown_neighbour(beside):
    unknown = replace(CUBE, name="unknown", category=None, color=None, position=beside)
    obstacles = obstacles_to(CUBE, Scene((CUBE, unknown)))
    grasp, clearance = best_grasp(possible_grasps(CUBE, STOCK_HAND), obstacles, STOCK_HAND)
    towards = np.arctan2(beside[1] + 0.1, beside[0] - 0.5)
    assert abs(np.sin(grasp.yaw - towards)) < 0.01 < clearance
    assert grasp.width == pytest.approx(0.04)


def test_a_long_thing_is_taken_across_its_width():
    bar = replace(CUBE, category=None, extent=(0.15, 0.03, 0.03), yaw=0.7)
    grasp, _ = best_grasp(possible_grasps(bar, STOCK_HAND), [], STOCK_HAND)
    assert (grasp.yaw, grasp.width) == pytest.approx((0.7, 0.03))


def test_nothing_is_set_down_in_a_blind_spot():
    held = replace(CUBE, presence="held")
    for find in (lambda s: spot_on_table(held, s, STOCK), lambda s: spots_in(BOWL, s, 0.024, STOCK)[0]):
        first = find(Scene((BOWL, held)))
        assert np.hypot(*np.subtract(find(Scene((BOWL, held), blind_spots=(first,))), first)) > 0.045


def situation_with(thing):
    scene, tracker = Scene((thing,)), Tracker()
    tracker.remember(scene)
    # It makes only the checks that a real arm's motions have to pass, and its fingers always meet a cube.
    arm = RehearsalArm(STOCK, overview(STOCK), lambda: 0.04)
    return Situation(Handler(Cell(arm, None, STOCK, lambda: 0.0), tracker), scene)


@pytest.mark.parametrize("place", [(0.3, 0), (0.293, 0.02), (0.3, -0.38), (0.705, 0.385), (0.705, -0.385)])
@pytest.mark.parametrize("yaw", [0, 0.78])
def test_the_real_joint_limits_allow_a_grasp_at_the_edge(place, yaw):
    thing = replace(CUBE, position=(*place, 0.015), extent=(0.03,) * 3, yaw=yaw)
    situation = situation_with(thing)
    pick_and_place.pick(situation, thing)
    assert situation.handler.grip.thing == thing


@pytest.mark.parametrize(
    ("x", "y", "yaw"), [(0.32, -0.3, 0), (0.32, 0.3, 0), (0.68, 0.3, 0), (0.35, 0.1, 0.7)]
)
def test_the_real_joint_limits_allow_a_long_push(x, y, yaw):
    thing, side = replace(CUBE, position=(x, y, 0.02), yaw=yaw), "left" if y < 0 else "right"
    situation = situation_with(thing)
    push.push(situation, thing, side)
    expected = situation.handler.expected(situation.scene)["cube"].position
    assert expected == push_to_side(thing, side, situation.scene, STOCK).centre


@pytest.mark.parametrize("place", [(0.4, 0.0), (0.45, -0.3), (0.55, 0.1), (0.62, 0.25)])
def test_the_real_joint_limits_allow_every_tilt_that_suits_the_wrist(place):
    planner = PathPlanner(STOCK, 0.1)
    start = planner.kinematics.joints_at(overview(STOCK))
    poses = [
        Pose((*place, 0.08), facing(yaw, *place), tilt)
        for yaw in np.radians(range(0, 180, 30))
        for tilt in TILTS
        if suits_wrist(*place, facing(yaw, *place), tilt)
    ]
    assert poses
    for pose in poses:
        joints = start
        for stop in (pose.at_height(0.3), pose, pose.at_height(0.3), overview(STOCK)):
            joints = planner.stops(joints, stop)[-1]
        assert joints == pytest.approx(start, abs=0.05), pose


def test_a_grasp_that_cannot_be_lifted_is_refused_and_not_done():
    class Pinned(RehearsalArm):
        def line(self, joints, target, gently=False):
            if handler.grip:
                raise MotionRefused("something is above")
            return super().line(joints, target, gently)

    arm = Pinned(STOCK, overview(STOCK), lambda: 0.04)
    handler = Handler(Cell(arm, None, STOCK, lambda: 0.0), Tracker())
    with pytest.raises(MotionRefused, match="something is above"):
        pick_and_place.pick(Situation(handler, Scene((CUBE,))), CUBE)
