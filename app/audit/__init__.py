"""The symbolic checks of a proposal: its problem, its goal and its plan."""

from .goal import GoalAudit
from .plan import PlanAudit
from .problem import ProblemAudit
from .validator import Validator

__all__ = ["GoalAudit", "PlanAudit", "ProblemAudit", "Validator"]
