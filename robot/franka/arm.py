"""A Franka arm with a Franka Hand, behind the arm interface."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Halted, Pose, Reflex
from planproof.robot.franka.link import ANSWERING, Connection
from planproof.robot.franka.reflexes import USER_STOPPED_FIX, reflex_of
from planproof.robot.franka.settings import ArmSettings
from planproof.robot.motion.arm import Arm
from planproof.robot.motion.path import Leg, PathPlanner

FINGER_SPEED = 0.05
FINGER_ERROR = 0.004
PATH_ERROR = 0.03
"""Radians.

A joint that is further than this from its line is not where the checks assumed.
"""
ARRIVED, AT_REST = 0.002, 0.0005
TRIES = 3
SETTLING, RECOVERING = 0.5, 2.0
JERK = 500.0
"""A tenth of what the robot allows.

With much less, noise in the first acceleration runs away.
"""
_MODES = {
    "UserStopped": f"the robot is stopped: {USER_STOPPED_FIX}",
    "Guiding": "the arm is being guided: let go of it",
    "Other": "the robot takes no commands: "
    "unlock the joints, and choose Execution in Desk",
}


class FrankaArm(Arm):
    """Connecting moves nothing. Raises `InputError` if no robot answers."""

    is_simulated = False

    def __init__(self, settings: ArmSettings, workspace: Workspace) -> None:
        self.name = f"Franka at {settings.address} (franky)"
        self._settings = settings
        self._hand = workspace.hand
        self._link = Connection(settings)
        self.planner = PathPlanner(workspace, settings.speed)

    def joints(self) -> Floats:
        return np.array(self._state().q)

    def line(self, joints: Floats, target: Pose, gently: bool = False) -> list[Floats]:
        self._check_ready()
        return super().line(joints, target, gently)

    def follow(self, stops: list[Floats], gently: bool = False) -> None:
        self._check_ready()
        for leg in self.planner.legs(np.array(self._at_rest().q_d), stops, gently):
            self._take(leg)
        # The joints lag their command, and a grasp or a picture may come next.
        deadline = time.monotonic() + SETTLING
        while (
            np.abs((state := self._state()).q - state.q_d).max() > ARRIVED / 2
            and time.monotonic() < deadline
        ):
            time.sleep(0.01)

    def open(self, width: float) -> None:
        self._check_ready()
        hand = self._link.hand
        width = min(
            width, self._hand.max_opening, self._link.call(lambda: hand.max_width)
        )
        self._drive(lambda: hand.move(width, FINGER_SPEED))
        if abs(self.opening() - width) > FINGER_ERROR:
            # A hand that is still squeezing can turn a move down.
            self._drive(hand.stop)
            self._drive(lambda: hand.move(width, FINGER_SPEED))
        if abs((gap := self.opening()) - width) > FINGER_ERROR:
            raise Halted(
                f"the fingers stop at {gap * 1000:.0f} mm, "
                f"and do not go to {width * 1000:.0f} mm"
            )

    def close(self) -> None:
        self._check_ready()
        # With any width allowed, the hand keeps squeezing whatever it meets.
        force = self._settings.grip_force
        anything = 2 * self._hand.max_opening
        done = self._drive(
            lambda: self._link.hand.grasp(
                0.0, FINGER_SPEED, force, epsilon_outer=anything
            )
        )
        if done:
            return
        state = self.hand_state()
        if state.width > FINGER_ERROR and not state.is_grasped:
            raise Halted(
                "the hand turns the grasp down, "
                f"and its fingers stay {state.width * 1000:.0f} mm apart"
            )

    def opening(self) -> float:
        return max(float(self.hand_state().width), 0.0)

    def recover(self) -> None:
        # franky answers from the latest state, which may still be one from before the
        # recovery.
        self._link.call(lambda: self._link.robot.recover_from_errors())
        deadline = time.monotonic() + RECOVERING
        while (errors := self.errors()) or self._state().robot_mode.name == "Reflex":
            if time.monotonic() > deadline:
                raise Halted(
                    "the robot does not recover from "
                    f"{', '.join(errors) or 'its reflex'}: see Desk"
                )
            time.sleep(0.01)

    def stop(self) -> None:
        self._link.stop()

    def disconnect(self) -> None:
        """The fingers keep their grip."""
        self._link.close()

    def hindrance(self) -> str | None:
        """What a person has to mend before the arm can move."""
        if self.hand_state().max_width <= 0:
            return "the hand has not found its range: empty it, and home it in Desk"
        return _MODES.get(self._state().robot_mode.name)

    def errors(self) -> list[str]:
        errors = self._state().current_errors
        return [name for name in dir(errors) if getattr(errors, name) is True]

    def hand_state(self) -> Any:
        return self._link.call(lambda: self._link.hand.state)

    def _check_ready(self) -> None:
        """For the fingers too, which still take commands while the arm is stopped."""
        if self._state().robot_mode.name == "Reflex":
            raise reflex_of(self.errors())
        if reason := self.hindrance():
            raise Halted(reason)

    def _state(self) -> Any:
        return self._link.call(lambda: self._link.robot.state)

    def _take(self, leg: Leg) -> None:
        state = self._at_rest()
        watch = partial(self._watch, np.array(state.q_d), leg.joints)
        for _ in range(TRIES):
            self._link.call(
                partial(self._follow, leg), 4 * ANSWERING + 10 * leg.seconds, watch
            )
            state = self._at_rest()
            if np.abs(state.q_d - leg.joints).max() < ARRIVED:
                break
        else:
            raise Reflex(
                "communication", "so many packets are lost that a motion does not end"
            )
        if (miss := np.abs(state.q - leg.joints).max()) > PATH_ERROR:
            raise Halted(f"a joint stopped {miss:.2f} rad from its target")

    def _at_rest(self) -> Any:
        """The state.

        franky starts from the commanded velocity, and any rest of it would bend the
        path.
        """
        deadline = time.monotonic() + ANSWERING
        while np.abs((state := self._state()).dq_d).max() > AT_REST:
            if time.monotonic() > deadline:
                raise Halted("the arm does not come to rest")
            time.sleep(0.01)
        return state

    def _watch(self, start: Floats, end: Floats) -> None:
        """Raises `Reflex` if the joints leave the checked line.

        After lost packets franky plans anew from where it is, and not always along that
        line.
        """
        way = end - start
        gone = np.array(self._link.robot.state.q) - start
        share = np.clip(gone @ way / max(way @ way, 1e-12), 0, 1)
        if (astray := np.abs(gone - share * way).max()) > PATH_ERROR:
            raise Reflex(
                "communication", f"a joint left its checked path by {astray:.2f} rad"
            )

    def _follow(self, leg: Leg) -> None:
        robot = self._link.robot
        robot.joint_velocity_limit.set(leg.velocity)
        robot.joint_acceleration_limit.set(leg.acceleration)
        robot.joint_jerk_limit.set([JERK] * 7)
        # Each lost packet nudges franky off its target, so that it could go on homing
        # in for ever.
        franky = self._link.franky
        limit = franky.Duration(round(1000 * (1.5 * leg.seconds + 0.5)))
        robot.move(
            franky.JointWaypointMotion(
                [franky.JointWaypoint(leg.joints, max_total_duration=limit)]
            )
        )

    def _drive(self, command: Callable[[], bool]) -> bool:
        """The hand's answer alone is no guide.

        It may report a grasp of air, or raise on one.
        """

        def answer() -> bool:
            try:
                return command()
            except self._link.franky.CommandException:
                return False

        return self._link.call(answer, 3 * ANSWERING)
