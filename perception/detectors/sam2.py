"""SAM 2: the mask of what a box holds. It knows no words."""

from collections.abc import Sequence
from typing import Any

from PIL.Image import Image

from planproof.perception.detectors.detector import Detector
from planproof.perception.detectors.weights import LastImage, load
from planproof.perception.frame import Mask
from planproof.perception.scene import Box

BATCH = 8
"""Boxes at a time: each takes a copy of the picture's features."""


class Sam2(Detector):
    def __init__(self, weights: str, device: str | None = None) -> None:
        self.name = f"sam2:{weights}"
        self.model, self._processor = load("Sam2", weights, ("sam2", "sam2_video"), device)
        self._last = LastImage(self._encode)

    def masks_in(self, image: Image, boxes: Sequence[Box]) -> list[Mask]:
        features, sizes = self._last.features(image), [[image.height, image.width]]
        masks: list[Mask] = []
        for start in range(0, len(boxes), BATCH):
            batch = [[*map(float, box)] for box in boxes[start : start + BATCH]]
            prompts = self._processor(input_boxes=[batch], original_sizes=sizes, return_tensors="pt")
            output = self.model(
                image_embeddings=features,
                input_boxes=prompts["input_boxes"].to(self.model.device),
                multimask_output=False,
            )
            masks.extend(self._processor.post_process_masks(output.pred_masks.cpu(), sizes)[0][:, 0].numpy())
        return masks

    def _encode(self, image: Image) -> Any:
        pixels = self._processor(images=image, return_tensors="pt")["pixel_values"]
        return self.model.get_image_embeddings(pixels.to(self.model.device))
