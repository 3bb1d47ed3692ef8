"""A RealSense recording as a sensor."""

import contextlib
import time
from collections import deque
from pathlib import Path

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
WAIT_MS = 100
REPLAYS = 2


class RecordedSensor:
    """Each grab takes the next frames.

    At the end, or if there are too few to warm up, it takes the last.
    """

    is_live = False

    def __init__(self, path: Path, settings: CameraSettings) -> None:
        if not path.is_file():
            raise InputError.of("bad-recording", "there is no such recording", path)
        librealsense()
        opencv()  # If it is missing, say so before the playback starts.
        self.name = f"recording {path}"
        self._path = path
        self._latest: deque[Exposure] = deque(maxlen=settings.frames)
        self._numbers = (None, None)
        self._pipeline = None
        self._due = settings.warm_up + settings.frames
        self._start()

    def _start(self) -> None:
        rs = librealsense()
        try:
            config = rs.config()
            pipeline = rs.pipeline(rs.context())
            config.enable_device_from_file(str(self._path), repeat_playback=False)
            device = config.resolve(pipeline).get_device()
            self.serial = info(device, "serial_number")
            colors, depths = usable_profiles(device)
            if not (colors and depths):
                lacking = "depth" if colors else "colour, or none as RGB, BGR or YUV"
                raise self._refusal(
                    f"it holds no {lacking}", "record both colour and depth"
                )
            request(config, colors[0], depths[0])
            active = config.resolve(pipeline)
            self._optics = Optics(
                active.get_stream(rs.stream.color), active.get_stream(rs.stream.depth)
            )
            # Set before the start, or the first frames would pass at their own pace and
            # be lost.
            self._playback = active.get_device().as_playback()
            self._playback.set_real_time(False)
            pipeline.start(config)
            self._pipeline = pipeline
        except RuntimeError as error:
            raise self._refusal(str(error).rpartition("Reason: ")[2]) from None

    def grab(self) -> Frame:
        self._read_on()
        # Now and then a playback ends before it has handed over its last pair, which in
        # a very short recording is the only one.
        for _ in range(REPLAYS):
            if self._pipeline and not self._latest:
                self.close()
                self._start()
                self._read_on()
        if not self._latest:
            raise self._refusal(
                "it holds no frame with both colour and depth",
                "record for a second or more",
            )
        self._due = self._latest.maxlen or 1
        return self._optics.frame(self._latest)

    def close(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            with contextlib.suppress(RuntimeError):
                pipeline.stop()

    def _read_on(self) -> None:
        try:
            while self._due and self._advance():
                self._due -= 1
        except RuntimeError as error:
            raise self._refusal(str(error)) from None

    def _advance(self) -> bool:
        """Read on to a pair in which both frames are new. False at the end."""
        deadline = time.monotonic() + PATIENCE
        stopped = librealsense().playback_status.stopped
        while self._pipeline and time.monotonic() < deadline:
            ended = self._playback.current_status() == stopped
            arrived, frames = self._pipeline.try_wait_for_frames(WAIT_MS)
            if arrived:
                color, depth = frames.get_color_frame(), frames.get_depth_frame()
                if (
                    color.frame_number != self._numbers[0]
                    and depth.frame_number != self._numbers[1]
                ):
                    self._numbers = color.frame_number, depth.frame_number
                    self._latest.append(Exposure.of(color, depth))
                    return True
            elif ended:
                break
        return False

    def _refusal(self, reason: str, fix: str | None = None) -> InputError:
        return InputError.of(
            "bad-recording",
            f"the recording cannot be used: {reason}",
            self._path,
            fix=fix,
        )
