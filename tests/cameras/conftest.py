import runpy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def software():
    """The module `software_camera`."""
    if not (find_spec("pyrealsense2") and find_spec("cv2")):
        pytest.skip("pyrealsense2 and OpenCV are not installed: pip install '.[realsense]'")
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("software_camera.py"))))
