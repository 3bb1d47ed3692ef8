"""From camera frames to objects, and from objects to facts."""
