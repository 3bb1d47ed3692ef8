"""Check a real cell part by part. A Franka's arm and fingers are never moved."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import PathLike

from planproof.domains import load_pack
from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import NAME, CellFile
from planproof.environments.arm.looking import misplaced_table
from planproof.environments.snapshots import from_look
from planproof.lab import host
from planproof.lab.checks import Check
from planproof.lab.coverage import blind_areas, reach_check, uncovered
from planproof.lab.own_robot import OwnRobotExamination
from planproof.llm.model import Settings, is_address, open_model
from planproof.llm.planner import ModelProposer
from planproof.llm.task import Proposal
from planproof.observing import observe
from planproof.perception.calibration.mounted_camera import MountedCamera
from planproof.perception.calibration.stored import Calibration
from planproof.perception.cameras.sensor import Sensor
from planproof.perception.frame import Floats, Frame
from planproof.perception.geometry.table import level
from planproof.robot.arm import MotionRefused, Pose
from planproof.robot.franka.arm import FrankaArm
from planproof.robot.franka.settings import WEAKEST_GRIP
from planproof.robot.motion.path import PathPlanner
from planproof.robot.motion.viewpoints import sweep
from planproof.robot.safety import ASTRAY, out_of_bounds
from planproof.user.consent import Confirm, Consent, confirm
from planproof.verifier import InputError

LEAST_DEPTH = 0.5
"""The share of a frame's pixels that should have a depth."""
MODEL_PATIENCE = 3.0
"""Seconds for a server to list its models."""
SAMPLE_INSTRUCTION = "Put all the red cans into the pink tray"
"""It is asked about a simulated table, so that no picture of the cell is sent."""


def doctor(
    cell: devices.CellSource = None,
    *,
    robot: devices.RobotSource | None = None,
    camera: str | PathLike[str] | None = None,
    model: str | None = None,
    settings: Settings | None = None,
    move: bool = False,
    ask: Confirm = confirm,
    yes: bool = False,
) -> list[Check]:
    """Raises `InputError` only for a cell's file or an option that cannot be read.

    With `move`, a robot of your own is also moved. `ask` and `yes` are those of `run`.
    """
    if move and not devices.is_own(robot):
        raise InputError.of("bad-option", "--move is for --robot FILE.py:CLASS")
    try:
        file = devices.described(cell, robot, camera)
    except InputError as error:
        if error.finding.kind != "bad-robot":
            raise
        return [Check("class", "failed", error.finding.message, error.finding.fix)]
    examination: _Examination | OwnRobotExamination = _Examination(file)
    if file.robot:
        consent = Consent(None if yes or file.robot.is_simulated else ask)
        examination = OwnRobotExamination(file, consent if move else None)
    with ThreadPoolExecutor(1) as beside:
        # A server that is silent takes as long to tell as a robot that is.
        served = beside.submit(
            Check.of,
            "model",
            lambda: _model(model or file.model, settings or Settings()),
        )
        return [*examination.checks(), served.result()]


