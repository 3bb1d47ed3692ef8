"""Read planproof.toml, which describes one real cell."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from planproof.domains.schema import Schema, record
from planproof.domains.toml_table import TomlTable
from planproof.perception.cameras.settings import CameraSettings, Mount
from planproof.perception.workspace import Hand, KeepOut, Workspace
from planproof.robot.arm import Pose
from planproof.robot.franka.settings import ArmSettings
from planproof.robot.motion.viewpoints import overview, unfit_look
from planproof.robot.safety import SafetyRules

if TYPE_CHECKING:
    from planproof.robot.model.arm_model import ArmModel
    from planproof.robot.own.robot import OwnRobot

NAME = "planproof.toml"
FORMAT = 1
FARTHEST = 3.0
"""Metres. A larger number is most likely in millimetres or centimetres."""


def _number(low: float, high: float) -> Schema:
    return {"type": "number", "minimum": low, "maximum": high}


def _count(low: int, high: int) -> Schema:
    return {"type": "integer", "minimum": low, "maximum": high}


def _numbers(count: int, low: float, high: float) -> Schema:
    return {
        "type": "array",
        "minItems": count,
        "maxItems": count,
        "items": _number(low, high),
        "description": f"{count} numbers from {low:g} to {high:g}",
    }


_TEXT = {"type": "string"}
_SPAN = _numbers(2, -FARTHEST, FARTHEST)
_HAND_LENGTHS = [each.name for each in fields(Hand) if each.name != "palm"]
_ROBOT: dict[str, Schema] = {
    "address": _TEXT,
    "speed": _number(0.01, 0.5),
    "realtime": {"type": "boolean"},
    "grip_force": _number(1, 70),
    "contact_force": _number(5, 100),
}
_HAND = {
    "palm": _numbers(2, 0.01, 0.4),
    **dict.fromkeys(_HAND_LENGTHS, _number(0.001, 0.25)),
}
_CAMERA: dict[str, Schema] = {
    "source": _TEXT,
    "serial": _TEXT,
    "mount": {"type": "string", "enum": get_args(Mount), "title": "mounts"},
    "calibration": _TEXT,
    "width": _count(160, 4096),
    "height": _count(120, 4096),
    "fps": _count(1, 300),
    "warm_up": _count(0, 300),
    "frames": _count(1, 60),
}
_SAFETY = {"recoveries": _count(0, 10), "oldest_look": _number(1, 600)}
_POSE = {
    "position": _numbers(3, -FARTHEST, FARTHEST),
    "yaw": _number(-math.pi, math.pi),
    "lean_forward": _number(-1, 1),
    "lean_left": _number(-1, 1),
}
_LOOKS_FIX = "begin each with [[looks]]"
_LOOKS = {
    "type": "array",
    "items": record(_POSE, required=["position"], description="a pose", fix=_LOOKS_FIX),
    "description": "a list of poses",
    "fix": _LOOKS_FIX,
}
_BOX_FIX = "begin each with [[keep_out]]"
_BOX = {"name": _TEXT, "x": _SPAN, "y": _SPAN, "z": _SPAN}
_KEEP_OUT = {
    "type": "array",
    "items": record(_BOX, required=["x", "y", "z"], description="a box", fix=_BOX_FIX),
    "description": "a list of boxes",
    "fix": _BOX_FIX,
}
# Checked first: a file of another format may well have other keys.
_VERSION = {"properties": {"format": {"type": "integer", "const": FORMAT}}}
SCHEMA = record(
    {
        "format": {},
        "robot": record(_ROBOT),
        "hand": record(_HAND),
        "camera": record(_CAMERA),
        "table": record({"x": _SPAN, "y": _SPAN, "height": _number(-0.4, 0.6)}),
        "work_area": record({"x": _SPAN, "y": _SPAN}),
        "safety": record(_SAFETY),
        "looks": _LOOKS,
        "keep_out": _KEEP_OUT,
        "model": record({"url": _TEXT}),
    }
)


@dataclass(frozen=True)
class CellFile:
    path: Path | None = None
    """None where there is no file, and all is as by default."""
    arm: ArmSettings = field(default_factory=ArmSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    workspace: Workspace = field(default_factory=Workspace)
    rules: SafetyRules = field(default_factory=SafetyRules)
    taught_looks: tuple[Pose, ...] = ()
    model: str | None = None
    robot: "OwnRobot | None" = None
    arm_model: "ArmModel | None" = None
    """This and the robot are None for a Franka."""

    @property
    def has_own_cameras(self) -> bool:
        """Whether the robot's class gives the frames."""
        return not self.camera.source

    @property
    def looks(self) -> tuple[Pose, ...]:
        return self.taught_looks or (overview(self.workspace),)


