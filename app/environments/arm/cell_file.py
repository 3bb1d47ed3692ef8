"""Read planproof.toml, which describes one real cell."""

import math
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, get_args

from planproof.domains.toml_table import TomlTable
from planproof.perception.cameras.settings import CameraSettings, Mount
from planproof.perception.workspace import STOCK_HAND, Area, Hand, Workspace
from planproof.robot.arm import Pose
from planproof.robot.franka.settings import ArmSettings
from planproof.robot.motion.viewpoints import overview, unfit_look
from planproof.robot.safety import SafetyRules

NAME = "planproof.toml"
FORMAT = 1
FARTHEST = 3.0
"""Metres. A larger number is most likely in millimetres or centimetres."""

T = TypeVar("T", ArmSettings, CameraSettings, Hand, SafetyRules, Pose, Area, Workspace)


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

    @property
    def looks(self) -> tuple[Pose, ...]:
        return self.taught_looks or (overview(self.workspace),)


def load_cell(path: str | PathLike[str] | None = None) -> CellFile:
    """The named file, or the one in the named or the current folder. Raises `InputError`."""
    if path is None and not Path(NAME).exists():
        return CellFile()
    file = Path(path or NAME)
    root = TomlTable.read(file / NAME if file.is_dir() else file)
    if root.get("format", int) not in (None, FORMAT):
        raise root.error("format", f"this version of planproof reads format {FORMAT}")
    root.allow(
        (
            "format",
            "robot",
            "hand",
            "camera",
            "table",
            "work_area",
            "safety",
            "looks",
            "model",
        )
    )
    workspace, camera = _workspace(root), _camera(root.table("camera"))
    looks = _looks(root, workspace)
    if camera.mount == "fixed" and len(looks) > 1:
        raise root.error(
            "looks",
            "a fixed camera takes one look pose: where the arm is out of its way",
        )
    model = root.table("model").allow(("url",)).get("url", str)
    arm, rules = _arm(root.table("robot")), _rules(root.table("safety"))
    return CellFile(root.file, arm, camera, workspace, rules, looks, model)


def _with(defaults: T, **values: Any) -> T:
    return replace(
        defaults, **{key: value for key, value in values.items() if value is not None}
    )


def _keys(kind: type[T]) -> list[str]:
    return [each.name for each in fields(kind)]


def _count(table: TomlTable, key: str, low: int, high: int) -> int | None:
    value = table.get(key, int)
    table.number(key, low, high)
    return value


def _text(table: TomlTable, key: str) -> str | None:
    value = table.get(key, str)
    if value is not None and not (value.strip() and value.isprintable()):
        raise table.error(
            key, f"{value!r} names nothing", "fill it in, or leave the line out"
        )
    return value and value.strip()


def _arm(table: TomlTable) -> ArmSettings:
    table.allow(_keys(ArmSettings))
    return _with(
        ArmSettings(),
        address=_text(table, "address"),
        speed=table.number("speed", 0.01, 0.5),
        realtime=table.get("realtime", bool),
        grip_force=table.number("grip_force", 1, 70),
        contact_force=table.number("contact_force", 5, 100),
    )


def _camera(table: TomlTable) -> CameraSettings:
    """Its paths are relative to the file."""
    table.allow(_keys(CameraSettings))
    folder, source = table.file.parent, _text(table, "source")
    is_path = (
        source and source != "realsense" and (":" not in source or ".py:" in source)
    )
    return _with(
        CameraSettings(),
        source=str(folder / Path(source).expanduser())
        if source and is_path
        else source,
        serial=_text(table, "serial"),
        mount=table.choice("mount", get_args(Mount), "mounts"),
        calibration=folder
        / Path(_text(table, "calibration") or CameraSettings.calibration).expanduser(),
        width=_count(table, "width", 160, 4096),
        height=_count(table, "height", 120, 4096),
        fps=_count(table, "fps", 1, 300),
        warm_up=_count(table, "warm_up", 0, 300),
        frames=_count(table, "frames", 1, 60),
    )


def _rules(table: TomlTable) -> SafetyRules:
    table.allow(_keys(SafetyRules))
    return _with(
        SafetyRules(),
        recoveries=_count(table, "recoveries", 0, 10),
        oldest_look=table.number("oldest_look", 1, 600),
    )


def _workspace(root: TomlTable) -> Workspace:
    table, hand = (
        root.table("table").allow(("x", "y", "height")),
        root.table("hand").allow(_keys(Hand)),
    )
    lengths = {
        key: hand.number(key, 0.001, 0.25) for key in _keys(Hand) if key != "palm"
    }
    workspace = _with(
        Workspace(),
        table=_area(table, Workspace.table),
        work_area=_area(root.table("work_area").allow(("x", "y")), Workspace.work_area),
        hand=_with(STOCK_HAND, palm=hand.numbers("palm", 2, 0.01, 0.4), **lengths),
        table_height=table.number("height", -0.4, 0.6),
    )
    if not workspace.table.contains(workspace.work_area.x, workspace.work_area.y).all():
        message = f"the work area ({workspace.work_area}) must lie on the table ({workspace.table})"
        raise root.error(
            "work_area" if "work_area" in root.entries else "table", message
        )
    return workspace


def _area(table: TomlTable, default: Area) -> Area:
    spans = {axis: table.numbers(axis, 2, -FARTHEST, FARTHEST) for axis in "xy"}
    for axis, span in spans.items():
        if span and span[0] >= span[1]:
            raise table.error(
                axis, f"the smaller number comes first, but this is {list(span)}"
            )
    return _with(default, **spans)


def _looks(root: TomlTable, workspace: Workspace) -> tuple[Pose, ...]:
    entries = root.entries.get("looks", [])
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) for entry in entries
    ):
        raise root.error(
            "looks",
            "expected a list of poses",
            "begin each with [[looks]]",
            "wrong-type",
        )
    poses = []
    for number, table in enumerate(root.repeated("looks"), 1):
        table.allow(_keys(Pose)).need("position", list)
        pose = _with(
            Pose((0, 0, 0)),
            position=table.numbers("position", 3, -FARTHEST, FARTHEST),
            yaw=table.number("yaw", -math.pi, math.pi),
            lean_forward=table.number("lean_forward", -1, 1),
            lean_left=table.number("lean_left", -1, 1),
        )
        if reason := unfit_look(pose, workspace):
            raise table.error("position", f"look {number} cannot be used: {reason}")
        poses.append(pose)
    return tuple(poses)
