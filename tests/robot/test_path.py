"""Laws of the joint motions that a real arm is sent."""

import math

import numpy as np
import pytest

from planproof.perception.workspace import STOCK_HAND, Workspace
from planproof.robot.arm import Halted, MotionRefused, Pose
from planproof.robot.franka.reflexes import interruption
from planproof.robot.model.arm_model import FRANKA_RANGE as RANGE
from planproof.robot.model.arm_model import FRANKA_VELOCITY as VELOCITY
from planproof.robot.motion.path import PathPlanner
from planproof.robot.safety import out_of_bounds

WORKSPACE = Workspace(hand=STOCK_HAND)
# An FR3's limit on velocity shrinks towards each end of a joint's range. From libfranka's rate_limiting.h.
OFFSET = np.array([0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35])
GAIN = np.array([12, 5.17, 7, 8, 34, 11, 34])
LOW = np.array([-2.7501, -1.7918, -2.9065, -3.0481, -2.8101, 0.54092, -3.0196])
HIGH = np.array([2.7501, 1.7918, 2.9065, -0.1458, 2.8101, 4.5205, 3.0196])


def tour(speed, count=25):
    """Legs between random poses, as (start, leg)."""
    planner, random = PathPlanner(WORKSPACE, speed), np.random.default_rng(1)
    joints = planner.kinematics.joints_at(Pose((0.4, 0, 0.4)))
    for _ in range(count):
        position = random.uniform((0.33, -0.36, 0.02), (0.66, 0.36, 0.3))
        target = Pose(tuple(position), math.atan2(position[1], position[0]) + random.uniform(-1.2, 1.2))
        for leg in planner.legs(joints, planner.stops(joints, target), False):
            yield planner, joints, leg
            joints = leg.joints
        assert math.dist(planner.kinematics.pose(joints).position, target.position) < 0.001


@pytest.mark.parametrize("speed", [0.1, 0.5])
def test_each_leg_keeps_to_the_joints_limits_and_the_cells_bounds(speed):
    for planner, start, leg in tour(speed):
        assert (leg.velocity <= speed * VELOCITY + 1e-9).all()
        way = leg.joints - start
        for share in np.linspace(0, 1, 21):
            joints = start + share * way
            assert ((RANGE[:, 0] < joints) & (joints < RANGE[:, 1])).all()
            assert out_of_bounds(planner.kinematics.pose(joints), WORKSPACE, 0.002) is None
            fastest = np.minimum(
                leg.velocity, np.sqrt(2 * leg.acceleration * abs(way) * min(share, 1 - share))
            )
            room = np.where(way > 0, HIGH - joints, joints - LOW)
            assert (fastest <= np.sqrt(GAIN * room) - OFFSET).all()


def test_the_joints_keep_in_step():
    for _, start, leg in tour(0.1, count=5):
        way = abs(leg.joints - start)
        moved = way > 0.03 * way.max()
        for limit in leg.velocity, leg.acceleration:
            assert way[moved] / limit[moved] == pytest.approx(way.max() / limit.max())


@pytest.mark.parametrize("wrist", [-2.8, -2.5, 2.8])
def test_a_wrist_that_was_left_wound_unwinds(wrist):
    joints = np.array([0, -0.785, 0, -2.356, 0, 1.571, wrist])
    *_, last = PathPlanner(WORKSPACE, 0.1).stops(joints, Pose((0.41, 0, 0.6)))
    assert last[6] == pytest.approx(math.pi / 4, abs=0.02)


def test_a_line_that_leaves_the_reach_is_refused_whole():
    planner = PathPlanner(Workspace(), 0.1)
    with pytest.raises(MotionRefused, match="cannot reach"):
        planner.stops(planner.kinematics.joints_at(Pose((0.4, 0, 0.4))), Pose((0.7, 0.38, 0.9)))


@pytest.mark.parametrize(
    ("errors", "kind"),
    [
        ('"cartesian_reflex"', "contact"),
        ('"joint_reflex"', "contact"),
        ('"joint_motion_generator_velocity_discontinuity"', "discontinuity"),
        (
            '"joint_motion_generator_velocity_discontinuity", "communication_constraints_violation"',
            "communication",
        ),
        ('"power_limit_violation"', "limit"),
    ],
)
def test_a_reflex_is_named_by_its_kind(errors, kind):
    assert interruption(f"Move command aborted: motion aborted by reflex! [{errors}]").kind == kind


def test_a_safety_function_is_no_reflex():
    assert type(interruption("Move command preempted due to activated safety function!")) is Halted
