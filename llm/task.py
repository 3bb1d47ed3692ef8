"""What a proposer or a checker is given, and what it hands back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from planproof.domains import Pack
from planproof.domains.thing_description.literals import with_literals
from planproof.perception.scene import Box, Scene
from planproof.verifier import (
    Abstention,
    And,
    Condition,
    Finding,
    Problem,
    Review,
    Round,
    Step,
)

if TYPE_CHECKING:
    from PIL.Image import Image

BOX_SCALE = 1000
"""Boxes here are x1, y1, x2, y2 in thousandths of the picture's width and height, as
Qwen3-VL writes them.
"""

Need = Literal["facts", "picture", "scene"]


@dataclass(frozen=True)
class Picture:
    """What a model is shown."""

    image: "Image"
    """With the grounded objects boxed and named."""
    plain: "Image"
    boxes: Mapping[str, Box]
    """Where the grounded objects are. Empty where nothing has looked for objects."""


@dataclass(frozen=True)
class Task:
    """An instruction, and what is known at one look."""

    instruction: str
    pack: Pack
    problem: Problem
    """The objects and the facts.

    Where those are `unmeasured`, it holds only what a detector found.
    """
    scene: Scene | None = None
    goal: Condition | None = None
    """The frozen goal. None at the first look, when the proposer has to state it."""
    measure: Callable[[Condition], Problem] | None = None
    """Gives the problem for a goal, where a measurement depends on it: a slot's size on
    what goes in.
    """
    picture: Picture | None = None
    facts: Literal["measured", "given", "unmeasured"] = "measured"
    """From depth, from the user's problem file, or left to the model because there is
    only a photograph.
    """
    cycle: int = 1
    """How many plans the run has asked for, counting this one."""
    memory: dict[str, Any] = field(default_factory=dict, compare=False)
    """One dict for a whole run, where a proposer keeps, under its own key, what must
    outlast a look.
    """
    last_failure: str | None = None
    """Why the plan before this one was given up."""
    with_given: Callable[[Problem], Problem] | None = None
    """Adds what the user has stated to a proposer's own facts."""

    def problem_for(self, goal: Condition) -> Problem:
        if self.measure:
            return self.measure(goal)
        return replace(self.problem, goal=goal)

    def problem_of(self, proposal: "Proposal") -> Problem:
        """What a proposal is judged on.

        Its own facts count only where there are no others.
        """
        goal = proposal.goal if self.goal is None else self.goal
        if self.facts == "unmeasured" and proposal.stated is not None:
            stated = replace(proposal.stated, goal=goal)
            if self.with_given:
                return self.with_given(stated)
            return stated
        return with_literals(self.pack, self.problem_for(goal), (goal, *proposal.steps))

    def has(self, need: Need) -> bool:
        if need == "facts":
            return self.facts != "unmeasured"
        return getattr(self, need) is not None


@dataclass(frozen=True)
class Proposal:
    """A goal and a plan for it. Nothing in it is trusted before it is checked."""

    goal: Condition
    steps: tuple[Step, ...]
    is_complete: bool
    """The proposer's claim that the goal already holds."""
    proposer: str
    notes: tuple[str, ...] = ()
    stated: Problem | None = None
    """The problem as the proposer has it: what it wrote, together with what it was
    told.
    """
    boxes: Mapping[str, Box] = field(default_factory=dict)
    """Where it says that each object is."""
    step_boxes: tuple[Mapping[str, Box], ...] = ()
    """For each step, where it says that the step's objects are.

    Empty if it does not say.
    """
    faults: tuple[Finding, ...] = ()
    """What could not be read in the reply. Any fault sends the proposal back."""
    readable: bool = True
    """False where not even a goal could be read, so that no checker has anything to
    judge.
    """
    reply: str | None = None
    """The model's own words."""
    is_repair: bool = False
    """Whether the steps come from symbolic repair, and only the goal from the
    proposer.
    """


def unreadable(proposer: str, fault: Finding, reply: str | None) -> Proposal:
    """What stands for a reply that gave nothing to judge."""
    return Proposal(
        And(), (), False, proposer, faults=(fault,), readable=False, reply=reply
    )


class Proposer(Protocol):
    """Anything that turns a task into a proposal, or says why it will not."""

    @property
    def name(self) -> str:
        """What a report calls it."""

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]]
    ) -> Proposal | Abstention:
        """`history` holds this look's earlier proposals, each with the findings against
        it.
        """


class TaskChecker(Protocol):
    """Anything that answers pass, fail or cannot-judge about a proposal."""

    @property
    def name(self) -> str: ...

    @property
    def needs(self) -> Collection[Need]:
        """A task that lacks one of these is refused."""

    def check(self, task: Task, proposal: Proposal) -> Review: ...


@runtime_checkable
class Screening(Protocol):
    """A proposer that can refuse an instruction by its words alone, before the arm
    moves to look.
    """

    def screen(self, instruction: str, pack: Pack) -> Abstention | None: ...
