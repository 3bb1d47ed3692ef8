"""SigLIP: how well a picture and a phrase go together."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL.Image import Image

from planproof.perception.detectors.weights import load
from planproof.perception.frame import Floats
from planproof.verifier.files.writing import written_whole

WEIGHTS = "google/siglip2-base-patch16-224"
TOKENS = 64
"""It was trained on texts of exactly this length, and reads the last position."""
BATCH = 8


class Embedder(Protocol):
    """Pictures and phrases as vectors of length 1."""

    name: str

    def of_pictures(self, pictures: Sequence[Image]) -> Floats: ...

    def of_texts(self, texts: Sequence[str]) -> Floats: ...

    def logits(self, pictures: Floats, texts: Floats) -> Floats:
        """For each pair, the log-odds that they go together."""


class Siglip:
    def __init__(self, weights: str = WEIGHTS, device: str | None = None) -> None:
        from huggingface_hub import constants

        self.name = weights
        self.model, self._processor = load("Siglip", weights, ("siglip",), device)
        self._scale = float(self.model.logit_scale.exp())
        self._bias = float(self.model.logit_bias)
        self._texts: dict[str, Floats] = {}
        self._folder = Path(
            constants.HF_ASSETS_CACHE, "planproof", _digest(self._fingerprint())
        )

    def of_pictures(self, pictures: Sequence[Image]) -> Floats:
        inputs = self._processor(images=list(pictures), return_tensors="pt")
        vectors = []
        for batch in inputs["pixel_values"].to(self.model.device).split(BATCH):
            vectors.append(_unit(self.model.get_image_features(pixel_values=batch)))
        return np.vstack(vectors)

    def of_texts(self, texts: Sequence[str]) -> Floats:
        """A phrase costs a quarter of a picture, and most recur in every run, so they
        are kept on disk.
        """
        from tqdm import tqdm

        for text in set(texts) - self._texts.keys():
            with suppress(OSError, ValueError, EOFError):
                self._texts[text] = np.load(self._file(text))
        new = sorted(set(texts) - self._texts.keys())
        for start in tqdm(
            range(0, len(new), BATCH),
            "learning phrases",
            leave=False,
            delay=3,
            disable=None,
        ):
            self._learn(new[start : start + BATCH])
        return np.array([self._texts[text] for text in texts])

    def logits(self, pictures: Floats, texts: Floats) -> Floats:
        return pictures @ texts.T * self._scale + self._bias

    def _learn(self, texts: Sequence[str]) -> None:
        tokens = self._processor(
            text=list(texts),
            padding="max_length",
            max_length=TOKENS,
            truncation=True,
            return_tensors="pt",
        )
        ids = tokens["input_ids"].to(self.model.device)
        vectors = _unit(self.model.get_text_features(input_ids=ids))
        for text, vector in zip(texts, vectors, strict=True):
            self._texts[text] = vector
            with suppress(OSError), written_whole(self._file(text)) as file:
                np.save(file, vector)

    def _file(self, text: str) -> Path:
        return self._folder / f"{_digest(text.encode(errors='replace'))}.npy"

    def _fingerprint(self) -> bytes:
        """Other weights under the same name give other vectors."""
        return bytes(self.model.text_model.head.bias.cpu().numpy().tobytes())


@cache
def open_embedder(device: str | None = None) -> Embedder:
    return Siglip(device=device)


def _unit(output: Any) -> Floats:
    vectors = output.pooler_output.cpu().numpy()
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
