"""Frames that are had without moving the arm, and the folder that keeps several."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import CellFile
from planproof.environments.arm.levelling import guessed_pose
from planproof.perception.cameras.folder import FolderSensor
from planproof.perception.cameras.sensor import Sensor
from planproof.perception.frame import Frame, load_frame, save_frame
from planproof.robot.motion.arm import Arm
from planproof.verifier import Finding, InputError


@dataclass(frozen=True)
class Stills:
    frames: tuple[Frame, ...]
    unplaced: str | None = None
    """Why the camera's pose is only a guess."""

    def need_calibration(self) -> None:
        if self.unplaced:
            fix = (
                "calibrate the camera and name the robot, or use a frame folder, "
                "which holds the pose"
            )
            raise InputError.of(
                "no-calibration",
                f"the camera's pose is not known: {self.unplaced}",
                fix=fix,
            )


def guessed_pose_warning(why: str) -> Finding:
    message = f"the camera's pose is fitted to the table, as {why}"
    guess = (
        "x and y are measured from the picture's middle, "
        "so what is within reach is a guess"
    )
    return Finding("guessed-pose", f"{message}; {guess}", severity="warning")


class StillCamera:
    """It gives its frames in turn."""

    def __init__(self, name: str, frames: Sequence[Frame]) -> None:
        self.name = name
        self.frames = frames
        self._turns = itertools.cycle(frames)

    def capture(self) -> Frame:
        return next(self._turns)


def stills_of(file: CellFile, sensor: Sensor, arm: Arm | None) -> Stills:
    if isinstance(sensor, FolderSensor):
        further = itertools.takewhile(
            Path.is_dir, _further_folders(Path(file.camera.source))
        )
        frames = (sensor.grab(), *map(load_frame, further))
        if all(frame.is_placed for frame in frames):
            return Stills(frames)
        # Poses that are guessed one by one do not agree, so further views could not be
        # merged.
        return Stills(
            (_levelled(frames[0], file),), "the frame folder has no camera_to_base"
        )
    if not file.camera.calibration.exists():
        unplaced = "it has not been calibrated"
    elif file.camera.mount == "wrist" and not sensor.is_live:
        unplaced = "a recording does not say where the wrist was"
    elif file.camera.mount == "wrist" and arm is None:
        unplaced = "it is on the wrist, and no robot is named"
    else:
        return Stills((devices.camera_of(file, sensor, arm).capture(),))
    return Stills((_levelled(sensor.grab(), file),), unplaced)


def _levelled(frame: Frame, file: CellFile) -> Frame:
    return replace(
        frame, camera_to_base=guessed_pose(frame, file.workspace), is_placed=False
    )


def knows_table(file: CellFile, frames: Sequence[Frame]) -> bool:
    """Whether the cell's `[table]` is the one that those frames show."""
    if not all(frame.is_placed for frame in frames):
        return False
    is_stored = not file.has_own_cameras and Path(file.camera.source).is_dir()
    return file.path is not None or not is_stored or frames[0].primitive


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        what = "is not empty" if folder.is_dir() else "is a file"
        raise InputError.of(
            "bad-option", f"{str(folder)!r} {what}", fix="name a new or empty folder"
        )


def save_views(frames: Sequence[Frame], folder: Path) -> None:
    """A frame folder, with one more inside it for each further view."""
    check_unused(folder)
    places = itertools.chain([folder], _further_folders(folder))
    for frame, place in zip(frames, places, strict=False):
        save_frame(frame, place)


def _further_folders(folder: Path) -> Iterator[Path]:
    return (folder / f"view{number}" for number in itertools.count(2))
