"""What a cell's file says of its camera."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Mount = Literal["wrist", "fixed"]


@dataclass(frozen=True)
class CameraSettings:
    source: str = "realsense"
    """Or a recording, a frame folder, or `module:Class` for a camera of the user's
    own."""
    serial: str | None = None
    mount: Mount = "wrist"
    calibration: Path = Path("calibration.json")
    width: int = 848
    height: int = 480
    fps: int = 30
    warm_up: int = 30
    """Frames that are thrown away while the exposure settles."""
    frames: int = 5
    """How many frames' depth a look takes the median of."""
