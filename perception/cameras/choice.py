"""Open the sensor that a cell's file or `--camera` names."""

from pathlib import Path

from planproof.perception.cameras.folder import FolderSensor
from planproof.perception.cameras.realsense import RealSense
from planproof.perception.cameras.recording import RecordedSensor
from planproof.perception.cameras.sensor import Sensor
from planproof.perception.cameras.settings import CameraSettings
from planproof.verifier import InputError
from planproof.verifier.finding import suggest

LIVE = "realsense"
RECORDINGS = (".db3", ".bag")


def open_sensor(settings: CameraSettings) -> Sensor:
    """It is streaming and warmed up on return. The caller closes it."""
    if settings.source == LIVE:
        return RealSense(settings)
    path = Path(settings.source)
    if path.is_dir():
        return FolderSensor(path)
    if path.suffix.lower() in RECORDINGS:
        return RecordedSensor(path, settings)
    near = suggest(path.name.lower(), [LIVE])
    raise InputError.of(
        "bad-option",
        f"the camera {settings.source!r} is not {LIVE!r}, "
        "a recording (.db3 or .bag) or a frame folder",
        fix=f"did you mean {near!r}?" if near else None,
    )
