"""`planproof calibrate --move` in a process of its own, through real franky against franky-sim."""

from pathlib import Path

import pytest

from planproof.perception.calibration.stored import load_calibration

pytestmark = pytest.mark.franky
CAMERA = f"{Path(__file__).with_name('franky_board.py')}:BoardCamera"


def test_the_arm_circles_the_board_and_the_camera_is_found(rendered, franka, record_property):
    rig = franka(("red cube", 0.35, 0.3))
    status, _, said = rig.planproof("calibrate", "--move", "--camera", CAMERA, answers="n\n")
    assert (status, rig.truth()["motions"]) == (1, 0), said
    status, result, said = rig.planproof("calibrate", "--move", "--camera", CAMERA, answers="y\n")
    assert status == 0 and len(result["used"]) >= 12, (result, said)
    found = load_calibration(rig.folder / "calibration.json").pose
    millimetres, degrees = rendered.error(found, rendered.Rig.of("wrist").camera)
    record_property("error", f"{millimetres:.2f} mm {degrees:.3f} degrees")
    assert millimetres < 2 and degrees < 0.5
