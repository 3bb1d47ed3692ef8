"""What happens in a run, as data.

The terminal, the run folder and the report are all made from these.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from planproof.llm.model import Exchange
from planproof.llm.task import Picture, Proposal
from planproof.perception.look import Look
from planproof.robot.arm import Motion, Reflex
from planproof.robot.disturbance import Fault
from planproof.robot.executor import Attempt, Unchecked
from planproof.verifier import Approved, Condition, Finding, Round, Step

Outcome = Literal["complete", "abstained", "failed"]
Command = Literal["run", "plan"]


@dataclass(frozen=True)
class Started:
    instruction: str
    proposer: str
    robot: str | None
    """None where a plan is only made."""
    camera: str
    settings: dict[str, Any]
    command: Command = "run"
    critic: str | None = None
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By role, all that a replay needs to know of each."""
    directory: str = ""
    """What the settings' paths are relative to."""


@dataclass(frozen=True)
class Asked:
    exchange: Exchange


@dataclass(frozen=True)
class Photographed:
    """A picture without depth stands in for a look."""

    picture: Picture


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
    vouched_by: str | None = None
    """The built-in reader, the goal critic, the user, or the problem file."""


@dataclass(frozen=True)
class GoalChosen:
    """The user has said which goal is meant."""

    english: str
    among: tuple[str, ...]


@dataclass(frozen=True)
class PlanApproved:
    """A cycle's new plan, or what is left of it after a fresh look."""

    cycle: int
    plan: Approved | Unchecked
    is_new: bool


@dataclass(frozen=True)
class PlanOutdated:
    """The rest of the plan does not pass on the fresh look, or it ran out short of the
    goal.
    """

    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Acted:
    number: int
    attempt: Attempt


@dataclass(frozen=True)
class Startled:
    """A reflex on the way to a look pose.

    One inside an action is that action's outcome.
    """

    reflex: Reflex


@dataclass(frozen=True)
class Rehearsed:
    """A step of a dry run."""

    number: int
    step: Step
    motions: tuple[Motion, ...]
    refusal: str | None = None

    def to_json(self) -> dict[str, Any]:
        motions = [motion.to_json() for motion in self.motions]
        return {
            "number": self.number,
            "step": str(self.step),
            "motions": motions,
            "refusal": self.refusal,
        }


@dataclass(frozen=True)
class Finished:
    outcome: Outcome | Literal["planned"]
    reason: str
    cycles: int
    actions: int
    findings: tuple[Finding, ...] = ()
    holding: str | None = None
    """What is left in the gripper."""


Event = (
    Started
    | Asked
    | Photographed
    | Looked
    | Proposed
    | GoalFrozen
    | GoalChosen
    | PlanApproved
    | PlanOutdated
    | Acted
    | Startled
    | Rehearsed
    | Fault
    | Finished
)
Listener = Callable[[Event], None]
