"""Where a camera is, and the file that keeps it."""

import shutil
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np

from planproof.perception.calibration.files import write_json
from planproof.perception.cameras.settings import Mount
from planproof.perception.frame import Floats
from planproof.perception.transforms import rigid
from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json
from planproof.verifier.finding import did_you_mean

FORMAT = 1
FARTHEST = {"wrist": 0.5, "fixed": 5.0}
"""Metres from the flange or the base. A larger number is most likely in millimetres or
centimetres."""


@dataclass(frozen=True)
class Residuals:
    """How far the board is seen from where the calibration puts it: root mean squares
    over the views."""

    pixels: float
    millimetres: float
    degrees: float

    def __str__(self) -> str:
        return (
            f"{self.pixels:.2f} px, {self.millimetres:.2f} mm, "
            f"{self.degrees:.2f} degrees"
        )


@dataclass(frozen=True, eq=False)
class Calibration:
    mount: Mount
    pose: Floats
    """The colour camera's frame in the flange's for a wrist mount, and in the base's
    for a fixed one."""
    serial: str | None = None
    residuals: Residuals | None = None
    views: int | None = None
    date: str | None = None

    def to_json(self) -> dict[str, Any]:
        entries = {
            "format": FORMAT,
            **asdict(self),
            "pose": np.round(self.pose, 7).tolist(),
        }
        if self.residuals:
            entries["residuals"] = {
                key: round(value, 3) for key, value in asdict(self.residuals).items()
            }
        return {key: value for key, value in entries.items() if value is not None}


def save_calibration(
    calibration: Calibration, path: str | PathLike[str]
) -> Path | None:
    """Returns where the older file was kept, if there was one."""
    path = Path(path)
    backup = None
    if path.exists():
        backup = _unused_backup(path)
        shutil.copy2(path, backup)
    write_json(path, calibration.to_json())
    return backup


def _unused_backup(path: Path) -> Path:
    number = 1
    while (backup := path.with_name(f"{path.name}.{number}.bak")).exists():
        number += 1
    return backup


def load_calibration(path: str | PathLike[str]) -> Calibration:
    """Only `mount` and `pose` are required. Raises `InputError`."""
    path = Path(path)

    def refusal(message: str, fix: str | None = None) -> InputError:
        return InputError.of("bad-calibration", message, path, fix=fix)

    def optional(key: str, kind: type, words: str) -> Any:
        if entries.get(key) is not None and type(entries[key]) is not kind:
            raise refusal(f"{key} must be {words}, not {entries[key]!r:.40}")
        return entries.get(key)

    if not path.exists():
        fix = "run `planproof calibrate`"
        raise InputError.of(
            "no-calibration", "the camera has not been calibrated", path, fix=fix
        )
    entries = read_json(path, "bad-calibration")
    if entries.get("format", FORMAT) != FORMAT:
        raise refusal(
            f"this version of planproof reads format {FORMAT}, "
            f"not {entries['format']!r:.40}"
        )
    known = ["format", *(each.name for each in fields(Calibration))]
    for key in entries:
        if key not in known:
            raise refusal(f"there is no key {key!r}", did_you_mean(key, known, "keys"))
    for key in ("mount", "pose"):
        if key not in entries:
            raise refusal(f"{key} is missing")
    if (mount := entries["mount"]) not in get_args(Mount):
        raise refusal(f'mount must be "wrist" or "fixed", not {mount!r:.40}')
    try:
        pose = rigid(entries["pose"])
    except ValueError as error:
        raise refusal(f"pose {error}") from None
    if (distance := np.linalg.norm(pose[:3, 3])) > FARTHEST[mount]:
        origin = "flange" if mount == "wrist" else "base"
        raise refusal(
            f"pose puts the camera {distance:.1f} m from the {origin}",
            "give lengths in metres",
        )
    numbers = optional("residuals", dict, "an object")
    units = [each.name for each in fields(Residuals)]
    if numbers and not (
        set(numbers) == set(units) and {*map(type, numbers.values())} <= {int, float}
    ):
        raise refusal(f"residuals must hold a number for each of {', '.join(units)}")
    return Calibration(
        mount,
        pose,
        (optional("serial", str, "in quotes") or "").strip() or None,
        Residuals(**numbers) if numbers else None,
        optional("views", int, "a whole number"),
        optional("date", str, "in quotes"),
    )
