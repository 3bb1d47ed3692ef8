"""The ChArUco board: its geometry, and the page that it is printed on."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from planproof.perception.cameras.libraries import opencv
from planproof.perception.frame import Floats
from planproof.verifier import InputError
from planproof.verifier.files.writing import write_whole

COLUMNS, ROWS = 8, 5
SQUARE_MM = 30.0
MARKER = 0.7
"""A marker's share of its square's side."""
SQUARES_MM = (10, 200)

PAGE_MM = (279, 210)
"""As long as Letter and as wide as A4, so that it fits both."""
CORNER_MM = (19.5, 18)
DOTS_PER_MM = 20


@dataclass(frozen=True)
class Board:
    """Its frame starts at the pattern's top left: x right, y down, z into the paper."""

    square_mm: float = SQUARE_MM

    def __post_init__(self) -> None:
        if not SQUARES_MM[0] <= self.square_mm <= SQUARES_MM[1]:
            message = f"a square cannot be {self.square_mm:g} mm wide"
            least, most = SQUARES_MM
            fix = f"give one square's side in millimetres, from {least} to {most}"
            raise InputError.of("bad-option", message, fix=fix)

    @property
    def middle(self) -> Floats:
        return np.array(
            [COLUMNS * self.square_mm / 2000, ROWS * self.square_mm / 2000, 0]
        )

    def charuco(self) -> Any:
        aruco = opencv().aruco
        square = self.square_mm / 1000
        markers = aruco.getPredefinedDictionary(aruco.DICT_4X4_50)
        return aruco.CharucoBoard((COLUMNS, ROWS), square, square * MARKER, markers)


def page() -> Image.Image:
    def dots(*millimetres: float) -> tuple[int, ...]:
        return tuple(round(each * DOTS_PER_MM) for each in millimetres)

    left, top = CORNER_MM
    width, height = COLUMNS * SQUARE_MM, ROWS * SQUARE_MM
    sheet = Image.new("L", (dots(*PAGE_MM)[0], dots(*PAGE_MM)[1]), 255)
    pattern = Image.fromarray(Board().charuco().generateImage(dots(width, height)))
    sheet.paste(pattern, (round(left * DOTS_PER_MM), round(top * DOTS_PER_MM)))
    draw = ImageDraw.Draw(sheet)
    font = ImageFont.load_default(3.4 * DOTS_PER_MM)
    ruler = top + height + 14
    draw.line(dots(left, ruler, left + width, ruler), width=5, fill=0)
    for mark in range(0, round(width) + 1, 10):
        reach = 1.2 if mark % SQUARE_MM else 2.5
        draw.line(
            dots(left + mark, ruler - reach, left + mark, ruler + reach),
            width=5,
            fill=0,
        )
    lines = (
        f"Print at 100% (actual size). This line must then be {width:g} mm long. "
        f"If it is not, divide its length by {COLUMNS} and pass that as --square MM.",
        "Glue the sheet to something flat and stiff.   planproof calibrate: "
        f"ChArUco {COLUMNS} x {ROWS}, {SQUARE_MM:g} mm squares, "
        f"{SQUARE_MM * MARKER:g} mm markers, DICT_4X4_50",
    )
    for number, line in enumerate(lines):
        draw.text(
            (left * DOTS_PER_MM, (ruler + 5 + 5 * number) * DOTS_PER_MM),
            line,
            font=font,
            fill=0,
        )
    return sheet.convert("1", dither=Image.Dither.NONE)


def write_board(path: Path) -> None:
    if path.suffix.lower() != ".pdf":
        message = "the board is written as a PDF, which keeps its size in print"
        raise InputError.of(
            "bad-option", message, path, fix="name a file such as board.pdf"
        )
    document = io.BytesIO()
    page().save(
        document,
        "PDF",
        resolution=DOTS_PER_MM * 25.4,
        title="planproof calibration board",
    )
    write_whole(path, document.getvalue())
