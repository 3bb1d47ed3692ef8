"""Frames that are had without moving the arm, and the folder that keeps several."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from planproof.lab import devices
from planproof.lab.cell_file import CellFile
from planproof.lab.levelling import guessed_pose
from planproof.perception.cameras.folder import FolderSensor
from planproof.perception.cameras.sensor import Sensor
from planproof.perception.frame import Frame, load_frame, save_frame
from planproof.robot.arm import Arm
from planproof.verifier import InputError


@dataclass(frozen=True)
class Stills:
    frames: tuple[Frame, ...]
    unplaced: str | None = None
    """Why the camera's pose is only a guess."""

    def need_calibration(self) -> None:
        if self.unplaced:
            fix = "calibrate the camera and name the robot, or use a frame folder, which holds the pose"
            raise InputError.of("no-calibration", f"the camera's pose is not known: {self.unplaced}", fix=fix)


class StillCamera:
    """It gives its frames in turn."""

    def __init__(self, name: str, frames: Sequence[Frame]) -> None:
        self.name, self.frames, self._turns = name, frames, itertools.cycle(frames)

    def capture(self) -> Frame:
        return next(self._turns)


def stills_of(file: CellFile, sensor: Sensor, arm: Arm | None) -> Stills:
    if isinstance(sensor, FolderSensor):
        further = itertools.takewhile(Path.is_dir, _further_folders(Path(file.camera.source)))
        return Stills((sensor.grab(), *map(load_frame, further)))
    if not file.camera.calibration.exists():
        unplaced = "it has not been calibrated"
    elif file.camera.mount == "wrist" and not sensor.is_live:
        unplaced = "a recording does not say where the wrist was"
    elif file.camera.mount == "wrist" and arm is None:
        unplaced = "it is on the wrist, and no robot is named"
    else:
        return Stills((devices.camera_of(file, sensor, arm).capture(),))
    frame = sensor.grab()
    return Stills((replace(frame, camera_to_base=guessed_pose(frame, file.workspace)),), unplaced)


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        what = "is not empty" if folder.is_dir() else "is a file"
        raise InputError.of("bad-option", f"{str(folder)!r} {what}", fix="name a new or empty folder")


def save_views(frames: Sequence[Frame], folder: Path) -> None:
    """A frame folder, with one more inside it for each further view."""
    check_unused(folder)
    for frame, place in zip(frames, itertools.chain([folder], _further_folders(folder)), strict=False):
        save_frame(frame, place)


def _further_folders(folder: Path) -> Iterator[Path]:
    return (folder / f"view{number}" for number in itertools.count(2))
