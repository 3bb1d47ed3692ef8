"""Arms, the guards on their motions, skills, and the simulated cell."""
