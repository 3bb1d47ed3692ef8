"""Steady a depth stream, and move it to the colour camera's point of view."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planproof.perception.frame import Floats

OVERLAP = 0.1
"""Pixels by which each depth pixel's patch is widened, so that noise opens no cracks
between them."""


@dataclass(frozen=True)
class Pinhole:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


def median_depth(depths: Sequence[Floats]) -> Floats:
    """Per pixel, over the frames that have depth there.

    Unknown (0) where fewer than half of them do.
    """
    ordered = np.sort(np.stack(depths), axis=0)
    known = np.count_nonzero(ordered, axis=0)
    # Zeros sort first. Of two middle values one is taken: at an edge their mean would
    # float in the air.
    middle = len(depths) - 1 - known // 2
    median = np.take_along_axis(ordered, middle[None], axis=0)[0]
    return np.where(2 * known >= len(depths), median, 0).astype(np.float32)


def aligned(
    depth: Floats, rays: Floats, depth_to_color: Floats, color: Pinhole
) -> Floats:
    """The depth that an ideal camera in the colour camera's place would measure.

    `rays` holds x/z and y/z for each depth pixel. librealsense's own `align` keeps the
    depth camera's z, and gives each pixel the nearest of about four readings, which
    swells objects and lifts the table.
    """
    known = depth > 0
    z = depth[known]
    x, y = rays[..., 0][known] * z, rays[..., 1][known] * z
    x, y, z = (
        x * row[0] + y * row[1] + z * row[2] + row[3]
        for row in depth_to_color[:3].astype(np.float32)
    )
    x, y, z = x[z > 0], y[z > 0], z[z > 0]
    row, column = depth.shape[0] // 2, depth.shape[1] // 2
    step = np.abs(rays[row, column] - rays[row - 1, column - 1])
    columns = _covered(
        x / z * color.fx + color.cx, float(step[0]) * color.fx, color.width
    )
    rows = _covered(
        y / z * color.fy + color.cy, float(step[1]) * color.fy, color.height
    )
    nearest = np.full(color.height * color.width, np.inf, np.float32)
    for across, down in itertools.product(columns, rows):
        shown = (across >= 0) & (down >= 0)
        np.minimum.at(
            nearest,
            down[shown] * color.width + across[shown],
            z[shown].astype(np.float32),
        )
    nearest[np.isinf(nearest)] = 0
    return nearest.reshape(color.height, color.width)


def _covered(
    centres: Floats, size: float, count: int
) -> list[np.typing.NDArray[np.int32]]:
    """Along one axis, the first, second, ... pixel that each patch covers; -1 where
    there is none."""
    half = size / 2 + OVERLAP
    first = np.ceil(centres - half).astype(np.int32)
    last = np.minimum(centres + half, count - 1)
    return [
        np.where(first + more <= last, first + more, -1)
        for more in range(int(2 * half) + 1)
    ]
