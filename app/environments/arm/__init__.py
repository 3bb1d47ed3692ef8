"""An arm with its camera, simulated or in a real cell."""
