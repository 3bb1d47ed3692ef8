"""Decompose a task at three levels, and imagine the plan's effects before it runs."""

from planproof.llm.papers.radi.decomposer import Decomposer
from planproof.llm.papers.radi.imagination import Imagination

__all__ = ["Decomposer", "Imagination"]
