"""A frame folder as a sensor."""

from pathlib import Path

from planproof.perception.frame import Frame, load_frame


class FolderSensor:
    """Its one frame keeps the `camera_to_base` that it was saved with."""

    is_live = False
    serial = None

    def __init__(self, folder: Path) -> None:
        self.name = f"frame folder {folder}"
        self._frame = load_frame(folder)

    def grab(self) -> Frame:
        return self._frame

    def close(self) -> None:
        pass
