"""How a run ended."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from planproof import events
from planproof.llm.model import Usage
from planproof.robot.disturbance import Fault
from planproof.verifier import Finding

if TYPE_CHECKING:
    from planproof.robot.sim.world import TrueObject


@dataclass(frozen=True)
class RunResult:
    outcome: events.Outcome | Literal["planned"]
    """Only a dry run ends as `planned`."""
    reason: str
    cycles: int
    actions: int
    """How many the arm began."""
    findings: tuple[Finding, ...]
    holding: str | None
    """What is left in the gripper."""
    goal: str | None
    """The frozen goal, in English."""
    method: str
    proposer: str
    critic: str | None
    repairs: int
    """How many of the plans came from symbolic repair instead of the proposer."""
    usage: Usage
    robot: str
    seconds: float
    """On the arm's clock, which in the simulator is simulated time."""
    simulated: bool
    """Whether it ran in planproof's simulator or symbolic world.

    Only then are `disturbances` known.
    """
    world: "tuple[TrueObject, ...]"
    """Where each object really ended: the scene's in their order, then any that a
    person added.
    """
    disturbances: tuple[Fault, ...]
    """Those that fired."""
    motions: tuple[events.Rehearsed, ...]
    """Of a dry run, by step."""
    report: Path | None
    vouched_by: str | None = None
    """Who says that the goal is the one meant: built-in reader, goal critic, user, or
    problem file.
    """
    truly_complete: bool | None = None
    """In the symbolic world, whether the goal holds in its true state.

    Elsewhere None.
    """

    def __bool__(self) -> bool:
        return self.outcome in ("complete", "planned")

    def to_json(self) -> dict[str, Any]:
        fields = vars(self) | {
            "findings": [finding.to_json() for finding in self.findings],
            "usage": self.usage.to_json(),
            "seconds": round(self.seconds, 2),
            "world": [each.to_json() for each in self.world],
            "disturbances": [
                vars(fault) | {"time": round(fault.time, 2)}
                for fault in self.disturbances
            ],
            "motions": [step.to_json() for step in self.motions],
            "report": self.report and str(self.report),
        }
        if self.truly_complete is None:
            del fields["truly_complete"]
        if self.truly_complete is not None or not self.simulated:
            del fields["world"]
        if not self.simulated:
            del fields["disturbances"]
        return fields
