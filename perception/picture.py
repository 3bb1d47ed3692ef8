"""A frame with its objects boxed and named."""

import itertools

from PIL import Image, ImageDraw, ImageFont

from planproof.perception.frame import Frame
from planproof.perception.scene import Scene

SCALE = 1.5
"""Enlarged, so that the labels stay sharp and small."""
INK, PAPER, CONTAINER, DOUBT = (20, 24, 30), (255, 255, 255), (150, 235, 255), (255, 200, 60)

Rectangle = tuple[float, float, float, float]


def annotate(frame: Frame, scene: Scene) -> Image.Image:
    height, width = frame.depth.shape
    image = Image.fromarray(frame.color).resize(
        (round(width * SCALE), round(height * SCALE)), Image.Resampling.BILINEAR
    )
    draw = ImageDraw.Draw(image, "RGBA")
    font = ImageFont.load_default(max(image.width // 85, 11))
    boxed = [(thing, _scaled(thing.box)) for thing in scene.objects if thing.box]
    taken = [box for thing, box in boxed if not thing.holds]
    for thing, box in boxed:
        draw.rectangle(
            box, outline=DOUBT if thing.category is None else CONTAINER if thing.holds else PAPER, width=2
        )
    for thing, box in boxed:
        label = _free_place(
            box, draw.textlength(thing.name, font) + 8, image.width // 85 + 6, taken, image.size
        )
        taken.append(label)
        nearest = (
            min(max((box[0] + box[2]) / 2, label[0]), label[2]),
            label[3] if label[1] < box[1] else label[1],
        )
        anchor = (min(max(nearest[0], box[0]), box[2]), min(max(nearest[1], box[1]), box[3]))
        draw.line([nearest, anchor], fill=PAPER, width=1)
        draw.rounded_rectangle(label, 3, fill=(*INK, 205))
        draw.text(
            (label[0] + 4, label[1] + 1), thing.name, fill=CONTAINER if thing.holds else PAPER, font=font
        )
    return image


def _scaled(box: Rectangle) -> Rectangle:
    return box[0] * SCALE - 2, box[1] * SCALE - 2, box[2] * SCALE + 2, box[3] * SCALE + 2


def _free_place(
    box: Rectangle, width: float, height: float, taken: list[Rectangle], size: tuple[int, int]
) -> Rectangle:
    """The place beside a box where a label covers least."""
    lefts = ((box[0] + box[2] - width) / 2, box[0], box[2] - width, box[2] + 2, box[0] - width - 2)
    tops = (box[1] - height - 1, box[3] + 1, box[1] - 2 * height - 4, box[3] + height + 4)
    places = []
    for top, left in itertools.product(tops, lefts):
        x, y = min(max(left, 0), size[0] - width), min(max(top, 0), size[1] - height)
        places.append((x, y, x + width, y + height))
    return min(places, key=lambda place: sum(_shared_area(place, other) for other in taken))


def _shared_area(one: Rectangle, other: Rectangle) -> float:
    across = min(one[2], other[2]) - max(one[0], other[0])
    return max(across, 0) * max(min(one[3], other[3]) - max(one[1], other[1]), 0)
