"""The real librealsense pipeline, on recordings that its own recorder makes here."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from planproof.perception.calibration.mounted_camera import MountedCamera
from planproof.perception.calibration.stored import Calibration
from planproof.perception.cameras.choice import open_sensor
from planproof.perception.cameras.recording import RecordedSensor
from planproof.perception.cameras.settings import CameraSettings
from planproof.perception.shapes.survey import ShapeSurvey
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.sim.simulation import Simulation
from planproof.verifier import InputError

FLAT = np.full((120, 160), 0.5)
THINGS = [
    ("red can", 0.40, 0.30),
    ("blue cube", 0.64, -0.32),
    ("green ball", 0.62, 0.28),
    ("yellow lemon", 0.38, -0.25),
    ("orange cube", 0.36, 0.05),
    ("pink tray", 0.55, 0.0),
]


def grey(level):
    return np.full((120, 160, 3), level, np.uint8)


def opened(path, **settings):
    return closing(open_sensor(CameraSettings(source=str(path), **settings)))


def grabbed(path, **settings):
    with opened(path, **settings) as sensor:
        return sensor.grab()


@pytest.mark.parametrize("seed", range(3))
def test_objects_are_found_within_5_mm(software, tabletop, scene_file, tmp_path, seed, record_property):
    simulation = Simulation(scene_file(*THINGS), tabletop.categories, seed=seed)
    pose = software.record_table(tmp_path / "table.db3", simulation)
    with opened(tmp_path / "table.db3") as sensor:
        frame = MountedCamera(sensor, Calibration("fixed", pose, software.SERIAL), None).capture()
    survey = ShapeSurvey(tabletop.categories.values(), simulation.cell.workspace.table)
    survey.add(frame)
    seen = {f"{thing.color} {thing.category}": thing.position for thing in Tracker().scene(survey).objects}
    assert sorted(seen) == sorted(name for name, _, _ in THINGS)
    errors = [
        math.dist(seen[name], (x, y, prop.extent[2] / 2))
        for (name, x, y), prop in zip(THINGS, simulation.layout.props, strict=True)
    ]
    record_property("errors_mm", [round(error * 1000, 2) for error in errors])
    assert max(errors) < 0.005
    assert abs(survey.table_height) < 0.001


def test_alignment_agrees_with_librealsenses_own(software, tmp_path):
    rs, lens = software.librealsense(), software.Lens(160, 120, 110, 110, 78, 61)
    depth = FLAT.copy()
    depth[40:80, 60:100] = 0.3
    camera = software.SoftwareCamera(depth=lens, depth_to_color=software.DEPTH_TO_COLOR)
    path = camera.record(tmp_path / "step.db3", [(grey(0), depth)] * 8)
    config, pipeline = rs.config(), rs.pipeline()
    config.enable_device_from_file(str(path))
    pipeline.start(config)
    reference = rs.align(rs.stream.color).process(pipeline.wait_for_frames()).get_depth_frame()
    theirs = np.asarray(reference.get_data()) * reference.get_units()
    pipeline.stop()
    ours, theirs = ((each > 0) & (each < 0.4) for each in (grabbed(path).depth, theirs))
    assert np.argwhere(ours).mean(axis=0) == pytest.approx(np.argwhere(theirs).mean(axis=0), abs=0.6)
    assert ours.sum() == pytest.approx((40 * 150 / 110) ** 2, rel=0.04)


@pytest.mark.parametrize("model", ["brown_conrady", "inverse_brown_conrady", "modified_brown_conrady"])
def test_a_distorting_colour_lens_is_straightened(software, tmp_path, model):
    lens = replace(software.SMALL, model=model, coeffs=(0.2, 0.05, 0.004, -0.003, 0))
    point = [0.42, -0.28, 1.0]
    column, row = software.librealsense().rs2_project_point_to_pixel(lens.intrinsics(), point)
    rows, columns = np.indices((120, 160))
    spot = (255 * np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / 8)).astype(np.uint8)
    frame = grabbed(software.SoftwareCamera(lens).record(tmp_path / "a.db3", [(np.dstack([spot] * 3), FLAT)]))
    ideal = frame.project(np.array(point))[:2]
    assert math.dist(ideal, (column, row)) > 3
    assert [np.average(axis, weights=frame.color[..., 0]) for axis in (columns, rows)] == pytest.approx(
        ideal, abs=0.1
    )
    assert frame.depth[0, 0] == 0, "the lens did not see this corner"


@pytest.mark.parametrize(
    ("layout", "pixels"),
    [
        ("rgb8", [200, 40, 90] * 2),
        ("bgr8", [90, 40, 200] * 2),
        ("rgba8", [200, 40, 90, 255] * 2),
        ("bgra8", [90, 40, 200, 255] * 2),
        ("yuyv", [96, 126, 96, 195]),
        ("uyvy", [126, 96, 195, 96]),
    ],
)
def test_every_colour_format_comes_out_as_rgb(software, tmp_path, layout, pixels):
    color = np.tile(np.array(pixels, np.uint8), (120, 80)).reshape(120, 160, -1)
    frame = grabbed(software.SoftwareCamera(color_format=layout).record(tmp_path / "a.db3", [(color, FLAT)]))
    assert frame.color[60, 80].tolist() == pytest.approx([200, 40, 90], abs=2)


def test_grabs_pass_the_warm_up_move_on_and_stay_at_the_end(software, tmp_path):
    pairs = [(grey(number), FLAT + number / 100) for number in range(1, 13)]
    with opened(software.SoftwareCamera().record(tmp_path / "a.db3", pairs), warm_up=4, frames=3) as sensor:
        frames = [sensor.grab() for _ in range(4)]
        assert (sensor.serial, sensor.is_live) == (software.SERIAL, False)
    first, second, *last = (int(frame.color[0, 0, 0]) for frame in frames)
    # A playback may end before it has handed over its last pair.
    assert 7 <= first < second and last in ([12, 12], [11, 11])
    assert frames[-1].depth[60, 80] == pytest.approx(0.49 + last[0] / 100)


@pytest.mark.parametrize(("lacking", "word"), [("color", "colour"), ("depth", "depth")])
def test_a_recording_needs_both_streams(software, tmp_path, lacking, word):
    path = software.SoftwareCamera(**{lacking: None}).record(tmp_path / "a.db3", [(grey(0), FLAT)] * 2)
    with pytest.raises(InputError, match=f"holds no {word}"):
        grabbed(path)


def test_a_recording_without_frames_is_refused(software, tmp_path):
    with pytest.raises(InputError, match="cannot be used"):
        grabbed(software.SoftwareCamera().record(tmp_path / "a.db3", []))


@pytest.mark.parametrize("suffix", ["db3", "bag"])
@pytest.mark.parametrize("damage", ["empty", "text", "cut"])
def test_a_corrupt_file_is_named(software, tmp_path, suffix, damage):
    whole = software.SoftwareCamera().record(tmp_path / "a.db3", [(grey(0), FLAT)] * 3).read_bytes()
    path = tmp_path / f"broken.{suffix}"
    path.write_bytes({"empty": b"", "text": b"hello\n" * 99, "cut": whole[: len(whole) // 2]}[damage])
    with pytest.raises(InputError, match=f"broken.{suffix}: the recording cannot be used"):
        grabbed(path)


def test_a_playback_that_hands_over_nothing_is_played_again(software, tmp_path, monkeypatch):
    advance, losses = RecordedSensor._advance, [False]
    monkeypatch.setattr(RecordedSensor, "_advance", lambda self: losses.pop() if losses else advance(self))
    frame = grabbed(software.SoftwareCamera().record(tmp_path / "a.db3", [(grey(7), FLAT)]))
    assert frame.color[0, 0, 0] == 7
