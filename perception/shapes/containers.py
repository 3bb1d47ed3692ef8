"""Find containers by their walls, whatever their colour and contents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import fft, ndimage, optimize, spatial

from planproof.domains.category import WALL, Category
from planproof.perception.color.names import name_color, same_color
from planproof.perception.frame import Floats, Frame, Mask
from planproof.perception.geometry.cloud import Cloud
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import SceneObject
from planproof.perception.workspace import Area

CELL = 0.005
ENOUGH_WALL = 0.5
"""The share of its outline that must be wall, less the share that is seen to be
empty."""
WALL_BAND = 0.0055
SMEAR = 0.006


def find_containers(
    frame: Frame,
    cloud: Cloud,
    categories: Iterable[Category],
    table: Area,
    known: Sequence[SceneObject] = (),
) -> tuple[list[SceneObject], Cloud]:
    """The containers that are not `known` already, and the points that belong to no
    container."""
    for container in known:
        outline = fitted_to_wall(Footprint.of(container), cloud, container.top)
        cloud = _without(cloud, outline, container.top)
    found: list[SceneObject] = []
    kinds = [category for category in categories if category.holds]
    while kinds and len(cloud) > 100:
        candidates = [
            (*_best_outline(frame, cloud, kind, table), kind) for kind in kinds
        ]
        kinds = [kind for score, _, kind in candidates if score >= ENOUGH_WALL]
        if not kinds:
            break
        _, outline, kind = max(candidates, key=lambda candidate: candidate[0])
        height = kind.size[2]
        outline = fitted_to_wall(outline, cloud, height)
        low = cloud[cloud.points[:, 2] < height + 0.003]
        off = np.abs(_from_wall(outline, low.points))
        wall = low[off < 0.003]
        # A crowd of objects can trace the outline too, but it is not thin.
        thin = len(wall) > max(100, ((off > 0.005) & (off < 0.012)).sum() * 1.3)
        if (
            not thin
            or same_color(wall.colors, np.median(wall.colors, axis=0)).mean() < 0.5
            or _is_another(outline, height, cloud, frame)
        ):
            kinds.remove(kind)
            continue
        rim = wall[wall.points[:, 2] >= np.quantile(wall.points[:, 2], 0.7)]
        position = (*outline.centre, height / 2)
        color = _color(rim, outline, frame)
        found.append(
            SceneObject(
                "",
                kind.name,
                color,
                None,
                position,
                kind.size,
                outline.yaw,
                outline.outline,
                holds=True,
            )
        )
        cloud = _without(cloud, outline, height)
    return found, cloud


def _color(rim: Cloud, outline: Footprint, frame: Frame) -> str | None:
    """Colour and depth can be out of step by more than the rim's width, which then
    shows the table."""
    inside = _ground_colors(outline, 0.6, frame)
    outside = _ground_colors(outline, 1.25, frame)
    own = rim.colors
    if len(outside):
        own = own[~same_color(own, np.median(outside, axis=0))]
    if len(own) > 0.4 * len(rim):
        return name_color(own)
    return name_color(inside if len(inside) else rim.colors)


def _ground_colors(outline: Footprint, scale: float, frame: Frame) -> Floats:
    """Along the outline at that scale, wherever nothing stands in front."""
    ring = replace(
        outline, length=outline.length * scale, width=outline.width * scale
    ).border()
    points = np.column_stack([ring, np.full(len(ring), WALL / 2)])
    columns, rows, _ = frame.project(points[np.abs(frame.depth_beyond(points)) < 0.008])
    return np.asarray(
        frame.color[np.rint(rows).astype(int), np.rint(columns).astype(int)], np.float32
    )


def _is_another(outline: Footprint, height: float, cloud: Cloud, frame: Frame) -> bool:
    """Whether the walls are those of a different container: higher, or absent along a
    side."""
    border = replace(
        outline, length=outline.length - WALL, width=outline.width - WALL
    ).border()
    wall = cloud.points[np.abs(_from_wall(outline, cloud.points)) < 0.004]
    if not len(wall):
        return True
    gaps, nearest = spatial.KDTree(border).query(wall[:, :2])
    tops = np.zeros(len(border))
    np.maximum.at(tops, nearest[gaps < 0.012], wall[gaps < 0.012, 2])
    higher = tops > height + 0.012
    absent = _is_seen_through(border, height, frame) & (tops == 0)
    return bool(higher.mean() > 0.45 or absent.mean() > 0.15)


def _is_seen_through(border: Floats, height: float, frame: Frame) -> Mask:
    """Where along a border the camera saw that no wall of that height stands."""
    points = np.column_stack([border, np.full(len(border), 0.6 * height)])
    return frame.depth_beyond(points) > 0.008


def fringe_of(walls: Cloud, frame: Frame) -> Floats:
    """An image of how high the wall is, on and just beside it.

    A camera smears a thin wall that far.
    """
    heights = np.zeros(frame.depth.shape, np.float32)
    if not len(walls):
        return heights
    heights[walls.rows, walls.columns] = walls.points[:, 2]
    window = 2 * round(SMEAR * frame.fx / walls.depth.mean()) + 1
    return np.asarray(ndimage.maximum_filter(heights, window))


def _from_wall(outline: Footprint, points: Floats) -> Floats:
    return outline.distance(points) + WALL / 2


def _without(cloud: Cloud, outline: Footprint, height: float) -> Cloud:
    near = np.abs(_from_wall(outline, cloud.points)) < WALL_BAND
    low = cloud.points[:, 2] < height + 0.007
    return cloud[~(near & low)]


def fitted_to_wall(outline: Footprint, cloud: Cloud, height: float) -> Footprint:
    near = np.abs(_from_wall(outline, cloud.points)) < 0.012
    low = cloud.points[:, 2] < height + 0.003
    points = cloud[near & low].thinned(500).points.astype(float)
    if len(points) < 30:
        return outline

    def moved(pose: Floats) -> Footprint:
        return replace(
            outline, centre=(float(pose[0]), float(pose[1])), yaw=float(pose[2])
        )

    start = np.array([*outline.centre, outline.yaw])
    best = optimize.least_squares(
        lambda pose: np.append(_from_wall(moved(pose), points), 1e-3 * (pose - start)),
        start,
        loss="cauchy",
        f_scale=0.002,
        max_nfev=8,
    )
    return moved(best.x)


def _best_outline(
    frame: Frame, cloud: Cloud, kind: Category, table: Area
) -> tuple[float, Footprint]:
    """Correlate the outline, at each yaw, with a map of where something wall-high
    stands."""
    height, margin = kind.size[2], 0.05
    origin = np.array([table.x[0], table.y[0]]) - margin
    shape = tuple(
        fft.next_fast_len(int((high - low + 2 * margin) / CELL))
        for low, high in (table.x, table.y)
    )
    points = cloud.points[
        (cloud.points[:, 2] > 0.45 * height) & (cloud.points[:, 2] < height + 0.004)
    ]
    walls = np.zeros(shape, bool)
    walls[tuple(((points[:, :2] - origin) / CELL).round().astype(int).T)] = True
    walls = ndimage.binary_dilation(walls)
    outlines, templates = _templates(kind, shape)
    scores = fft.irfft2(fft.rfft2(walls.astype(np.float32)) * templates, shape)
    best, *cell = np.unravel_index(scores.argmax(), scores.shape)
    outline = replace(
        outlines[best], centre=tuple((origin + np.array(cell) * CELL).tolist())
    )
    border = outline.border()
    empty = _is_seen_through(border, height, frame)
    cells = ((border - origin) / CELL).round().astype(int) % shape
    return float(scores.max() - (empty & ~walls[tuple(cells.T)]).mean()), outline


@lru_cache(maxsize=16)
def _templates(
    kind: Category, shape: tuple[int, int]
) -> tuple[list[Footprint], Floats]:
    length, width, _ = kind.size
    if kind.shape == "box":
        limit = 45 if length == width else 90
        yaws = np.radians(np.arange(-limit, limit, 5))
        outlines = [
            Footprint((0, 0), length, width, float(yaw), "square") for yaw in yaws
        ]
    else:
        outlines = [Footprint((0, 0), length, width, 0.0, "round")]
    templates = np.zeros((len(outlines), *shape), np.float32)
    for template, outline in zip(templates, outlines, strict=True):
        middle = replace(outline, length=length - WALL, width=width - WALL).border(256)
        np.add.at(
            template, tuple((middle / CELL).round().astype(int).T), 1 / len(middle)
        )
    return outlines, np.conj(fft.rfft2(templates))
