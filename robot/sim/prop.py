"""An object in the simulator: its description, its shade and its MuJoCo body."""

import colorsys
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from planproof.domains.category import LOBE, SIZES, WALL, Category
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.scene import Vector
from planproof.robot.sim.scan import Scan

PAINT = {
    "red": (0.80, 0.10, 0.10),
    "orange": (0.93, 0.48, 0.08),
    "yellow": (0.92, 0.83, 0.12),
    "green": (0.18, 0.62, 0.18),
    "blue": (0.12, 0.30, 0.82),
    "purple": (0.50, 0.18, 0.70),
    "pink": (0.94, 0.55, 0.70),
    "grey": (0.42, 0.42, 0.43),
    "white": (0.92, 0.92, 0.91),
    "black": (0.09, 0.09, 0.10),
}
DENSITY, CONTAINER_DENSITY = 600, 1800
STAVES = 20
"""A round container's wall is this many flat pieces."""

Geom = mujoco.mjtGeom


@dataclass(frozen=True)
class Prop:
    """An object as it starts."""

    category: Category
    color: str
    position: tuple[float, float]
    size: str = "medium"
    yaw: float = 0.0
    bottom: float = 0.0
    scan: Scan | None = None
    """The file that it comes from.

    Its category is then only the box around it, and it has no colour.
    """

    @classmethod
    def of(cls, scan: Scan, position: tuple[float, float], yaw: float) -> "Prop":
        return cls(
            Category(scan.path.stem, "box", scan.extent),
            "",
            position,
            yaw=yaw,
            scan=scan,
        )

    @property
    def centre(self) -> Vector:
        return (*self.position, self.bottom + self.extent[2] / 2)

    @property
    def extent(self) -> Vector:
        length, width, height = (side * SIZES[self.size] for side in self.category.size)
        return length, width, height

    @property
    def footprint(self) -> Footprint:
        square = self.category.shape == "box"
        return Footprint(
            self.position,
            self.extent[0],
            self.extent[1],
            self.yaw,
            "square" if square else "round",
        )

    def __str__(self) -> str:
        size = "" if self.size == "medium" else f"{self.size} "
        return f"{size}{self.color} {self.category.name}".strip()


def shade(color: str, random: np.random.Generator) -> Vector:
    """One object's own version of a colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*PAINT[color])
    hue += random.uniform(-0.012, 0.012)
    saturation = float(
        np.clip(saturation * random.uniform(0.88, 1.08) + random.uniform(0, 0.02), 0, 1)
    )
    return colorsys.hsv_to_rgb(
        hue % 1, saturation, min(value * random.uniform(0.9, 1.08), 1)
    )


def add_prop(spec: Any, name: str, prop: Prop, color: Vector) -> None:
    """Add a body whose origin is the object's centre."""
    half = np.array(prop.extent) / 2
    turn = (np.cos(prop.yaw / 2), 0, 0, np.sin(prop.yaw / 2))
    body = spec.worldbody.add_body(name=name, pos=prop.centre, quat=turn)
    body.add_freejoint()
    if prop.category.holds:
        for part in _container_parts(prop.category.shape, half):
            body.add_geom(rgba=(*color, 1), density=CONTAINER_DENSITY, **part)
        return
    # Without rolling friction a nudged ball, or a toppled can, never stops.
    rolls: dict[str, Any] = {}
    if prop.category.shape != "box":
        rolls = {"condim": 6, "friction": (0.7, 0.003, 0.002)}
    for part in _solid_parts(prop.category.shape, half):
        body.add_geom(rgba=(*color, 1), density=DENSITY, **rolls, **part)


def _solid_parts(shape: str, half: Any) -> list[dict[str, Any]]:
    if shape == "box":
        return [{"type": Geom.mjGEOM_BOX, "size": half}]
    if shape == "cylinder":
        return [{"type": Geom.mjGEOM_CYLINDER, "size": (half[0], half[2], 0)}]
    if shape == "ellipsoid":
        kind = Geom.mjGEOM_SPHERE if np.ptp(half) == 0 else Geom.mjGEOM_ELLIPSOID
        return [{"type": kind, "size": half}]
    radius = min(LOBE * min(half[:2]), 0.99 * half[2])
    x, y, z = half - radius
    corners = [(x, y, 0), (x, -y, 0), (-x, y, 0), (-x, -y, 0)]
    return [
        {"type": Geom.mjGEOM_CAPSULE, "size": (radius, z, 0), "pos": corner}
        for corner in corners
    ]


def _container_parts(shape: str, half: Any) -> list[dict[str, Any]]:
    x, y, z = half
    if shape == "box":
        floor = {
            "type": Geom.mjGEOM_BOX,
            "size": (x - WALL / 2, y - WALL / 2, WALL / 2),
        }
        sides = [(0, x, y), (np.pi / 2, y, x), (np.pi, x, y), (-np.pi / 2, y, x)]
    else:
        floor = {"type": Geom.mjGEOM_CYLINDER, "size": (x - WALL / 2, WALL / 2, 0)}
        sides = [
            (2 * np.pi * stave / STAVES, x, x * np.tan(np.pi / STAVES))
            for stave in range(STAVES)
        ]
    walls = [
        {
            "type": Geom.mjGEOM_BOX,
            "size": (WALL / 2, half_length, z - WALL / 4),
            "pos": (
                (distance - WALL / 2) * np.cos(angle),
                (distance - WALL / 2) * np.sin(angle),
                WALL / 4,
            ),
            "quat": (np.cos(angle / 2), 0, 0, np.sin(angle / 2)),
        }
        for angle, distance, half_length in sides
    ]
    # The walls start a little above the table, which spares the solver their contacts
    # with it.
    return [floor | {"pos": (0, 0, WALL / 2 - z)}, *walls]
