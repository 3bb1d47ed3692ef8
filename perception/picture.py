"""A frame or a photograph with its objects outlined and named."""

import itertools
from collections.abc import Collection, Mapping

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from planproof.perception.frame import Frame, Mask
from planproof.perception.scene import Box, Scene, SceneObject

SCALE = 1.5
"""Enlarged, so that the labels stay sharp and small."""
INK = (20, 24, 30)
PAPER = (255, 255, 255)
CONTAINER = (150, 235, 255)
DOUBT = (255, 200, 60)
TINTS = (
    (0, 229, 255),
    (255, 64, 200),
    (130, 255, 60),
    (255, 235, 0),
    (150, 130, 255),
    (255, 255, 255),
)

Rectangle = tuple[float, float, float, float]


def annotate(frame: Frame, scene: Scene) -> Image.Image:
    """Where masks made the objects, they are shown in place of boxes, with how sure
    each name is."""
    height, width = frame.depth.shape
    size = round(width * SCALE), round(height * SCALE)
    image = Image.fromarray(frame.color).resize(size, Image.Resampling.BILINEAR)
    shown = [thing for thing in scene.objects if thing.box]
    masked = set()
    for thing, tint in zip(shown, itertools.cycle(TINTS)):
        if thing.instance and thing.instance.mask is not None:
            _tint(image, thing.instance.mask, tint)
            masked.add(_label(thing))
    boxes = {_label(thing): _around(thing.box, SCALE) for thing in shown if thing.box}
    containers = {_label(thing) for thing in shown if thing.holds}
    unknown = {_label(thing) for thing in shown if thing.category is None}
    labels_across = 64 if masked else 85
    letters = max(image.width // labels_across, 11)
    return _draw(image, boxes, letters, containers, unknown, masked)


def _label(thing: SceneObject) -> str:
    if thing.naming is None:
        return thing.name
    scores = thing.naming.scores
    if thing.category and thing.category in scores:
        return f"{thing.name} ({scores[thing.category]:.2f})"
    if thing.naming.doubtful:
        guess = thing.naming.doubtful[0]
        return f"{thing.name} ({guess}? {scores[guess]:.2f})"
    return thing.name


def _tint(image: Image.Image, mask: Mask, color: tuple[int, int, int]) -> None:
    inside = (
        Image.fromarray(mask).convert("L").resize(image.size, Image.Resampling.BILINEAR)
    )
    x1, y1, x2, y2 = inside.getbbox() or (0, 0, 1, 1)
    box = x1 - 8, y1 - 8, x2 + 8, y2 + 8
    inside = inside.crop(box)
    # Pixels with no depth would speckle it.
    inside = inside.filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.MinFilter(7))
    edge = ImageChops.subtract(inside.filter(ImageFilter.MaxFilter(5)), inside)
    image.paste(color, box, inside.point(lambda level: level // 6))
    image.paste(color, box, edge)


def mark(image: Image.Image, boxes: Mapping[str, Box]) -> Image.Image:
    """A copy with the pixel boxes drawn and named, in letters large enough for a model
    to read."""
    outlines = {name: _around(box, 1) for name, box in boxes.items()}
    return _draw(image.convert("RGB"), outlines, max(max(image.size) // 64, 12))


def _draw(
    image: Image.Image,
    boxes: Mapping[str, Rectangle],
    letters: int,
    containers: Collection[str] = (),
    unknown: Collection[str] = (),
    masked: Collection[str] = (),
) -> Image.Image:
    draw = ImageDraw.Draw(image, "RGBA")
    font = ImageFont.load_default(letters)
    taken = [box for name, box in boxes.items() if name not in containers]
    for name, box in boxes.items():
        if name in masked:
            continue
        if name in unknown:
            color = DOUBT
        elif name in containers:
            color = CONTAINER
        else:
            color = PAPER
        # A dark edge keeps a white box visible on a white table.
        draw.rectangle(
            (box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1), outline=(*INK, 150)
        )
        draw.rectangle(box, outline=color, width=max(letters // 9, 2))
    for name, box in boxes.items():
        text = " ".join(name.split())
        label = _free_place(
            box, draw.textlength(text, font) + 8, letters * 1.2 + 4, taken, image.size
        )
        taken.append(label)
        draw.line(_leader(label, box), fill=PAPER, width=1)
        draw.rounded_rectangle(label, 3, fill=(*INK, 205))
        color = CONTAINER if name in containers else PAPER
        draw.text((label[0] + 4, label[1] + 1), text, color, font)
    return image


def _leader(label: Rectangle, box: Rectangle) -> list[tuple[float, float]]:
    """The short line from a label to its box."""
    x = min(max((box[0] + box[2]) / 2, label[0]), label[2])
    y = label[3] if label[1] < box[1] else label[1]
    on_box = min(max(x, box[0]), box[2]), min(max(y, box[1]), box[3])
    return [(x, y), on_box]


def _around(box: Box, scale: float) -> Rectangle:
    """A model's box may have its corners the wrong way round."""
    (x1, x2), (y1, y2) = sorted(box[::2]), sorted(box[1::2])
    return x1 * scale - 2, y1 * scale - 2, x2 * scale + 2, y2 * scale + 2


def _free_place(
    box: Rectangle,
    width: float,
    height: float,
    taken: list[Rectangle],
    size: tuple[int, int],
) -> Rectangle:
    """The place beside a box where a label covers least."""
    lefts = (
        (box[0] + box[2] - width) / 2,
        box[0],
        box[2] - width,
        box[2] + 2,
        box[0] - width - 2,
    )
    tops = (
        box[1] - height - 1,
        box[3] + 1,
        box[1] - 2 * height - 4,
        box[3] + height + 4,
    )
    places = []
    for top, left in itertools.product(tops, lefts):
        x, y = min(max(left, 0), size[0] - width), min(max(top, 0), size[1] - height)
        places.append((x, y, x + width, y + height))
    return min(
        places, key=lambda place: sum(_shared_area(place, other) for other in taken)
    )


def _shared_area(one: Rectangle, other: Rectangle) -> float:
    across = min(one[2], other[2]) - max(one[0], other[0])
    return max(across, 0) * max(min(one[3], other[3]) - max(one[1], other[1]), 0)
