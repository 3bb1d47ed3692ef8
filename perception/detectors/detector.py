"""What every detector does, whatever its model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from PIL.Image import Image

from planproof.perception.detectors.masks import (
    box_iou,
    box_of,
    clipped,
    mask_iou,
    without_specks,
)
from planproof.perception.frame import Mask
from planproof.perception.scene import Box, Pixel

SAME_OBJECT = 0.7
"""Two masks that overlap by this much, as IoU, show one object."""
STRAYED = 0.3
"""A mask whose box overlaps the prompt by less than this shows something else."""


@dataclass(frozen=True, eq=False)
class Found:
    """One object that answers to a phrase.

    The box is in pixels, and the mask has the picture's size.
    """

    phrase: str
    box: Box
    mask: Mask
    score: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A mask that may show one object, and how sure the detector is of its edge, from 0
    to 1.
    """

    mask: Mask
    score: float


class Detector(ABC):
    """A subclass gives `masks_in`.

    If it sets `finds_phrases`, it also gives `masks_of`.

    One that can be pointed at things gives `candidates` too.
    """

    name: str
    finds_phrases = False
    device: str | None = None
    """Where the image-text model that names its masks should run.

    By default, on a GPU if there is one.
    """

    @property
    def names_alone(self) -> bool:
        """Whether what it calls things needs no second opinion."""
        return self.finds_phrases

    @abstractmethod
    def masks_in(self, image: Image, boxes: Sequence[Box]) -> Sequence[Mask]:
        """A mask for each box.

        There is at least one box, and each lies within the picture.
        """

    def masks_of(self, image: Image, phrase: str) -> Iterable[tuple[Mask, float]]:
        """A mask and a score for each object that the phrase describes."""
        return ()

    def candidates(
        self, image: Image, points: Sequence[Pixel], boxes: Sequence[Box]
    ) -> list[Candidate]:
        """Whatever could be an object at one of the points or in one of the boxes:
        wholes and parts.
        """
        if not boxes:
            return []
        return [Candidate(mask, 1.0) for mask in self.masks_in(image, boxes)]

    def segment(self, image: Image, boxes: Mapping[str, Box]) -> dict[str, Mask]:
        """The mask of what each box holds, leaving out masks that are empty or lie
        elsewhere.
        """
        prompts = {}
        for name, box in boxes.items():
            if within := clipped(box, image.size):
                prompts[name] = within
        if not prompts:
            return {}
        masks = map(without_specks, self.masks_in(image, list(prompts.values())))
        usable = {}
        for (name, prompt), mask in zip(prompts.items(), masks, strict=True):
            around = box_of(mask)
            if around and box_iou(around, prompt) >= STRAYED:
                usable[name] = mask
        return usable

    def refine(self, image: Image, boxes: Mapping[str, Box]) -> dict[str, Box]:
        """Each box, drawn tight around what it holds.

        One without a usable mask stays as it was.
        """
        tight = {
            name: box_of(mask) for name, mask in self.segment(image, boxes).items()
        }
        return {name: tight.get(name) or box for name, box in boxes.items()}

    def find(self, image: Image, phrases: Iterable[str]) -> list[Found]:
        """Each object once, under the phrase that suits it best.

        The surest comes first.
        """
        candidates = []
        for phrase in dict.fromkeys(phrases):
            for mask, score in self.masks_of(image, phrase):
                whole = without_specks(mask)
                if box := box_of(whole):
                    candidates.append(Found(phrase, box, whole, score))
        kept: list[Found] = []
        for found in sorted(candidates, key=lambda each: -each.score):
            twin = _index_of_same(found, kept)
            if twin is None:
                kept.append(found)
            elif found.phrase.endswith(f" {kept[twin].phrase}"):
                # A tennis ball is a ball too, and the longer phrase is the one that was
                # asked about.
                kept[twin] = found
        return sorted(kept, key=lambda each: -each.score)


def finds_objects(detector: Detector | None, primitive: bool) -> bool:
    """Whether its masks make the objects.

    Among plain shapes, one without words has nothing to add.
    """
    return detector is not None and (detector.finds_phrases or not primitive)


def _index_of_same(found: Found, others: Sequence[Found]) -> int | None:
    for index, other in enumerate(others):
        boxes_meet = box_iou(found.box, other.box) > 0
        if boxes_meet and mask_iou(found.mask, other.mask) >= SAME_OBJECT:
            return index
    return None
