"""Points, the table's plane, outlines, and what rests on what."""
