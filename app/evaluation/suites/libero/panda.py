"""LIBERO's Panda as a user's robot. The loop gets nothing from LIBERO but through this."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planproof.evaluation.suites.libero.process import LiberoProcess
from planproof.evaluation.suites.libero.server import RATE
from planproof.perception.frame import Frame
from planproof.perception.geometry.table import level
from planproof.perception.workspace import Area, Hand, Workspace
from planproof.robot.model import fr3
from planproof.robot.model.arm_model import FRANKA_READY, FRANKA_VELOCITY
from planproof.robot.own.interface import JointTrajectory, Robot, RobotCamera

PANDA_RANGE = (
    (-2.8973, 2.8973),
    (-1.7628, 1.7628),
    (-2.8973, 2.8973),
    (-3.0718, -0.0698),
    (-2.8973, 2.8973),
    (-0.0175, 3.7525),
    (-2.8973, 2.8973),
)
HAND = Hand(palm_above_grip=0.0305, camera_reach=0.032)
"""robosuite's fingers are 7 mm shorter than real ones, and its camera has no body."""
WORKSPACE = Workspace(
    table=Area((0.18, 0.92), (-0.5, 0.5)),
    work_area=Area((0.22, 0.85), (-0.42, 0.42)),
    hand=HAND,
)


class LiberoPanda(Robot):
    name = "simulated Panda (LIBERO)"
    is_simulated = True
    flange = "flange"
    grip_distance = 0.096
    hand_turn = -np.pi / 4
    ready = tuple(FRANKA_READY)
    joint_speed = tuple(FRANKA_VELOCITY)
    speed = 0.5

    def __init__(self, process: LiberoProcess) -> None:
        self._call = process.call
        self.description = _description()
        cameras = []
        self._calibration = self._call("calibration")
        for name, found in self._calibration.items():
            width, height = found["size"]
            pose = np.array(found["pose"])
            if name == "wrist":
                pose[2, 3] -= fr3.FLANGE
            lens = found["focal"], found["focal"], (width - 1) / 2, (height - 1) / 2
            cameras.append(RobotCamera(name, *lens, pose, on_hand=name == "wrist"))
        self.cameras = cameras
        # It differs from one kind of scene to another.
        _, table_height = level(self.fixed_frame(), WORKSPACE.table)
        self.workspace = replace(WORKSPACE, table_height=round(table_height, 3))

    def joints(self) -> ArrayLike:
        return np.array(self._call("joints"))

    def follow(self, trajectory: JointTrajectory) -> None:
        times = np.arange(1, trajectory.seconds * RATE + 1) / RATE
        self._call("follow", [trajectory.at(time).tolist() for time in times])

    def open(self, width: float) -> None:
        self._call("move_fingers", float(width))

    def close(self) -> None:
        self._call("move_fingers", 0.0)

    def opening(self) -> float:
        return float(self._call("opening"))

    def stop(self) -> None:
        self._call("hold")

    def capture(self, camera: str) -> tuple[Any, Any]:
        color, depth = self._call("capture", camera)
        width, height = self._calibration[camera]["size"]
        return (
            np.frombuffer(color, np.uint8).reshape(height, width, 3),
            np.frombuffer(depth, np.float32).reshape(height, width),
        )

    def fixed_frame(self) -> Frame:
        fixed = next(camera for camera in self.cameras if not camera.on_hand)
        lens = fixed.fx, fixed.fy, fixed.cx, fixed.cy
        return Frame(*self.capture(fixed.name), *lens, np.asarray(fixed.pose))


def _description() -> Any:
    """A Panda has an FR3's links, and other limits."""
    spec = fr3.new_spec()
    fr3.add_links(spec).add_site(name="flange", pos=(0, 0, fr3.FLANGE))
    for joint, limits in zip(spec.joints, PANDA_RANGE, strict=True):
        joint.range = limits
    return spec
