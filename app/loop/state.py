"""What the loop keeps from one look to the next."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from planproof import events
from planproof.environments.environment import Environment
from planproof.llm.task import Task
from planproof.loop.goal import FrozenGoal
from planproof.methods.approval import Approval, Rejected
from planproof.perception.look import Look
from planproof.robot.executor import Unchecked
from planproof.settings import RunSettings
from planproof.verifier import Approved, Condition, Step


class LoopState:
    def __init__(
        self, settings: RunSettings, environment: Environment, tell: events.Listener
    ) -> None:
        self.settings = settings
        self.environment = environment
        self.tell = tell
        self.approval = Approval(settings.method, environment.is_simulated)
        self.goal: FrozenGoal | None = None
        self.vouched_by: str | None = None
        self.cycles = 0
        self.repairs = 0
        """How many of the plans came from symbolic repair."""
        self.last_failure: str | None = None
        self.rehearsed: list[events.Rehearsed] = []
        self._memory: dict[str, object] = {}

    @property
    def frozen_goal(self) -> FrozenGoal:
        assert self.goal is not None, "the goal is frozen before the arm acts"
        return self.goal

    def observe(self, is_enough: Callable[[Look], bool] = lambda look: False) -> Look:
        look = self.environment.observe(is_enough)
        if self.goal:
            self.goal.count_members(look)
        self.tell(events.Looked(look))
        return look

    def freeze(self, goal: Condition, look: Look, vouched_by: str | None) -> None:
        environment = self.environment
        self.goal = FrozenGoal(
            goal,
            environment.pack,
            look,
            environment.objects_are_given,
            environment.believed,
            environment.problem(look, goal).constraints,
        )
        self.vouched_by = vouched_by
        self.tell(events.GoalFrozen(goal, self.goal.english, vouched_by))

    def approve(
        self, steps: Sequence[Step], look: Look
    ) -> Approved | Unchecked | Rejected:
        goal = self.frozen_goal
        if self.approval.has_veto and (missing := goal.missing(look)):
            return Rejected(tuple(missing))
        return self.approval.of_steps(
            self.task(look), self.environment.problem(look, goal.condition), steps
        )

    def task(self, look: Look) -> Task:
        goal = self.goal.condition if self.goal else None
        return self.environment.task(self.settings.instruction, look, goal)

    def task_with_picture(self, look: Look) -> Task:
        return replace(
            self.task(look),
            picture=self.environment.picture(look),
            cycle=self.cycles,
            memory=self._memory,
            last_failure=self.last_failure,
        )
