"""SAM 3: the mask of every object that a phrase describes, or that is like the one in a
box.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from planproof.perception.detectors.detector import Detector
from planproof.perception.detectors.masks import box_iou, box_of
from planproof.perception.detectors.weights import LastImage, load
from planproof.perception.frame import Mask
from planproof.perception.scene import Box

MOST_TOKENS = 32
"""The text encoder has no more positions, and raises on a longer prompt."""


class Sam3(Detector):
    finds_phrases = True

    def __init__(
        self, weights: str, device: str | None = None, threshold: float = 0.5
    ) -> None:
        self.name = f"sam3:{weights}"
        self.device = device
        self.threshold = threshold
        self.model, self._processor = load(
            "Sam3", weights, ("sam3", "sam3_video"), device
        )
        self._last = LastImage(self._encode)

    @property
    def names_alone(self) -> bool:
        """It says nothing of what it does not find, which would leave every other thing
        in doubt.
        """
        return False

    def masks_of(self, image: Image, phrase: str) -> list[tuple[Mask, float]]:
        # The end of a phrase is kept, since that is where English has the noun.
        text = phrase.strip()[-200:]
        while self._count_tokens(text) > MOST_TOKENS:
            text = text.partition(" ")[2] or text[1:]
        if not text:
            return []
        return self._instances(image, text=text)

    def _count_tokens(self, text: str) -> int:
        return len(self._processor.tokenizer(text, verbose=False)["input_ids"])

    def masks_in(self, image: Image, boxes: Sequence[Box]) -> list[Mask]:
        return [self._mask_in(image, box) for box in boxes]

    def _mask_in(self, image: Image, box: Box) -> Mask:
        """To SAM 3 a box is an example, so look-alikes come back too."""
        alike = self._instances(
            image, input_boxes=[[[*map(float, box)]]], input_boxes_labels=[[1]]
        )
        return max(
            (mask for mask, _ in alike),
            key=lambda mask: box_iou(box, box_of(mask) or (0, 0, 0, 0)),
            default=np.zeros((image.height, image.width), bool),
        )

    def _instances(self, image: Image, **prompt: object) -> list[tuple[Mask, float]]:
        sizes = [[image.height, image.width]]
        inputs = self._processor(
            original_sizes=sizes, return_tensors="pt", **prompt
        ).to(self.model.device)
        del inputs["original_sizes"]
        output = self.model(vision_embeds=self._last.features(image), **inputs)
        (found,) = self._processor.post_process_instance_segmentation(
            output, threshold=self.threshold, target_sizes=sizes
        )
        masks = found["masks"].bool().cpu().numpy()
        return list(zip(masks, found["scores"].tolist(), strict=True))

    def _encode(self, image: Image) -> Any:
        pixels = self._processor(images=image, return_tensors="pt")["pixel_values"]
        return self.model.get_vision_features(pixel_values=pixels.to(self.model.device))
