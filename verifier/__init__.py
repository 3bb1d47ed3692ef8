"""Read PDDL and plans, validate them, call planners, and revise proposals."""

from importlib import import_module
from typing import TYPE_CHECKING

from .check import check_plan, holds, state_after, unmet
from .finding import Finding, InputError, Position
from .pddl.conditions import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Condition,
    Equals,
    Exists,
    Expression,
    Fact,
    Fluent,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
)
from .pddl.domain import Action, Domain, Rule, Signature
from .pddl.plan import Plan
from .pddl.problem import Metric, Problem, Step
from .reader.domain import read_domain
from .reader.plan import read_plan
from .reader.problem import read_condition, read_problem
from .rendering import render
from .text import read_text
from .validation import validate
from .verdict import Verdict

if TYPE_CHECKING:
    from .approval import Approved, approve
    from .pddl.writer import write_domain, write_plan, write_problem
    from .planning.portfolio import Solution, solve
    from .planning.repairer import Repair, repair
    from .revision import Abstention, Checker, Review, Revision, Round, revise
    from .stepper import Stepper

# What a plain validation does not use, it should not wait for.
_LAZY = {
    **dict.fromkeys(("Abstention", "Checker", "Review", "Revision", "Round", "revise"), ".revision"),
    **dict.fromkeys(("write_domain", "write_plan", "write_problem"), ".pddl.writer"),
    "Approved": ".approval",
    "approve": ".approval",
    "Repair": ".planning.repairer",
    "Solution": ".planning.portfolio",
    "Stepper": ".stepper",
    "repair": ".planning.repairer",
    "solve": ".planning.portfolio",
}

__all__ = [
    "Abstention", "Action", "And", "Approved", "Arithmetic", "Atom", "Checker", "Compare", "Condition",
    "Domain", "Equals", "Exists", "Expression", "Fact", "Finding", "Fluent", "Forall", "Imply", "InputError",
    "Metric", "Not", "Or", "Parameter", "Plan", "Position", "Problem", "Repair", "Review", "Revision",
    "Round", "Rule", "Signature", "Solution", "Step", "Stepper", "Verdict", "approve", "check_plan", "holds",
    "read_condition", "read_domain", "read_plan", "read_problem", "read_text", "render", "repair", "revise",
    "solve", "state_after", "unmet", "validate", "write_domain", "write_plan", "write_problem",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)
