"""Check a user's robot class against what the loop relies on."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import CellFile
from planproof.environments.arm.looking import FIRST_RISE, misplaced_table
from planproof.environments.arm.own_cell import own_cameras
from planproof.lab.checks import Check
from planproof.lab.coverage import reach_check, uncovered
from planproof.perception.frame import Camera, Frame
from planproof.perception.geometry.table import level
from planproof.robot.arm import MotionRefused, Pose, Reflex
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.motion.viewpoints import within
from planproof.robot.safety import ASTRAY, out_of_bounds
from planproof.robot.skills.handler import EMPTY
from planproof.user.consent import Consent, Declined
from planproof.verifier import InputError

ACCURATE = 0.003
FINGER_ERROR = 0.004
STEEPEST_TABLE = 0.02
"""A table that seems to slope by more shows that a camera's pose is wrong."""
_POSE_FIX = "see to the camera's pose and lens, and to the joints' zeros and directions"


class OwnRobotExamination:
    """Nothing moves, unless there is `consent` to ask."""

    def __init__(self, file: CellFile, consent: Consent | None) -> None:
        self._file = file
        self._workspace = file.workspace
        self._consent = consent
        self._opened = ExitStack()
        self._cameras: list[Camera] = []
        self._views: list[Frame] = []

    def checks(self) -> Iterator[Check]:
        file = self._file
        assert file.robot and file.arm_model, "it is a user's robot"
        joints = ", ".join(file.arm_model.joints)
        yield Check("class", "ok", f"{file.robot.label}, with the joints {joints}")
        yield reach_check(file)
        with self._opened:
            steps = {"arm": self._at_rest, "cameras": self._pictures}
            if self._consent:
                steps |= {"motion": self._motion, "fingers": self._fingers}
                steps |= {"table": self._table, "view": self._view}
            for name, step in steps.items():
                check = Check.of(name, step)
                yield check
                if check.status == "failed":
                    return
        if not self._consent:
            yield Check(
                "motion",
                "skipped",
                "--move tries the motions and the fingers, and the cameras' poses",
            )

    def _at_rest(self) -> Check:
        arm = devices.arm_of(self._file, moving=self._consent is not None)
        self._arm: GuardedArm = self._opened.enter_context(arm)
        pose, gap = self._arm.pose(), self._arm.opening()
        said = f"the hand is at {pose.where()}"
        if reason := out_of_bounds(pose, self._workspace, ASTRAY):
            fix = (
                "bring it over the work area; if it is there, see to the joints' zeros"
            )
            return Check("arm", "failed", f"{said}, where {reason}", fix)
        return Check("arm", "ok", f"{said}, with the fingers {gap * 1000:.0f} mm apart")

    def _pictures(self) -> Check:
        file = self._file
        if file.has_own_cameras:
            self._cameras += own_cameras(file, self._arm)
        else:
            sensor = self._opened.enter_context(devices.sensor_of(file))
            self._cameras.append(devices.camera_of(file, sensor, self._arm))
        said = []
        for camera in self._cameras:
            depth = camera.capture().depth
            size = f"{depth.shape[1]}x{depth.shape[0]}"
            said.append(f"{camera.name}: {size}, {(depth > 0).mean():.0%} with depth")
        return Check("cameras", "ok", "; ".join(said))

    def _motion(self) -> Check:
        """To each look pose, and to one that turns every joint."""
        assert self._consent, "it is to move"
        arm, looks = self._arm, self._file.looks
        x, y, z = looks[0].position
        aside = Pose((x + 0.04, y - math.copysign(0.08, y), z - 0.04), 0.4, 0.15, 0.1)
        worst = 0.0
        try:
            self._consent.to_look(looks[0])
            clear = min(z, self._workspace.table_height + FIRST_RISE)
            if arm.pose().position[2] < clear:
                arm.move(arm.pose().at_height(clear), gently=True)
            for pose in (within(aside, self._workspace), *looks):
                arm.travel(pose)
                worst = max(worst, math.dist(arm.pose().position, pose.position))
                self._views += [camera.capture() for camera in self._cameras]
        except Declined as refusal:
            return Check("motion", "failed", str(refusal))
        except MotionRefused as refusal:
            return Check("motion", "failed", str(refusal), "set other looks")
        except Reflex as reflex:
            fix = "follow() must return only once the arm has come to rest"
            return Check("motion", "failed", str(reflex), fix)
        finally:
            arm.stop()
        said = f"the hand ends within {worst * 1000:.1f} mm of its targets"
        if worst > ACCURATE:
            fix = "let follow() wait until the joints have settled, or stiffen them"
            return Check("motion", "warning", said, fix)
        return Check("motion", "ok", said)

    def _fingers(self) -> Check:
        arm, widest = self._arm, self._workspace.hand.max_opening
        arm.close()
        if (gap := arm.opening()) > EMPTY / 2:
            return Check(
                "fingers",
                "failed",
                f"closed on nothing, opening() is {gap * 1000:.0f} mm",
                "it must be 0 when the pads touch, or a miss would pass for a grasp",
            )
        for width in (widest / 2, widest):
            arm.open(width)
            if abs((gap := arm.opening()) - width) > FINGER_ERROR:
                return Check(
                    "fingers",
                    "failed",
                    f"after open({width:g}), opening() is {gap:.3f}",
                    "open() must wait for the fingers, and max_opening be the hand's",
                )
        return Check("fingers", "ok", f"they close, and open to {widest * 1000:.0f} mm")

    def _table(self) -> Check:
        """Each view must show it level, and at the same height."""
        heights = []
        for index, view in enumerate(self._views):
            name = self._cameras[index % len(self._cameras)].name
            try:
                levelled, height = level(view, self._workspace.table)
            except InputError as error:
                message = f"{name}: {error.finding.message}"
                return Check("table", "failed", message, _POSE_FIX)
            tilt = levelled.camera_to_base[2, :3] - view.camera_to_base[2, :3]
            if (slope := math.hypot(*tilt)) > STEEPEST_TABLE:
                message = f"{name} sees it slope by {math.degrees(slope):.1f} degrees"
                return Check("table", "failed", message, _POSE_FIX)
            if reason := misplaced_table(height, self._workspace):
                message = f"{name}: {reason.rpartition(': ')[0]}"
                return Check(
                    "table", "failed", message, f"set its height, or {_POSE_FIX}"
                )
            heights.append(height)
        said = f"every view has it at {min(heights):.3f} to {max(heights):.3f} m"
        if max(heights) - min(heights) > 2 * ACCURATE:
            return Check("table", "warning", said, _POSE_FIX)
        return Check("table", "ok", said)

    def _view(self) -> Check:
        from_looks = self._views[len(self._cameras) :]
        share, parts = uncovered(from_looks, self._workspace)
        check = Check("view", "ok", "the whole work area is in view")
        if not parts:
            return check
        return replace(
            check,
            status="warning",
            message=f"{max(share, 0.01):.0%} of the work area is in no view: "
            + "; ".join(map(str, parts)),
            fix="add looks, or shrink the work area",
        )
