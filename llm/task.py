"""What a proposer is given, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from planproof.domains import Pack
from planproof.perception.scene import Scene
from planproof.verifier import Abstention, Condition, Problem, Round, Step


@dataclass(frozen=True)
class Task:
    """An instruction, and what is known at one look."""

    instruction: str
    pack: Pack
    problem: Problem
    """The objects and the measured facts."""
    scene: Scene | None = None
    goal: Condition | None = None
    """The frozen goal. None at the first look, when the proposer has to state it."""
    measure: Callable[[Condition], Problem] | None = None
    """Gives the problem for a goal, where a measurement depends on it: a slot's size on what goes in."""

    def problem_for(self, goal: Condition) -> Problem:
        return self.measure(goal) if self.measure else replace(self.problem, goal=goal)


@dataclass(frozen=True)
class Proposal:
    """A goal and a plan for it. Nothing in it is trusted before it is checked."""

    goal: Condition
    steps: tuple[Step, ...]
    is_complete: bool
    """The proposer's claim that the goal already holds."""
    proposer: str
    notes: tuple[str, ...] = ()


class Proposer(Protocol):
    """Anything that turns a task into a proposal, or says why it will not."""

    @property
    def name(self) -> str:
        """What a report calls it."""

    def propose(self, task: Task, history: Sequence[Round[Proposal]]) -> Proposal | Abstention:
        """`history` holds this look's earlier proposals, each with the findings against it."""


@runtime_checkable
class Screening(Protocol):
    """A proposer that can refuse an instruction by its words alone, before the arm moves to look."""

    def screen(self, instruction: str, pack: Pack) -> Abstention | None: ...
