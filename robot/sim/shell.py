"""Convex pieces that follow a hollow mesh's walls.

MuJoCo collides with a mesh's convex hull. The few pieces that a scan of a bowl comes
with often fill it, so that what is put in would float, and no finger could get inside a
mug.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from planproof.perception.frame import Floats

SAMPLES = 30_000
AIR, BURIED_SHARE = 0.01, 0.1
"""The test of whether pieces fill a hollow.

They do if they take up the air this far off such a share of the visible surface.
"""
CELLS_ACROSS, SMALLEST_CELL = 9, 0.018
SKIN = 0.0005


def surface_samples(triangles: Floats) -> tuple[Floats, Floats]:
    """Points spread evenly over them, the same ones each time, and their normals."""
    random = np.random.default_rng(0)
    sides = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1]).astype(float)
    areas = np.linalg.norm(normals, axis=1)
    chosen = random.choice(len(triangles), SAMPLES, p=areas / areas.sum())
    points = np.einsum(
        "ij,ijk->ik", random.dirichlet((1, 1, 1), SAMPLES), triangles[chosen]
    )
    return points, normals[chosen] / areas[chosen, None]


def is_filled(surface: Floats, normals: Floats, pieces: Sequence[Floats]) -> bool:
    """Whether the hulls of those sets of vertices fill a hollow."""
    some = (surface + AIR * normals)[:: SAMPLES // 2000]
    buried = np.zeros(len(some), bool)
    for vertices in pieces:
        faces = ConvexHull(vertices).equations
        buried |= (some @ faces[:, :3].T + faces[:, 3]).max(axis=1) < 0
    return bool(buried.mean() > BURIED_SHARE)


def shell_of(surface: Floats) -> list[Floats]:
    """The vertices of a piece for each grid cell that the surface passes through."""
    low, size = surface.min(axis=0), np.ptp(surface, axis=0)
    counts = np.maximum(
        np.round(size / max(size.max() / CELLS_ACROSS, SMALLEST_CELL)), 1
    )
    cell = size / counts
    directions = np.array(
        [each for each in itertools.product((-1, 0, 1), repeat=3) if any(each)], float
    )
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    pieces = []
    for index in np.ndindex(*counts.astype(int)):
        middle = low + (np.array(index) + 0.5) * cell
        points = surface[(np.abs(surface - middle) < cell / 2 + 2 * SKIN).all(axis=1)]
        if len(points) >= 12:
            pieces.append(
                points[(points @ directions.T).argmax(axis=0)] + SKIN * directions
            )
    return pieces
