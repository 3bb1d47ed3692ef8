"""The picture that a model is shown, and its boxes on the model's scale and in
pixels.
"""

from collections.abc import Mapping

from PIL import Image

from planproof.llm.task import BOX_SCALE, Picture
from planproof.perception.look import Look
from planproof.perception.picture import mark
from planproof.perception.scene import Box

Size = tuple[int, int]
MODEL_SCALE = (BOX_SCALE, BOX_SCALE)


def picture_of(image: Image.Image, boxes: Mapping[str, Box]) -> Picture:
    """From boxes in pixels."""
    marked = mark(image, boxes) if boxes else image
    return Picture(marked, image, rescaled(boxes, image.size, MODEL_SCALE))


def picture_of_look(look: Look) -> Picture:
    seen = {
        thing.name: thing.box
        for thing in look.scene.objects
        if thing.box and thing.presence == "seen"
    }
    return picture_of(Image.fromarray(look.frames[0].color), seen)


def in_pixels(boxes: Mapping[str, Box], size: Size) -> dict[str, Box]:
    return rescaled(boxes, MODEL_SCALE, size)


def rescaled(boxes: Mapping[str, Box], old: Size, new: Size) -> dict[str, Box]:
    x, y = new[0] / old[0], new[1] / old[1]
    return {
        name: (round(x1 * x), round(y1 * y), round(x2 * x), round(y2 * y))
        for name, (x1, y1, x2, y2) in boxes.items()
    }
