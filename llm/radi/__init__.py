"""Decompose a task at three levels, and imagine the plan's effects before it runs."""

from .decomposer import Decomposer
from .imagination import Imagination

__all__ = ["Decomposer", "Imagination"]
