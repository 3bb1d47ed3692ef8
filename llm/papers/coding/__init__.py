"""A device becomes a class, the task becomes code, and tracing the calls gives the
plan.
"""

from planproof.llm.papers.coding.programmer import VARIANTS, Programmer
from planproof.llm.papers.coding.proposer import CodeProposer

__all__ = ["VARIANTS", "CodeProposer", "Programmer"]
