"""A run's pictures as data URIs, within a budget however long the run was."""

import base64
import io
import math
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from planproof.record.reading import RunRecord

ANNOTATED_BYTES = 2_000_000
MOST_VIEWS = 12
"""Each further view costs the decoding of a PNG, which is most of the time that a
report takes."""
VIEW_WIDTH = 480


@dataclass(frozen=True)
class EmbeddedImage:
    uri: str
    width: int
    height: int


def annotated_pictures(record: RunRecord) -> dict[int, EmbeddedImage]:
    """By look. A picture that is missing or damaged is left out."""
    paths = {
        look["number"]: record.file(look.get("picture"))
        for look in record.all("looked")
    }
    total = sum(path.stat().st_size for path in paths.values() if path)
    scale = math.sqrt(ANNOTATED_BYTES / max(total, 1))
    # The first and the last look carry the goal and the verdict, so they keep their
    # detail.
    ends = {min(paths, default=0), max(paths, default=0)}
    pictures = {}
    for number, path in paths.items():
        own_scale = 1 if number in ends else scale
        if path and (picture := _picture(path, own_scale)):
            pictures[number] = picture
    return pictures


def drawings(record: RunRecord) -> dict[str, EmbeddedImage]:
    """By file name, a photograph and each proposal's boxes on it."""
    pictures = {}
    for event in (*record.all("photographed"), *record.all("proposed")):
        name = event.get("picture")
        path = record.file(name)
        if path and (picture := _picture(path, widest=2 * VIEW_WIDTH)):
            pictures[str(name)] = picture
    return pictures


def further_views(record: RunRecord) -> dict[int, list[EmbeddedImage]]:
    """By look, the frames after its first.

    Later looks come first, as they are nearest to the verdict.
    """
    frames = []
    for look in reversed(record.all("looked")):
        for frame in look.get("frames", [])[1:]:
            frames.append((look["number"], record.file(f"{frame}/color.png")))
    views: dict[int, list[EmbeddedImage]] = {}
    for number, path in frames[:MOST_VIEWS]:
        if path and (picture := _picture(path, widest=VIEW_WIDTH)):
            views.setdefault(number, []).append(picture)
    return views


def _picture(
    path: Path, scale: float = 1, widest: float = math.inf
) -> EmbeddedImage | None:
    try:
        with Image.open(path) as image:
            scale = min(scale, widest / image.width)
            if scale >= 1 and image.format == "JPEG":
                data = path.read_bytes()
            else:
                image.thumbnail(
                    (image.width * scale, image.height), Image.Resampling.BILINEAR
                )
                buffer = io.BytesIO()
                image.convert("RGB").save(buffer, "JPEG", quality=78)
                data = buffer.getvalue()
            return EmbeddedImage(
                f"data:image/jpeg;base64,{base64.b64encode(data).decode()}", *image.size
            )
    except OSError:
        return None
