"""A camera that sees the printed page, by casting rays at it. It shares no code with the solver."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from planproof.perception.calibration.board import page
from planproof.perception.calibration.views import CalibrationView
from planproof.perception.frame import Frame

# A D435i's colour stream.
WIDTH, HEIGHT, FX, FY, CX, CY = 848, 480, 612.0, 611.0, 428.3, 236.6
PAPER = np.array([0.279, 0.210])
BLUR, NOISE, DEPTH_NOISE = 0.8, 3.0, 0.002
ARM_NOISE = 0.2, 0.03
"""Millimetres and degrees on each axis, between where the flange is and where it is reported."""


def pose(degrees, position):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix(), position
    return matrix


def shaken(random, millimetres, degrees):
    """A small random pose, with these standard deviations on each axis."""
    return pose(random.normal(0, degrees, 3), random.normal(0, millimetres / 1000, 3))


def error(found, true):
    """Millimetres and degrees."""
    turn = Rotation.from_matrix(found[:3, :3].T @ true[:3, :3]).magnitude()
    return np.linalg.norm(found[:3, 3] - true[:3, 3]) * 1000, np.degrees(turn)


@cache
def _print():
    return np.asarray(page().convert("L").resize((558, 420), Image.Resampling.BOX), np.float32)


def render(paper_to_camera, random, *, scale=1.0, depth_scale=1.0):
    """The paper's frame is at its middle: x right, y down. `scale` is the printer's."""
    camera = np.linalg.inv(paper_to_camera).astype(np.float32)
    right = (np.arange(WIDTH, dtype=np.float32)[None] - CX) / FX
    down = (np.arange(HEIGHT, dtype=np.float32)[:, None] - CY) / FY
    rays = [row[0] * right + row[1] * down + row[2] for row in camera[:3]]
    depth = -camera[2, 3] / np.maximum(rays[2], 1e-3)
    x, y = ((camera[axis, 3] + depth * rays[axis]) / float(PAPER[axis] * scale) + 0.5 for axis in (0, 1))
    on = (x > 0) & (x < 1) & (y > 0) & (y < 1) & (depth > 0)
    grey, ink = np.full((HEIGHT, WIDTH), 110, np.float32), _print()
    places = [y[on] * ink.shape[0] - 0.5, x[on] * ink.shape[1] - 0.5]
    grey[on] = 30 + 0.72 * ndimage.map_coordinates(ink, places, order=1, mode="nearest")
    grey = ndimage.gaussian_filter(grey, BLUR) * (1 + 0.2 * right - 0.1 * down)
    grey += NOISE * random.standard_normal(grey.shape, np.float32)
    measured = np.zeros_like(grey)
    measured[on] = depth[on] * depth_scale + random.normal(0, DEPTH_NOISE, on.sum())
    color = np.repeat(grey.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)
    return Frame(color, measured, FX, FY, CX, CY, np.eye(4))


@dataclass
class Rig:
    """A sensor, with the truth. On the wrist the paper lies on the table; otherwise it is in the hand."""

    mount: str
    camera: np.ndarray
    paper: np.ndarray
    random: np.random.Generator
    flange: object = None
    """A callable, for use as a sensor."""
    scale: float = 1.0
    depth_scale: float = 1.0
    name, is_live, serial = "rendered board", True, "0042"

    @classmethod
    def of(cls, mount, seed=0, table=0.0, **options):
        random = np.random.default_rng(seed)
        if mount == "wrist":
            camera = pose((0, 0, 45), (0.048, -0.048, 0.062))
            paper = pose((180, 0, -90 + random.uniform(-15, 15)), (0.56, 0, table))
        else:
            camera = pose((-125, 0, 90), (0.98, 0.02, 0.66))
            paper = pose((0, 0, -45), (0, 0, 0)) @ pose((55, 0, -90), (0.1, 0, 0.2))
        return cls(mount, camera @ shaken(random, 8, 2), paper, random, **options)

    def seen_from(self, flange):
        camera, paper = self.camera, self.paper
        camera, paper = (flange @ camera, paper) if self.mount == "wrist" else (camera, flange @ paper)
        return render(
            np.linalg.inv(camera) @ paper, self.random, scale=self.scale, depth_scale=self.depth_scale
        )

    def guided(self, count=15, degrees=(25, 25, 35), distances=(0.35, 0.55)):
        """Flange poses such as a person would choose: the board roughly in the middle, at many angles."""
        for _ in range(count):
            place = (*self.random.uniform(-0.04, 0.04, 2), self.random.uniform(*distances))
            seen = pose(self.random.uniform(-1, 1, 3) * degrees, place)
            link = self.paper @ np.linalg.inv(self.camera @ seen)
            yield link if self.mount == "wrist" else np.linalg.inv(link)

    def views(self, flanges=None):
        return [
            CalibrationView(
                f"view-{number:02}",
                self.seen_from(flange),
                flange @ shaken(self.random, *ARM_NOISE),
                self.serial,
            )
            for number, flange in enumerate(self.guided() if flanges is None else flanges, 1)
        ]

    def grab(self):
        return self.seen_from(self.flange())

    def close(self):
        pass
