"""Subgoals that no change of scene alters, each grounded, planned and validated in
turn.
"""

from planproof.llm.papers.tiger.proposer import Tiger

__all__ = ["Tiger"]
