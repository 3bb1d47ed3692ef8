"""Objects as a few solid blocks, for checking the whole arm's motions against."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from planproof.perception.frame import Floats
from planproof.perception.geometry.body import to_base
from planproof.perception.geometry.clutter import CELL
from planproof.perception.geometry.joints import Drawer
from planproof.perception.scene import Scene, SceneObject, Vector

COLUMN = 0.04
SMALL = 0.12
"""A thing that is no longer than this is one block."""
THINNEST = 0.004

Rotation = tuple[Vector, Vector, Vector]


@dataclass(frozen=True)
class Obstacle:
    """A box, or an upright cylinder."""

    name: str
    centre: Vector
    sides: Vector
    rotation: Rotation = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    is_round: bool = False

    @classmethod
    def between(cls, name: str, low: Vector, high: Vector) -> "Obstacle":
        centre = _vector(np.add(low, high) / 2)
        return cls(name, centre, _vector(np.subtract(high, low)))

    @classmethod
    def around(cls, thing: SceneObject) -> "Obstacle":
        length, width, _ = thing.extent
        is_round = thing.outline == "round" and abs(length - width) < THINNEST
        cos, sin = float(np.cos(thing.yaw)), float(np.sin(thing.yaw))
        rotation = ((cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0))
        return cls(thing.name, thing.position, thing.extent, rotation, is_round)

    def seen_from(self, origin: Vector, axes: Floats) -> "Obstacle":
        """In the frame with that origin, whose axes are the columns."""
        centre = _vector(np.subtract(self.centre, origin) @ axes)
        first, second, third = map(_vector, axes.T @ np.array(self.rotation))
        return replace(self, centre=centre, rotation=(first, second, third))


@dataclass(frozen=True)
class Surroundings:
    seen: tuple[Obstacle, ...] = ()
    load: Obstacle | None = None
    """What the hand holds, in the frame of the grip point."""
    clutter: tuple[Obstacle, ...] = ()
    """No grasp has been planned against these, so the hand always keeps clear of them."""


def clutter_of(scene: Scene) -> tuple[Obstacle, ...]:
    half = CELL / 2
    return tuple(
        Obstacle.between(
            f"something tall at ({x:.2f}, {y:.2f})",
            (x - half, y - half, scene.table_height),
            (x + half, y + half, top),
        )
        for x, y, top in scene.clutter
    )


@lru_cache(maxsize=256)
def blocks_of(thing: SceneObject) -> tuple[Obstacle, ...]:
    """A large thing of any shape is columns, each as high as it is there."""
    whole = Obstacle.around(thing)
    if thing.drawer:
        return _of_a_drawer(thing.drawer, whole)
    if thing.body is None or max(thing.extent[:2]) < SMALL:
        return (whole,)
    points = thing.body.surface
    cells = np.floor(points[:, :2] / COLUMN).astype(int)
    labels = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    blocks = []
    for label in range(labels.max() + 1):
        own = points[labels == label]
        low, high = own.min(axis=0), own.max(axis=0)
        low[2] = -thing.extent[2] / 2
        centre = to_base((low + high) / 2, thing)
        sides = np.maximum(high - low, THINNEST)
        blocks.append(
            replace(whole, centre=_vector(centre), sides=_vector(sides), is_round=False)
        )
    return tuple(blocks)


def _of_a_drawer(drawer: Drawer, whole: Obstacle) -> tuple[Obstacle, ...]:
    """Its box and its handle."""
    handle = drawer.handle
    table_height = whole.centre[2] - (drawer.low + drawer.high) / 2
    box = drawer.front.strip(0.0, max(drawer.closed_at + drawer.extension, THINNEST))
    middle = drawer.handle_at(drawer.extension) + np.array([0, 0, table_height])
    return (
        replace(
            whole,
            centre=(*box.centre, whole.centre[2]),
            sides=(box.length, *whole.sides[1:]),
        ),
        replace(
            whole,
            centre=_vector(middle),
            sides=(handle.thickness, handle.length, handle.thickness),
        ),
    )


def _vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
