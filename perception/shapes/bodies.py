"""Cut a cloud into bodies.

Things that only overlap in the picture come apart; things that touch do not.
"""

import numpy as np
from scipy import spatial

from planproof.perception.color.names import same_paint
from planproof.perception.geometry.cloud import Cloud, Indices, clusters, joined, pieces

CELL = 0.008
FRINGE = 1.5
"""In widths of the smallest object."""
EDGE_ON = 0.05
"""A wall that is seen edge-on leaves a gap of up to this, between parts of one colour
and height."""
HOVER = 0.6
"""A part that shows no foot belongs to a neighbour nearer than this share of its height
off the table."""


def bodies(cloud: Cloud, fewest: int) -> list[Cloud]:
    """Each has at least `fewest` points, half of them firm."""
    found: list[Cloud] = []
    for piece in pieces(cloud, fewest):
        found += _parted(piece, fewest)
    return found


def _parted(piece: Cloud, fewest: int) -> list[Cloud]:
    firm = np.flatnonzero(piece.firm)
    if 2 * len(firm) < fewest:
        return []
    # Seen from above, so that what overhangs is one with what holds it up.
    labels = clusters(piece.points[firm, :2], CELL)
    large = np.bincount(labels)[labels] >= fewest
    firm, labels = firm[large], labels[large]
    if len(np.unique(labels)) > 1:
        labels = _rejoined(piece[firm], labels, FRINGE * fewest**0.5)
    if len(np.unique(labels)) < 2:
        return [piece]
    pixels = np.column_stack([piece.rows, piece.columns])
    owners = np.zeros(len(piece), np.intp)
    rest = np.setdiff1d(np.arange(len(piece)), firm)
    owners[firm] = labels
    owners[rest] = labels[spatial.KDTree(pixels[firm]).query(pixels[rest])[1]]
    return [piece[owners == label] for label in np.unique(owners)]


def _rejoined(cloud: Cloud, labels: Indices, fringe: float) -> Indices:
    """An object hides parts of itself, which cuts off what shows beyond them: a handle,
    a far rim.

    And a sliver within `fringe` pixels of an edge is that edge, blurred.
    """
    labels = labels.copy()
    pixels = np.column_stack([cloud.rows, cloud.columns])
    distinct, sizes = np.unique(labels, return_counts=True)
    for label in distinct[np.argsort(sizes)]:
        own = labels == label
        if own.all():
            break
        points, others = cloud[own].thinned(300).points, np.flatnonzero(~own)
        others = others[:: len(others) // 3000 + 1]
        gaps, nearest = spatial.KDTree(cloud.points[others, :2]).query(points[:, :2])
        neighbour = labels == labels[others[nearest[gaps.argmin()]]]
        if gaps.min() < HOVER * np.quantile(points[:, 2], 0.05) or (
            gaps.min() < EDGE_ON and _match(cloud[own], cloud[neighbour])
        ):
            labels[own] = labels[others[nearest[gaps.argmin()]]]
        elif 8 * own.sum() < len(cloud):
            gaps, nearest = spatial.KDTree(pixels[others]).query(pixels[own])
            if np.quantile(gaps, 0.8) < fringe:
                labels[own] = labels[others[nearest[gaps.argmin()]]]
    return labels


def _match(one: Cloud, other: Cloud) -> bool:
    step = np.quantile(one.points[:, 2], 0.95) - np.quantile(other.points[:, 2], 0.95)
    return bool(abs(step) < 0.012 and same_paint(one.colors, other.colors))


def across_holes(parts: list[Cloud]) -> list[Cloud]:
    """Join those that touch on the table, though holes in the depth part them in the
    picture."""
    if len(parts) < 2:
        return parts
    from_above = np.concatenate([part.points[part.firm, :2] for part in parts])
    labels = clusters(from_above, CELL)
    ends = np.cumsum([part.firm.sum() for part in parts])[:-1]
    mains = [int(np.bincount(each).argmax()) for each in np.split(labels, ends)]
    members: dict[int, list[Cloud]] = {main: [] for main in set(mains)}
    for part, main in zip(parts, mains, strict=True):
        members[main].append(part)
    return [joined(group) for group in members.values()]
