"""Tools for writing domain packs: lint, test, draw, start and draft one."""
