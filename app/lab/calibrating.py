"""Calibrate a cell's camera: take views, fit them, and store a result that is good."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import CellFile
from planproof.lab.calibration_views import Collector, Ready, Say, unused_folder
from planproof.perception.calibration.board import SQUARE_MM, Board
from planproof.perception.calibration.outcome import CalibrationOutcome
from planproof.perception.calibration.solving import solve
from planproof.perception.calibration.stored import load_calibration, save_calibration
from planproof.perception.calibration.views import FILE, CalibrationView, load_views
from planproof.perception.cameras.libraries import opencv
from planproof.perception.transforms import apart
from planproof.robot.arm import Halted, Reflex
from planproof.user import consent
from planproof.user.interrupts import Interrupts
from planproof.verifier import Finding, InputError

Where = str | PathLike[str]

OFF_THE_TABLE, OFF_LEVEL = 0.01, 1.0
"""Metres and degrees by which a board may differ from the table without a note."""


@dataclass(frozen=True)
class CalibrationResult:
    outcome: CalibrationOutcome
    views: Path | None = None
    """The folder of the views. None if none was taken."""
    file: Path | None = None
    """Where the calibration was written. None if it was refused."""
    backup: Path | None = None

    def __bool__(self) -> bool:
        return self.file is not None

    def to_json(self) -> dict[str, Any]:
        paths = {"views": self.views, "file": self.file, "backup": self.backup}
        return self.outcome.to_json() | {
            key: path and str(path) for key, path in paths.items()
        }


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def enter_pressed() -> bool:
    """False at `done`, or at the end of the input."""
    while True:
        print(
            "Enter takes this pose; 'done' ends: ", end="", file=sys.stderr, flush=True
        )
        line = sys.stdin.readline() if sys.stdin else ""
        if not (line and sys.stdin.isatty()):
            tell("")
        if not line or line.strip().lower() in ("done", "d", "quit", "q"):
            return False
        if not line.strip():
            return True


def calibrate(
    cell: devices.CellSource = None,
    *,
    robot: str | None = None,
    camera: str | None = None,
    move: bool = False,
    square_mm: float | None = None,
    add_to: Where | None = None,
    ask: consent.Confirm = consent.confirm,
    yes: bool = False,
    ready: Ready = enter_pressed,
    say: Say = tell,
) -> CalibrationResult:
    """The arm is only read, unless `move` is set.

    `ask` and `yes` are then those of `run`.

    Raises `InputError` where the set-up cannot be used.
    """
    described = devices.described(cell, robot, camera)
    earlier: list[CalibrationView] = []
    if add_to is None:
        folder = unused_folder(described.camera.calibration)
    else:
        folder = Path(add_to)
        earlier = _stored(folder)
    board = _board(square_mm, earlier)
    opencv()
    with Interrupts(), _pointing_to(folder, say):
        try:
            with (
                devices.sensor_of(described) as sensor,
                devices.arm_of(described, moving=move) as arm,
            ):
                collector = Collector(arm, sensor, board, folder, say)
                if move:
                    collector.moving(described, None if yes else ask)
                else:
                    collector.guided(described, ready)
        except consent.Declined as declined:
            return _stopped(Finding("declined", str(declined)), folder)
        except Reflex as reflex:
            fix = (
                "clear the space, see that the board and the camera have not shifted, "
                "and start again"
            )
            return _stopped(
                Finding("reflex", f"the arm stopped itself with a {reflex}", fix=fix),
                folder,
            )
        except Halted as halted:
            raise InputError.of("halted", str(halted)) from None
        return _solved(load_views(folder), folder, described, board)


def calibrate_from(
    views: Where, cell: devices.CellSource = None, *, square_mm: float | None = None
) -> CalibrationResult:
    """From the views that `calibrate` stored, with no device."""
    described = devices.described(cell, None, None)
    stored = _stored(Path(views))
    wanted = described.camera.serial
    if wanted and (others := {view.serial for view in stored} - {wanted, None}):
        message = (
            f"these views are from the camera {others.pop()}, "
            f"but the cell's is {wanted}"
        )
        raise InputError.of("bad-view", message, views)
    return _solved(stored, Path(views), described, _board(square_mm, stored))


def _stored(folder: Path) -> list[CalibrationView]:
    if not (views := load_views(folder)):
        message = "there is no such folder"
        if folder.is_dir():
            message = "there are no views here"
        fix = (
            "name the folder that holds view-01, view-02 and so on, "
            "such as calibration-views-1"
        )
        raise InputError.of("bad-view", message, folder, fix=fix)
    return views


def _board(square_mm: float | None, earlier: list[CalibrationView]) -> Board:
    if square_mm is not None:
        return Board(square_mm)
    if earlier:
        return Board(earlier[-1].square_mm)
    return Board(SQUARE_MM)


def _if_used(folder: Path) -> Path | None:
    return folder if any(folder.glob(f"*/{FILE}")) else None


@contextmanager
def _pointing_to(folder: Path, say: Say) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if _if_used(folder):
            say(
                "The views so far are kept. To go on: "
                f"planproof calibrate --add {folder}"
            )
        raise


def _stopped(reason: Finding, folder: Path) -> CalibrationResult:
    return CalibrationResult(CalibrationOutcome(refusal=reason), _if_used(folder))


def _solved(
    views: list[CalibrationView], folder: Path, cell: CellFile, board: Board
) -> CalibrationResult:
    outcome = solve(views, cell.camera.mount, board)
    file = cell.camera.calibration
    if not (found := outcome.calibration):
        return CalibrationResult(outcome, _if_used(folder))
    height = outcome.board_height
    tilt = outcome.board_tilt
    table = cell.workspace.table_height
    if height is not None and abs(height - table) > OFF_THE_TABLE:
        outcome.notes.append(
            f"the board is at a height of {height:.3f} m, but the table is given as "
            f"{table:.3f} m: if the board lay on the table, correct height under "
            "[table] in planproof.toml"
        )
    if tilt is not None and tilt > OFF_LEVEL:
        outcome.notes.append(
            f"the board is {tilt:.1f} degrees from level in the robot's frame"
        )
    with suppress(InputError):
        if (before := load_calibration(file)).mount == found.mount:
            millimetres, degrees = apart(before.pose, found.pose)
            outcome.notes.append(
                f"this is {millimetres:.1f} mm and {degrees:.2f} degrees from the "
                "last calibration"
            )
    return CalibrationResult(outcome, folder, file, save_calibration(found, file))
