"""The live path: librealsense's pipeline, fed by a software device."""

import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from planproof.perception.cameras import realsense
from planproof.perception.cameras.choice import open_sensor
from planproof.perception.cameras.settings import CameraSettings
from planproof.verifier import InputError

SETTINGS = CameraSettings(width=160, height=120, warm_up=3)
FLAT = np.full((120, 160), 0.5)


def grey(level):
    return np.full((120, 160, 3), level, np.uint8)


@pytest.fixture
def camera(software, monkeypatch):
    camera = software.SoftwareCamera()
    camera.connected = software.plug_in(monkeypatch, camera)
    return camera


def test_a_frame_has_the_devices_intrinsics_and_scale(software, camera):
    with (
        software.Streaming(lambda n: camera.send(n, grey(7), FLAT)),
        closing(open_sensor(SETTINGS)) as sensor,
    ):
        frame = sensor.grab()
    assert (sensor.is_live, sensor.serial) == (True, software.SERIAL)
    assert (frame.fx, frame.fy, frame.cx, frame.cy) == (150, 151, 81, 58)
    assert frame.depth == pytest.approx(FLAT) and (frame.color == 7).all()
    with pytest.raises(InputError, match="has been closed"):
        sensor.grab()


@pytest.mark.parametrize(("domain", "delay"), [("hardware_clock", 5), ("global_time", 40)])
def test_frames_that_were_on_their_way_are_not_used(software, camera, domain, delay):
    scene, on_the_wire = {"level": 1}, []

    def tick(number):
        stamp = time.time() * 1000 if domain == "global_time" else None
        on_the_wire.append((number, scene["level"], stamp))
        if len(on_the_wire) > delay:
            number, level, stamp = on_the_wire.pop(0)
            camera.send(number, grey(level), FLAT * level, stamp=stamp, domain=domain)

    with software.Streaming(tick, 0.01), closing(open_sensor(replace(SETTINGS, frames=1))) as sensor:
        for level in (2, 3):
            scene["level"] = level
            frame = sensor.grab()
            assert (frame.color[0, 0, 0], frame.depth[60, 80]) == (level, pytest.approx(0.5 * level))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("silent", "sent no new colour and depth"),
        ("no depth", "sent no new colour and depth"),
        ("repeating", "sent no new colour and depth"),
        ("clock stands", "only frames from before"),
        ("unplugged", "has been unplugged"),
    ],
)
def test_a_stream_that_fails_is_an_error(software, camera, monkeypatch, fault, words):
    faults = []

    def tick(number):
        if not faults:
            camera.send(number, grey(0), FLAT)
        elif fault == "no depth":
            camera.send(number, grey(0))
        elif fault == "repeating":
            camera.send(9999, grey(0), FLAT)
        elif fault == "clock stands":
            camera.send(number, grey(0), FLAT, stamp=1e6)

    with software.Streaming(tick), closing(open_sensor(SETTINGS)) as sensor:
        monkeypatch.setattr(realsense, "PATIENCE", 0.5)
        faults.append(fault)
        if fault == "unplugged":
            camera.connected.clear()
        with pytest.raises(InputError, match=words):
            sensor.grab()


def test_a_busy_camera_is_named_and_is_free_once_closed(software, camera):
    with software.Streaming(lambda n: camera.send(n, grey(0), FLAT)):
        with closing(open_sensor(SETTINGS)), pytest.raises(InputError, match=r"is in use.*realsense-viewer"):
            open_sensor(SETTINGS)
        open_sensor(SETTINGS).close()


def test_without_a_camera_the_pipeline_is_never_left_to_wait(software, monkeypatch):
    software.plug_in(monkeypatch)
    monkeypatch.delattr(software.librealsense(), "pipeline")
    with pytest.raises(InputError, match="no RealSense camera is connected"):
        open_sensor(SETTINGS)


def test_one_of_several_cameras_is_chosen_by_its_serial(software, monkeypatch):
    cameras = [software.SoftwareCamera(serial=serial) for serial in ("011", "022")]
    software.plug_in(monkeypatch, *cameras)
    with pytest.raises(InputError, match=r"several cameras.*011.*022"):
        open_sensor(SETTINGS)
    with pytest.raises(InputError, match=r"no camera has the serial 033.*011.*022"):
        open_sensor(replace(SETTINGS, serial="033"))
    with software.Streaming(lambda n: cameras[1].send(n, grey(22), FLAT)):
        sensor = open_sensor(replace(SETTINGS, serial="022"))
        with closing(sensor):
            assert sensor.grab().color[0, 0, 0] == 22


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ({}, "does not offer 848x480 at 30 fps; it offers 160x120 at 30"),
        ({"usb": "2.1", "fps": 6}, "over USB 2; it offers 160x120 at 6 .use a USB 3 port"),
        ({"color": None}, "has no colour stream"),
    ],
)
def test_an_unsupported_mode_lists_the_others(software, monkeypatch, device, words):
    software.plug_in(monkeypatch, software.SoftwareCamera(**device))
    with pytest.raises(InputError, match=words):
        open_sensor(CameraSettings())
