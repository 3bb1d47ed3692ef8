"""The proposer that asks a vision-language model for the PDDL problem and the plan."""

from .proposer import ModelProposer

__all__ = ["ModelProposer"]
