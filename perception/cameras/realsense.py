"""A live RealSense camera."""

import contextlib
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from planproof.perception.cameras.libraries import librealsense, opencv
from planproof.perception.cameras.settings import CameraSettings
from planproof.perception.cameras.streams import (
    Exposure,
    Optics,
    info,
    request,
    usable_profiles,
)
from planproof.perception.frame import Frame
from planproof.verifier import InputError

PATIENCE = 3.0
"""Seconds without a new frame after which the stream counts as frozen."""
LATENCY, LATENCY_FRAMES = 0.2, 3
"""A frame is taken to arrive within this many seconds or frames of its exposure,
whichever is longer."""
POLL = 0.003
REPLUG = (
    "plug it straight into a USB 3 port, with a cable that the arm does not pull on"
)


class RealSense:
    is_live = True

    def __init__(self, settings: CameraSettings) -> None:
        rs = librealsense()
        opencv()  # If it is missing, say so before the camera starts.
        self._settings = settings
        self._pipeline = None
        self.name = "the RealSense camera"
        try:
            self._context = rs.context()
            # Left to find a device itself, the pipeline would wait 15 s for one.
            device = _chosen(list(self._context.query_devices()), settings.serial)
            self.serial = info(device, "serial_number")
            self.name = _described(device)
            color, depth = _modes(device, settings)
            config = rs.config()
            pipeline = rs.pipeline(self._context)
            request(config, color, depth)
            pipeline.set_device(device)
            active = pipeline.start(config)
            self._pipeline = pipeline
            self._optics = Optics(
                active.get_stream(rs.stream.color), active.get_stream(rs.stream.depth)
            )
            for _ in islice(self._pairs(), settings.warm_up):
                pass
        except BaseException as error:
            self.close()
            if isinstance(error, RuntimeError):
                raise _not_started(self.name, str(error)) from None
            raise

    def grab(self) -> Frame:
        try:
            fresh = islice(self._exposed_from_now(), self._settings.frames)
            return self._optics.frame([Exposure.of(*pair) for pair in fresh])
        except RuntimeError as error:
            raise InputError.of(
                "camera-lost", f"{self.name} failed: {error}", fix=REPLUG
            ) from None

    def close(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            with contextlib.suppress(RuntimeError):
                pipeline.stop()

    def _exposed_from_now(self) -> Iterator[tuple[Any, Any]]:
        """Emptying the queue is not enough: older frames are still in the camera and on
        the wire."""
        called = time.time() * 1000
        began = time.monotonic()
        latency = max(LATENCY, LATENCY_FRAMES / self._settings.fps)
        host_clock = librealsense().timestamp_domain.global_time
        pairs = self._pairs()
        # The first may have waited in the queue since the last call.
        next(pairs)
        firsts = [frame.timestamp for frame in next(pairs)]

        def is_fresh(frame: Any, first: float) -> bool:
            if not frame.timestamp >= first + latency * 1000:
                return False
            on_host_clock = frame.frame_timestamp_domain == host_clock
            return not on_host_clock or bool(frame.timestamp > called)

        for pair in pairs:
            if all(map(is_fresh, pair, firsts)):
                began = time.monotonic()
                yield pair
            elif time.monotonic() - began > PATIENCE + 2 * latency:
                message = (
                    f"{self.name} sends only frames from before they were asked for"
                )
                raise InputError.of(
                    "camera-frozen", message, fix=f"unplug it, and {REPLUG}"
                )

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        """Colour and depth, both new: when one stream stalls, the pipeline repeats its
        last frame."""
        numbers = (None, None)
        deadline = time.monotonic() + PATIENCE
        while self._pipeline:
            # Waiting, unlike polling, tries for 15 s to reconnect an unplugged device.
            if frames := self._pipeline.poll_for_frames():
                color, depth = frames.get_color_frame(), frames.get_depth_frame()
                if (
                    color
                    and depth
                    and color.frame_number != numbers[0]
                    and depth.frame_number != numbers[1]
                ):
                    numbers = color.frame_number, depth.frame_number
                    yield color, depth
                    deadline = time.monotonic() + PATIENCE
            if time.monotonic() > deadline:
                raise self._silence()
            time.sleep(POLL)
        raise InputError.of("camera-lost", f"{self.name} has been closed")

    def _silence(self) -> InputError:
        devices = self._context.query_devices()
        if self.serial not in [info(device, "serial_number") for device in devices]:
            return InputError.of(
                "camera-lost", f"{self.name} has been unplugged", fix=REPLUG
            )
        message = f"{self.name} has sent no new colour and depth for {PATIENCE:g} s"
        return InputError.of("camera-frozen", message, fix=f"unplug it, and {REPLUG}")


def _described(device: Any) -> str:
    name = info(device, "name") or "RealSense"
    serial = info(device, "serial_number")
    return f"{name} ({serial})" if serial else name


def _chosen(devices: list[Any], serial: str | None) -> Any:
    # librealsense also lists a laptop's webcam.
    devices = [
        device for device in devices if info(device, "name") != "Platform Camera"
    ]
    if not devices:
        fix = "plug it into a USB 3 port; on Linux, install librealsense's udev rules"
        raise InputError.of("no-camera", "no RealSense camera is connected", fix=fix)
    fitting = [
        device for device in devices if serial in (None, info(device, "serial_number"))
    ]
    if len(fitting) == 1:
        return fitting[0]
    trouble = "several cameras are connected"
    if not fitting:
        trouble = f"no camera has the serial {serial}; there is"
    fix = 'name one with serial = "..." under [camera] in planproof.toml'
    raise InputError.of(
        "no-camera", f"{trouble}: {', '.join(map(_described, devices))}", fix=fix
    )


def _modes(device: Any, settings: CameraSettings) -> tuple[Any, Any]:
    """The colour profile that was asked for, and the depth profile at that rate which
    is nearest in size."""
    colors, depths = usable_profiles(device)
    if not (colors and depths):
        message = (
            f"{_described(device)} has no {'depth' if colors else 'colour'} stream"
        )
        raise InputError.of(
            "camera-mode", message, fix="use a camera with both, such as a D435i"
        )
    offered: dict[tuple[int, int], set[int]] = {}
    for color in colors:
        paced = [depth for depth in depths if depth.fps() == color.fps()]
        if not paced:
            continue
        size = color.width(), color.height()
        if size == (settings.width, settings.height) and color.fps() == settings.fps:
            return color, _nearest_in_size(paced, *size)
        offered.setdefault(size, set()).add(color.fps())
    raise _not_offered(device, settings, offered)


def _nearest_in_size(profiles: list[Any], width: int, height: int) -> Any:
    return min(
        profiles,
        key=lambda each: abs(each.width() - width) + abs(each.height() - height),
    )


def _not_offered(
    device: Any, settings: CameraSettings, offered: dict[tuple[int, int], set[int]]
) -> InputError:
    """`offered` has the frame rates at each width and height."""
    listed = "; ".join(
        f"{width}x{height} at {', '.join(map(str, sorted(rates)))}"
        for (width, height), rates in sorted(offered.items())
    )
    wanted = f"{settings.width}x{settings.height} at {settings.fps} fps"
    fix = "set width, height and fps under [camera] in planproof.toml"
    if (info(device, "usb_type_descriptor") or "").startswith("2"):
        wanted += " over USB 2"
        fix = f"use a USB 3 port and cable, or {fix}"
    message = (
        f"{_described(device)} does not offer {wanted}; "
        f"it offers {listed or 'no common rate'}"
    )
    return InputError.of("camera-mode", message, fix=fix)


def _not_started(name: str, reason: str) -> InputError:
    def mentions(*phrases: str) -> bool:
        return any(phrase in reason.lower() for phrase in phrases)

    if mentions("busy", "already", "is streaming", "in use"):
        fix = "close the program that has it, such as realsense-viewer or a ROS node"
        return InputError.of("camera-busy", f"{name} is in use: {reason}", fix=fix)
    fix = REPLUG
    if mentions("permission", "access", "power state"):
        fix = "install librealsense's udev rules, and close other programs that use it"
    return InputError.of("no-camera", f"{name} cannot be started: {reason}", fix=fix)
