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
from planproof.robot.model.arm_model import ArmModel, franka_model
from planproof.robot.model.kinematics import Kinematics
from planproof.robot.safety import out_of_bounds

ACCELERATION = 1.5
"""An FR3's joints must slow down near the ends of their range.

With the margin that its limits have, this keeps every leg slow enough.
"""
GENTLE_SPEED = 0.05

GENTLE_BOW, UPRIGHT_BOW, TRANSIT_BOW = 0.001, 0.002, 0.01
"""How far the hand may leave the straight line."""
LONGEST_LEG = 0.9
"""Radians of any joint. A leap shows that the line passes close to a singularity."""
MOST_LEGS = 24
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
    def __init__(
        self, workspace: Workspace, speed: float, arm: ArmModel | None = None
    ) -> None:
        """The arm is a Franka, unless another is given."""
        self._workspace = workspace
        self._speed = speed
        self.kinematics = Kinematics(arm or franka_model(workspace.hand))

    def stops(self, joints: Floats, target: Pose, gently: bool = False) -> list[Floats]:
        """Where the legs end.

        Raises `MotionRefused` for a line beyond reach or the cell's bounds.
        """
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
        for count in range(1, MOST_LEGS + 1):
            stops = self._along(joints, start, target, count)
            fault = self._first_fault(list(itertools.pairwise([joints, *stops])), bow)
            if not fault:
                return stops
        raise MotionRefused(f"there is no safe way to {target.where()}: {fault}")

    def legs(self, joints: Floats, stops: list[Floats], gently: bool) -> list[Leg]:
        pairs = itertools.pairwise([joints, *stops])
        return [self._timed(*pair, gently) for pair in pairs]

    def _along(
        self, joints: Floats, start: Pose, target: Pose, count: int
    ) -> list[Floats]:
        stops = [joints]
        for since, until in itertools.pairwise(np.linspace(0, 1, count + 1)):
            leg = start.towards(target, since), start.towards(target, until)
            stops.append(self.kinematics.follow(stops[-1], *leg))
        return stops[1:]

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
        return None

    def _timed(self, start: Floats, end: Floats, gently: bool) -> Leg:
        travel = np.abs(end - start)
        longest = max(float(travel.max()), 1e-6)
        shares = np.maximum(travel / longest, SMALLEST_SHARE)
        velocity = float((self._speed * self.kinematics.arm.velocity / shares).min())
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
