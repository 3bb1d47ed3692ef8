"""All that the loop knows of the outside: it can be observed, carry out an approved
step, and be stopped.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from planproof import events
from planproof.domains import Pack
from planproof.llm.task import Need, Picture, Task
from planproof.perception.detectors import Detector
from planproof.perception.look import Look
from planproof.robot.executor import Attempt, AttemptLog, Unchecked
from planproof.user.consent import Consent
from planproof.verifier import (
    Approved,
    Condition,
    InputError,
    Problem,
    Step,
    state_after,
)


class Environment(ABC):
    """To add one, derive from this and open it in `choice.py`.

    A simulator's true state is no part of it.
    """

    name: str
    """Of what acts."""
    camera_name: str
    actor: str
    """What acts, as a sentence's subject."""
    is_simulated: bool
    """Only then does it act unasked, or on a plan that the validator has not passed."""
    offers: tuple[Need, ...]
    """What its tasks have for a checker."""
    pack: Pack
    """The run's pack, with what this environment adds to it."""
    consent: Consent
    attempts: AttemptLog
    detector: Detector | None = None
    given_goal: Condition | None = None
    """None where the proposer has to state it."""
    objects_are_given: bool = False
    """Otherwise they are perceived, and one may be missed."""
    believed: Sequence[Step] = ()
    """The steps that nothing has shown to have worked."""

    @property
    def holding(self) -> str | None:
        return None

    @abstractmethod
    def clock(self) -> float: ...

    @abstractmethod
    def observe(self, is_enough: Callable[[Look], bool] = lambda look: False) -> Look:
        """A fresh look.

        Unless a first glance `is_enough`, it goes on to find out all that it can.
        """

    def carry_out(self, plan: Approved | Unchecked, look: Look) -> Iterator[Attempt]:
        """Run at least the first step, and stop where another look is due."""
        done = 0
        problem = self.problem(look, plan.problem.goal)
        for attempt in self._attempt(plan, problem, look):
            if attempt.outcome == "done":
                done += 1
            yield attempt
        # What an unchecked step did against its precondition, the domain cannot say.
        with suppress(InputError):
            after = state_after(plan.domain, plan.problem, plan.steps[:done])
            self._track(plan.problem, after)

    @abstractmethod
    def stop(self) -> None:
        """End any motion, without letting go."""

    @abstractmethod
    def rehearse(
        self, plan: Approved | Unchecked, look: Look
    ) -> Iterator[events.Rehearsed]:
        """What `carry_out` would do for each step, in a dry run."""

    @abstractmethod
    def problem(self, look: Look, goal: Condition) -> Problem:
        """A look's facts with a goal. Some measurements depend on the goal."""

    @abstractmethod
    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task:
        """What a proposer or a checker is given, but for the picture."""

    def picture(self, look: Look) -> Picture | None:
        return None

    @abstractmethod
    def _attempt(
        self, plan: Approved | Unchecked, problem: Problem, look: Look
    ) -> Iterator[Attempt]:
        """It must refuse a plan that was approved for another `problem`."""

    @abstractmethod
    def _track(self, before: Problem, after: Problem) -> None:
        """Keep what cannot be observed, from the state that the successful steps should
        have left.
        """
