"""What came of a calibration, accepted or not."""

from dataclasses import dataclass, field
from typing import Any

from planproof.perception.calibration.stored import Calibration, Residuals
from planproof.verifier import Finding


@dataclass
class CalibrationOutcome:
    """It holds either a calibration or a refusal, and whatever was measured on the
    way."""

    calibration: Calibration | None = None
    refusal: Finding | None = None
    used: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """Each view that was left out, and why."""
    fitted: Residuals | None = None
    held_out: Residuals | None = None
    """Each view against the fit to the others."""
    uncertainty: tuple[float, float] | None = None
    """The standard error of the camera's pose, in millimetres and degrees."""
    square_by_motion: float | None = None
    square_by_depth: float | None = None
    board_height: float | None = None
    """Of the board's middle in the base frame, under a wrist camera."""
    board_tilt: float | None = None
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        uncertainty = self.uncertainty and {
            "millimetres": self.uncertainty[0],
            "degrees": self.uncertainty[1],
        }
        return {
            "outcome": "calibrated" if self.calibration else "refused",
            "calibration": self.calibration and self.calibration.to_json(),
            "findings": [self.refusal.to_json()] if self.refusal else [],
            "used": self.used,
            "dropped": self.dropped,
            "fitted": self.fitted and vars(self.fitted),
            "held_out": self.held_out and vars(self.held_out),
            "uncertainty": uncertainty,
            "square_mm": {
                "by_motion": self.square_by_motion,
                "by_depth": self.square_by_depth,
            },
            "board_height": self.board_height,
            "board_tilt": self.board_tilt,
            "notes": self.notes,
        }
