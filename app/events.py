"""What happens in a run, as data. The terminal, the run folder and the report are all made from these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from planproof.llm.task import Proposal
from planproof.looking import Look
from planproof.robot.executor import Attempt
from planproof.robot.sim.faults import Fault
from planproof.verifier import Approved, Condition, Finding, Round

Outcome = Literal["complete", "abstained", "failed"]


@dataclass(frozen=True)
class Started:
    instruction: str
    proposer: str
    robot: str
    camera: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Looked:
    look: Look


@dataclass(frozen=True)
class Proposed:
    cycle: int
    round: Round[Proposal]


@dataclass(frozen=True)
class GoalFrozen:
    goal: Condition
    english: str


@dataclass(frozen=True)
class PlanApproved:
    """A cycle's new plan, or what is left of it after a fresh look."""

    cycle: int
    plan: Approved
    is_new: bool


@dataclass(frozen=True)
class PlanOutdated:
    """The rest of the plan does not pass on the fresh look, or it ran out short of the goal."""

    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Acted:
    number: int
    attempt: Attempt


@dataclass(frozen=True)
class Finished:
    outcome: Outcome
    reason: str
    cycles: int
    actions: int
    findings: tuple[Finding, ...] = ()


Event = Started | Looked | Proposed | GoalFrozen | PlanApproved | PlanOutdated | Acted | Fault | Finished
Listener = Callable[[Event], None]
