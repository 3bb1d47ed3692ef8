"""The colour that people would call a thing of several colours, where there is one."""

import numpy as np
from PIL import Image

from planproof.domains.category import COLORS
from planproof.perception.frame import Floats

# The hue, in degrees, at which each name ends. A hue within BLUR of an end counts for
# both names.
HUES = {"red": 13, "orange": 37, "yellow": 72, "green": 188, "blue": 255, "purple": 315}
BLUR = 3
MAIN, MINOR = 0.45, 0.22
"""The shares of a thing that a colour has to cover to be its colour, and to be in
question."""
LEAD = 1.6


def main_color(pixels: Floats) -> tuple[str | None, tuple[str, ...]]:
    """Its colour, or else None and those that it could be said to have."""
    shares = color_shares(pixels)
    first, second, *_ = sorted(shares, key=lambda name: shares[name], reverse=True)
    # A white cap or label on a coloured thing is not what people call it by.
    if second == "white" and first in HUES and shares[first] >= MAIN:
        return first, ()
    if shares[first] >= MAIN and shares[first] >= LEAD * shares[second]:
        return first, ()
    return None, tuple(name for name in COLORS if shares[name] >= MINOR)


def color_shares(pixels: Floats) -> dict[str, float]:
    """Brown is none of the colours, so the shares may add up to less than 1."""
    row = Image.fromarray(pixels[None, :: len(pixels) // 2000 + 1].astype(np.uint8))
    hue, saturation, value = np.asarray(row.convert("HSV"))[0].T / 255
    # A thing's lit side says how light it is: its shaded side is the same paint.
    lit = float(np.quantile(value, 0.85))
    is_colored = (saturation > 0.27) & (saturation * value > 0.07)
    shares = dict.fromkeys(COLORS, 0.0)

    ends = list(HUES.values())
    names = np.array([*HUES, "red"])
    for shift in (-BLUR, BLUR):
        named = names[np.searchsorted(ends, (360 * hue + shift) % 360)]
        is_pale = (saturation < 0.55) & (lit > 0.6)
        named[(named == "red") & is_pale] = "pink"
        is_brown = np.isin(named, ("orange", "red")) & (hue < 0.11) & (hue > 0.02)
        is_brown &= (lit < 0.5) | (saturation < 0.55)
        for name in COLORS:
            shares[name] += float(np.mean(is_colored & ~is_brown & (named == name))) / 2

    is_black = ~is_colored & (value < 0.22)
    shares["black"] = float(is_black.mean())
    neutral = value[~is_colored & ~is_black]
    if len(neutral):
        whiteness = float(np.interp(np.quantile(neutral, 0.8), (0.55, 0.72), (0, 1)))
        shares["white"] = whiteness * len(neutral) / len(value)
        shares["grey"] = (1 - whiteness) * len(neutral) / len(value)
    return shares
