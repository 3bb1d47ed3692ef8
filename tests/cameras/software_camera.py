"""A RealSense made of librealsense's software device, to record from or to stream from.

Load it with `runpy.run_path`. `record_table(path, simulation)` is the short way to a recording.
"""

import copy
import threading
import time
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from planproof.perception.cameras.libraries import librealsense
from planproof.perception.transforms import transform
from planproof.robot.model import fr3
from planproof.robot.sim import camera as sim_camera

SERIAL = "001122334455"
DEPTH_UNIT = 0.00025
# A D455's baseline, and more of a twist than any camera leaves the factory with.
DEPTH_TO_COLOR = transform(Rotation.from_rotvec([0.01, -0.015, 0.008]).as_matrix(), [-0.059, 0.001, 0.002])


@dataclass(frozen=True)
class Lens:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    model: str = "brown_conrady"
    coeffs: tuple = (0, 0, 0, 0, 0)

    def intrinsics(self):
        rs = librealsense()
        lens = rs.intrinsics()
        lens.width, lens.height, lens.fx, lens.fy = self.width, self.height, self.fx, self.fy
        lens.ppx, lens.ppy, lens.coeffs = self.cx, self.cy, list(self.coeffs)
        lens.model = getattr(rs.distortion, self.model)
        return lens


SMALL = Lens(160, 120, 150, 151, 81, 58)


class SoftwareCamera:
    def __init__(
        self,
        color=SMALL,
        depth=SMALL,
        *,
        depth_to_color=None,
        color_format="rgb8",
        serial=SERIAL,
        usb="3.2",
        fps=30,
    ):
        """Either lens may be None, for a device without that stream."""
        rs = self.rs = librealsense()
        self.device, self.fps, self.sensors, self.profiles = rs.software_device(), fps, {}, {}
        self.device.register_info(rs.camera_info.name, "Software D400")
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, usb)
        streams = (("depth", depth, "z16"), ("color", color, color_format))
        for uid, (kind, lens, layout) in enumerate(streams):
            if lens:
                stream = rs.video_stream()
                stream.type, stream.fmt = getattr(rs.stream, kind), getattr(rs.format, layout)
                stream.index, stream.uid, stream.fps = 0, uid, fps
                stream.bpp = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "y8": 1}.get(layout, 2)
                stream.width, stream.height, stream.intrinsics = lens.width, lens.height, lens.intrinsics()
                self.sensors[kind] = self.device.add_sensor(kind)
                self.profiles[kind] = self.sensors[kind].add_video_stream(stream, True)
        if depth:
            self.sensors["depth"].add_read_only_option(rs.option.depth_units, DEPTH_UNIT)
        if depth and color:
            pose, between = np.eye(4) if depth_to_color is None else depth_to_color, rs.extrinsics()
            between.rotation, between.translation = pose[:3, :3].T.ravel().tolist(), pose[:3, 3].tolist()
            self.profiles["depth"].register_extrinsics_to(self.profiles["color"], between)
        self.device.create_matcher(rs.matchers.default)

    def send(self, number, color=None, depth=None, *, stamp=None, domain="hardware_clock"):
        """`color` is bytes in the stream's format, `depth` is in metres, and `stamp` in milliseconds."""
        raw = None if depth is None else np.rint(depth / DEPTH_UNIT).astype(np.uint16)
        for kind, pixels in (("depth", raw), ("color", color)):
            if pixels is not None and kind in self.sensors:
                frame = self.rs.software_video_frame()
                frame.pixels = np.ascontiguousarray(pixels)
                frame.stride, frame.bpp = pixels[0].nbytes, pixels[0, 0].nbytes
                frame.timestamp = number * 1000 / self.fps if stamp is None else stamp
                frame.domain, frame.frame_number = getattr(self.rs.timestamp_domain, domain), number
                frame.profile, frame.depth_units = self.profiles[kind].as_video_stream_profile(), DEPTH_UNIT
                self.sensors[kind].on_video_frame(frame)

    def record(self, path, pairs):
        """Writes a .db3 file from (colour, depth) pairs, with librealsense's own recorder."""
        recorder = self.rs.recorder(str(path), self.device)
        sensors = list(recorder.query_sensors())
        for sensor in sensors:
            sensor.open(sensor.get_stream_profiles()[0])
            sensor.start(lambda frame: None)
        for number, (color, depth) in enumerate(pairs, 1):
            self.send(number, color, depth)
            time.sleep(0.01)
        for sensor in sensors:
            sensor.stop()
            sensor.close()
        return path


def plug_in(monkeypatch, *cameras):
    """Makes them the connected devices, and returns the list. A context forgets one added with `add_to`."""
    devices = [camera.device for camera in cameras]
    monkeypatch.setattr(librealsense().context, "query_devices", lambda context: list(devices))
    return devices


class Streaming:
    """Calls `tick(number)` in a thread, over and over, while the `with` block runs."""

    def __init__(self, tick, pause=0.005):
        self._done = threading.Event()

        def run():
            number = 0
            while not self._done.wait(pause):
                number += 1
                tick(number)

        self._thread = threading.Thread(target=run, daemon=True)

    def __enter__(self):
        self._thread.start()

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()


def record_table(path, simulation, frames=6):
    """Records a simulated table from where the wrist camera is. Returns the colour camera's true pose.

    Colour and depth are rendered from two places through two lenses, with fresh depth noise in each frame.
    """
    hand = simulation.world.data.body("hand")
    pose = transform(hand.xmat.reshape(3, 3), hand.xpos) @ fr3.CAMERA_IN_HAND
    size = sim_camera.WIDTH, sim_camera.HEIGHT
    color_lens, depth_lens = Lens(*size, 505, 503, 431.2, 236.4), Lens(*size, 425, 425, 419.3, 243.1)
    color, _ = _rendered(simulation, pose, color_lens)
    _, depth = _rendered(simulation, pose @ DEPTH_TO_COLOR, depth_lens)
    pixels = np.clip(color * 255, 0, 255).astype(np.uint8)
    pairs = [(pixels, simulation.cell.camera._measure(depth)) for _ in range(frames)]
    SoftwareCamera(color_lens, depth_lens, depth_to_color=DEPTH_TO_COLOR).record(path, pairs)
    return pose


def _rendered(simulation, pose, lens):
    """The simulator's ray caster, with another lens."""
    camera = copy.copy(simulation.cell.camera)
    rows, columns = np.indices((lens.height, lens.width), dtype=np.float32)
    rays = [(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones_like(rows)]
    camera._rays = np.stack(rays, axis=-1)
    camera._near_geoms = lambda pose: np.ones(rows.shape, bool)
    return camera._cast(pose)
