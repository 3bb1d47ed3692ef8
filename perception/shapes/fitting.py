"""Pull solids onto measured points, many at a time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from planproof.perception.frame import Floats
from planproof.perception.shapes.solids import (
    Solid,
    distance_and_normal,
    signed_distance,
)

SCALES = (0.008, 0.005, 0.004, 0.003, 0.002, 0.002)
"""At each iteration, how far from the surface a point may be and still pull on it."""
LEVER = 0.02
"""Turns are scaled by this, so that they are damped like shifts."""


@dataclass(frozen=True, eq=False)
class Placed:
    """A solid at a pose."""

    solid: Solid
    centre: Floats
    rotation: Floats
    seated: bool = False
    """Whether its height is fixed by what it touches. A side alone would let it slide
    up and down."""

    @cached_property
    def bottom(self) -> float:
        return float(self.surface()[:, 2].min())

    def local(self, points: Floats) -> Floats:
        return np.asarray((points - self.centre) @ self.rotation)

    def distance(self, points: Floats) -> Floats:
        return signed_distance(
            self.solid.category.shape, self.local(points), self.solid.half
        )

    def normals(self, points: Floats) -> Floats:
        shape, half = self.solid.category.shape, self.solid.half
        return distance_and_normal(shape, self.local(points), half)[1] @ self.rotation.T

    def surface(self, inset: float = 0.0) -> Floats:
        return (
            self.solid.surface * (1 - inset / self.solid.half)
        ) @ self.rotation.T + self.centre


def fit(
    guesses: list[Placed],
    surface: Floats,
    trust: Floats,
    empty: Floats,
    *,
    may_tilt: bool = False,
    roughly: bool = False,
) -> list[Placed]:
    """Move each guess so that `surface` points lie on it and `empty` points outside it.

    `trust` says, from 0 to 1, how surely each surface point belongs to this object.
    """
    fitted = []
    scales = list(SCALES[::2] if roughly else SCALES)
    if may_tilt:
        scales = np.repeat(scales, 2).tolist()
    for shape in sorted({guess.solid.category.shape for guess in guesses}):
        alike = [guess for guess in guesses if guess.solid.category.shape == shape]
        fitted += _gauss_newton(shape, alike, surface, trust, empty, may_tilt, scales)
    return fitted


def _gauss_newton(
    shape: str,
    guesses: list[Placed],
    surface: Floats,
    trust: Floats,
    empty: Floats,
    may_tilt: bool,
    scales: list[float],
) -> list[Placed]:
    # Boxes side by side have one flat top, with no edge to stop a slide.
    if shape == "box":
        trust = trust**3
    points = np.concatenate([surface, empty]).astype(np.float32)
    half = np.array([guess.solid.half for guess in guesses], np.float32)[:, None]
    centres = np.array([guess.centre for guess in guesses], np.float32)
    rotations = np.array([guess.rotation for guess in guesses], np.float32)
    free = np.array(
        [
            [(1, 1, may_tilt or not each.seated, may_tilt, may_tilt, 1)]
            for each in guesses
        ],
        np.float32,
    )
    for scale in scales:
        offsets = points - centres[:, None]
        distance, normal = distance_and_normal(shape, offsets @ rotations, half)
        normal = normal @ rotations.transpose(0, 2, 1)
        weight = 1 / (1 + (distance / scale) ** 2) ** 2
        weight[:, : len(surface)] *= np.where(
            distance[:, : len(surface)] > 0.001, trust, 1
        )
        # A point inside the solid is never an outlier: whatever it belongs to, the
        # solid cannot be there.
        weight = np.where(distance < 0, np.maximum(weight, 0.3), weight)
        weight[:, len(surface) :] = distance[:, len(surface) :] < 0
        jacobian = (
            np.concatenate([normal, np.cross(offsets, normal) / LEVER], axis=-1) * free
        )
        weighted = (jacobian * weight[..., None]).transpose(0, 2, 1)
        step = np.linalg.solve(
            weighted @ jacobian + 0.3 * np.eye(6), weighted @ distance[..., None]
        )[..., 0]
        centres += step[:, :3]
        turns = Rotation.from_rotvec(step[:, 3:] / LEVER).as_matrix()
        rotations = turns.astype(np.float32) @ rotations
    return [
        replace(guess, centre=centre.astype(float), rotation=rotation.astype(float))
        for guess, centre, rotation in zip(guesses, centres, rotations, strict=True)
    ]
