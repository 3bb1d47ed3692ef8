"""Read PDDL and plans, validate them, call planners, and revise proposals."""

from importlib import import_module
from typing import TYPE_CHECKING

from planproof.verifier.files.text import read_text
from planproof.verifier.finding import Finding, InputError, Position
from planproof.verifier.pddl.conditions import (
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
from planproof.verifier.pddl.domain import Action, Domain, Rule, Signature
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Metric, Problem, Step
from planproof.verifier.plans.reader import read_plan
from planproof.verifier.reader.domain import read_domain
from planproof.verifier.reader.problem import read_condition, read_problem
from planproof.verifier.rendering import render
from planproof.verifier.validation.check import check_plan, holds, state_after, unmet
from planproof.verifier.validation.inputs import validate
from planproof.verifier.validation.verdict import Verdict

if TYPE_CHECKING:
    from planproof.verifier.pddl.writer import write_domain, write_plan, write_problem
    from planproof.verifier.planning.portfolio import Solution, solve
    from planproof.verifier.planning.repair.repairer import Repair, repair
    from planproof.verifier.revision import (
        Abstention,
        Checker,
        Review,
        Revision,
        Round,
        revise,
    )
    from planproof.verifier.validation.approval import Approved, approve
    from planproof.verifier.validation.stepper import Stepper

# What a plain validation does not use, it should not wait for.
_HOMES = {
    "write_domain": "planproof.verifier.pddl.writer",
    "write_plan": "planproof.verifier.pddl.writer",
    "write_problem": "planproof.verifier.pddl.writer",
    "Solution": "planproof.verifier.planning.portfolio",
    "solve": "planproof.verifier.planning.portfolio",
    "Repair": "planproof.verifier.planning.repair.repairer",
    "repair": "planproof.verifier.planning.repair.repairer",
    "Abstention": "planproof.verifier.revision",
    "Checker": "planproof.verifier.revision",
    "Review": "planproof.verifier.revision",
    "Revision": "planproof.verifier.revision",
    "Round": "planproof.verifier.revision",
    "revise": "planproof.verifier.revision",
    "Approved": "planproof.verifier.validation.approval",
    "approve": "planproof.verifier.validation.approval",
    "Stepper": "planproof.verifier.validation.stepper",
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
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
