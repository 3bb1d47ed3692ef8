"""A cell to run `planproof calibrate` in: an arm that is only joints, a rendered board, and a person."""

import json
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from planproof.cli import main
from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import load_cell
from planproof.perception.calibration.stored import load_calibration
from planproof.robot.arm import Pose
from planproof.robot.guarded_arm import GuardedArm
from planproof.robot.motion.path import PathPlanner

STARTS = {"wrist": Pose((0.48, 0, 0.38)), "fixed": Pose((0.5, 0, 0.45))}


class JointsOnly:
    """It plans each motion as the Franka arm does, so it refuses what that would, and arrives at once."""

    name, is_simulated, opening = "stand-in", False, None

    def __init__(self, workspace):
        self.planner = PathPlanner(workspace, 0.1)
        self.visited, self.faults, self.stops = [], {}, 0

    def guide(self, place):
        """To a `Pose`, or to a flange's matrix whether or not it is within reach."""
        self._flange = None if isinstance(place, Pose) else place
        if self._flange is None:
            self._joints = self.planner.kinematics.joints_at(place)

    def joints(self):
        return self._joints

    def pose(self):
        return self.planner.kinematics.pose(self._joints)

    def flange(self):
        return self.planner.kinematics.flange(self._joints) if self._flange is None else self._flange

    def line(self, joints, target, gently=False):
        if fault := self.faults.pop(len(self.visited), None):
            fault()
        self._target = target
        return self.planner.stops(joints, target, gently)

    def follow(self, stops, gently=False):
        self._joints = stops[-1]
        self.visited.append(self._target)

    def stop(self):
        self.stops += 1


class Lab:
    def __init__(self, rendered, monkeypatch, capsys, mount, **options):
        Path("planproof.toml").write_text(f'[camera]\nmount = "{mount}"\n')
        self._rendered, self._monkeypatch, self._capsys = rendered, monkeypatch, capsys
        self.arm, self.opened = JointsOnly(load_cell().workspace), []
        self.arm.guide(STARTS[mount])
        self.rig = rendered.Rig.of(mount, flange=self._true_flange, **options)
        monkeypatch.setattr(devices, "arm_of", self._arm_of)
        monkeypatch.setattr(devices, "sensor_of", lambda cell: nullcontext(self.rig))

    def run(self, *words, person=()):
        """The person types each text, calls each function, and presses Enter at each pose or flange."""
        deeds = iter(person)

        def readline():
            for deed in deeds:
                if isinstance(deed, str):
                    return f"{deed}\n"
                if not callable(deed):
                    self.arm.guide(deed)
                    return "\n"
                deed()
            return ""

        self._monkeypatch.setattr(sys, "stdin", SimpleNamespace(readline=readline, isatty=lambda: False))
        status = main(["calibrate", *words])
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json="--json" in words and json.loads(out))

    def error(self):
        """Of the stored calibration, in millimetres and degrees."""
        return np.array(self._rendered.error(load_calibration("calibration.json").pose, self.rig.camera))

    def _true_flange(self):
        return self.arm.flange() @ self._rendered.shaken(self.rig.random, *self._rendered.ARM_NOISE)

    @contextmanager
    def _arm_of(self, cell, moving):
        self.opened.append(cell)
        try:
            yield GuardedArm(self.arm, cell.workspace, cell.rules, locked=not moving)
        finally:
            self.arm.stop()
