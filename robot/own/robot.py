"""Load a user's robot, and hold each of its answers to what the loop relies on."""

import inspect
import math
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from planproof.domains.user_code import Unusable, load_callable
from planproof.perception.frame import Floats, Frame
from planproof.perception.transforms import rigid
from planproof.perception.workspace import Hand, Workspace
from planproof.robot.arm import Halted, Pose, Reflex
from planproof.robot.model.arm_model import ArmModel, described_model
from planproof.robot.own.interface import Robot, RobotCamera
from planproof.verifier import InputError

BEYOND_LIMITS = 0.1
FARTHEST_DEPTH = 20.0
"""A median depth of more is most likely in millimetres."""
_REQUIRED = ("description", "flange", "grip_distance", "ready")


class OwnRobot:
    """Raises `InputError` for a class, an attribute or an answer that cannot be used."""

    def __init__(self, source: object) -> None:
        """From `file.py:Class`, `module:Class`, a class or an instance."""
        self.label = _label(source)
        self.driver = self._made(source)
        missing = [name for name in _REQUIRED if not hasattr(self.driver, name)]
        if missing:
            raise self.refusal(f"it does not set {', '.join(missing)}")
        self.name = str(self.driver.name)
        self.is_simulated = self.driver.is_simulated is True
        self._check_settings()
        self.cameras = tuple(map(self._camera, self.driver.cameras))
        if sum(camera.on_hand for camera in self.cameras) > 1:
            raise self.refusal("only one camera may be on_hand")

    def model(self, hand: Hand) -> ArmModel:
        driver = self.driver
        description = driver.description
        if isinstance(description, str | PathLike):
            description = self._folder() / description
        try:
            return described_model(
                description,
                driver.flange,
                hand,
                driver.grip_distance,
                driver.hand_turn,
                driver.ready,
                driver.joint_speed,
            )
        except Unusable as fault:
            raise self.refusal(f"its description: {fault}", fault.fix) from None
        except (TypeError, ValueError) as error:
            fix = "see the types of its attributes in docs/robot/own-arm.md"
            raise self.refusal(f"its description: {error}", fix) from None

    @contextmanager
    def connected(self) -> Iterator[None]:
        self.call(self.driver.connect)
        try:
            yield
        finally:
            # This must not hide how the run ended.
            with suppress(Exception):
                self.driver.disconnect()

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments)
        except (Reflex, Halted, InputError):
            raise
        except (Exception, SystemExit) as error:
            # The frame after this one is the method's own.
            frame = traceback.extract_tb(error.__traceback__)[:2][-1]
            name = getattr(method, "__name__", "a method")
            message = f"{self.name}'s {name}() raised {type(error).__name__}: {error}"
            raise InputError.of(
                "bad-robot", message, frame.filename, frame.lineno
            ) from error

    def joints(self, model: ArmModel) -> Floats:
        joints = self._numbers(self.call(self.driver.joints), "joints()")
        if joints.shape != (len(model.joints),) or not np.isfinite(joints).all():
            raise self.refusal(
                f"joints() must give a number for each of {', '.join(model.joints)}"
            )
        for name, at, (low, high) in zip(
            model.joints, joints, model.limits, strict=True
        ):
            if not low - BEYOND_LIMITS <= at <= high + BEYOND_LIMITS:
                raise self.refusal(
                    f"joints() has {name} at {at:.3g}, outside {low:.3g} to {high:.3g}",
                    "give radians, with the description's zeros and directions",
                )
        return joints

    def opening(self, hand: Hand) -> float:
        gap = self._numbers(self.call(self.driver.opening), "opening()")
        if gap.shape or not -0.01 < gap < hand.max_opening + 0.02:
            raise self.refusal(
                f"opening() gave {gap}, but the hand opens to {hand.max_opening:g} m",
                "give one number in metres, and set the hand's sizes in its workspace",
            )
        return max(float(gap), 0.0)

    def frame(self, camera: RobotCamera) -> Frame:
        """With the camera's pose as it is mounted."""
        call = f"capture({camera.name!r})"
        answer = self.call(self.driver.capture, camera.name)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise self.refusal(f"{call} must give a pair: the colour and the depth")
        color, depth = np.array(answer[0]), np.array(answer[1])
        if depth.ndim != 2 or color.shape != (*depth.shape, 3):
            raise self.refusal(
                f"{call} must give arrays of height x width x 3 and height x width, "
                f"and gave {color.shape} and {depth.shape}"
            )
        if color.dtype != np.uint8:
            raise self.refusal(f"{call} must give the colour as uint8")
        is_float = depth.dtype.kind == "f"
        depth = np.nan_to_num(depth.astype(np.float32), nan=0, posinf=0, neginf=0)
        if not is_float or np.median(depth) > FARTHEST_DEPTH:
            raise self.refusal(f"{call} must give the depth in metres, as floats")
        lens = camera.fx, camera.fy, camera.cx, camera.cy
        return Frame(color, depth.clip(0), *lens, np.asarray(camera.pose))

    def refusal(self, reason: str, fix: str | None = None) -> InputError:
        message = f"{self.label} cannot be used: {reason}"
        return InputError.of("bad-robot", message, fix=fix)

    def _made(self, source: object) -> Robot:
        try:
            if isinstance(source, str):
                source = load_callable(source, "class")
        except Unusable as fault:
            raise self.refusal(str(fault), fault.fix) from fault
        if inspect.isclass(source) and issubclass(source, Robot):
            if lacking := sorted(source.__abstractmethods__):
                raise self.refusal(f"it has no method {'(), '.join(lacking)}()")
            try:
                source = source()
            except Exception as error:
                raise self.refusal(f"{type(error).__name__}: {error}") from error
        if not isinstance(source, Robot):
            raise self.refusal("it must derive from planproof.Robot")
        return source

    def _check_settings(self) -> None:
        driver = self.driver
        if not isinstance(driver.workspace, Workspace):
            raise self.refusal("its workspace must be a planproof.Workspace")
        if not (isinstance(driver.speed, int | float) and 0 < driver.speed <= 1):
            raise self.refusal("its speed must be a share, over 0 and at most 1")
        if not (self._numbers(driver.joint_speed, "joint_speed") > 0).all():
            raise self.refusal("its joint_speed must be positive")
        if not all(isinstance(look, Pose) for look in driver.looks):
            raise self.refusal("each of its looks must be a planproof.Pose")

    def _camera(self, camera: object) -> RobotCamera:
        if not isinstance(camera, RobotCamera):
            raise self.refusal("each of its cameras must be a planproof.RobotCamera")
        if not all(0 < focal < math.inf for focal in (camera.fx, camera.fy)):
            raise self.refusal(f"fx and fy of {camera.name!r} must be positive")
        try:
            return replace(camera, pose=rigid(np.asarray(camera.pose).tolist()))
        except ValueError as error:
            raise self.refusal(f"the pose of {camera.name!r} {error}") from None

    def _numbers(self, answer: Any, what: str) -> Floats:
        try:
            return np.array(answer, float)
        except (TypeError, ValueError):
            raise self.refusal(f"{what} must be numbers, not {answer!r:.60}") from None

    def _folder(self) -> Path:
        """Of the file with the class that names the description."""
        for kind in type(self.driver).__mro__:
            if "description" in vars(kind) and "description" not in vars(self.driver):
                with suppress(TypeError, OSError):
                    return Path(inspect.getfile(kind)).parent
        return Path()


def _label(source: object) -> str:
    if isinstance(source, str):
        return source
    if inspect.isclass(source):
        return source.__name__
    return type(source).__name__
