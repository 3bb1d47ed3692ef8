"""Know a thing by the pictures that a pack's category lists."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from planproof.perception.detectors.siglip import Embedder
from planproof.perception.frame import Floats
from planproof.perception.naming.histogram import histogram, likeness
from planproof.perception.naming.phrases import embedded, set_off
from planproof.perception.naming.sighting import SIDE, Sighting
from planproof.verifier import InputError

SAME_THING = 0.86
"""The cosine between two pictures at which they are as likely of one thing as of two."""
SHARPNESS = 40
"""Turns a difference of cosines into the log-odds that a phrase's margin is measured in."""
SAME_COLORS = 0.4


class Examples:
    def __init__(self, paths: Sequence[Path], embedder: Embedder) -> None:
        pictures = [_read(path) for path in paths]
        self._embedder = embedder
        self._vectors = embedder.of_pictures([set_off(picture) for picture in pictures])
        self._colors = [_colors(picture) for picture in pictures]

    def margin(self, sightings: Sequence[Sighting]) -> float:
        """The model cares little for colour, which is often all that tells two parts apart."""
        cosines = embedded(sightings, self._embedder) @ self._vectors.T
        alike = np.array(
            [[likeness(_colors(each.picture), own) for own in self._colors] for each in sightings]
        )
        shortfall = np.maximum(SAME_COLORS - alike, 0)
        return float((SHARPNESS * (cosines - SAME_THING) - 20 * shortfall).max())


def _read(path: Path) -> Image.Image:
    try:
        with Image.open(path) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError.of("bad-pack", f"not a readable picture: {error}", file=str(path)) from None
    return ImageOps.pad(picture, (SIDE, SIDE), color=(255, 255, 255, 0))


def _colors(picture: Image.Image) -> Floats:
    """Of the object. In a photograph with no mask, that is taken to be in the middle."""
    pixels = np.asarray(picture)
    is_object = pixels[..., 3] > 127
    rows, columns = np.nonzero(is_object)
    if len(rows) and len(rows) > 0.97 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1):
        is_object &= np.hypot(*(np.indices(is_object.shape) - SIDE / 2)) < SIDE / 4
    return histogram(pixels[is_object][:, :3].astype(float))
