"""Measure objects from their points: where each stands, on or in what, and its
outline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from planproof.perception.frame import Floats, Frame
from planproof.perception.geometry.body import body_of, column_tops
from planproof.perception.geometry.footprint import tightest_yaw, turn
from planproof.perception.geometry.hollow import BASE, Hollow, hollow_of
from planproof.perception.scene import SceneObject

FREE = 0.008
"""A place that a camera saw past by this much is empty."""
TOP_SLICE = 0.015
FLAT = 0.004
CONTACT = 0.012


@dataclass(frozen=True, eq=False)
class Measured:
    """One object, as yet without a name. Heights are measured from the table."""

    thing: SceneObject
    base: int | None
    """The index of the object that it stands on or lies in."""
    is_inside: bool
    """Not where it only lies across the base's rim."""


@dataclass(frozen=True, eq=False)
class _Shape:
    points: Floats
    tops: Floats
    lowest: float
    top: float
    hollow: Hollow | None


def measured(clouds: Sequence[Floats], frames: Sequence[Frame]) -> list[Measured]:
    """One for each cloud. The levelled frames say where there is nothing."""
    shapes = [_shape(points, frames) for points in clouds]
    results = []
    for shape, points in zip(shapes, clouds, strict=True):
        base, bottom, is_inside = _support(shape, shapes)
        if base is not None and not is_inside:
            is_inside = _is_seated_in(shape, shapes[base])
            # Around its foot, some of the base's top may have been taken for it.
            above = points[points[:, 2] > shapes[base].top + FLAT / 2]
            if 0.5 * len(points) < len(above) < len(points):
                shape = _shape(above, frames)
        results.append(Measured(_described(shape, bottom), base, is_inside))
    return results


def hanging(points: Floats, frames: Sequence[Frame]) -> SceneObject:
    """Of an object that the hand holds."""
    shape = _shape(points, frames)
    return replace(_described(shape, shape.lowest), presence="held")


def standing_at(points: Floats, frames: Sequence[Frame], bottom: float) -> SceneObject:
    """Of an object on a surface whose height is known."""
    return _described(_shape(points, frames), bottom)


def _shape(seen: Floats, frames: Sequence[Frame]) -> _Shape:
    lowest, top = np.quantile(seen[:, 2], [0.02, 0.99]).tolist()
    points = _completed(seen, top, frames)
    bottom = lowest if lowest < top - 0.015 else 0.0
    hollow = hollow_of(points, bottom)
    return _Shape(points, column_tops(points), lowest, top, hollow)


def _completed(points: Floats, top: float, frames: Sequence[Frame]) -> Floats:
    """Most things look the same when turned half round.

    That fills in the far side, if no frame objects.
    """
    crown = points[points[:, 2] > top - TOP_SLICE, :2]
    yaw = tightest_yaw(crown)
    axis = turn(np.quantile(turn(crown, -yaw), [0.02, 0.98], axis=0).mean(axis=0), yaw)
    mirrored = np.column_stack([2 * axis - points[:, :2], points[:, 2]])
    gaps = KDTree(points).query(mirrored, distance_upper_bound=FREE)[0]
    mirrored = mirrored[np.isinf(gaps)]
    if not len(mirrored):
        return points
    beyond = np.array([frame.depth_beyond(mirrored) for frame in frames])
    is_free = (beyond > 0).any(axis=0)
    is_hidden = (beyond < -FREE).any(axis=0)
    if np.count_nonzero(is_free) > 0.35 * len(mirrored):
        return points
    return np.vstack([points, mirrored[is_hidden & ~is_free]])


def _support(shape: _Shape, shapes: Sequence[_Shape]) -> tuple[int | None, float, bool]:
    """What it rests on, the height of its underside, and whether it is inside that."""
    found: list[tuple[float, int, bool]] = []
    for index, other in enumerate(shapes):
        if other is shape:
            continue
        if other.hollow and _lies_in(shape, other, other.hollow):
            if _is_wedged_at_the_rim(shape, other, shapes):
                found.append((shape.lowest, index, False))
                continue
            found.append((min(other.hollow.floor, shape.lowest), index, True))
        elif _stands_on(shape, other):
            found.append((min(other.top, shape.lowest), index, False))
    if not found:
        return None, 0.0, False
    bottom, base, is_inside = max(found)
    return base, bottom, is_inside