class _Examination:
    """Each check leaves what it has learnt to the later ones."""

    def __init__(self, file: CellFile) -> None:
        self._file = file
        self._flange: Floats | None = None
        self._sensor: Sensor | None = None
        self._frame: Frame | None = None
        self._calibration: Calibration | None = None

    def checks(self) -> Iterator[Check]:
        file = self._file
        if file.path:
            yield Check(
                "cell", "ok", f"{file.path}: work area {file.workspace.work_area}"
            )
        else:
            yield Check(
                "cell",
                "warning",
                f"there is no {NAME} here",
                "write one: see docs/robot/real-cell.md",
            )
        if file.arm.grip_force < WEAKEST_GRIP:
            message = (
                f"grip_force is {file.arm.grip_force:g} N, "
                "and the Hand holds with 30 to 70"
            )
            yield Check(
                "grip", "warning", message, "take it out of [robot], or raise it"
            )
        franky = host.franka_extra()
        yield franky
        realsense = self._realsense()
        yield realsense
        yield host.realtime(file.arm.realtime)
        if franky.status == "failed":
            yield _skipped("robot", "franky")
        else:
            yield Check.of("robot", self._robot)
        if realsense.status == "failed":
            yield _skipped("camera", "pyrealsense2")
        else:
            yield Check.of("camera", self._camera)
        yield Check.of("calibration", self._calibrated)
        yield from self._picture_checks()
        yield reach_check(file)

    def _picture_checks(self) -> Iterator[Check]:
        """Those that need a picture, and to know where it was taken from."""
        if self._frame is None or self._calibration is None:
            lacking = "a camera" if self._frame is None else "a calibration"
            yield _skipped("table", lacking)
            yield _skipped("view", lacking)
            return
        if self._file.camera.mount == "wrist" and self._flange is None:
            yield _skipped("table", "the robot")
        else:
            yield Check.of("table", self._table)
        yield Check.of("view", self._view)

    def _realsense(self) -> Check:
        """A cell with another camera can run without the extra."""
        check = host.realsense_extra()
        if check.status == "ok" or self._file.camera.source == "realsense":
            return check
        return replace(check, status="warning")

    def _robot(self) -> Check:
        file = self._file
        arm = FrankaArm(replace(file.arm, realtime=False), file.workspace)
        try:
            flange = arm.flange()
            pose = arm.pose()
            reason = devices.unready(arm)
            self._flange = flange
            errors = ", ".join(arm.errors())
        finally:
            arm.disconnect()
        if not reason and (astray := out_of_bounds(pose, file.workspace, ASTRAY)):
            reason = (
                f"the hand is at {pose.where()}, where {astray}: "
                "guide it over the work area"
            )
        if reason:
            what, _, fix = reason.rpartition(": ")
            return Check("robot", "failed", what, fix)
        if errors:
            fix = (
                "remove its cause; the next run clears it, and rises 4 cm, "
                "once you have confirmed"
            )
            return Check(
                "robot", "warning", f"the robot has stopped itself: {errors}", fix
            )
        return Check(
            "robot",
            "ok",
            f"{arm.name} answers in this franky's version; "
            f"the hand is at {pose.where()}",
        )

    def _camera(self) -> Check:
        with devices.sensor_of(self._file) as sensor:
            self._frame = sensor.grab()
            self._sensor = sensor
        height, width = self._frame.depth.shape
        share = float((self._frame.depth > 0).mean())
        said = f"{sensor.name}: {width}x{height}, {share:.0%} of it with depth"
        if not sensor.is_live:
            return Check(
                "camera",
                "warning",
                f"{said}; a real arm does not act on it",
                "use a live camera",
            )
        if share < LEAST_DEPTH:
            return Check(
                "camera",
                "warning",
                said,
                "keep it 30 cm or more from the table, and out of the sun",
            )
        return Check("camera", "ok", said)

    def _calibrated(self) -> Check:
        calibration = devices.calibration_of(self._file)
        if self._sensor:
            # This refuses the calibration of another device.
            MountedCamera(self._sensor, calibration, lambda: calibration.pose)
        self._calibration = calibration
        made = [
            f"a {calibration.mount} camera",
            calibration.date,
            calibration.residuals,
        ]
        return Check("calibration", "ok", ", ".join(str(part) for part in made if part))

    def _placed(self, flange: Floats | None) -> Frame:
        assert self._frame and self._calibration, "checked before"
        pose = self._calibration.pose
        if flange is not None and self._calibration.mount == "wrist":
            pose = flange @ pose
        return replace(self._frame, camera_to_base=pose)

    def _table(self) -> Check:
        try:
            _, height = level(self._placed(self._flange), self._file.workspace.table)
        except InputError as error:
            fix = (
                "guide the camera over the table and try again; "
                "if it is there already, calibrate again"
            )
            return Check("table", "warning", error.finding.message, fix)
        if reason := misplaced_table(height, self._file.workspace):
            what, _, fix = reason.rpartition(": ")
            return Check("table", "failed", what, fix)
        return Check("table", "ok", f"seen at a height of {height:.3f} m")

    def _view(self) -> Check:
        file = self._file
        on_wrist = file.camera.mount == "wrist"
        more = "move the camera back"
        if on_wrist:
            more = "teach more looks with `planproof calibrate --teach`"
        views = self._views_from(file.looks)
        share, parts = uncovered(views, file.workspace)
        if parts:
            message = (
                f"{max(share, 0.01):.0%} of the work area is in no view: "
                f"{'; '.join(map(str, parts))}"
            )
            return Check("view", "warning", message, f"{more}, or shrink [work_area]")
        if on_wrist:
            views += self._views_from(sweep(file.workspace))
        share, parts = blind_areas(views, file.workspace)
        if parts:
            message = (
                f"the looks leave blind spots on {max(share, 0.01):.0%} of the table,"
                " so a task about all of a kind cannot be confirmed:"
                f" {'; '.join(map(str, parts))}"
            )
            return Check("view", "warning", message, f"{more}, or shrink [table]")
        if not on_wrist and not file.taught_looks:
            fix = "teach it a place out of the way with `planproof calibrate --teach`"
            return Check(
                "view",
                "warning",
                "the arm waits over the table's middle, and may hide some of it",
                fix,
            )
        return Check(
            "view",
            "ok",
            "the whole work area is in view, and no part of the table is blind",
        )

    def _views_from(self, poses: Iterable[Pose]) -> list[Frame]:
        """Of those that the arm can reach."""
        planner = PathPlanner(self._file.workspace, self._file.arm.speed)
        views = []
        for pose in poses:
            try:
                flange = planner.kinematics.flange(planner.kinematics.joints_at(pose))
                views.append(self._placed(flange))
            except MotionRefused:
                continue
        return views


def _skipped(name: str, lacking: str) -> Check:
    return Check(name, "skipped", f"it needs {lacking}")


def _model(spec: str | None, settings: Settings) -> Check:
    if spec is None:
        return Check("model", "skipped", "none is named, so the built-in reader plans")
    if not is_address(spec):
        return Check(
            "model",
            "skipped",
            f"{spec} is no server: its weights are loaded when a run begins",
        )
    open_model(spec, replace(settings, timeout=MODEL_PATIENCE, retries=0))
    model = open_model(spec, replace(settings, retries=0))
    pack = load_pack("tabletop")
    task = from_look(SAMPLE_INSTRUCTION, pack, observe(state="incomplete")).task
    proposal = ModelProposer(model).propose(task)
    said = (
        f"{model.spec} serves {model.name}, "
        f"and answers a planner's request in {model.usage.seconds:.0f} s"
    )
    if isinstance(proposal, Proposal) and not proposal.readable:
        fix = (
            "see whether the server enforces `response_format`, "
            "and raise --max-tokens if it was cut off"
        )
        return Check(
            "model", "warning", f"{said}, but {proposal.faults[0].message}", fix
        )
    return Check("model", "ok", said)
