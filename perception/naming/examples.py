"""Know a thing by the pictures that a pack's category lists."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from planproof.perception.color.histogram import histogram, likeness
from planproof.perception.detectors.siglip import Embedder
from planproof.perception.frame import Floats
from planproof.perception.naming.phrases import embedded, set_off
from planproof.perception.segmentation.sighting import SIDE, Sighting
from planproof.verifier import InputError
from planproof.verifier.files.writing import written_whole

SAME_THING = 0.91
"""The cosine between two pictures above which they are likelier of one thing than of
two."""
SHARPNESS = 40
"""Turns a difference of cosines into the log-odds that a phrase's margin is measured
in."""
SAME_COLORS, SAME_LENGTH = 0.4, 0.25
LENGTH_KEY = "planproof:length"


class Examples:
    def __init__(self, paths: Sequence[Path], embedder: Embedder) -> None:
        pictures = [_read(path) for path in paths]
        self._embedder = embedder
        self._vectors = embedder.of_pictures([set_off(picture) for picture in pictures])
        self._colors = [_colors(picture) for picture in pictures]
        self._lengths = np.array([picture.info[LENGTH_KEY] for picture in pictures])

    def margin(self, sightings: Sequence[Sighting], length: float) -> float:
        """The model cares little for colour and knows no size, which are often all that
        tell parts apart."""
        cosines = embedded(sightings, self._embedder) @ self._vectors.T
        alike = []
        for sighting in sightings:
            colors = _colors(sighting.picture)
            alike.append([likeness(colors, own) for own in self._colors])
        longer = np.nan_to_num(np.abs(np.log(max(length, 1e-3) / self._lengths)))
        other_colors = np.maximum(SAME_COLORS - np.array(alike), 0)
        other_length = np.maximum(longer - SAME_LENGTH, 0)
        shortfall = other_colors + other_length
        return float((SHARPNESS * (cosines - SAME_THING) - 20 * shortfall).max())


def save_example(sighting: Sighting, length: float, path: Path) -> None:
    """A PNG whose alpha channel is the object's mask, and that notes its length in
    metres."""
    notes = PngInfo()
    notes.add_text(LENGTH_KEY, f"{length:.4f}")
    with written_whole(path) as file:
        sighting.picture.save(file, "PNG", pnginfo=notes)


def _read(path: Path) -> Image.Image:
    try:
        with Image.open(path) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGBA")
            length = float(stored.info.get(LENGTH_KEY, "nan"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError.of(
            "bad-pack", f"not a readable picture: {error}", file=str(path)
        ) from None
    picture = ImageOps.pad(picture, (SIDE, SIDE), color=(255, 255, 255, 0))
    picture.info[LENGTH_KEY] = length
    return picture


def _colors(picture: Image.Image) -> Floats:
    """Of the object.

    In a photograph with no mask, that is taken to be in the middle.
    """
    pixels = np.asarray(picture)
    is_object = pixels[..., 3] > 127
    rows, columns = np.nonzero(is_object)
    if len(rows) and len(rows) > 0.97 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1):
        is_object &= np.hypot(*(np.indices(is_object.shape) - SIDE / 2)) < SIDE / 4
    return histogram(pixels[is_object][:, :3].astype(float))