def load_cell(
    path: str | PathLike[str] | None = None, defaults: CellFile | None = None
) -> CellFile:
    """The named file, or the one in the named or the current folder.

    What it does not say of the arm and the workspace is as in `defaults`. Raises
    `InputError`.
    """
    defaults = defaults or CellFile()
    if path is None and not Path(NAME).exists():
        return defaults
    file = Path(path or NAME)
    root = TomlTable.read(file / NAME if file.is_dir() else file)
    root.check(_VERSION)
    root.check(SCHEMA)
    workspace = _workspace(root, defaults.workspace)
    camera = _camera(root.table("camera"))
    looks = _looks(root, workspace) or defaults.taught_looks
    if camera.mount == "fixed" and len(looks) > 1:
        raise root.error(
            "looks",
            "a fixed camera takes one look pose: where the arm is out of its way",
        )
    model = root.table("model").get("url", str)
    arm = _arm(root.table("robot"), defaults.arm)
    rules = SafetyRules(**_values(root.table("safety"), _SAFETY))
    return CellFile(root.file, arm, camera, workspace, rules, looks, model)


def _values(table: TomlTable, schemas: Mapping[str, Schema]) -> dict[str, Any]:
    """The entries as settings hold them: a measure is a float, even if written `1`."""
    values = dict(table.entries)
    for key, value in table.entries.items():
        if schemas[key]["type"] == "number":
            values[key] = float(value)
        elif schemas[key]["type"] == "array":
            values[key] = tuple(map(float, value))
    return values


def _text(table: TomlTable, key: str) -> str | None:
    value = table.get(key, str)
    if value is not None and not (value.strip() and value.isprintable()):
        raise table.error(
            key, f"{value!r} names nothing", "fill it in, or leave the line out"
        )
    return value and value.strip()


def _arm(table: TomlTable, default: ArmSettings) -> ArmSettings:
    values = _values(table, _ROBOT)
    if address := _text(table, "address"):
        values["address"] = address
    return replace(default, **values)


def _camera(table: TomlTable) -> CameraSettings:
    """Its paths are relative to the file."""
    folder = table.file.parent
    values = _values(table, _CAMERA)
    if source := _text(table, "source"):
        if _is_path(source):
            source = str(folder / Path(source).expanduser())
        values["source"] = source
    if serial := _text(table, "serial"):
        values["serial"] = serial
    calibration = _text(table, "calibration") or CameraSettings.calibration
    values["calibration"] = folder / Path(calibration).expanduser()
    return CameraSettings(**values)


def _is_path(source: str) -> bool:
    """A recording or `file.py:name` is one. `module:name` is not."""
    return source != "realsense" and (":" not in source or ".py:" in source)


def _workspace(root: TomlTable, default: Workspace) -> Workspace:
    table = root.table("table")
    boxes = [_keep_out(box) for box in root.repeated("keep_out")]
    workspace = replace(
        default,
        table=replace(default.table, **_spans(table)),
        work_area=replace(default.work_area, **_spans(root.table("work_area"))),
        hand=replace(default.hand, **_values(root.table("hand"), _HAND)),
        keep_out=(*default.keep_out, *boxes),
    )
    if "height" in table.entries:
        workspace = replace(workspace, table_height=float(table.entries["height"]))
    if not workspace.table.contains(workspace.work_area.x, workspace.work_area.y).all():
        message = (
            f"the work area ({workspace.work_area}) "
            f"must lie on the table ({workspace.table})"
        )
        key = "work_area" if "work_area" in root.entries else "table"
        raise root.error(key, message)
    return workspace


def _keep_out(table: TomlTable) -> KeepOut:
    words = (table.get("name", str) or "").split()
    return KeepOut(**_spans(table), name=" ".join(words))


def _spans(table: TomlTable) -> dict[str, Any]:
    spans: dict[str, Any] = {}
    for axis in "xyz":
        if axis not in table.entries:
            continue
        low, high = map(float, table.entries[axis])
        if low >= high:
            message = f"the smaller number comes first, but this is {[low, high]}"
            raise table.error(axis, message)
        spans[axis] = (low, high)
    return spans


def _looks(root: TomlTable, workspace: Workspace) -> tuple[Pose, ...]:
    poses = []
    for number, table in enumerate(root.repeated("looks"), 1):
        pose = Pose(**_values(table, _POSE))
        if reason := unfit_look(pose, workspace):
            raise table.error("position", f"look {number} cannot be used: {reason}")
        poses.append(pose)
    return tuple(poses)
