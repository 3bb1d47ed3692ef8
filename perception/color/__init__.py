"""Naming and comparing colours."""
