"""A real cell: its file, opening its devices, and checking and calibrating it."""
