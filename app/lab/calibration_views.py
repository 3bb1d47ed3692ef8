"""Take the views for a calibration, with the arm guided by hand or moving by itself."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from planproof.environments.arm.cell_file import CellFile
from planproof.lab.calibration_poses import tour
from planproof.perception.calibration.board import Board
from planproof.perception.calibration.mounted_camera import grab_at_rest
from planproof.perception.calibration.sighting import CORNERS, NotSeen, sight
from planproof.perception.calibration.spread import spread_fault
from planproof.perception.calibration.views import (
    CalibrationView,
    load_views,
    next_name,
    save_view,
)
from planproof.perception.cameras.sensor import Sensor, serial_of
from planproof.perception.transforms import moved
from planproof.robot.arm import MotionRefused
from planproof.robot.motion.arm import Arm
from planproof.user.consent import Confirm, Declined
from planproof.verifier import InputError

Say = Callable[[str], None]
Ready = Callable[[], bool]
"""Waits until the person has placed the arm. False when they have finished."""

PLACEMENT = {
    "wrist": "Tape the board flat to the table.",
    "fixed": "Fasten the board to the hand, so that it cannot slip.",
}
ADVISED = 15
STRAYED_METRES, STRAYED_RADIANS = 0.01, 0.03


class Collector:
    """Each view is written to `folder` as it is taken, beside any that are there."""

    def __init__(
        self, arm: Arm, sensor: Sensor, board: Board, folder: Path, say: Say
    ) -> None:
        if not sensor.is_live:
            message = (
                f"{sensor.name} is not live, so its pictures do not follow the arm"
            )
            raise InputError.of(
                "not-live", message, fix="use --camera realsense, or --views DIR"
            )
        self._arm = arm
        self._sensor = sensor
        self._board = board
        self._folder = folder
        self._say = say
        self._views = load_views(folder)
        self._serial = serial_of(sensor)
        if others := {view.serial for view in self._views} - {self._serial, None}:
            message = (
                f"these views are from the camera {others.pop()}, "
                f"not from {sensor.name}"
            )
            raise InputError.of("bad-view", message, folder)

    def guided(self, cell: CellFile, ready: Ready) -> None:
        self._say(PLACEMENT[cell.camera.mount])
        self._say(
            f"Guide the arm to about {ADVISED} poses in which the camera sees the "
            "board from 30 to 60 cm."
        )
        self._say(
            "Tilt the hand by about 20 degrees to every side, and turn it. "
            "Let go for each view."
        )
        while ready():
            if self._take() and len(self._views) >= ADVISED:
                fault = spread_fault([view.flange for view in self._views])
                if fault:
                    self._say(f"  {fault.fix}")
                else:
                    self._say("  that is enough to calibrate")

    def moving(self, cell: CellFile, confirm: Confirm | None) -> None:
        """Raises `Declined`, `Reflex` and `Halted`.

        A reflex is not cleared: the board may have shifted.
        """
        start = self._arm.pose()
        poses = tour(start, cell.camera.mount, self._board_distance(), cell.workspace)
        farthest = max(math.dist(pose.position, start.position) for pose in poses)
        turn = math.degrees(max(map(start.turn_to, poses)))
        question = (
            f"The arm will visit {len(poses)} poses, up to {farthest * 100:.0f} cm "
            f"and {turn:.0f} degrees from where it is now, {start.where()}.\n"
            "Nothing looks out for obstacles, the camera's cable or the board.\n"
            "Clear the space, and keep the stop button in your hand. Move the arm?"
        )
        if confirm and confirm(question) is not True:
            raise Declined("the motion was not confirmed")
        now = self._arm.pose()
        if (
            math.dist(now.position, start.position) > STRAYED_METRES
            or now.turn_to(start) > STRAYED_RADIANS
        ):
            raise InputError.of(
                "arm-moved",
                "the arm was moved after its poses were chosen",
                fix="start again",
            )
        for number, pose in enumerate(poses, 1):
            self._say(f"pose {number} of {len(poses)}: {pose.where()}")
            try:
                self._arm.move(pose)
            except MotionRefused as refusal:
                self._say(f"  skipped: {refusal}")
            else:
                self._take()

    def _board_distance(self) -> float:
        try:
            seen = sight(self._sensor.grab(), self._board)
        except NotSeen as reason:
            fix = (
                "guide the arm until the board is in the middle of the picture, "
                "about 40 cm from the camera"
            )
            raise InputError.of(
                "bad-start", f"the arm was not moved, as {reason}", fix=fix
            ) from None
        return float(np.linalg.norm(moved(seen.pose, self._board.middle)))

    def _take(self) -> bool:
        try:
            frame, flange = grab_at_rest(self._sensor, self._arm.flange)
            view = CalibrationView(
                next_name(self._folder),
                frame,
                flange,
                self._serial,
                self._board.square_mm,
            )
            for earlier in self._views:
                if view.repeats(earlier):
                    raise NotSeen(f"the arm is where it was for {earlier.name}")
            seen = sight(frame, self._board)
        except (NotSeen, InputError) as reason:
            if isinstance(reason, InputError) and reason.finding.kind != "arm-moved":
                raise
            self._say(f"  not taken: {reason}")
            return False
        save_view(view, self._folder)
        self._views.append(view)
        self._say(f"  {view.name}: {len(seen.points)} of {CORNERS} corners")
        return True


def unused_folder(calibration: Path) -> Path:
    """Each attempt has its own, because the board will not lie where it lay before."""
    names = (
        calibration.with_name(f"{calibration.stem}-views-{number}")
        for number in itertools.count(1)
    )
    return next(name for name in names if not name.exists())
