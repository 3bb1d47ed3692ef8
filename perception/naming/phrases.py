"""How well a phrase suits an object, against the best that an everyday thing's name does."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from planproof.perception.detectors.siglip import Embedder
from planproof.perception.frame import Floats
from planproof.perception.naming.sighting import Sighting

CAPTION = "a photo of a {}."
FORMS = ("{}", "{} bottle", "{} box", "{} can", "toy {}")
"""People name a package by what is in it, and a toy by what it stands for."""
FAINTEST = -4.0
"""Log-odds. An object that nothing suits better than this is not named by the least bad phrase."""
FADE = 0.6
"""How far what surrounds an object is faded to white. A little of it shows how the object stands."""


@cache
def _yardstick() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("yardstick.toml").read_text(encoding="utf-8"))


def margin(phrase: str, sightings: Sequence[Sighting], embedder: Embedder, any_form: bool = True) -> float:
    """In log-odds: how much better it suits than any everyday name that rules it out."""
    kinds = _yardstick()
    everyday = [name for names in kinds.values() for name in names]
    own = [*kinds.get(phrase, ()), *(name for name in everyday if _is_narrower(name, phrase))]
    rivals = [name for name in everyday if name not in own and not _is_narrower(phrase, name)]
    is_plain = not any_form or phrase in kinds or phrase.rpartition(" ")[2] in kinds
    own += [phrase] if is_plain else [form.format(phrase) for form in FORMS]

    worth = np.array([each.worth for each in sightings]) ** 2
    picture = np.average(embedded(sightings, embedder), axis=0, weights=worth)
    logits = embedder.logits(picture, embedder.of_texts([CAPTION.format(name) for name in (*own, *rivals)]))
    return float(logits[: len(own)].max() - max(logits[len(own) :].max(), FAINTEST))


def _is_narrower(name: str, phrase: str) -> bool:
    """As `tennis ball` is than `ball`, or the same."""
    return f" {name}".endswith(f" {phrase}")


def embedded(sightings: Sequence[Sighting], embedder: Embedder) -> Floats:
    new = [each for each in sightings if embedder.name not in each.embeddings]
    if new:
        vectors = embedder.of_pictures([set_off(each.picture) for each in new])
        for sighting, vector in zip(new, vectors, strict=True):
            sighting.embeddings[embedder.name] = vector
    return np.array([each.embeddings[embedder.name] for each in sightings])


def set_off(picture: Image.Image, fade: float | None = None) -> Image.Image:
    """With what its alpha channel leaves out faded."""
    fade = FADE if fade is None else fade
    veil = picture.getchannel("A").point(lambda alpha: round(fade * (255 - alpha)))
    return Image.composite(Image.new("RGB", picture.size, "white"), picture.convert("RGB"), veil)
