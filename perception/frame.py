"""One RGB-D frame, and the folder that stores it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json
from planproof.verifier.files.writing import write_whole, written_whole

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

FORMAT = 1
MILLIMETRE = 0.001
FARTHEST = 10.0
"""Metres from the base to a camera. A larger number is most likely in millimetres or
centimetres."""
FIRST_SIMULATED_LENS = (440.0, 440.0, 423.5, 239.5)
"""Stored frames with exactly this lens are the simulator's, from before they were
marked as `primitive`."""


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
    primitive: bool = False
    """Whether the simulator drew it from a pack's plain shapes, which need no model to
    be recognised."""
    is_placed: bool = True
    """False where `camera_to_base` was not measured against a robot."""
    robot: Mask | None = None
    """Where it shows the robot or its load, if that is known from the joints."""

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The column, row and depth at which each base-frame point would show."""
        to_camera = np.linalg.inv(self.camera_to_base[:3, :3])
        local = (points - self.camera_to_base[:3, 3]) @ to_camera.T
        depth = np.maximum(local[..., 2], 1e-6)
        return (
            local[..., 0] / depth * self.fx + self.cx,
            local[..., 1] / depth * self.fy + self.cy,
            depth,
        )

    def in_view(self, points: Floats) -> Mask:
        """Which points are within the picture, whether or not something hides them."""
        columns, rows, _ = self.project(points)
        return self._in_picture(columns, rows)

    def _in_picture(self, columns: Floats, rows: Floats) -> Mask:
        height, width = self.depth.shape
        return np.asarray(
            (columns > -0.5)
            & (columns < width - 0.5)
            & (rows > -0.5)
            & (rows < height - 0.5)
        )

    def depth_beyond(self, points: Floats) -> Floats:
        """How far past each point the camera saw: positive means that the point is in
        free space.

        NaN where the point is out of view, or the depth is unknown.
        """
        columns, rows, depth = self.project(points)
        shown = self._in_picture(columns, rows)
        seen = self.depth[
            np.rint(rows * shown).astype(int), np.rint(columns * shown).astype(int)
        ]
        return np.where(shown & (seen > 0), seen - depth, np.nan)

    def unproject(
        self, columns: NDArray[np.integer], rows: NDArray[np.integer], depth: Floats
    ) -> Floats:
        """The base-frame point at that depth behind each pixel."""
        pose = self.camera_to_base.astype(np.float32)
        right = ((columns - self.cx) / self.fx).astype(np.float32) * depth
        down = ((rows - self.cy) / self.fy).astype(np.float32) * depth
        axes = [
            right * row[0] + down * row[1] + depth * row[2] + row[3] for row in pose[:3]
        ]
        return np.stack(axes, axis=-1)


class Camera(Protocol):
    name: str

    def capture(self) -> Frame:
        """A new frame, taken after this call began."""


def save_frame(frame: Frame, folder: Path) -> None:
    millimetres = np.rint(frame.depth / MILLIMETRE)
    storable = (millimetres > 0) & (millimetres <= 65535)
    millimetres = np.where(storable, millimetres, 0).astype(np.uint16)
    pictures: dict[str, Any] = {"color.png": frame.color, "depth.png": millimetres}
    if frame.robot is not None:
        pictures["robot.png"] = frame.robot
    for name, pixels in pictures.items():
        with written_whole(folder / name) as file:
            Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    camera: dict[str, Any] = {
        key: float(getattr(frame, key)) for key in ("fx", "fy", "cx", "cy")
    }
    camera["depth_scale"] = MILLIMETRE
    if frame.is_placed:
        camera["camera_to_base"] = frame.camera_to_base.tolist()
    if frame.primitive:
        camera["primitive"] = True
    write_whole(folder / "camera.json", json.dumps({"format": FORMAT, **camera}) + "\n")


def load_frame(folder: Path) -> Frame:
    color = np.asarray(_open_image(folder / "color.png").convert("RGB"))
    depth = np.asarray(_open_image(folder / "depth.png"))
    if depth.ndim != 2 or depth.dtype.itemsize < 2:
        raise _bad_frame(
            folder / "depth.png", "depth must be a 16-bit image with one channel"
        )
    if depth.shape != color.shape[:2]:
        sizes = (
            f"{depth.shape[1]}x{depth.shape[0]}, "
            f"but color.png is {color.shape[1]}x{color.shape[0]}"
        )
        raise _bad_frame(
            folder / "depth.png", f"depth must be aligned to colour: it is {sizes}"
        )
    path = folder / "camera.json"
    camera = read_json(path, "bad-frame")
    if camera.get("format", FORMAT) != FORMAT and isinstance(camera["format"], int):
        raise _bad_frame(path, f"this version of planproof reads format {FORMAT}")
    fx, fy, cx, cy, scale = (
        _number(camera, key, path) for key in ("fx", "fy", "cx", "cy", "depth_scale")
    )
    if min(fx, fy, scale) <= 0:
        raise _bad_frame(path, "fx, fy and depth_scale must be positive numbers")
    if scale >= 0.1:
        raise _bad_frame(
            path,
            "depth_scale is metres for each unit, such as 0.001, "
            f"and cannot be {scale:g}",
        )
    is_placed = camera.get("camera_to_base") is not None
    pose = _camera_to_base(camera, path) if is_placed else np.eye(4)
    primitive = (
        camera.get("primitive") is True or (fx, fy, cx, cy) == FIRST_SIMULATED_LENS
    )
    metres = depth.astype(np.float32) * np.float32(scale)
    robot = _robot(folder / "robot.png", depth.shape)
    return Frame(color, metres, fx, fy, cx, cy, pose, primitive, is_placed, robot)


def _robot(path: Path, shape: tuple[int, ...]) -> Mask | None:
    if not path.exists():
        return None
    mask = np.asarray(_open_image(path).convert("L")) > 0
    if mask.shape != shape:
        raise _bad_frame(path, "it must have the size of color.png")
    return mask


def _number(camera: dict[str, Any], key: str, path: Path) -> float:
    if key not in camera:
        raise _bad_frame(path, f"{key!r} is missing")
    with suppress(ValueError):
        # By way of text, which takes a number in quotes and refuses true.
        if np.isfinite(value := float(str(camera[key]))):
            return value
    raise _bad_frame(path, f"{key} must be a number, not {camera[key]!r:.40}")


def _camera_to_base(camera: dict[str, Any], path: Path) -> Floats:
    # Late, as it loads SciPy, which most users of a frame's type never need.
    from planproof.perception.transforms import rigid

    try:
        pose = rigid(camera["camera_to_base"])
    except ValueError as error:
        raise _bad_frame(path, f"camera_to_base {error}") from None
    if (distance := np.linalg.norm(pose[:3, 3])) > FARTHEST:
        raise _bad_frame(
            path,
            f"camera_to_base puts the camera {distance:.0f} m away: "
            "give lengths in metres",
        )
    return pose


def _open_image(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.copy()
    except FileNotFoundError:
        raise _bad_frame(
            path, "missing: a frame folder holds color.png, depth.png and camera.json"
        ) from None
    except OSError as error:
        raise _bad_frame(path, f"not a readable image: {error}") from None


def _bad_frame(path: Path, message: str) -> InputError:
    return InputError.of("bad-frame", message, file=str(path))
