"""How well a phrase suits an object, against the best that an everyday thing's name
does."""

import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from planproof.domains.words import singular
from planproof.perception.detectors.siglip import Embedder
from planproof.perception.frame import Floats
from planproof.perception.segmentation.sighting import Sighting

CAPTION = "a photo of a {}."
FORMS = {
    "bottle": "{} bottle",
    "box": "{} box",
    "can": "{} can",
    "jar": "{} jar",
    "toy": "toy {}",
}
"""People name a package by what is in it, and a toy by what it stands for."""
FAINTEST = -4.0
"""Log-odds. An object that nothing suits better than this is not named by the least bad
phrase."""
PLAIN = -3.0
OUTRIGHT = 0.5
"""A phrase may be a synonym of the best everyday name. Another everyday name is not,
and has to win."""
WHITE, MOST_GAIN = 235, 2.5
FADE = 0.6
"""How far what surrounds an object is faded to white. A little of it shows how the
object stands."""


@cache
def _kinds() -> dict[str, str]:
    """Each everyday name, and its kind."""
    text = Path(__file__).with_name("yardstick.toml").read_text(encoding="utf-8")
    kinds: dict[str, str] = {}
    for kind, names in tomllib.loads(text).items():
        kinds |= dict.fromkeys(names, kind)
    return kinds


def margin(phrase: str, sightings: Sequence[Sighting], embedder: Embedder) -> float:
    """In log-odds: how much better it suits than any everyday name that rules it
    out."""
    kinds = _kinds()
    everyday = _suits(list(kinds), sightings, embedder)
    listed = [name for name in kinds if kinds[name] == phrase or _is_one(name, phrase)]
    own = [phrase, *listed]
    form = FORMS.get(kinds[max(everyday, key=lambda name: everyday[name])])
    if form and not listed and phrase.rpartition(" ")[2] not in kinds.values():
        own.append(form.format(phrase))
    best = max(_suits(own, sightings, embedder).values())
    # That it is a soup can goes half the way to its being a tomato soup can.
    broader = [name for name in kinds if name not in own and _is_broader(name, phrase)]
    best = max([best, *((best + everyday[name]) / 2 for name in broader)])
    rivals = [score for name, score in everyday.items() if name not in (*own, *broader)]
    lead = best - max(*rivals, FAINTEST)
    if listed:
        return lead - OUTRIGHT
    return lead


def is_recognised(sightings: Sequence[Sighting], embedder: Embedder) -> bool:
    """Whether some everyday name plainly suits it."""
    return max(_suits(list(_kinds()), sightings, embedder).values()) > PLAIN


def _suits(
    names: Sequence[str], sightings: Sequence[Sighting], embedder: Embedder
) -> dict[str, float]:
    """The one view that shows a label says more than all those of the back."""
    texts = embedder.of_texts([CAPTION.format(name) for name in names])
    odds = np.exp(embedder.logits(embedded(sightings, embedder), texts))
    mean = np.average(odds, axis=0, weights=[each.worth for each in sightings])
    return dict(zip(names, np.log(mean).tolist(), strict=True))


@lru_cache(maxsize=65536)
def _is_one(name: str, phrase: str) -> bool:
    """Whether a thing of that name is what the phrase says: a `tennis ball` is a
    `ball`."""
    if name in (form.format(phrase) for form in FORMS.values()):
        return True
    said = _words(phrase)
    head = singular(name.partition(" of ")[0].split()[-1])
    return said <= _words(name) and (head in said or " of " in name)


def _is_broader(name: str, phrase: str) -> bool:
    """A `wooden cabinet` is a `cabinet`, and so may well be a `cupboard`."""
    kind = _kinds()[name]
    has_synonyms = kind in _kinds()
    return _is_one(phrase, name) or (has_synonyms and _is_one(phrase, kind))


def _words(text: str) -> set[str]:
    return {singular(word) for word in text.split() if word != "of"}


def embedded(sightings: Sequence[Sighting], embedder: Embedder) -> Floats:
    new = [each for each in sightings if embedder.name not in each.embeddings]
    if new:
        vectors = embedder.of_pictures([set_off(each.picture) for each in new])
        for sighting, vector in zip(new, vectors, strict=True):
            sighting.embeddings[embedder.name] = vector
    return np.array([each.embeddings[embedder.name] for each in sightings])


def set_off(picture: Image.Image, fade: float | None = None) -> Image.Image:
    """With what its alpha channel leaves out faded."""
    if fade is None:
        fade = FADE
    veil = picture.getchannel("A").point(lambda alpha: round(fade * (255 - alpha)))
    return Image.composite(Image.new("RGB", picture.size, "white"), _lit(picture), veil)


def _lit(picture: Image.Image) -> Image.Image:
    """Brightened as a photographer would for this object, which may stand in shade."""
    pixels = np.asarray(picture)
    own = pixels[pixels[..., 3] > 127][:, :3].max(axis=1, initial=0)
    brightest = np.quantile(own, 0.99) if len(own) else WHITE
    gain = np.clip(WHITE / max(brightest, 1), 1, MOST_GAIN)
    return Image.fromarray(np.minimum(pixels[..., :3] * gain, 255).astype(np.uint8))
