"""The closed loop: observe, revise a plan until it is approved, act, and observe again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from planproof import events
from planproof.audit import PlanAudit, Validator
from planproof.domains import Pack
from planproof.evaluator import decide
from planproof.goal import FrozenGoal
from planproof.llm.task import Proposal, Task
from planproof.looking import Look, Lookout
from planproof.methods import Method
from planproof.perception.detectors import Detector
from planproof.perception.facts import with_goal
from planproof.perception.tracker import Tracker
from planproof.picturing import picture_of_look
from planproof.robot.arm import MotionRefused, Reflex
from planproof.robot.cell import Cell
from planproof.robot.executor import Executor, Unchecked
from planproof.robot.handler import Handler
from planproof.verifier import (
    Abstention,
    Approved,
    Condition,
    Finding,
    InputError,
    Problem,
    Step,
    approve,
    holds,
    state_after,
)
from planproof.verifier.finding import counted


@dataclass(frozen=True)
class Limits:
    cycles: int = 12
    """How often a plan may be made."""
    rounds: int = 3
    """Proposals for each plan."""
    tries: int = 4
    """Failures in a row of one and the same step."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 1:
                raise InputError.of("bad-option", f"the limit on {name} must be 1 or more, not {value}")


class Loop:
    """One run of one instruction."""

    def __init__(
        self,
        instruction: str,
        pack: Pack,
        cell: Cell,
        method: Method,
        limits: Limits,
        tell: events.Listener,
        detector: Detector | None = None,
    ) -> None:
        self._instruction, self._pack, self._cell = instruction, pack, cell
        self._method, self._limits, self._tell = method, limits, tell
        self._detector = detector
        tracker = Tracker()
        self._handler = Handler(cell, tracker)
        self._lookout = Lookout(cell, pack, tracker, self._handler, detector)
        self._executor = Executor(cell, pack, self._handler)
        self.goal: FrozenGoal | None = None
        self._cycles = 0
        self.repairs = 0
        """How many of the plans came from symbolic repair."""
        self._vetoes = method.validates or not cell.arm.is_simulated

    def run(self) -> events.Finished:
        try:
            return self._run()
        except (Reflex, MotionRefused) as error:
            return self._finish("failed", f"the arm cannot move to look at the table: {error}")
        except KeyboardInterrupt:
            self._finish("failed", "interrupted")
            raise
        except InputError as error:
            self._finish("failed", error.finding.message, [error.finding])
            raise

    def _run(self) -> events.Finished:
        if refusal := self._method.screen(self._instruction, self._pack):
            return self._finish("abstained", refusal.reason, refusal.findings)
        self._lookout.glance()
        look = self._settle(self._lookout.look_closer())
        while self._cycles < self._limits.cycles:
            self._cycles += 1
            proposal = self._decide(look)
            if isinstance(proposal, Abstention):
                return self._finish("abstained", proposal.reason, proposal.findings)
            plan = self._approve(proposal.steps, look)
            if isinstance(plan, tuple) and self._method.validates:
                return self._finish("abstained", "the plan was not approved", plan)
            if isinstance(plan, tuple):
                return self._finish("failed", "the validator vetoed the plan, as it may on hardware", plan)
            look = self._act(plan, look)
            ending = self._ending(look) if self._vetoes else self._claimed(proposal)
            if ending := ending or self._stuck():
                return ending
        end = "the goal does not hold" if self._vetoes else "the task is not called complete"
        return self._finish("failed", f"{end} after {counted(self._cycles, 'cycle')}")

    def _decide(self, look: Look) -> Proposal | Abstention:
        """Revise until a proposal passes. The first one that does freezes the goal."""
        task = replace(self._task(look), picture=picture_of_look(look))
        revision = decide(
            self._method.refined_by(self._detector),
            task,
            self._limits.rounds,
            lambda latest: self._tell(events.Proposed(self._cycles, latest)),
        )
        if revision.accepted is None:
            return revision.abstention or Abstention("no proposal was accepted")
        self.repairs += revision.accepted.is_repair
        if self.goal is None:
            self.goal = FrozenGoal(revision.accepted.goal, self._pack, look)
            self._tell(events.GoalFrozen(self.goal.condition, self.goal.english))
        return revision.accepted

    def _act(self, plan: Approved | Unchecked, look: Look) -> Look:
        """Follow a plan for as long as each fresh look approves the rest of it. Returns the last look."""
        self._tell(events.PlanApproved(self._cycles, plan, is_new=True))
        rest: Approved | Unchecked | None = plan
        if self._method.is_slow:
            look, rest = self._look_again(plan.steps, failed=False)
        while rest and rest.steps:
            done = 0
            for attempt in self._executor.advance(
                rest, self._problem(look, self._frozen.condition), look.scene
            ):
                self._tell(events.Acted(self._executor.begun, attempt))
                done += attempt.outcome == "done"
            # What an unchecked step did against its precondition, the domain cannot say.
            with suppress(InputError):
                self._lookout.track(state_after(rest.domain, rest.problem, rest.steps[:done]))
            look, rest = self._look_again(rest.steps[done:], failed=attempt.outcome != "done")
        return look

    def _look_again(self, steps: Sequence[Step], failed: bool) -> tuple[Look, Approved | Unchecked | None]:
        """A fresh look, and the steps cleared for it if the plan is to go on."""
        look = self._lookout.glance()
        renewed = self._approve(steps, look)
        if failed or not steps or isinstance(renewed, tuple) or self._frozen.has_new_members(look):
            look = self._lookout.look_closer()
            renewed = self._approve(steps, look)
        self._settle(look)
        if isinstance(renewed, tuple):
            self._tell(events.PlanOutdated(renewed))
        elif steps and not failed:
            self._tell(events.PlanApproved(self._cycles, renewed, is_new=False))
            return look, renewed
        return look, None

    def _ending(self, look: Look) -> events.Finished | None:
        """How the run ends on this look, unless another cycle is called for."""
        goal = self._frozen
        doubts = goal.missing(look)
        if not doubts and holds(self._pack.domain, self._problem(look, goal.condition)):
            doubts = goal.doubts(look)
            if not doubts:
                return self._finish("complete", goal.grounds(look))
        if doubts:
            return self._finish("abstained", f"unconfirmed: {doubts[0].message}", doubts)
        return None

    def _claimed(self, proposal: Proposal) -> events.Finished | None:
        """Without the validator, the run ends on the proposer's word."""
        if proposal.is_complete and not proposal.steps:
            return self._finish("complete", "the planner says so and the critic agrees; no goal was checked")
        return None

    def _stuck(self) -> events.Finished | None:
        for step, count in self._executor.failures.items():
            if count >= self._limits.tries:
                return self._finish("failed", f"the arm failed {count} times to {self._pack.say_step(step)}")
        return None

    def _finish(
        self, outcome: events.Outcome, reason: str, findings: Sequence[Finding] = ()
    ) -> events.Finished:
        if grip := self._handler.grip:
            reason = f"{reason.rstrip('.')}; the gripper still holds {grip.thing.name}"
        finished = events.Finished(outcome, reason, self._cycles, self._executor.begun, tuple(findings))
        self._tell(finished)
        return finished

    def _approve(self, steps: Sequence[Step], look: Look) -> Approved | Unchecked | tuple[Finding, ...]:
        """The steps, cleared for this look, or what speaks against them."""
        goal = self._frozen.condition
        if not self._vetoes:
            return Unchecked(self._pack.domain, self._problem(look, goal), tuple(steps))
        if missing := self._frozen.missing(look):
            return tuple(missing)
        task, proposal = self._task(look), Proposal(goal, tuple(steps), False, self._method.proposer.name)
        for checker in (Validator(), PlanAudit()) if self._method.validates else (Validator(),):
            if (review := checker.check(task, proposal)).answer == "fail":
                return review.findings
        plan = approve(self._pack.domain, self._problem(look, goal), steps)
        return plan if isinstance(plan, Approved) else plan.findings

    def _task(self, look: Look) -> Task:
        frozen = self.goal.condition if self.goal else None
        measure = cache(partial(self._problem, look))
        return Task(self._instruction, self._pack, look.problem, look.scene, frozen, measure)

    def _problem(self, look: Look, goal: Condition) -> Problem:
        problem = with_goal(look.problem, goal, look.scene, self._pack, self._cell.workspace)
        return replace(problem, name=f"look-{look.number}")

    def _settle(self, look: Look) -> Look:
        self._lookout.settle()
        if self.goal:
            self.goal.count_members(look)
        self._tell(events.Looked(look))
        return look

    @property
    def _frozen(self) -> FrozenGoal:
        assert self.goal is not None, "the goal is frozen before the arm acts"
        return self.goal
