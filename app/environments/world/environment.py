"""A world with no arm or camera as an environment.

Its state is read after every step.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from planproof import events
from planproof.domains import Pack
from planproof.environments.environment import Environment
from planproof.environments.world.readings import joined, measured_names
from planproof.environments.world.users_world import World
from planproof.llm.task import Task
from planproof.perception.look import Look
from planproof.perception.scene import Scene
from planproof.robot.arm import Halted
from planproof.robot.executor import (
    Attempt,
    AttemptLog,
    Unchecked,
    check_cleared,
    meaningless,
)
from planproof.robot.skills.handler import SkillFailed
from planproof.user.consent import Confirm, Consent, Declined
from planproof.verifier import (
    And,
    Approved,
    Condition,
    Fact,
    InputError,
    Problem,
    Step,
    holds,
    state_after,
)
from planproof.verifier.pddl.conditions import Forall
from planproof.verifier.planning.features import timing

_READINGS = 3


def check_runnable(pack: Pack, problem: Problem) -> None:
    if feature := timing(pack.domain, problem):
        message = f"the loop takes one step at a time, and this task has {feature}"
        raise InputError.of(
            "unsupported", message, fix="use 'planproof solve' and 'planproof validate'"
        )
    for constraint in (*pack.domain.constraints, *problem.constraints):
        # Each new plan starts from a fresh look, and would know nothing of the states
        # before it.
        if constraint.operator != "always":
            message = (
                f"the loop cannot keep a '{constraint.operator}' "
                "constraint from one plan to the next"
            )
            raise InputError.of(
                "unsupported",
                message,
                fix="use 'always', or a fact that records what happened",
            )


class WorldEnvironment(Environment):
    actor = "the world"
    camera_name = "read from the world after each step"
    offers = ("facts",)
    objects_are_given = True

    def __init__(
        self, world: World, pack: Pack, problem: Problem, ask: Confirm | None = None
    ) -> None:
        self.name = world.name
        self.is_simulated = world.simulated
        self.pack = pack
        self.consent = Consent(None if world.simulated else ask, "Carry it out?")
        self.attempts = AttemptLog()
        self.believed: list[Step] = []
        if problem.goal != And():
            self.given_goal = problem.goal
        self._world = world
        self._remembered = replace(problem, goal=And(), warnings=())
        self._number = 0

    def clock(self) -> float:
        return self._world.clock()

    def observe(self, is_enough: Callable[[Look], bool] = lambda look: False) -> Look:
        """It reads again while anything is unknown."""
        self._number += 1
        look = self._looked(self._read())
        if is_enough(look) or not look.problem.unknown:
            return look
        for problem in self._readings():
            if not problem.unknown:
                break
        return self._looked(problem)

    def _read(self) -> Problem:
        return joined(self.pack, self._remembered, self._world.read())

    def _readings(self) -> Iterator[Problem]:
        """A few at once, and more for as long as the world's patience lasts."""
        deadline = time.monotonic() + self._world.patience
        for count in itertools.count(1):
            yield self._read()
            if count >= _READINGS and time.monotonic() >= deadline:
                return
            time.sleep(min(self._world.patience / 10, 0.5))

    def _looked(self, problem: Problem) -> Look:
        for constraint in (*self.pack.domain.constraints, *problem.constraints):
            always = Forall(constraint.variables, *constraint.conditions)
            if holds(self.pack.domain, problem, always) is False:
                raise Halted(
                    f"look {self._number} shows that the constraint "
                    f"{constraint} is broken"
                )
        return Look(self._number, (), Scene(()), problem, time=self._world.clock())

    def _track(self, before: Problem, after: Problem) -> None:
        self._remembered = replace(after, goal=And())

    def problem(self, look: Look, goal: Condition) -> Problem:
        return replace(look.problem, goal=goal, name=f"look-{look.number}")

    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task:
        return Task(instruction, self.pack, look.problem, goal=goal, facts="given")

    def _attempt(
        self, plan: Approved | Unchecked, problem: Problem, look: Look
    ) -> Iterator[Attempt]:
        check_cleared(plan, problem, self.is_simulated)
        step = plan.steps[0]
        began = self._world.clock()
        if isinstance(plan, Unchecked):
            reason = meaningless(step, plan.domain, problem)
            if reason:
                yield self.attempts.end(Attempt(step, began, "refused", reason))
                return
        changes = _Changes(self.pack, problem, step)
        is_unreadable = changes.measured and changes.measured <= problem.unknown
        if step in self.believed and is_unreadable:
            raise Declined(
                f"unconfirmed: {step} was carried out, "
                "and the world cannot say whether it worked"
            )
        self.attempts.begin(step, began)
        try:
            self._world.do(step)
        except SkillFailed as failure:
            yield self.attempts.end(
                Attempt(step, began, str(failure.kind), str(failure))
            )
            return
        effects_show = self._effects_show(changes)
        if effects_show is False:
            detail = "it reports success, but none of its effects show"
            yield self.attempts.end(Attempt(step, began, "no-effect", detail))
            return
        if effects_show is None:
            self.believed.append(step)
        yield self.attempts.end(Attempt(step, began))

    def _effects_show(self, changes: "_Changes") -> bool | None:
        """None where no reading can tell."""
        if not changes.measured:
            return None
        for now in self._readings():
            if changes.show_in(now):
                return True
        if changes.measured <= now.unknown:
            return None
        return False

    def rehearse(
        self, plan: Approved | Unchecked, look: Look
    ) -> Iterator[events.Rehearsed]:
        return (
            events.Rehearsed(number, step, ())
            for number, step in enumerate(plan.steps, 1)
        )

    def stop(self) -> None:
        self._world.stop()


class _Changes:
    """What a step should visibly change.

    If it were just believed, its unseen effects would be tracked.
    """

    def __init__(self, pack: Pack, before: Problem, step: Step) -> None:
        try:
            after = state_after(pack.domain, before, [step])
        except InputError:
            after = before
        self._before = before
        self._after = after
        names = measured_names(pack)
        changed = {*(after.init ^ before.init), *(before.unknown - after.unknown)}
        for fluent, value in after.values.items():
            if value != before.values.get(fluent):
                changed.add(fluent)
        self.measured = {fact for fact in changed if fact[0] in names}

    def show_in(self, now: Problem) -> bool:
        return any(self._shows(fact, now) for fact in self.measured - now.unknown)

    def _shows(self, fact: Fact, now: Problem) -> bool:
        """A number has to be nearer to the new value than to the old, so that noise
        does not count.
        """
        if (wanted := self._after.values.get(fact)) is None:
            return (fact in now.init) == (fact in self._after.init)
        old = self._before.values.get(fact)
        value = now.values.get(fact)
        if value is None:
            return False
        return old is None or abs(value - wanted) < abs(value - old)
