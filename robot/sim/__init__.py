"""A simulated FR3 with a wrist camera, on MuJoCo."""
