"""One RGB-D frame, and the folder that stores it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planproof.verifier import InputError, read_text

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

MILLIMETRE = 0.001


@dataclass(frozen=True, eq=False)
class Frame:
    """Colour and aligned depth. The camera's axes are x right, y down, z forward."""

    color: NDArray[np.uint8]
    depth: Floats
    """Metres along the camera's z; 0 where unknown."""
    fx: float
    fy: float
    cx: float
    cy: float
    camera_to_base: Floats

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The column, row and depth at which each base-frame point would show."""
        local = (points - self.camera_to_base[:3, 3]) @ np.linalg.inv(self.camera_to_base[:3, :3]).T
        depth = np.maximum(local[..., 2], 1e-6)
        return local[..., 0] / depth * self.fx + self.cx, local[..., 1] / depth * self.fy + self.cy, depth

    def depth_beyond(self, points: Floats) -> Floats:
        """How far past each point the camera saw: positive means that the point is in free space.

        NaN where the point is out of view, or the depth is unknown.
        """
        columns, rows, depth = self.project(points)
        height, width = self.depth.shape
        shown = (columns > -0.5) & (columns < width - 0.5) & (rows > -0.5) & (rows < height - 0.5)
        seen = self.depth[np.rint(rows * shown).astype(int), np.rint(columns * shown).astype(int)]
        return np.where(shown & (seen > 0), seen - depth, np.nan)

    def unproject(self, columns: NDArray[np.integer], rows: NDArray[np.integer], depth: Floats) -> Floats:
        """The base-frame point at that depth behind each pixel."""
        pose = self.camera_to_base.astype(np.float32)
        right = ((columns - self.cx) / self.fx).astype(np.float32) * depth
        down = ((rows - self.cy) / self.fy).astype(np.float32) * depth
        axes = [right * row[0] + down * row[1] + depth * row[2] + row[3] for row in pose[:3]]
        return np.stack(axes, axis=-1)


class Camera(Protocol):
    name: str

    def capture(self) -> Frame:
        """A new frame, taken after this call began."""


def save_frame(frame: Frame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(frame.color).save(folder / "color.png", compress_level=1)
    millimetres = np.clip(np.rint(frame.depth / MILLIMETRE), 0, 65535).astype(np.uint16)
    Image.fromarray(millimetres).save(folder / "depth.png", compress_level=1)
    camera = {key: getattr(frame, key) for key in ("fx", "fy", "cx", "cy")}
    camera |= {"depth_scale": MILLIMETRE, "camera_to_base": frame.camera_to_base.tolist()}
    (folder / "camera.json").write_text(json.dumps(camera) + "\n", encoding="utf-8")


def load_frame(folder: Path) -> Frame:
    color = np.asarray(_open_image(folder / "color.png").convert("RGB"))
    depth = np.asarray(_open_image(folder / "depth.png"))
    if depth.ndim != 2 or depth.dtype.itemsize < 2:
        raise _bad_frame(folder / "depth.png", "depth must be a 16-bit image with one channel")
    if depth.shape != color.shape[:2]:
        sizes = f"{depth.shape[1]}x{depth.shape[0]}, but color.png is {color.shape[1]}x{color.shape[0]}"
        raise _bad_frame(folder / "depth.png", f"depth must be aligned to colour: it is {sizes}")
    path = folder / "camera.json"
    try:
        camera = json.loads(read_text(path))
        fx, fy, cx, cy, scale = (float(camera[key]) for key in ("fx", "fy", "cx", "cy", "depth_scale"))
        pose = np.array(camera["camera_to_base"], dtype=float)
    except KeyError as missing:
        raise _bad_frame(path, f"{missing} is missing") from None
    except (TypeError, ValueError) as error:
        raise _bad_frame(path, f"not a camera description: {error}") from None
    if not (np.isfinite([fx, fy, cx, cy, scale]).all() and min(fx, fy, scale) > 0):
        raise _bad_frame(path, "fx, fy and depth_scale must be positive numbers")
    rigid = pose.shape == (4, 4) and np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.01)
    if not (rigid and np.isfinite(pose).all()):
        raise _bad_frame(path, "camera_to_base must be a 4x4 matrix of a rotation and a translation")
    return Frame(color, depth.astype(np.float32) * np.float32(scale), fx, fy, cx, cy, pose)


def _open_image(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.copy()
    except FileNotFoundError:
        raise _bad_frame(path, "missing: a frame folder holds color.png, depth.png and camera.json") from None
    except OSError as error:
        raise _bad_frame(path, f"not a readable image: {error}") from None


def _bad_frame(path: Path, message: str) -> InputError:
    return InputError.of("bad-frame", message, file=str(path))
