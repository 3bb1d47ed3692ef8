"""A judge marks steps to remove and steps that are missing, and a planner rewrites."""

from .judge import Judge
from .rules import Rules

__all__ = ["Judge", "Rules"]
