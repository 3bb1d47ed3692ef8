"""The cell around a user's own robot: its class gives what a cell's file does not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike

from planproof.environments.arm.cell_file import CellFile, load_cell
from planproof.perception.cameras.settings import CameraSettings
from planproof.perception.frame import Frame
from planproof.perception.workspace import Workspace
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.franka.settings import ArmSettings
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.model.arm_model import ArmModel
from planproof.robot.model.kinematics import Kinematics
from planproof.robot.motion import viewpoints
from planproof.robot.motion.arm import Arm
from planproof.robot.own.arm import OwnCamera
from planproof.robot.own.interface import Robot
from planproof.robot.own.robot import OwnRobot

STEEPEST_READY = 0.6
LOWER_BY = 0.04


def cell_of(driver: Robot) -> CellFile:
    """As the class alone describes it."""
    return CellFile(
        arm=ArmSettings(speed=driver.speed),
        workspace=driver.workspace,
        taught_looks=tuple(driver.looks),
    )


def own_cell_file(
    cell: str | PathLike[str] | CellFile | None, source: object
) -> CellFile:
    robot = OwnRobot(source)
    file = cell
    if not isinstance(file, CellFile):
        file = load_cell(file, cell_of(robot.driver))
    model = robot.model(file.workspace.hand)
    _check_ready(robot, model)
    if robot.cameras:
        on_hand = any(camera.on_hand for camera in robot.cameras)
        settings = CameraSettings(source="", mount="wrist" if on_hand else "fixed")
        file = replace(file, camera=settings)
    for number, pose in enumerate(file.taught_looks, 1):
        if reason := viewpoints.unfit_look(pose, file.workspace):
            raise robot.refusal(f"look {number} cannot be used: {reason}")
    looks = file.taught_looks or (_look(robot, model, file),)
    return replace(file, robot=robot, arm_model=model, taught_looks=looks)


def own_cameras(file: CellFile, arm: Arm) -> list[OwnCamera]:
    """The one on the hand comes first."""
    assert file.robot is not None, "only a user's robot has cameras of its own"
    cameras = sorted(file.robot.cameras, key=lambda camera: not camera.on_hand)
    return [OwnCamera(file.robot, camera, arm) for camera in cameras]


def own_frames(file: CellFile, arm: GuardedArm) -> tuple[Frame, ...]:
    """One from each camera, with the arm where it is."""
    frames = [camera.capture() for camera in own_cameras(file, arm)]
    return tuple(replace(frame, robot=arm.pixels_in(frame)) for frame in frames)


def _check_ready(robot: OwnRobot, model: ArmModel) -> None:
    pose = Kinematics(model).pose(model.ready)
    if max(abs(pose.lean_forward), abs(pose.lean_left)) > STEEPEST_READY:
        raise robot.refusal(
            "with the joints at ready, the hand does not point down",
            "change ready, or name a flange whose z points along the fingers",
        )
    if pose.position[0] <= 0:
        raise robot.refusal(
            f"with the joints at ready, the hand is at {pose.where()}, behind the base",
            "change ready, so that the hand is over the table at +x",
        )


def _look(robot: OwnRobot, model: ArmModel, file: CellFile) -> Pose:
    """The first that the arm can reach."""
    kinematics = Kinematics(model)
    for pose in _look_poses(file.workspace, file.camera.mount == "wrist"):
        with suppress(MotionRefused):
            kinematics.joints_at(pose.at_height(pose.position[2] + LOWER_BY / 2))
            return pose
    raise robot.refusal(
        f"it reaches no pose from which to look at {file.workspace.work_area}",
        "set its workspace, or its looks",
    )


def _look_poses(workspace: Workspace, on_wrist: bool) -> Iterator[Pose]:
    """Over the work area, or for a fixed camera out of its way. The highest first."""
    pose = viewpoints.overview(workspace)
    if not on_wrist:
        area = workspace.work_area
        pose = Pose((area.x[0], area.y[1], pose.position[2]))
    while not viewpoints.unfit_look(pose, workspace):
        yield pose
        pose = pose.at_height(pose.position[2] - LOWER_BY)
