"""The symbolic checks of a proposal: its problem, its goal and its plan."""

from planproof.audit.goal import GoalAudit
from planproof.audit.plan import PlanAudit
from planproof.audit.problem import ProblemAudit
from planproof.audit.validator import Validator

__all__ = ["GoalAudit", "PlanAudit", "ProblemAudit", "Validator"]
