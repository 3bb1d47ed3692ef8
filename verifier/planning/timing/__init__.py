"""Plans in time, by way of plans without it: find the steps, then their times."""
