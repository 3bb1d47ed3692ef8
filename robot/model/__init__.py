"""The arm's kinematics and shapes, which the real one and the simulated one share."""
