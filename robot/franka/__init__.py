"""A Franka arm, through franky."""
