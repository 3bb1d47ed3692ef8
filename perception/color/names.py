"""Name colours, and compare them regardless of shading."""

import colorsys

import numpy as np

from planproof.perception.frame import Floats, Mask

# The hue, in degrees, at which each name ends.
HUES = (
    (14, "red"),
    (41, "orange"),
    (75, "yellow"),
    (175, "green"),
    (255, "blue"),
    (305, "purple"),
    (360, "red"),
)


def name_color(pixels: Floats, *, lit_from_above: bool = True) -> str | None:
    """The colour of an object's pixels, or None where shadowed white cannot be told
    from lit grey."""
    brightness = pixels.mean(axis=1)
    brightest = pixels[brightness >= np.quantile(brightness, 0.7)]
    median = np.median(brightest, axis=0)
    return _name_hue(median) or _name_neutral(float(median.max()) / 255, lit_from_above)


def name_main_color(pixels: Floats) -> str | None:
    """For a thing of several colours, whose average would be none of them."""
    sample = pixels[:: len(pixels) // 200 + 1]
    hues = [_name_hue(pixel) for pixel in sample]
    main = max(dict.fromkeys(hues), key=hues.count)
    return name_color(sample[[hue == main for hue in hues]])


def _name_hue(pixel: Floats) -> str | None:
    hue, saturation, value = colorsys.rgb_to_hsv(*(pixel / 255).tolist())
    if saturation < 0.22 or saturation * value < 0.05:
        return None
    name = next(name for end, name in HUES if hue * 360 <= end)
    if name == "red" and saturation < 0.62:
        return "pink"
    return name


def _name_neutral(value: float, lit_from_above: bool) -> str | None:
    if lit_from_above:
        if value < 0.21:
            return "black"
        if value < 0.59:
            return "grey"
        return "white"
    if value < 0.12:
        return "black"
    if value < 0.29:
        return "grey"
    if value > 0.45:
        return "white"
    return None


def same_paint(one: Floats, other: Floats) -> bool:
    """Whether two sets of pixels could be one surface, lit and in deep shade."""
    mine = np.median(one, axis=0)
    theirs = np.median(other, axis=0)
    difference = mine / (mine.sum() + 1) - theirs / (theirs.sum() + 1)
    return bool(np.linalg.norm(difference) < 0.12)


def same_color(pixels: Floats, color: Floats) -> Mask:
    """Which pixels could be that colour, in other light.

    There is one colour, or one for each pixel.
    """
    totals = pixels.sum(axis=-1) + 1
    difference = np.linalg.norm(
        pixels / totals[..., None] - color / (color.sum(axis=-1, keepdims=True) + 1),
        axis=-1,
    )
    return np.asarray(difference < 0.05 + 9 / totals)
