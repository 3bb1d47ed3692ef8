"""What needs no librealsense: choosing a source, the median, and mounting."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from planproof.perception.calibration.mounted_camera import MountedCamera
from planproof.perception.calibration.stored import Calibration
from planproof.perception.cameras.choice import open_sensor
from planproof.perception.cameras.depth import Pinhole, aligned, median_depth
from planproof.perception.cameras.settings import CameraSettings
from planproof.perception.frame import Frame, save_frame
from planproof.perception.transforms import from_vector
from planproof.verifier import InputError

FRAME = Frame(np.zeros((4, 6, 3), np.uint8), np.full((4, 6), 0.5), 5, 5, 3, 2, np.eye(4))
SENSOR = SimpleNamespace(name="a plug-in with no serial", grab=lambda: FRAME)
POSE, FLANGE = from_vector(np.array([0, 0, 1, 0.05, 0, 0.06])), from_vector(np.array([3, 0, 0, 0.4, 0, 0.5]))


def test_a_frame_folder_is_a_sensor_that_is_not_live(tmp_path):
    save_frame(FRAME, tmp_path)
    sensor = open_sensor(CameraSettings(source=str(tmp_path)))
    assert not sensor.is_live and sensor.grab().depth == pytest.approx(FRAME.depth)


@pytest.mark.parametrize(
    ("source", "words"),
    [("RealSense", "did you mean 'realsense'"), ("a.mp4", "a recording"), ("a.db3", "no such recording")],
)
def test_an_unknown_source_is_refused(source, words):
    with pytest.raises(InputError, match=words):
        open_sensor(CameraSettings(source=source))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    with pytest.raises(InputError, match=r"pip install '\.\[realsense\]'"):
        open_sensor(CameraSettings())


@pytest.mark.parametrize(
    ("readings", "median"),
    [
        ([5, 9, 4, 6, 1], 5),
        ([0, 0, 7, 9, 8], 8),
        ([0, 0, 0, 9, 8], 0),
        ([2, 2, 9, 9], 2),
        ([0, 0, 0], 0),
        ([3], 3),
    ],
)
def test_the_median_is_a_reading_that_enough_frames_support(readings, median):
    assert median_depth([np.full((1, 1), reading, np.float32) for reading in readings]) == median


@pytest.mark.parametrize("focal", [60, 100, 141, 215])
def test_a_wall_stays_whole_and_flat_from_a_turned_camera(focal):
    rows, columns = np.indices((300, 400), dtype=np.float32)
    rays = np.dstack([columns - 200, rows - 150]) / 100
    pose = from_vector(np.array([0.01, 0.03, 0.01, 0.05, 0, 0.004]))
    depth = aligned(np.full((300, 400), 0.6, np.float32), rays, pose, Pinhole(100, 80, focal, focal, 50, 40))
    seen = Frame(FRAME.color, depth, focal, focal, 50, 40, np.linalg.inv(pose))
    rows, columns = np.indices(depth.shape)
    assert seen.unproject(columns, rows, depth)[..., 2] == pytest.approx(0.6, abs=3e-4)


@pytest.mark.parametrize(("mount", "pose"), [("wrist", FLANGE @ POSE), ("fixed", POSE)])
def test_a_mount_gives_the_frame_its_pose(mount, pose):
    camera = MountedCamera(SENSOR, Calibration(mount, POSE, "123"), lambda: FLANGE)
    assert camera.capture().camera_to_base == pytest.approx(pose)


@pytest.mark.parametrize("step", [(0, 0, 0, 0.002, 0, 0), (0.004, 0, 0, 0, 0, 0)])
def test_a_frame_during_which_the_arm_moved_is_not_used(step):
    def camera(*counts):
        poses = (FLANGE @ from_vector(np.multiply(step, count)) for count in counts)
        return MountedCamera(SENSOR, Calibration("wrist", POSE), lambda: next(poses))

    with pytest.raises(InputError, match="the arm moved"):
        camera(*range(9)).capture()
    assert camera(1, 0.1, 0, 0).capture().camera_to_base == pytest.approx(FLANGE @ POSE)


def test_a_calibration_must_fit_the_camera():
    with pytest.raises(InputError, match="made for the camera 123, but this is 456"):
        MountedCamera(SimpleNamespace(serial="456"), Calibration("fixed", POSE, "123"), None)
    with pytest.raises(InputError, match="only the robot can say"):
        MountedCamera(SENSOR, Calibration("wrist", POSE), None)
