"""The closed loop. Start at cycle.py."""
