"""Carry out approved plans, and no others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from planproof.domains import Pack
from planproof.perception.scene import Scene
from planproof.robot.arm import MotionRefused, Reflex
from planproof.robot.cell import Cell
from planproof.robot.handler import Handler, SkillFailed
from planproof.robot.skills import Situation, skill_for
from planproof.verifier import Approved, Domain, Problem, Step, check_plan, goal_facts


@dataclass(frozen=True)
class Attempt:
    step: Step
    began: float
    outcome: str = "done"
    """Or what went wrong: empty-grasp, dropped, reflex, refused."""
    detail: str = ""


@dataclass(frozen=True)
class Unchecked:
    """A plan that no validator has passed, for comparing methods. Only a simulated arm takes one."""

    domain: Domain
    problem: Problem
    steps: tuple[Step, ...]


class Executor:
    def __init__(self, cell: Cell, pack: Pack, handler: Handler) -> None:
        self._cell, self._handler = cell, handler
        self._skills = {name: skill_for(name, pack) for name in pack.domain.actions}
        self.begun = 0
        """How many actions the arm has begun."""
        self.failures: Counter[Step] = Counter()
        """How often each step has failed since it last succeeded."""

    def advance(self, plan: Approved | Unchecked, problem: Problem, scene: Scene) -> Iterator[Attempt]:
        """Run steps until the scene has to be looked at again: the hand is empty, or a step has failed."""
        if type(plan) is Approved:
            if not plan.applies_to(problem):
                raise ValueError("the plan was approved for another state")
        elif type(plan) is not Unchecked or not self._cell.arm.is_simulated:
            raise TypeError("the executor takes only a plan that the verifier has approved")
        situation = Situation(self._handler, scene, goal_facts(plan.domain, problem))
        for step in plan.steps:
            if isinstance(plan, Unchecked) and (reason := _meaningless(step, plan.domain, problem)):
                attempt = Attempt(step, self._cell.clock(), "refused", reason)
            else:
                attempt = self._attempt(step, replace(situation, failures=self.failures[step]))
            self.failures[step] = 0 if attempt.outcome == "done" else self.failures[step] + 1
            yield attempt
            if attempt.outcome != "done" or self._handler.grip is None:
                return

    def _attempt(self, step: Step, situation: Situation) -> Attempt:
        began = self._cell.clock()
        self.begun += 1
        try:
            self._skills[step.action].carry_out(step, situation)
        except SkillFailed as failure:
            return Attempt(step, began, failure.kind, str(failure))
        except MotionRefused as refusal:
            return Attempt(step, began, "refused", str(refusal))
        except Reflex as reflex:
            self._cell.arm.recover()
            return Attempt(step, began, "reflex", str(reflex))
        return Attempt(step, began)


def _meaningless(step: Step, domain: Domain, problem: Problem) -> str | None:
    """Why no skill could even begin the step: it names no action or object, or the wrong kind."""
    verdict = check_plan(domain, problem, [step])
    return verdict.findings[0].message.splitlines()[-1] if verdict.failure == "malformed" else None