def _lies_in(shape: _Shape, container: _Shape, hollow: Hollow) -> bool:
    if shape.top < hollow.floor + FLAT:
        return False
    if shape.hollow and shape.hollow.area > hollow.area:
        return False
    share = float((hollow.inset(shape.tops) > -CONTACT).mean())
    # Its underside is hidden. What lies across the rim has to be seen to sag below it.
    lies_across = hollow.is_bridged_by(shape.tops)
    level = hollow.rim - CONTACT if lies_across else hollow.rim + CONTACT
    dips_in = shape.points[hollow.inset(shape.points) > 0, 2].min(initial=1.0) < level
    is_within = share > 0.95 and not lies_across
    on_the_floor = shape.lowest > min(hollow.floor, container.lowest) - CONTACT
    return on_the_floor and (is_within or (share > 0.55 and bool(dips_in)))


def _is_wedged_at_the_rim(
    shape: _Shape, container: _Shape, shapes: Sequence[_Shape]
) -> bool:
    """Alone, what is over the opening drops in. Between the rim and something else it
    may stay up, so then it has to be seen to reach below the rim."""
    hollow = container.hollow
    if hollow is None or hollow.is_shallow or shape.points[:, 2].min() < hollow.rim:
        return False
    if hollow.inset(shape.tops).min() > -FLAT:
        return False
    own = KDTree(shape.tops[:, :2])
    for other in shapes:
        if other is not shape and other is not container:
            within = other.tops[hollow.inset(other.tops) > 0, :2]
            if own.query(within)[0].min(initial=np.inf) < CONTACT:
                return True
    return False


def _is_seated_in(shape: _Shape, base: _Shape) -> bool:
    """Of what rests on a rim: all that a plate bears, and a vessel whose foot is in the
    opening."""
    if base.hollow is None:
        return False
    if base.hollow.is_shallow:
        return True
    return shape.hollow is not None and shape.lowest < base.hollow.rim + BASE


def _stands_on(shape: _Shape, other: _Shape) -> bool:
    """Its underside is hidden, so it is enough that it is above the other, and over
    it."""
    if (
        shape.top < other.top + FLAT
        or shape.lowest < other.top - 1.5 * CONTACT
        or shape.lowest < CONTACT
    ):
        return False
    over = _inside_hull(other.tops, shape.tops).mean()
    under = _inside_hull(shape.tops, other.tops).mean()
    return bool(over > 0.35 or under > 0.6)


def _inside_hull(outline: Floats, points: Floats) -> np.ndarray:
    if len(outline) < 3:
        return np.zeros(len(points), bool)
    sides = ConvexHull(outline[:, :2], qhull_options="QJ").equations
    return np.asarray((points[:, :2] @ sides[:, :2].T + sides[:, 2]).max(axis=1) < 0)


def _described(shape: _Shape, bottom: float) -> SceneObject:
    flat = shape.points[:, :2].astype(float)
    yaw = tightest_yaw(flat)
    low, high = np.quantile(turn(flat, -yaw), [0.002, 0.998], axis=0)
    x, y = turn((low + high) / 2, yaw).tolist()
    length, width = np.maximum(high - low, FLAT).tolist()
    height = max(shape.top - bottom, FLAT)
    area = ConvexHull(flat, qhull_options="QJ").volume if len(flat) > 3 else 0.0
    corners = np.abs(turn(flat, -yaw) - (low + high) / 2) / (length / 2, width / 2)
    is_square = area > 0.88 * length * width and corners.sum(axis=1).max() > 1.7
    thing = SceneObject(
        name="",
        category=None,
        color=None,
        size=None,
        position=(x, y, bottom + height / 2),
        extent=(length, width, height),
        yaw=yaw,
        outline="square" if is_square else "round",
        flat_top=shape.hollow is None and _has_flat_top(shape),
        holds=shape.hollow is not None,
    )
    return replace(thing, body=body_of(shape.points, thing, shape.hollow))


def _has_flat_top(shape: _Shape) -> bool:
    """Most of what shows from above is level.

    A can's rim may stand a little proud of it.
    """
    level = np.quantile(shape.tops[:, 2], 0.7)
    off_level = np.abs(shape.tops[:, 2] - level)
    # A squat apple is nearly as level, but falls away towards its edge.
    upper = shape.tops[off_level < 5 * FLAT]
    offsets = turn(
        upper[:, :2] - upper[:, :2].mean(axis=0), -tightest_yaw(upper[:, :2])
    )
    outward = np.linalg.norm(offsets / np.maximum(offsets.std(axis=0), 1e-6), axis=1)
    droop = level - np.median(upper[outward >= np.quantile(outward, 0.7), 2])
    return bool(
        (off_level < FLAT).mean() > 0.68
        and shape.top - level < 2 * FLAT
        and droop < FLAT
    )
