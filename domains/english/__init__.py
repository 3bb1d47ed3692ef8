"""Instructions in and read-backs out, with no language model. Start at reader.py."""
