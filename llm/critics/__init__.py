"""The checkers that ask a model."""

from .facts import FactCritic
from .goal import GoalCritic
from .plan import PlanCritic

__all__ = ["FactCritic", "GoalCritic", "PlanCritic"]
