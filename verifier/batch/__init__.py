"""Many plans at once: case files, folders, workers and summaries."""
