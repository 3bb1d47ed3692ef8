"""The arm interface, skills, and the simulated cell."""
