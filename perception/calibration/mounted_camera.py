"""A sensor that knows where it is: on the flange, or fixed in the base frame."""

from collections.abc import Callable
from dataclasses import replace

from planproof.perception.calibration.stored import Calibration
from planproof.perception.cameras.sensor import Sensor, serial_of
from planproof.perception.frame import Floats, Frame
from planproof.perception.transforms import apart
from planproof.verifier import InputError

STILL_MM, STILL_DEGREES = 1.0, 0.1
"""Each shifts what is seen from 60 cm by about a millimetre."""
ATTEMPTS = 3


class MountedCamera:
    def __init__(
        self,
        sensor: Sensor,
        calibration: Calibration,
        flange: Callable[[], Floats] | None,
    ) -> None:
        """`flange` gives the arm's measured pose. A fixed camera needs none."""
        serial = serial_of(sensor)
        if serial and calibration.serial and serial != calibration.serial:
            raise InputError.of(
                "wrong-calibration",
                f"the calibration was made for the camera {calibration.serial}, "
                f"but this is {serial}",
                fix="run `planproof calibrate` with this camera",
            )
        if calibration.mount == "wrist" and flange is None:
            raise InputError.of(
                "wrong-calibration",
                "the camera is on the wrist, so only the robot can say where it is",
                fix="name the robot with --robot, or use a frame folder, "
                "which holds the camera's pose",
            )
        self.name = sensor.name
        self._sensor = sensor
        self._pose = calibration.pose
        self._flange = flange if calibration.mount == "wrist" else None

    def capture(self) -> Frame:
        if self._flange is None:
            return replace(self._sensor.grab(), camera_to_base=self._pose)
        frame, flange = grab_at_rest(self._sensor, self._flange)
        return replace(frame, camera_to_base=flange @ self._pose)


def grab_at_rest(sensor: Sensor, flange: Callable[[], Floats]) -> tuple[Frame, Floats]:
    """A frame and the flange's pose for it.

    An arm that is still settling gets a few tries.
    """
    for _ in range(ATTEMPTS):
        before = flange().copy()
        frame = sensor.grab()
        after = flange().copy()
        millimetres, degrees = apart(before, after)
        if millimetres <= STILL_MM and degrees <= STILL_DEGREES:
            return frame, after
    raise InputError.of(
        "arm-moved",
        f"the arm moved by {millimetres:.1f} mm and {degrees:.2f} degrees "
        "while the frame was taken",
        fix="let go of the arm, and let it come to rest",
    )
