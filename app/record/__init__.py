"""What a run leaves in its folder: writing it, and reading it again."""
