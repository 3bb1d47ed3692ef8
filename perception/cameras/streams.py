"""Turn a RealSense's colour and depth streams, live or recorded, into frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RectBivariateSpline

from planproof.perception.cameras.depth import Pinhole, aligned, median_depth
from planproof.perception.cameras.libraries import librealsense, opencv
from planproof.perception.frame import Floats, Frame

# Bytes a pixel, and OpenCV's conversion to RGB. The first that a device offers is used.
COLOR_FORMATS = {
    "rgb8": (3, None),
    "bgr8": (3, "COLOR_BGR2RGB"),
    "rgba8": (4, "COLOR_RGBA2RGB"),
    "bgra8": (4, "COLOR_BGRA2RGB"),
    "yuyv": (2, "COLOR_YUV2RGB_YUY2"),
    "uyvy": (2, "COLOR_YUV2RGB_UYVY"),
}
KNOTS = 25


@dataclass(frozen=True, eq=False)
class Exposure:
    """A copy of one frame of each stream, because librealsense lends out only a few
    buffers."""

    color: NDArray[np.uint8]
    depth: Floats

    @classmethod
    def of(cls, color: Any, depth: Any) -> "Exposure":
        channels, conversion = COLOR_FORMATS[color.profile.format().name]
        pixels = (
            np.array(color.get_data())
            .view(np.uint8)
            .reshape(color.height, color.width, channels)
        )
        if conversion:
            pixels = opencv().cvtColor(pixels, getattr(opencv(), conversion))
        units = np.asarray(depth.get_data()).astype(np.float32)
        return cls(pixels, units * np.float32(depth.get_units()))


class Optics:
    """What a device says of its two lenses.

    Frames come out as an ideal colour camera would take them.
    """

    def __init__(self, color: Any, depth: Any) -> None:
        """From the two stream profiles.

        Raises `RuntimeError`, as librealsense does, if it lacks them.
        """
        rs = librealsense()
        lens = color.as_video_stream_profile().get_intrinsics()
        depth_lens = depth.as_video_stream_profile().get_intrinsics()
        if not min(lens.fx, lens.fy, depth_lens.fx, depth_lens.fy) > 0:
            raise RuntimeError("its streams have no intrinsics")
        self._pinhole = Pinhole(
            lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy
        )
        between = depth.get_extrinsics_to(color)
        # librealsense stores a rotation by columns.
        rotation = np.reshape(between.rotation, (3, 3)).T
        self._depth_to_color = np.column_stack([rotation, between.translation])

        def ray(column: float, row: float) -> Any:
            return rs.rs2_deproject_pixel_to_point(depth_lens, [column, row], 1.0)[:2]

        def source(column: float, row: float) -> Any:
            ideal = [(column - lens.ppx) / lens.fx, (row - lens.ppy) / lens.fy, 1.0]
            return rs.rs2_project_point_to_pixel(lens, ideal)

        self._rays = _at_every_pixel(ray, depth_lens)
        self._sources = _at_every_pixel(source, lens) if any(lens.coeffs) else None

    def frame(self, exposures: Sequence[Exposure]) -> Frame:
        """The last colour image, with the median depth."""
        pinhole = self._pinhole
        color = exposures[-1].color
        steady = median_depth([each.depth for each in exposures])
        depth = aligned(steady, self._rays, self._depth_to_color, pinhole)
        if self._sources is not None:
            cv2 = opencv()
            color = cv2.remap(
                color,
                self._sources,
                None,
                cv2.INTER_LINEAR,
                borderMode=cv2.BORDER_REPLICATE,
            )
            far_corner = (pinhole.width - 0.5, pinhole.height - 0.5)
            beyond = (self._sources < -0.5) | (self._sources > far_corner)
            depth[beyond.any(axis=-1)] = 0
        return Frame(
            color, depth, pinhole.fx, pinhole.fy, pinhole.cx, pinhole.cy, np.eye(4)
        )


def _at_every_pixel(mapping: Callable[[float, float], Any], lens: Any) -> Floats:
    """librealsense knows each distortion model, but takes one point a call: ask on a
    grid and interpolate."""
    rows = np.linspace(0, lens.height - 1, KNOTS)
    columns = np.linspace(0, lens.width - 1, KNOTS)
    knots = np.array([[mapping(column, row) for column in columns] for row in rows])
    planes = []
    for axis in (0, 1):
        spline = RectBivariateSpline(rows, columns, knots[..., axis])
        planes.append(spline(np.arange(lens.height), np.arange(lens.width)))
    return np.stack(planes, axis=-1).astype(np.float32)


def usable_profiles(device: Any) -> tuple[list[Any], list[Any]]:
    """A device's colour profiles, best format first, and its depth profiles."""
    rs = librealsense()
    formats = list(COLOR_FORMATS)
    colors, depths = [], []
    for sensor in device.query_sensors():
        for profile in sensor.get_stream_profiles():
            if not profile.is_video_stream_profile():
                continue
            video = profile.as_video_stream_profile()
            stream = video.stream_type()
            if stream == rs.stream.color and video.format().name in formats:
                colors.append(video)
            elif stream == rs.stream.depth and video.format() == rs.format.z16:
                depths.append(video)
    colors.sort(key=lambda profile: formats.index(profile.format().name))
    return colors, depths


def request(config: Any, *profiles: Any) -> None:
    for profile in profiles:
        config.enable_stream(
            profile.stream_type(),
            profile.stream_index(),
            profile.width(),
            profile.height(),
            profile.format(),
            profile.fps(),
        )


def info(device: Any, key: str) -> str | None:
    field = getattr(librealsense().camera_info, key)
    if not device.supports(field):
        return None
    return str(device.get_info(field))
