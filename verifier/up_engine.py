"""The validator as a unified-planning engine.

register()
with PlanValidator(name="planproof") as validator:
    result = validator.validate(problem, plan)
"""

from fractions import Fraction
from typing import Any

from unified_planning.engines import (
    Engine,
    LogLevel,
    LogMessage,
    ValidationResult,
    ValidationResultStatus,
)
from unified_planning.engines.mixins import PlanValidatorMixin
from unified_planning.engines.results import FailedValidationReason
from unified_planning.environment import get_environment
from unified_planning.io import PDDLWriter
from unified_planning.model import ProblemKind
from unified_planning.model.problem_kind_versioning import LATEST_PROBLEM_KIND_VERSION
from unified_planning.plans import PlanKind

from planproof.verifier.rendering import render
from planproof.verifier.validation.check import TOLERANCE
from planproof.verifier.validation.inputs import validate
from planproof.verifier.validation.verdict import Verdict

NAME = "planproof"

# What unified-planning can write as PDDL that we read.
FEATURES = """
    ACTION_BASED SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING
    FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS
    CONDITIONAL_EFFECTS FORALL_EFFECTS INCREASE_EFFECTS DECREASE_EFFECTS
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    INT_FLUENTS REAL_FLUENTS
    UNDEFINED_INITIAL_NUMERIC ACTIONS_COST FINAL_VALUE MAKESPAN PLAN_LENGTH
    STATIC_FLUENTS_IN_ACTIONS_COST FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST
    REAL_NUMBERS_IN_ACTIONS_COST
    CONTINUOUS_TIME DURATION_INEQUALITIES TIMED_EFFECTS SELF_OVERLAPPING
    STATIC_FLUENTS_IN_DURATIONS FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS
    REAL_TYPE_DURATIONS TRAJECTORY_CONSTRAINTS STATE_INVARIANTS
"""


def register(environment: Any = None) -> None:
    """Make the engine known as `planproof`, by default in the global environment."""
    factory = get_environment(environment).factory
    if NAME not in factory.engines:
        factory.add_engine(NAME, __name__, PlanproofValidator.__name__)


class PlanproofValidator(Engine, PlanValidatorMixin):  # type: ignore[misc]
    def __init__(self, tolerance: float = TOLERANCE) -> None:
        Engine.__init__(self)
        self._tolerance = tolerance

    @property
    def name(self) -> str:
        return NAME

    @staticmethod
    def supported_kind() -> Any:
        return ProblemKind(FEATURES.split(), version=LATEST_PROBLEM_KIND_VERSION)

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return bool(problem_kind <= PlanproofValidator.supported_kind())

    @staticmethod
    def supports_plan(plan_kind: Any) -> bool:
        return plan_kind in (PlanKind.SEQUENTIAL_PLAN, PlanKind.TIME_TRIGGERED_PLAN)

    def _validate(self, problem: Any, plan: Any) -> Any:
        writer = PDDLWriter(problem)
        verdict = validate(
            writer.get_domain(),
            writer.get_problem(),
            [writer.get_plan(plan)],
            tolerance=self._tolerance,
        )
        level = LogLevel.ERROR if verdict.verdict == "error" else LogLevel.INFO
        log = []
        for finding in verdict.findings:
            if finding.severity == "error":
                log.append(LogMessage(level, render(finding)))
        if verdict.verdict == "error":
            return ValidationResult(ValidationResultStatus.UNKNOWN, NAME, log)
        if not verdict.valid:
            cause = _cause(verdict, plan)
            return ValidationResult(ValidationResultStatus.INVALID, NAME, log, **cause)
        costs = {}
        if verdict.cost is not None:
            costs = dict.fromkeys(problem.quality_metrics, Fraction(str(verdict.cost)))
        return ValidationResult(ValidationResultStatus.VALID, NAME, log, costs or None)


def _cause(verdict: Verdict, plan: Any) -> dict[str, Any]:
    if verdict.failure in ("goal", "constraint") or verdict.step is None:
        return {"reason": FailedValidationReason.UNSATISFIED_GOALS}
    if plan.kind == PlanKind.SEQUENTIAL_PLAN:
        actions = plan.actions
    else:
        actions = [action for _, action, _ in plan.timed_actions]
    return {
        "reason": FailedValidationReason.INAPPLICABLE_ACTION,
        "inapplicable_action": actions[verdict.step - 1],
    }
