"""Open a real cell's arm and camera, and close them again whatever happens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from typing import TYPE_CHECKING

import numpy as np

from planproof.environments.arm.cell_file import CellFile, load_cell
from planproof.perception.calibration.mounted_camera import MountedCamera
from planproof.perception.calibration.stored import Calibration, load_calibration
from planproof.perception.cameras.choice import open_sensor
from planproof.perception.cameras.sensor import Sensor
from planproof.perception.frame import Camera, Frame
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.motion.arm import Arm
from planproof.robot.own.interface import Robot
from planproof.robot.skills.handler import EMPTY_AT_RIM
from planproof.user.plugins import load_plug_in
from planproof.verifier import InputError
from planproof.verifier.finding import suggest

if TYPE_CHECKING:
    from planproof.robot.franka.arm import FrankaArm

SIM, FRANKA = "sim", "franka"

CellSource = str | PathLike[str] | CellFile | None
RobotSource = str | Robot | type[Robot]


def described(
    cell: CellSource = None,
    robot: RobotSource | None = None,
    camera: str | PathLike[str] | None = None,
) -> CellFile:
    """A cell's file, with what the options change.

    `robot` is `franka`, an address, or a robot of the user's own.
    """
    if SIM in (robot, camera):
        what = "robot" if robot == SIM else "camera"
        raise InputError.of(
            "bad-option", f"the simulator's {what} cannot be part of a real cell"
        )
    if is_own(robot):
        from planproof.environments.arm.own_cell import own_cell_file

        file = own_cell_file(cell, robot)
        if camera is not None and file.has_own_cameras:
            raise InputError.of(
                "bad-option", "this robot has cameras of its own", fix="drop --camera"
            )
    else:
        file = cell if isinstance(cell, CellFile) else load_cell(cell)
        if isinstance(robot, str) and robot != FRANKA:
            file = replace(file, arm=replace(file.arm, address=_address(robot)))
    if camera is not None:
        file = replace(file, camera=replace(file.camera, source=fspath(camera)))
    return file


def is_own(robot: RobotSource | None) -> bool:
    """`file.py:Class` and `module:Class` are, and `franka:HOST` is not."""
    if not isinstance(robot, str):
        return robot is not None
    where, _, name = robot.rpartition(":")
    return robot.endswith(".py") or (where not in ("", FRANKA) and name.isidentifier())


def _address(robot: str) -> str:
    """A typing mistake must not be looked up as a host."""
    address = robot.removeprefix(f"{FRANKA}:")
    near = None
    if address.isalpha():
        near = suggest(address.lower(), [SIM, FRANKA, "simulator"])
    if near:
        fix = f"did you mean {near.removesuffix('ulator')!r}?"
    elif address and all(letter.isalnum() or letter in ".-_" for letter in address):
        return address
    else:
        fix = "give it with no port or scheme"
    message = f"the robot {robot!r} is not sim, franka, an address or file.py:Class"
    raise InputError.of("bad-option", message, fix=fix)


@contextmanager
def arm_of(file: CellFile, moving: bool) -> Iterator[GuardedArm]:
    """An arm that is not for `moving` refuses every motion, and so needs no real-time
    kernel.
    """
    with _own_arm(file) if file.robot else _franka(file, moving) as arm:
        yield GuardedArm(arm, file.workspace, file.rules, locked=not moving)


@contextmanager
def _own_arm(file: CellFile) -> Iterator[Arm]:
    from planproof.robot.own.arm import OwnArm

    assert file.robot and file.arm_model, "it is a user's robot"
    with file.robot.connected():
        yield OwnArm(file.robot, file.arm_model, file.workspace, file.arm.speed)


@contextmanager
def _franka(file: CellFile, moving: bool) -> Iterator[Arm]:
    from planproof.robot.franka.arm import FrankaArm

    arm = FrankaArm(
        replace(file.arm, realtime=file.arm.realtime and moving), file.workspace
    )
    try:
        if moving and (reason := unready(arm)):
            raise InputError.of("robot-not-ready", reason)
        yield arm
    finally:
        arm.disconnect()


def unready(arm: "FrankaArm") -> str | None:
    """What a person has to mend before a run begins."""
    if arm.hand_state().is_grasped and arm.opening() > EMPTY_AT_RIM:
        return (
            "the gripper holds something, which a grasp would drop: support it, "
            "and open the hand in Desk"
        )
    return arm.hindrance()


@contextmanager
def sensor_of(file: CellFile) -> Iterator[Sensor]:
    source = file.camera.source
    if file.has_own_cameras:
        message = "this robot's class has its cameras, and says where they are"
        raise InputError.of("bad-option", message)
    is_code = ":" in source and source.rpartition(":")[2].isidentifier()
    sensor = _OwnSensor(source) if is_code else open_sensor(file.camera)
    try:
        yield sensor
    finally:
        sensor.close()


def calibration_of(file: CellFile) -> Calibration:
    calibration = load_calibration(file.camera.calibration)
    if calibration.mount != file.camera.mount:
        message = (
            f"this is for a {calibration.mount} camera, "
            f"but the cell has a {file.camera.mount} one"
        )
        fix = "set mount under [camera], or run `planproof calibrate`"
        raise InputError.of(
            "wrong-calibration", message, file.camera.calibration, fix=fix
        )
    return calibration


def camera_of(file: CellFile, sensor: Sensor, arm: Arm | None) -> Camera:
    return MountedCamera(sensor, calibration_of(file), arm.flange if arm else None)


class _OwnSensor:
    """A user's camera, held to what the loop relies on."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._sensor = load_plug_in(source, None)
        if not callable(getattr(self._sensor, "grab", None)):
            raise self._refusal("it has no method grab()")
        self.name = str(getattr(self._sensor, "name", source))
        self.is_live = getattr(self._sensor, "is_live", True) is True
        self.serial = getattr(self._sensor, "serial", None)
        self._last: Frame | None = None

    def grab(self) -> Frame:
        try:
            frame = self._sensor.grab()
        except InputError:
            raise
        except Exception as error:
            raise self._refusal(
                f"grab() raised {type(error).__name__}: {error}"
            ) from error
        if not isinstance(frame, Frame) or frame.color.shape != (*frame.depth.shape, 3):
            raise self._refusal(
                "grab() must return a Frame whose colour and depth have one size"
            )
        if frame.depth.dtype.kind != "f":
            raise self._refusal(
                "grab() must give depth in metres, as floating-point numbers"
            )
        depth = np.nan_to_num(frame.depth, nan=0, posinf=0, neginf=0)
        # No real sensor gives the same noise twice.
        if self.is_live and self._last and np.array_equal(depth, self._last.depth):
            raise InputError.of(
                "camera-lost", f"{self.name} gave the same depth twice, so it is stale"
            )
        self._last = replace(frame, color=frame.color.copy(), depth=depth)
        return self._last

    def close(self) -> None:
        if hasattr(self._sensor, "close"):
            self._sensor.close()

    def _refusal(self, reason: str) -> InputError:
        return InputError.of("bad-plug-in", f"{self._source} cannot be used: {reason}")
