import runpy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest


def _module(name):
    if not find_spec("cv2"):
        pytest.skip("OpenCV is not installed: pip install '.[realsense]'")
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name(name))))


@pytest.fixture(scope="session")
def rendered():
    """The module `rendered_board`."""
    return _module("rendered_board.py")


@pytest.fixture
def lab(rendered, monkeypatch, tmp_path, capsys):
    """`lab(mount)` sets up a cell with stand-in devices in the current folder: see `Lab`."""
    monkeypatch.chdir(tmp_path)
    make = _module("stand_in_lab.py").Lab
    return lambda mount="wrist", **options: make(rendered, monkeypatch, capsys, mount, **options)
