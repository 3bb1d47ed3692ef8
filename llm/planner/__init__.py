"""The proposer that asks a vision-language model for the PDDL problem and the plan."""

from planproof.llm.planner.proposer import ModelProposer

__all__ = ["ModelProposer"]
