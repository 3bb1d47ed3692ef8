"""A way round, where the straight way is blocked. OMPL's RRT-Connect finds it.

The search is among poses of the hand and swings of the elbow, and each is judged by the whole arm that it
takes. So the hand leans no more on its way than at its ends, and the result is a few
straight lines, which pass the same guards as any other.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.model.kinematics import Kinematics
from planproof.robot.motion.collisions import MARGIN, CollisionChecker
from planproof.robot.safety import leeway, out_of_bounds

ARM_PER_RADIAN = 0.12
"""Metres that the palm's end moves as the hand turns. It makes angles into lengths."""
RESOLUTION, STRIDE = 0.02, 0.15
MARGINS = (2.5 * MARGIN, 1.3 * MARGIN)
"""A wide berth is tried first. The arm may leave a line by a little."""
MOST_CHECKS = 2500
"""A count and not a time, so that the same scene always gets the same way."""
HEADROOM, SPARE_TURN, SPARE_SWING = 0.2, 1.6, 0.8
_SCALE = np.array([1, 1, 1, *[ARM_PER_RADIAN] * 4])


def detour(
    joints: Floats,
    target: Pose,
    kinematics: Kinematics,
    checker: CollisionChecker,
    workspace: Workspace,
    is_sound: Callable[[list[Pose]], bool],
) -> list[Pose] | None:
    """The poses to pass, with the target last. `is_sound` has the last word."""
    start = kinematics.pose(joints)
    # Each end may lie nearer to something than the way between them should.
    at_ends = checker.gaps(joints, with_hand=True)
    for pair, gap in checker.gaps(kinematics.joints_at(target), True).items():
        at_ends[pair] = min(gap, at_ends.get(pair, gap))
    solved = _Solved(kinematics, joints)

    for margin in MARGINS:

        def is_free(point: Floats, margin: float = margin) -> bool:
            pose = _pose(point)
            if out_of_bounds(pose, workspace, slack=MARGIN):
                return False
            there = solved.joints_at(point)
            return there is not None and not checker.hit(there, True, margin, at_ends)

        ends = _point(start), _point(target)
        swing = 0.0 if kinematics.arm.elbow is None else SPARE_SWING
        points = _searched(*ends, _bounds(*ends, workspace, swing), is_free)
        if points:
            poses = [*map(_pose, points[1:-1]), target]
            if is_sound(poses):
                return poses
    return None


class _Solved:
    """Each pose is solved from the nearest that has been, which is quick, and keeps to
    the arm's own branch.
    """

    def __init__(self, kinematics: Kinematics, joints: Floats) -> None:
        self._kinematics = kinematics
        self._points = _point(kinematics.pose(joints))[None]
        self._joints = [joints]

    def joints_at(self, point: Floats) -> Floats | None:
        distances = np.linalg.norm(self._points - point, axis=1)
        nearest = int(distances.argmin())
        near = self._joints[nearest]
        try:
            if distances[nearest] > 2 * RESOLUTION:
                before = _pose(self._points[nearest])
                joints = self._kinematics.follow(near, before, _pose(point))
            else:
                joints = self._kinematics.solve(_pose(point), near)
        except MotionRefused:
            return None
        self._points = np.vstack([self._points, point])
        self._joints.append(joints)
        return joints


def _bounds(
    start: Floats, end: Floats, workspace: Workspace, swing: float
) -> tuple[Floats, Floats]:
    low, high = np.minimum(start, end) - 1e-4, np.maximum(start, end) + 1e-4
    area = np.array([workspace.work_area.x, workspace.work_area.y])
    low[:2] = np.minimum(low[:2], area[:, 0] - leeway(workspace) / 2)
    high[:2] = np.maximum(high[:2], area[:, 1] + leeway(workspace) / 2)
    low[2] = min(low[2], workspace.table_height + 0.06)
    high[2] += HEADROOM
    for axis, angle in ((3, SPARE_TURN), (6, swing)):
        low[axis] = min(low[axis], -angle * ARM_PER_RADIAN)
        high[axis] = max(high[axis], angle * ARM_PER_RADIAN)
    return low, high


def _searched(
    start: Floats,
    end: Floats,
    bounds: tuple[Floats, Floats],
    is_free: Callable[[Floats], bool],
) -> list[Floats] | None:
    try:
        from ompl import base, geometric, util
    except ImportError:
        raise MotionRefused(
            "the straight way is blocked, and OMPL, which finds another, is not "
            "installed"
        ) from None

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)
    size = len(start)
    space = base.RealVectorStateSpace(size)
    limits = base.RealVectorBounds(size)
    for axis, (low, high) in enumerate(zip(*bounds, strict=True)):
        limits.setLow(axis, low)
        limits.setHigh(axis, high)
    space.setBounds(limits)
    checks = 0

    def point_of(state: Any) -> Floats:
        return np.array([state[axis] for axis in range(size)])

    def is_valid(state: Any) -> bool:
        nonlocal checks
        checks += 1
        return bool(is_free(point_of(state)))

    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(is_valid)
    information = setup.getSpaceInformation()
    information.setStateValidityCheckingResolution(
        RESOLUTION / space.getMaximumExtent()
    )
    states = [space.allocState(), space.allocState()]
    for state, point in zip(states, (start, end), strict=True):
        for axis, value in enumerate(point.tolist()):
            state[axis] = value
    if not (is_free(start) and is_free(end)):
        return None
    setup.setStartAndGoalStates(*states)
    planner = geometric.RRTConnect(information)
    planner.setRange(STRIDE)
    setup.setPlanner(planner)
    setup.solve(base.PlannerTerminationCondition(lambda: checks > MOST_CHECKS))
    if not setup.haveExactSolutionPath():
        return None
    path = setup.getSolutionPath()
    geometric.PathSimplifier(information).reduceVertices(path, 40, 40, 1.0)
    return [point_of(path.getState(index)) for index in range(path.getStateCount())]


def _point(pose: Pose) -> Floats:
    return np.asarray(np.array([*pose.position, *pose.angles, pose.elbow]) * _SCALE)


def _pose(point: Floats) -> Pose:
    x, y, z, *angles = (point / _SCALE).tolist()
    return Pose((x, y, z), *angles)
