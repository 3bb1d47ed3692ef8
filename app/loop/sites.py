"""Where the cycle looks and acts: at an arm with its camera, or in any world that can be read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

from planproof import events
from planproof.domains import Pack
from planproof.domains.given import GivenFacts
from planproof.llm.model import Model
from planproof.llm.task import Need, Picture, Task
from planproof.loop.dry_run import rehearse
from planproof.loop.goal import FrozenGoal
from planproof.loop.looking import Look, Lookout
from planproof.loop.model_facts import ModelFacts
from planproof.loop.picturing import picture_of_look
from planproof.perception.detectors import Detector
from planproof.perception.facts import with_goal
from planproof.perception.naming.asking import Choose
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.arm import Pose
from planproof.robot.cell import Cell
from planproof.robot.executor import Attempt, Executor, Tally, Unchecked
from planproof.robot.handler import Handler
from planproof.robot.safety import GuardedArm
from planproof.verifier import Approved, Condition, Problem


class Eyes(Protocol):
    def glance(self) -> Look:
        """Begin a new look."""

    def look_closer(self) -> Look:
        """The same look, with whatever more can be found out."""

    def settle(self, look: Look) -> None:
        """End the look."""

    def track(self, before: Problem, after: Problem) -> None:
        """Keep what cannot be seen, from the state that the successful steps should have left."""


class Site(Protocol):
    @property
    def is_simulated(self) -> bool: ...

    @property
    def actor(self) -> str:
        """What acts, as a sentence's subject."""

    @property
    def given_goal(self) -> Condition | None:
        """None where the proposer has to state it."""

    @property
    def offers(self) -> tuple[Need, ...]:
        """What its tasks have for a checker."""

    @property
    def eyes(self) -> Eyes: ...

    @property
    def tally(self) -> Tally: ...

    @property
    def holding(self) -> str | None: ...

    def problem(self, look: Look, goal: Condition) -> Problem: ...

    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task: ...

    def picture(self, look: Look) -> Picture | None: ...

    def freeze(self, goal: Condition, look: Look) -> FrozenGoal: ...

    def advance(self, plan: Approved | Unchecked, problem: Problem, look: Look) -> Iterator[Attempt]:
        """Run at least one step, and stop where another look is due."""

    def rehearse(self, plan: Approved | Unchecked, look: Look) -> Iterator[events.Rehearsed]: ...

    def stop(self) -> None: ...


class ArmSite:
    actor = "the arm"
    given_goal = None
    offers: tuple[Need, ...] = ("facts", "picture", "scene")

    def __init__(
        self,
        cell: Cell,
        pack: Pack,
        detector: Detector | None,
        announce: Callable[[Pose], None],
        tell: events.Listener,
        choose: Choose | None = None,
        given: GivenFacts | None = None,
        model: Model | None = None,
    ) -> None:
        self._cell = cell = replace(cell, arm=GuardedArm(cell.arm, cell.workspace, cell.rules))
        self._pack, self._tracker = pack, Tracker()
        self._handler = Handler(cell, self._tracker)
        self.is_simulated = cell.arm.is_simulated
        self.eyes = Lookout(
            cell,
            pack,
            self._tracker,
            self._handler,
            detector,
            announce,
            lambda why: tell(events.Startled(why)),
            choose,
            given,
            ModelFacts(pack, model),
        )
        self.tally = Executor(cell, pack, self._handler)

    @property
    def holding(self) -> str | None:
        return self._handler.grip.thing.name if self._handler.grip else None

    def problem(self, look: Look, goal: Condition) -> Problem:
        problem = with_goal(look.problem, goal, look.scene, self._pack, self._cell.workspace)
        return replace(problem, name=f"look-{look.number}")

    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task:
        return Task(
            instruction, self._pack, look.problem, look.scene, goal, cache(partial(self.problem, look))
        )

    def picture(self, look: Look) -> Picture:
        return picture_of_look(look)

    def freeze(self, goal: Condition, look: Look) -> FrozenGoal:
        return FrozenGoal(goal, self._pack, look)

    def advance(self, plan: Approved | Unchecked, problem: Problem, look: Look) -> Iterator[Attempt]:
        return self.tally.advance(plan, problem, look.scene, look.time)

    def rehearse(self, plan: Approved | Unchecked, look: Look) -> Iterator[events.Rehearsed]:
        return rehearse(plan, look.scene, self._cell, self._pack, self._tracker)

    def stop(self) -> None:
        self._cell.arm.stop()
