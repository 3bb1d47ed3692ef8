"""A view is a frame and where the flange was.

Each is kept in a folder of its own as it is taken.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planproof.perception.calibration.board import SQUARE_MM
from planproof.perception.calibration.files import write_json
from planproof.perception.frame import Floats, Frame, load_frame, save_frame
from planproof.perception.transforms import apart, rigid
from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json

FORMAT = 1
FILE = "view.json"
SAME_MM, SAME_DEGREES = 10, 2


@dataclass(frozen=True, eq=False)
class CalibrationView:
    name: str
    frame: Frame
    flange: Floats
    serial: str | None = None
    square_mm: float = SQUARE_MM
    """As the user gave it at the time."""

    def repeats(self, other: "CalibrationView") -> bool:
        """A repeated pose tells nothing new, and would vouch for its twin when that is
        held out."""
        millimetres, degrees = apart(self.flange, other.flange)
        return millimetres < SAME_MM and degrees < SAME_DEGREES


def next_name(folder: Path) -> str:
    last = 0
    for path in folder.glob("view-*"):
        if match := re.fullmatch(r"view-([0-9]+)", path.name):
            last = max(last, int(match[1]))
    return f"view-{last + 1:02}"


def save_view(view: CalibrationView, folder: Path) -> None:
    save_frame(replace(view.frame, camera_to_base=np.eye(4)), folder / view.name)
    # Last, because it marks the view as whole.
    entries = {
        "serial": view.serial,
        "square_mm": view.square_mm,
        "flange": view.flange.tolist(),
    }
    write_json(folder / view.name / FILE, {"format": FORMAT, **entries})


def load_views(folder: Path) -> list[CalibrationView]:
    views = [_load(file) for file in sorted(folder.glob(f"*/{FILE}"))]
    serials = sorted({view.serial for view in views if view.serial})
    if len(serials) > 1:
        raise InputError.of(
            "bad-view",
            f"the views are from several cameras: {', '.join(serials)}",
            folder,
        )
    return views


def _load(file: Path) -> CalibrationView:
    entries = read_json(file, "bad-view")
    if entries.get("format", FORMAT) != FORMAT:
        raise InputError.of(
            "bad-view", f"this version of planproof reads format {FORMAT}", file
        )
    serial = entries.get("serial")
    square = entries.get("square_mm", SQUARE_MM)
    if not isinstance(serial, str | None) or type(square) not in (int, float):
        raise InputError.of(
            "bad-view", "serial must be in quotes, and square_mm a number", file
        )
    try:
        flange = rigid(entries.get("flange"))
    except ValueError as error:
        raise InputError.of("bad-view", f"flange {error}", file) from None
    return CalibrationView(
        file.parent.name, load_frame(file.parent), flange, serial, square
    )
