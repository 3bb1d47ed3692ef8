"""A straight line of the hand, as joint motions that are checked before any starts.

Cartesian motions would leave the joints to the robot, and are known for discontinuity
reflexes. Each leg here is a straight line in joint space from rest to rest. Passing
through waypoints at speed would look smoother, but after a lost packet the trajectory
generator may turn back for one, on a path that nobody has checked.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.model.kinematics import ELBOW, Kinematics
from planproof.robot.safety import out_of_bounds

# What both an FR3 and a Panda allow.
RANGE = np.array(
    [
        (-2.7437, 2.7437),
        (-1.7628, 1.7628),
        (-2.8973, 2.8973),
        (-3.0421, -0.1518),
        (-2.8065, 2.8065),
        (0.5445, 3.7525),
        (-2.8973, 2.8973),
    ]
)
VELOCITY = np.array([2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61])
READY = np.array([0, -1, 0, -3, 0, 2, 1]) * np.pi / 4
MARGIN, ACCELERATION = 0.02, 1.5
"""An FR3's joints must slow down near the ends of their range.

These two keep every leg slow enough.
"""
LIMITS = RANGE + np.array([MARGIN, -MARGIN])
GENTLE_SPEED = 0.05

GENTLE_BOW, UPRIGHT_BOW, TRANSIT_BOW = 0.001, 0.002, 0.01
"""How far the hand may leave the straight line."""
LONGEST_LEG = 0.9
"""Radians of any joint. A leap shows that the line passes close to a singularity."""
MOST_LEGS = 24
LINK_RADIUS = 0.08
UPRIGHT_WITHIN = 0.3
"""An elbow that a person left leaning comes upright over this much hand travel."""
SMALLEST_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class Leg:
    """Each joint's limits are in proportion to its travel.

    So all keep in step, and the path is straight.
    """

    joints: Floats
    velocity: Floats
    acceleration: Floats
    seconds: float


class PathPlanner:
    def __init__(self, workspace: Workspace, speed: float) -> None:
        self._workspace = workspace
        self._speed = speed
        self.kinematics = Kinematics(workspace.hand, LIMITS)

    def joints_at(self, pose: Pose) -> Floats:
        """As the arm would come there from its ready pose. Raises `MotionRefused`."""
        return self._solve(self.kinematics.pose(READY), pose, 0, 1, READY, 0)

    def legs(self, joints: Floats, target: Pose, gently: bool = False) -> list[Leg]:
        """Raises `MotionRefused` for a line beyond reach or the cell's bounds."""
        start = self.kinematics.pose(joints)
        if (
            math.dist(start.position, target.position) < GENTLE_BOW / 2
            and start.turn_to(target) < 0.002
        ):
            return []
        upright = math.dist(start.position[:2], target.position[:2]) < 0.01
        if gently:
            bow = GENTLE_BOW
        elif upright:
            bow = UPRIGHT_BOW
        else:
            bow = TRANSIT_BOW
        elbow_turn = min(
            math.dist(start.position, target.position) / UPRIGHT_WITHIN, 1.0
        )
        for count in range(1, MOST_LEGS + 1):
            shares = np.linspace(0, 1, count + 1)
            stops = [joints]
            for share in shares[1:]:
                elbow = float(joints[ELBOW] * (1 - elbow_turn * share))
                stops.append(
                    self._solve(
                        start, target, share - 1 / count, share, stops[-1], elbow
                    )
                )
            pairs = list(itertools.pairwise(stops))
            fault = self._first_fault(pairs, bow)
            if not fault:
                return [self._timed(*pair, gently) for pair in pairs]
        raise MotionRefused(f"there is no safe way to {target.where()}: {fault}")

    def _solve(
        self,
        start: Pose,
        target: Pose,
        since: float,
        until: float,
        near: Floats,
        elbow: float,
    ) -> Floats:
        """In small steps, so that the solver stays on the branch that the arm is on."""
        size = max(
            math.dist(start.position, target.position) / 0.1,
            start.turn_to(target) / 0.4,
        )
        first = float(near[ELBOW])
        for part in np.linspace(0, 1, math.ceil(size * (until - since)) + 2)[1:]:
            pose = start.towards(target, since + part * (until - since))
            near = self.kinematics.solve(
                pose, np.clip(near, *LIMITS.T), first + part * (elbow - first)
            )
        return near

    def _first_fault(self, legs: list[tuple[Floats, Floats]], bow: float) -> str | None:
        for start, end in legs:
            if fault := self._fault(start, end, bow):
                return fault
        return None

    def _fault(self, start: Floats, end: Floats, bow: float) -> str | None:
        if np.abs(end - start).max() > LONGEST_LEG:
            return "a joint would have to leap"
        first, last = self.kinematics.pose(start), self.kinematics.pose(end)
        # A hand that starts a little out of bounds is on its way back.
        within = not out_of_bounds(first, self._workspace)
        for share in np.linspace(0, 1, 7)[1:]:
            joints = start + (end - start) * share
            pose = self.kinematics.pose(joints)
            meant = first.towards(last, share)
            if (
                math.dist(pose.position, meant.position) > bow
                or pose.turn_to(meant) > 10 * bow
            ):
                return "the hand would leave the straight line"
            if within and (reason := out_of_bounds(pose, self._workspace, GENTLE_BOW)):
                return reason
            if (
                self.kinematics.lowest_joint(joints)
                < self._workspace.table_height + LINK_RADIUS
            ):
                return "the arm would touch the table"
        return None

    def _timed(self, start: Floats, end: Floats, gently: bool) -> Leg:
        travel = np.abs(end - start)
        longest = max(float(travel.max()), 1e-6)
        shares = np.maximum(travel / longest, SMALLEST_SHARE)
        velocity = float((self._speed * VELOCITY / shares).min())
        if gently:
            way = math.dist(
                self.kinematics.pose(start).position, self.kinematics.pose(end).position
            )
            velocity = min(velocity, GENTLE_SPEED * longest / max(way, 1e-6))
        acceleration = min(10 * self._speed, ACCELERATION)
        seconds = longest / velocity + min(
            velocity / acceleration, 2 * math.sqrt(longest / acceleration)
        )
        return Leg(end, velocity * shares, acceleration * shares, seconds)
