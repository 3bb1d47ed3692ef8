"""Subgoals that no change of scene alters, each grounded, planned and validated in turn."""

from .proposer import Tiger

__all__ = ["Tiger"]
