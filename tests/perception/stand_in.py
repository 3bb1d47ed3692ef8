"""A stand-in for SAM 3, whose weights are gated. It is no model: it is told each phrase's colours.

It sees only the rendered picture, so the tests exercise everything that comes after a real detector's masks.
"""

import numpy as np
from scipy import ndimage

from planproof.domains import Category
from planproof.perception.detectors import Detector
from planproof.robot.sim.prop import PAINT
from planproof.robot.sim.simulation import Simulation

HOUSEHOLD = (
    Category("sponge", "box", (0.07, 0.042, 0.028)),
    Category("puck", "cylinder", (0.055, 0.055, 0.025)),
    Category("egg", "ellipsoid", (0.058, 0.044, 0.044)),
    Category("box", "box", (0.26, 0.2, 0.05), holds=True),
    Category("cup", "cylinder", (0.1, 0.1, 0.06), holds=True),
    Category("basin", "cylinder", (0.22, 0.22, 0.05), holds=True),
)


def household(pack, scene, **options):
    return Simulation(scene, {**pack.categories, **{each.name: each for each in HOUSEHOLD}}, **options)


class ColorDetector(Detector):
    """`bleed` grows each mask by so many pixels, or shrinks it. `filled` masks cover what they surround."""

    name = "colour stand-in"
    finds_phrases = True

    def __init__(self, colors, bleed=0, filled=False):
        self.colors, self.bleed, self.filled = colors, bleed, filled

    def masks_of(self, image, phrase):
        return [(mask, 0.9) for color in self.colors.get(phrase, ()) for mask in self._patches(image, color)]

    def masks_in(self, image, boxes):
        patches = [mask for phrase in self.colors for mask, _ in self.masks_of(image, phrase)]
        patches.append(np.zeros((image.height, image.width), bool))
        return [max(patches[::-1], key=lambda mask: mask[y1:y2, x1:x2].sum()) for x1, y1, x2, y2 in boxes]

    def _patches(self, image, color):
        pixels, paint = np.asarray(image, np.float32) + 1, np.array(PAINT[color])
        off = np.linalg.norm(pixels / pixels.sum(axis=-1, keepdims=True) - paint / paint.sum(), axis=-1)
        labels, _ = ndimage.label(ndimage.binary_closing(off < 0.11))
        for label in np.flatnonzero(np.bincount(labels.ravel()) > 150)[1:]:
            mask = ndimage.binary_fill_holes(labels == label) if self.filled else labels == label
            change = ndimage.maximum_filter if self.bleed > 0 else ndimage.minimum_filter
            yield change(mask, 2 * abs(self.bleed) + 1)
