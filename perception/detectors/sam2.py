"""SAM 2: the masks of what is at a point or in a box. It knows no words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from planproof.perception.detectors.detector import Candidate, Detector
from planproof.perception.detectors.weights import LastImage, load
from planproof.perception.frame import Mask
from planproof.perception.scene import Box, Pixel

BATCH = 8
"""Prompts at a time: each takes a copy of the picture's features."""
CLOSE_UP = 512
"""The side at which a part of a frame is encoded.

It costs a sixth of the model's full size.
"""
SAME_MASK = 0.93


class Sam2(Detector):
    def __init__(self, weights: str, device: str | None = None) -> None:
        self.name = f"sam2:{weights}"
        self.device = device
        self.model, self._processor = load(
            "Sam2", weights, ("sam2", "sam2_video"), device
        )
        self._full_size = self.model.prompt_encoder.input_image_size
        self._last = LastImage(lambda image: self._encode(image, self._full_size))

    def masks_in(self, image: Image, boxes: Sequence[Box]) -> list[Mask]:
        features = self._last.features(image)
        self._work_at(self._full_size)
        scale = np.tile(self._full_size / np.array(image.size), 2)
        logits, _ = self._decode(
            features, "input_boxes", np.array(boxes) * scale, several=False
        )
        return self._enlarged(logits, image)

    def candidates(
        self, image: Image, points: Sequence[Pixel], boxes: Sequence[Box]
    ) -> list[Candidate]:
        import torch

        side = min(CLOSE_UP, self._full_size)
        features = self._encode(image, side)
        scale = side / np.array(image.size)
        prompts = {
            "input_points": np.reshape(points, (-1, 1, 2)) * scale,
            "input_boxes": np.reshape(boxes, (-1, 4)) * np.tile(scale, 2),
        }
        decoded = [
            self._decode(features, kind, at, several=True)
            for kind, at in prompts.items()
            if len(at)
        ]
        logits, scores = (torch.cat(parts) for parts in zip(*decoded, strict=True))
        # A mask whose edge moves with the threshold is a guess, whatever the model
        # expects of it.
        surely = (logits > 1).sum(dim=(1, 2))
        possibly = (logits > -1).sum(dim=(1, 2))
        stability = surely / possibly.clamp(min=1)
        scores = scores.clamp(0, 1) * stability
        kept = _distinct(logits > 0, scores)
        masks = self._enlarged(logits[kept], image)
        return [
            Candidate(mask, float(scores[index]))
            for index, mask in zip(kept, masks, strict=True)
        ]

    def _work_at(self, side: int) -> None:
        """The weights suit any size, but the model keeps the one that it was built for
        in these fields.
        """
        prompts = self.model.prompt_encoder
        prompts.input_image_size = side
        prompts.image_embedding_size = (side // 16, side // 16)
        self.model.backbone_feature_sizes = [
            (side // stride, side // stride) for stride in (4, 8, 16)
        ]

    def _encode(self, image: Image, side: int) -> Any:
        self._work_at(side)
        size = {"height": side, "width": side}
        pixels = self._processor.image_processor(
            images=image, size=size, return_tensors="pt"
        )["pixel_values"]
        return self.model.get_image_embeddings(pixels.to(self.model.device))

    def _decode(
        self, features: Any, kind: str, prompts: Any, several: bool
    ) -> tuple[Any, Any]:
        """The small masks' logits, and the overlap with the truth that the model
        expects of each.
        """
        import torch

        logits, scores = [], []
        tensor = torch.tensor(prompts, dtype=torch.float32, device=self.model.device)
        for batch in tensor.split(BATCH):
            output = self.model(
                image_embeddings=features,
                multimask_output=several,
                **{kind: batch[None]},
            )
            logits.append(output.pred_masks[0].flatten(0, 1).cpu())
            scores.append(output.iou_scores[0].flatten().cpu())
        return torch.cat(logits), torch.cat(scores)

    def _enlarged(self, logits: Any, image: Image) -> list[Mask]:
        sizes = [[image.height, image.width]]
        masks = self._processor.post_process_masks(logits[None, :, None], sizes)[0]
        return list(masks[:, 0].numpy())


def _distinct(masks: Any, scores: Any) -> list[int]:
    """The surest of each set of masks that are nearly the same."""
    flat = masks.flatten(1).float()
    shared = flat @ flat.T
    areas = shared.diagonal()
    same = shared > SAME_MASK * (areas[:, None] + areas[None] - shared)
    kept: list[int] = []
    for index in scores.argsort(descending=True, stable=True).tolist():
        if not same[index, kept].any():
            kept.append(index)
    return kept
