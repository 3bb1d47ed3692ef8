"""Setting up a real cell: `doctor`, `calibrate` and its look poses."""
