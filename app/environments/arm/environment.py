"""An arm with its camera as an environment.

The simulated cell and a real one differ only in their `Cell`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from planproof import events
from planproof.domains.given import GivenFacts
from planproof.environments.arm.constraints import OpenConstraints
from planproof.environments.arm.dry_run import rehearse
from planproof.environments.arm.looking import Observer
from planproof.environments.arm.model_facts import ModelFacts
from planproof.environments.environment import Environment
from planproof.llm.task import Picture, Task
from planproof.perception.detectors import open_detector
from planproof.perception.look import Look
from planproof.perception.naming.vocabulary import for_instruction
from planproof.perception.tracking.tracker import Tracker
from planproof.pictures import picture_of_look
from planproof.robot.cell import Cell
from planproof.robot.executor import Attempt, Executor, Unchecked
from planproof.robot.skills.handler import Handler
from planproof.settings import RunSettings
from planproof.user.consent import Consent
from planproof.verifier import Approved, Condition, Problem


class ArmEnvironment(Environment):
    actor = "the arm"
    offers = ("facts", "picture", "scene")

    def __init__(
        self, cell: Cell, settings: RunSettings, tell: events.Listener
    ) -> None:
        self.name = cell.arm.name
        cameras = (cell.camera, *cell.other_cameras)
        self.camera_name = "; ".join(camera.name for camera in cameras)
        self.is_simulated = cell.arm.is_simulated
        self.consent = Consent(settings.ask, "Move the arm?")
        self.detector = open_detector(
            settings.detector, settings.device, cell.primitive
        )
        self.pack = for_instruction(
            settings.pack, settings.instruction, self.detector, cell.primitive
        )

        self._cell = cell.guarded()
        self._instruction = settings.instruction
        self._constraints: OpenConstraints | None = None
        self._tracker = Tracker()
        self._handler = Handler(self._cell, self._tracker)
        self._observer = Observer(
            self._cell,
            self.pack,
            self._tracker,
            self._handler,
            self.detector,
            announce=self.consent.to_look,
            interrupted=lambda reflex: tell(events.Startled(reflex)),
            choose=settings.choose,
            given=GivenFacts(self.pack, settings.given),
            model_facts=ModelFacts(self.pack, settings.method.judge),
            instruction=settings.instruction,
        )
        self.attempts = self._executor = Executor(self._cell, self.pack, self._handler)

    @property
    def holding(self) -> str | None:
        grip = self._handler.grip
        return grip.thing.name if grip else None

    def clock(self) -> float:
        return self._cell.clock()

    def observe(self, is_enough: Callable[[Look], bool] = lambda look: False) -> Look:
        look = self._observer.glance()
        if not is_enough(look):
            look = self._observer.look_closer()
        self._observer.settle(look)
        self._constraints_at(look).update(look)
        return look

    def stop(self) -> None:
        self._cell.arm.stop()

    def rehearse(
        self, plan: Approved | Unchecked, look: Look
    ) -> Iterator[events.Rehearsed]:
        return rehearse(plan, look.scene, self._cell, self.pack, self._tracker)

    def problem(self, look: Look, goal: Condition) -> Problem:
        problem = self._constraints_at(look).problem(look, goal)
        return replace(problem, name=f"look-{look.number}")

    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task:
        measure = cache(partial(self.problem, look))
        return Task(instruction, self.pack, look.problem, look.scene, goal, measure)

    def picture(self, look: Look) -> Picture:
        return picture_of_look(look)

    def _constraints_at(self, look: Look) -> OpenConstraints:
        """The first look is the one that the instruction speaks of."""
        if self._constraints is None:
            self._constraints = OpenConstraints(self._instruction, self.pack, look)
        return self._constraints

    def _attempt(
        self, plan: Approved | Unchecked, problem: Problem, look: Look
    ) -> Iterator[Attempt]:
        return self._executor.advance(plan, problem, look.scene, look.time)

    def _track(self, before: Problem, after: Problem) -> None:
        self._observer.track(before, after)
