"""Hand-eye calibration: where a camera is, on the flange or in the base frame."""
