"""What can be done with a thing: where to take it, where it fits, how it slides."""
