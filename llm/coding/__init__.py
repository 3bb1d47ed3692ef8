"""A device becomes a class, the task becomes code, and tracing the calls gives the plan."""

from .programmer import VARIANTS, Programmer
from .proposer import CodeProposer

__all__ = ["VARIANTS", "CodeProposer", "Programmer"]
