"""The checkers that ask a model."""

from planproof.llm.critics.facts import FactCritic
from planproof.llm.critics.goal import GoalCritic
from planproof.llm.critics.plan import PlanCritic

__all__ = ["FactCritic", "GoalCritic", "PlanCritic"]
