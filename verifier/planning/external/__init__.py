"""Fast Downward, ENHSP and Tamer. Start at planners.py."""
