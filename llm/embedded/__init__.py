"""A proposer with no language model: a grammar reads the instruction, and pyperplan
finds the plan.
"""

from planproof.llm.embedded.proposer import EmbeddedProposer
from planproof.llm.embedded.reader import check_wording, read_goal

__all__ = ["EmbeddedProposer", "check_wording", "read_goal"]
