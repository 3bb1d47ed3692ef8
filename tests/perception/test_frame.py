import json

import numpy as np
import pytest
from PIL import Image

from planproof import InputError, observe
from planproof.perception.frame import Frame, load_frame, save_frame

DOWNWARD = np.array([[0, -1, 0, 0.5], [-1, 0, 0, 0], [0, 0, -1, 0.7], [0, 0, 0, 1]], float)


@pytest.fixture
def folder(tmp_path):
    color = np.random.default_rng(0).integers(255, size=(48, 64, 3), dtype=np.uint8)
    save_frame(Frame(color, np.full((48, 64), 0.7, np.float32), 50, 50, 32, 24, DOWNWARD), tmp_path)
    return tmp_path


def test_a_pixel_comes_back_from_its_point(folder):
    frame = load_frame(folder)
    point = frame.unproject(np.array([42]), np.array([4]), frame.depth[4, 42:43])
    assert point[0] == pytest.approx([0.78, -0.14, 0], abs=1e-5)
    assert np.ravel(frame.project(point)) == pytest.approx([42, 4, 0.7], abs=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"fx": 0}, "positive"), ({"cx": "left"}, "left"), ({"camera_to_base": [[1, 0], [0, 1]]}, "4x4")],
)
def test_a_bad_camera_file_names_the_cause(folder, change, cause):
    path = folder / "camera.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_frame(folder)


@pytest.mark.parametrize(
    ("depth", "cause"), [(np.zeros((48, 64), np.uint8), "16-bit"), (np.zeros((9, 9), np.uint16), "aligned")]
)
def test_bad_depth_names_the_cause(folder, depth, cause):
    Image.fromarray(depth).save(folder / "depth.png")
    with pytest.raises(InputError, match=cause):
        load_frame(folder)


def test_a_frame_without_a_table_is_refused(folder):
    Image.fromarray(np.zeros((48, 64), np.uint16)).save(folder / "depth.png")
    with pytest.raises(InputError, match="no level surface"):
        observe(folder, detector="built-in")
