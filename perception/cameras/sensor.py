"""A camera that does not know where it is."""

from typing import Protocol

from planproof.perception.frame import Frame


class Sensor(Protocol):
    """It may also have a `serial`, which ties a calibration to one device: see
    `serial_of`."""

    name: str
    is_live: bool
    """False for a recording, which a real arm must never act on."""

    def grab(self) -> Frame:
        """A frame that was exposed after this call began. Its `camera_to_base` is not
        used.

        Raises `InputError` where there is none, as when the stream has frozen.
        """

    def close(self) -> None: ...


def serial_of(sensor: Sensor) -> str | None:
    serial = getattr(sensor, "serial", None)
    return str(serial) if serial else None
