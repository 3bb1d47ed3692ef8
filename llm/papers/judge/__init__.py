"""A judge marks steps to remove and steps that are missing, and a planner rewrites."""

from planproof.llm.papers.judge.judge import Judge
from planproof.llm.papers.judge.rules import RuleChecker

__all__ = ["Judge", "RuleChecker"]
