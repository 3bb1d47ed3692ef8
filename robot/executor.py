"""Carry out approved plans, and no others."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from planproof.domains import Pack
from planproof.perception.facts import by_measure, wanted_facts
from planproof.perception.scene import Scene, SceneObject
from planproof.robot.arm import MotionRefused, Reflex
from planproof.robot.cell import Cell
from planproof.robot.guarded_arm import back_off
from planproof.robot.skills import Situation, skill_for
from planproof.robot.skills.handler import Handler, SkillFailed
from planproof.verifier import Approved, Domain, Problem, Step, check_plan


@dataclass(frozen=True)
class Attempt:
    step: Step
    began: float
    outcome: str = "done"
    """Or what went wrong: empty-grasp, dropped, stuck, reflex, refused, stopped."""
    detail: str = ""


@dataclass(frozen=True)
class Unchecked:
    """A plan that no validator has passed, for comparing methods.

    Only a simulated arm takes one.
    """

    domain: Domain
    problem: Problem
    steps: tuple[Step, ...]


class AttemptLog:
    """What has been tried."""

    def __init__(self) -> None:
        self.begun = 0
        """How many actions were begun."""
        self.failures: Counter[Step] = Counter()
        """How often each step has failed since it last succeeded."""
        self.latest: Attempt | None = None
        """While a step runs, its outcome is `stopped`.

        That stands if the run ends inside the step.
        """

    def begin(self, step: Step, time: float) -> None:
        self.begun += 1
        self.latest = Attempt(step, time, "stopped")

    def end(self, attempt: Attempt) -> Attempt:
        if attempt.outcome == "done":
            self.failures[attempt.step] = 0
        else:
            self.failures[attempt.step] += 1
        self.latest = attempt
        return attempt


def check_cleared(
    plan: Approved | Unchecked, problem: Problem, is_simulated: bool
) -> None:
    if type(plan) is Approved:
        if not plan.applies_to(problem):
            raise ValueError("the plan was approved for another state")
    elif type(plan) is not Unchecked or not is_simulated:
        raise TypeError("the executor takes only a plan that the verifier has approved")


class Executor(AttemptLog):
    def __init__(self, cell: Cell, pack: Pack, handler: Handler) -> None:
        super().__init__()
        self._cell = cell
        self._pack = pack
        self._handler = handler
        self._skills = {name: skill_for(name, pack) for name in pack.domain.actions}

    def advance(
        self, plan: Approved | Unchecked, problem: Problem, scene: Scene, seen_at: float
    ) -> Iterator[Attempt]:
        """Run steps until the scene has to be looked at again.

        That is when the hand is empty, or a step has failed. `seen_at` is when the
        scene was seen, on the cell's clock.
        """
        check_cleared(plan, problem, self._cell.arm.is_simulated)
        wanted = wanted_facts(self._pack, problem)
        asked = by_measure(self._pack, wanted)
        situation = Situation(self._handler, scene, wanted, asked=asked)
        for step in plan.steps:
            reason = None
            if isinstance(plan, Unchecked):
                reason = meaningless(step, plan.domain, problem)
            reason = reason or self._unfounded(step, scene, seen_at)
            if reason:
                attempt = Attempt(step, self._cell.clock(), "refused", reason)
            else:
                attempt = self._attempt(
                    step, replace(situation, failures=self.failures[step])
                )
            yield self.end(attempt)
            if attempt.outcome == "reflex":
                back_off(self._cell.arm)
            if attempt.outcome != "done" or self._handler.grip is None:
                return

    def _unfounded(self, step: Step, scene: Scene, seen_at: float) -> str | None:
        age = self._cell.clock() - seen_at
        limit = self._cell.rules.oldest_look
        if age > limit:
            return (
                f"the look is {age:.0f} s old, "
                f"and its poses are stale after {limit:g} s"
            )
        return unfounded(self._skills[step.action].subjects(step, scene), seen=True)

    def _attempt(self, step: Step, situation: Situation) -> Attempt:
        began = self._cell.clock()
        self.begin(step, began)
        try:
            self._skills[step.action].carry_out(step, situation)
        except SkillFailed as failure:
            return Attempt(step, began, failure.kind, str(failure))
        except MotionRefused as refusal:
            return Attempt(step, began, "refused", str(refusal))
        except Reflex as reflex:
            return Attempt(step, began, "reflex", str(reflex))
        return Attempt(step, began)


def unfounded(things: Iterable[SceneObject], seen: bool) -> str | None:
    """Why no motion may rest on these poses.

    `seen` is whether each has to be in view.
    """
    for thing in things:
        if thing.presence != "held" and thing.lacks_depth:
            return (
                f"too much of the depth of {thing.name} is missing to tell where it is"
            )
        if seen and thing.presence == "hidden":
            return f"{thing.name} is hidden, so there is no depth to tell where it is"
    return None


def meaningless(step: Step, domain: Domain, problem: Problem) -> str | None:
    """Why no skill could even begin the step.

    It names no action or object, or the wrong kind.
    """
    verdict = check_plan(domain, problem, [step])
    if verdict.failure != "malformed":
        return None
    return verdict.findings[0].message.splitlines()[-1]
