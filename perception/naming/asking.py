"""Put a close call to the person at the terminal."""

import re
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont

from planproof.perception.scene import SceneObject
from planproof.perception.segmentation.sighting import SIDE
from planproof.verifier.rendering import printable

Choose = Callable[[str, Sequence[SceneObject]], Collection[str] | None]
"""Given a phrase and the candidates, the names of those that it means. None leaves the
doubt."""


def in_terminal(
    phrase: str, candidates: Sequence[SceneObject]
) -> Collection[str] | None:
    """On standard error, which leaves standard output to the result.

    With no terminal, nobody is asked.
    """
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    with TemporaryDirectory(prefix="planproof-") as folder:
        path = Path(folder, "candidates.png")
        side_by_side(candidates).save(path)
        print(
            f"Which of these is meant by '{printable(phrase)}'? "
            f"They are shown in {path}",
            file=sys.stderr,
        )
        for number, thing in enumerate(candidates, 1):
            print(f"{number:4}. {_described(thing)}", file=sys.stderr)
        while True:
            print(
                "Type their numbers, 0 for none, or nothing if you cannot tell: ",
                end="",
                file=sys.stderr,
            )
            sys.stderr.flush()
            words = re.findall(r"[^\s,]+", sys.stdin.readline())
            if not words:
                return None
            if set(words) <= {str(number) for number in range(len(candidates) + 1)}:
                return [candidates[int(word) - 1].name for word in words if word != "0"]


def side_by_side(things: Sequence[SceneObject]) -> Image.Image:
    sheet = Image.new("RGB", (SIDE * len(things), SIDE + 28), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for index, thing in enumerate(things):
        if thing.instance:
            best = max(thing.instance.sightings, key=lambda each: each.worth)
            sheet.paste(best.picture.convert("RGB"), (index * SIDE, 0))
        draw.text(
            (index * SIDE + 6, SIDE + 4), f"{index + 1}. {thing.name}", "black", font
        )
    return sheet


def _described(thing: SceneObject) -> str:
    size = " x ".join(f"{100 * side:.0f}" for side in thing.extent)
    x, y, _ = thing.position
    return f"{thing.name}: {size} cm, at ({x:.2f}, {y:.2f})"
