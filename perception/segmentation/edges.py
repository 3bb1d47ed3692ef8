"""Hand back what a mask has taken of its neighbour's edge.

A mask may run a few pixels over the rim of a thing that hides part of it. In space those
pixels lie apart from the rest, and join the thing that they show.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from planproof.perception.frame import Floats, Mask
from planproof.perception.geometry.cloud import clusters
from planproof.perception.segmentation.relief import Relief

CELL = 0.006
MINOR = 0.3
"""Of the largest part of a mask."""
JOINED = 0.004


def with_edges_returned(masks: Sequence[Mask], relief: Relief) -> list[Mask]:
    solid = relief.standing & relief.firm & np.isfinite(relief.points[..., 2])
    bodies: list[Floats] = []
    strays = []
    for index, mask in enumerate(masks):
        rows, columns = np.nonzero(mask & solid)
        points = relief.points[rows, columns]
        labels = clusters(points, CELL)
        sizes = np.bincount(labels, minlength=1)
        is_minor = (sizes > 0) & (sizes < MINOR * sizes.max())
        bodies.append(points[~is_minor[labels]][::2])
        for label in np.flatnonzero(is_minor & (sizes > 10)):
            strays.append((index, rows[labels == label], columns[labels == label]))
    returned = [mask.copy() for mask in masks]
    if not strays:
        return returned
    owners = np.repeat(range(len(masks)), [len(body) for body in bodies])
    tree = KDTree(np.vstack(bodies), balanced_tree=False)
    for index, rows, columns in strays:
        points = relief.points[rows, columns]
        gaps, nearest = tree.query(points, distance_upper_bound=JOINED)
        touched = owners[nearest[np.isfinite(gaps)]]
        # A thing in a bowl touches it too, but only along its foot.
        if len(touched) > 0.3 * len(points) and index not in touched:
            returned[index][rows, columns] = False
            returned[np.bincount(touched).argmax()][rows, columns] = True
    return returned
