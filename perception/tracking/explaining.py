"""Account for a frame by the objects that are already known, so that a model need look
only at the rest."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from planproof.perception.color.histogram import histogram, likeness
from planproof.perception.detectors.masks import eroded
from planproof.perception.frame import Frame, Mask
from planproof.perception.segmentation.instance import Instance
from planproof.perception.segmentation.prompts import SMALLEST, pieces_of
from planproof.perception.segmentation.relief import Relief
from planproof.perception.segmentation.segments import grown

SAME_SURFACE = 0.009
"""Two views of one surface differ by less than this."""
CARVED = 0.008
MOVED = 0.15
"""An object has moved if the camera sees through this share of its points."""
SLIVER = 0.018
TALLER = 0.002

Verdict = Literal["there", "gone", "hidden", "out of view"]
Owners = NDArray[np.integer]
"""For each pixel, the index of the object that it shows, or -1."""


def verdict(instance: Instance, relief: Relief) -> Verdict:
    shown, rows, columns, beyond = _projected(instance, relief)
    if np.count_nonzero(shown) < 20:
        return "out of view"
    on_it = np.abs(beyond) <= SAME_SURFACE
    if instance.lacks_depth:
        on_it |= np.isnan(beyond)
    # A thin thing that is gone leaves nearly the same depth.
    bare = ~grown(~(relief.background & relief.plain), relief)[rows, columns]
    raised = instance.points[shown, 2] > relief.top.lowest
    through = (beyond > SAME_SURFACE) | (on_it & bare & raised)
    on_it &= ~through
    tested = int((through | on_it).sum())
    if int(through.sum()) > max(MOVED * tested, len(instance.points) // 25, 15):
        return "gone"
    if np.count_nonzero(on_it) < max(0.05 * len(rows), 10):
        return "hidden"
    then = instance.colors[shown][on_it]
    now = relief.exposed((rows[on_it], columns[on_it]))
    if likeness(histogram(then), histogram(now)) > 0.45:
        return "there"
    return "gone"


def is_seen_through(instance: Instance, relief: Relief) -> bool:
    """Whether most of it is gone.

    Within a look that is rare, and another side may have other colours.
    """
    beyond = _projected(instance, relief)[3]
    through = int((beyond > SAME_SURFACE).sum())
    blocked = int((beyond < SAME_SURFACE).sum())
    return through > max(blocked, len(instance.points) // 4)


def carved(instance: Instance, relief: Relief) -> Instance:
    """Without the points that the camera sees through: it was nudged, or two views
    disagree."""
    shown, _, _, beyond = _projected(instance, relief)
    kept = np.ones(len(shown), bool)
    kept[shown] = ~(beyond > CARVED)
    if np.count_nonzero(kept) > 20:
        return instance.only(kept)
    return instance


def _projected(
    instance: Instance, relief: Relief
) -> tuple[Mask, np.ndarray, np.ndarray, np.ndarray]:
    """Which points are in view, their pixels, and how far past each the camera sees."""
    shown = relief.frame.in_view(instance.points)
    columns, rows, depth = relief.frame.project(instance.points[shown])
    row, column = np.rint(rows).astype(int), np.rint(columns).astype(int)
    return shown, row, column, relief.nearest[row, column] - depth


def owners_of(
    instances: Sequence[Instance], relief: Relief, earlier: Sequence[Frame]
) -> Owners:
    """By the points that lie on a known object, and the surfaces that run on from
    those."""
    owners = np.full(relief.standing.shape, -1)
    if not instances:
        return owners
    pixels = (relief.occupied | ~relief.background) & ~relief.arm
    holes = relief.missing_depth
    pixels &= holes | np.isfinite(relief.points[..., 2])
    points = relief.points[pixels]
    points[holes[pixels]] = relief.on_the_table(pixels & holes)
    tree = KDTree(np.vstack([each.points for each in instances]))
    sizes = [len(each.points) for each in instances]
    # The tree gives one index more where nothing is near.
    index = np.repeat([*range(len(instances)), -1], [*sizes, 1])
    owners[pixels] = index[tree.query(points, distance_upper_bound=SAME_SURFACE)[1]]

    surfaces, _ = ndimage.label(
        ndimage.minimum_filter(relief.standing & ~relief.creases, 3)
    )
    for piece in pieces_of(relief.occupied & (owners < 0), 8):
        _extend(owners, piece, surfaces, instances, relief, earlier)
    return owners


def has_appeared(piece: Mask, relief: Relief, earlier: Sequence[Frame]) -> bool:
    """Whether it is where an earlier frame showed nothing.

    Otherwise it may only have been hidden.
    """
    points = relief.points[piece & relief.standing][::5]
    if not (len(points) and earlier):
        return False
    # A side that an earlier ray only grazed is off by the calibration's error, so the
    # test is just inside it.
    rays = points - relief.frame.camera_to_base[:3, 3]
    points = points + SAME_SURFACE * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    was_free = np.any(
        [frame.depth_beyond(points) > SAME_SURFACE / 2 for frame in earlier], axis=0
    )
    return bool(was_free.mean() > 0.5)


def above_its_top(
    instance: Instance, mask: Mask, relief: Relief, earlier: Sequence[Frame]
) -> Mask:
    """Those of its pixels that lie over it, where an earlier frame saw nothing.

    A thing grows no taller, so they are of whatever has been put on it.
    """
    above = mask & (relief.points[..., 2] > instance.points[:, 2].max() + TALLER)
    points = relief.points[above]
    was_free = np.zeros(len(points), bool)
    for frame in earlier:
        was_free |= frame.depth_beyond(points) > SAME_SURFACE / 2
    above[above] = was_free
    return np.asarray(above)


def share_out(
    owners: Owners,
    pixels: Mask,
    among: Owners,
    instances: Sequence[Instance],
    relief: Relief,
) -> None:
    """Give each pixel to whichever of those objects it is over, under or nearest
    beside."""
    if len(among) == 1:
        owners[pixels] = among[0]
    elif len(among):
        pixels = pixels & np.isfinite(relief.points[..., 2])
        # Height counts for less, as what has not been seen of an object is mostly below
        # what has.
        squashed = np.array([1, 1, 0.3])
        clouds = [instances[index].points[::4] * squashed for index in among]
        nearest = KDTree(np.vstack(clouds)).query(relief.points[pixels] * squashed)[1]
        owners[pixels] = np.repeat(among, [len(each) for each in clouds])[nearest]


def _extend(
    owners: Owners,
    piece: Mask,
    surfaces: Owners,
    instances: Sequence[Instance],
    relief: Relief,
    earlier: Sequence[Frame],
) -> None:
    """Give a known object those of a piece's pixels that are a side of it which had not
    been seen."""
    neighbours = np.unique(owners[grown(piece, relief)])
    neighbours = neighbours[neighbours >= 0]
    if not len(neighbours):
        return
    if np.count_nonzero(piece) * relief.pixel**2 < SMALLEST:
        share_out(owners, piece, neighbours, instances, relief)
        return
    is_sliver = not eroded(piece, round(SLIVER / relief.pixel / 2)).any()
    colors = histogram(relief.exposed(piece))
    is_alike = any(
        likeness(colors, instances[index].histogram) > 0.4 for index in neighbours
    )
    appeared = has_appeared(piece, relief, earlier)
    if is_sliver and (is_alike or not appeared):
        share_out(owners, piece, neighbours, instances, relief)
    elif not appeared:
        for label in np.unique(surfaces[piece & (surfaces > 0)]):
            surface = surfaces == label
            known = owners[surface & ~piece]
            if np.count_nonzero(known >= 0) > 30:
                among = np.flatnonzero(np.bincount(known[known >= 0]) > 10)
                share_out(
                    owners, grown(surface, relief) & piece, among, instances, relief
                )
