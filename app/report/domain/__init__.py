"""The picture of a domain."""
