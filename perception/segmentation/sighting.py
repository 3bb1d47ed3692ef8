"""A picture of one object, cut out of a frame for an image model."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy import ndimage

from planproof.perception.detectors.masks import around, dilated, eroded
from planproof.perception.frame import Floats, Mask
from planproof.perception.segmentation.relief import Relief

SIDE = 224
MARGIN = 1.25
TORN = 0.012
"""Gaps in a mask that are narrower than this are closed."""
PAINTED_IN = 240
"""The opacity of what is filled in, whose colours are not counted as the object's."""
SAME_DIRECTION = np.radians(18)


@dataclass(frozen=True, eq=False)
class Sighting:
    picture: Image.Image
    """Square and upright, with the object's mask as its alpha channel."""
    direction: Floats
    """From the object to the camera."""
    pixels: int
    area: float
    """Square metres of the object that show."""
    is_cut: bool
    """By the frame's border."""
    embeddings: dict[str, Floats] = field(default_factory=dict)
    """By the name of each model that has looked at it."""

    def is_like(self, other: "Sighting") -> bool:
        """From the same side, and no nearer."""
        return (
            bool(self.direction @ other.direction > np.cos(SAME_DIRECTION))
            and self.pixels < 2 * other.pixels
        )

    @property
    def worth(self) -> float:
        """Things are known by their sides more than by their tops, and better from
        nearby."""
        slant = float(np.hypot(*self.direction[:2]))
        return float((0.35 + slant) * np.sqrt(min(self.pixels, SIDE**2 / 2)))


def sighting_of(mask: Mask, relief: Relief) -> Sighting:
    frame = relief.frame
    rows, columns = np.nonzero(mask)
    known = relief.points[rows, columns]
    known = known[np.isfinite(known[:, 2])]
    centre = np.median(known if len(known) else relief.on_the_table(mask), axis=0)
    direction = frame.camera_to_base[:3, 3] - centre
    distance = float(np.linalg.norm(direction))
    direction /= distance

    across, down, _ = frame.project(np.array([centre, centre + np.array([0, 0, 0.01])]))
    lean = 0.0
    if direction[2] < 0.985:
        lean = np.arctan2(across[1] - across[0], down[0] - down[1])
    axes = np.array([[np.cos(lean), np.sin(lean)], [-np.sin(lean), np.cos(lean)]])
    upright = np.column_stack([columns, rows]) @ axes.T
    low, high = upright.min(axis=0), upright.max(axis=0) + 1
    side = MARGIN * float((high - low).max())
    corner = ((low + high - side) / 2) @ axes
    part = around(mask, round(side / 2) + 9)
    corner -= part[1].start, part[0].start
    transform = np.column_stack([axes.T * side / SIDE, corner]).ravel().tolist()

    color = np.clip(frame.color[part] * relief.exposure, 0, 255).astype(np.uint8)
    alpha = (
        ndimage.grey_closing(mask[part], size=round(TORN / relief.pixel)) | mask[part]
    )
    table = tuple(
        np.clip(relief.top.color * relief.exposure, 0, 255).astype(int).tolist()
    )
    # A model names whatever it sees, so the neighbours and the room are painted over.
    others = (relief.standing[part] | relief.missing_depth[part]) & ~alpha
    is_table = relief.plain[part] & relief.background[part] & ~dilated(others, 4)
    color[~(is_table | dilated(alpha, 1))] = table
    covered = _covered(alpha, others)
    if covered.any():
        inner = eroded(alpha, 3) if eroded(alpha, 3).any() else alpha
        nearest = ndimage.distance_transform_edt(~inner, return_indices=True)[1]
        smooth = ndimage.uniform_filter(color[tuple(nearest)], (15, 15, 1))
        color[covered] = smooth[covered]
    opacity = np.where(alpha, 255, PAINTED_IN * covered).astype(np.uint8)
    how = (SIDE, SIDE), Image.Transform.AFFINE, transform, Image.Resampling.BICUBIC
    picture = Image.fromarray(color).transform(*how, fillcolor=table)
    picture.putalpha(Image.fromarray(opacity).transform(*how))
    height, width = mask.shape
    on_border = (rows < 3) | (columns < 3) | (rows > height - 4) | (columns > width - 4)
    if frame.robot is not None:
        on_border |= (dilated(mask, 3) & frame.robot).sum() > 0.9 * np.sqrt(len(rows))
    is_cut = bool(np.count_nonzero(on_border) > 0.3 * np.sqrt(len(rows)))
    return Sighting(
        picture, direction, len(rows), len(rows) * (distance / frame.fx) ** 2, is_cut
    )


def _covered(own: Mask, others: Mask) -> Mask:
    """Where something stands on it or in it. A hole there would change what it is."""
    if not others.any():
        return others
    between = np.zeros(own.shape, bool)
    for axis in (0, 1):
        before = np.maximum.accumulate(own, axis)
        after = np.flip(np.maximum.accumulate(np.flip(own, axis), axis), axis)
        between |= before & after
    return np.asarray(between & dilated(others, 1) & ~own)
