"""Import what the `realsense` extra installs, or say how to get it."""

import ctypes
from importlib import import_module
from typing import Any

from planproof.verifier import InputError


def opencv() -> Any:
    try:
        return import_module("cv2")
    except ImportError as error:
        raise _missing("OpenCV", error) from None


def librealsense() -> Any:
    try:
        try:
            return import_module("pyrealsense2")
        except ImportError as error:
            if "libusb" not in str(error):
                raise
        # The wheel needs libusb but does not bring it. The system's own is preferred,
        # where there is one.
        ctypes.CDLL(
            str(import_module("libusb_package").get_library_path()),
            mode=ctypes.RTLD_GLOBAL,
        )
        return import_module("pyrealsense2")
    except (ImportError, OSError) as error:
        raise _missing("pyrealsense2", error) from None


def _missing(name: str, error: Exception) -> InputError:
    fix = "run `pip install '.[realsense]'` in planproof's source folder"
    return InputError.of("missing-extra", f"{name} cannot be loaded: {error}", fix=fix)
