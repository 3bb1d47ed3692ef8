"""The closed loop: observe, revise a plan until it is approved, act, and observe again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from planproof import events
from planproof.audit import GoalAudit, Validator
from planproof.domains import Pack
from planproof.domains.given import GivenFacts
from planproof.lab.consent import Consent, Declined
from planproof.llm.briefing import one_line
from planproof.llm.task import Proposal, Task
from planproof.loop.goal import GIVEN_GOAL, PROBLEM_FILE, FrozenGoal
from planproof.loop.limits import Limits
from planproof.loop.looking import Look
from planproof.loop.sites import ArmSite, Site
from planproof.methods.evaluator import check_needs, decide
from planproof.methods.method import Method
from planproof.perception.detectors import Detector
from planproof.perception.naming.asking import Choose
from planproof.robot.arm import Halted, MotionRefused
from planproof.robot.cell import Cell
from planproof.robot.executor import Unchecked
from planproof.verifier import (
    Abstention,
    Approved,
    Condition,
    Finding,
    InputError,
    Step,
    approve,
    holds,
)
from planproof.verifier.finding import counted
from planproof.vouching.user import Vouch, recorded

__all__ = ["Limits", "Loop"]


class Loop:
    """One run of one instruction."""

    def __init__(
        self,
        instruction: str,
        pack: Pack,
        site: Site | Cell,
        method: Method,
        limits: Limits,
        tell: events.Listener,
        detector: Detector | None = None,
        consent: Consent | None = None,
        dry_run: bool = False,
        choose: Choose | None = None,
        vouch: Vouch | None = None,
        given: GivenFacts | None = None,
    ) -> None:
        self._instruction, self._pack = instruction, pack
        self._method, self._limits, self._tell = method, limits, tell
        self._detector, self._consent, self._dry_run = detector, consent or Consent(), dry_run
        if isinstance(site, Cell):
            site = ArmSite(site, pack, detector, self._consent.to_look, tell, choose, given, method.judge)
        check_needs(method, site.offers)
        self._vouch = recorded(vouch, tell)
        self._last_failure: str | None = None
        self.vouched_by: str | None = None
        self._site, self._eyes, self._tally = site, site.eyes, site.tally
        self.goal: FrozenGoal | None = None
        self.finished: events.Finished | None = None
        self.rehearsed: list[events.Rehearsed] = []
        self._cycles = 0
        self.repairs = 0
        """How many of the plans came from symbolic repair."""
        self._memory: dict[str, object] = {}
        self._vetoes = method.validates or not site.is_simulated
        if self._vetoes and not method.on_goal:
            # A veto is worth nothing against a goal that asks for nothing.
            self._method = replace(method, on_goal=(GoalAudit(),))

    def run(self) -> events.Finished:
        """However it ends, the arm is stopped with its grip kept, and the ending is told."""
        try:
            return self._run()
        except Declined as refusal:
            return self._finish("abstained", str(refusal))
        except MotionRefused as refusal:
            return self._stop(f"the arm cannot move to look at the table: {refusal}")
        except Halted as error:
            return self._stop(str(error))
        except InputError as error:
            self._stop(error.finding.message, [error.finding])
            raise
        except BaseException as error:
            is_signal = isinstance(error, KeyboardInterrupt)
            self._stop(str(error) or "interrupted" if is_signal else f"{type(error).__name__}: {error}")
            raise

    def _run(self) -> events.Finished:
        given = self._site.given_goal
        if given is None and (refusal := self._method.screen(self._instruction, self._pack)):
            return self._finish("abstained", refusal.reason, refusal.findings)
        self._eyes.glance()
        look = self._settle(self._eyes.look_closer())
        if given is not None:
            self._freeze(given, look, PROBLEM_FILE)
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
            if self._dry_run and plan.steps:
                return self._rehearse(plan, look)
            look = self._act(plan, look)
            ending = self._ending(look) if self._vetoes else self._claimed(proposal)
            if ending := ending or self._stuck():
                return ending
        end = "the goal does not hold" if self._vetoes else "the task is not called complete"
        return self._finish(
            "failed", f"{end} after {counted(self._cycles, 'cycle')}, the most that --cycles allows"
        )

    def _decide(self, look: Look) -> Proposal | Abstention:
        """Revise until a proposal passes. The first one that does freezes the goal."""
        revision = decide(
            self._method.refined_by(self._detector),
            self._task_with_picture(look),
            self._limits.rounds or self._method.rounds,
            lambda latest: self._tell(events.Proposed(self._cycles, latest)),
            self._vouch,
        )
        if revision.accepted is None:
            return revision.abstention or Abstention("no proposal was accepted")
        self.repairs += revision.accepted.is_repair
        if self.goal is None:
            self._freeze(revision.accepted.goal, look, revision.vouched_by)
        return revision.accepted

    def _act(self, plan: Approved | Unchecked, look: Look) -> Look:
        """Follow a plan for as long as each fresh look approves the rest of it. Returns the last look."""
        self._tell(events.PlanApproved(self._cycles, plan, is_new=True))
        rest: Approved | Unchecked | None = plan
        self._last_failure = None
        # Once the work has begun, its plans serve the goal that was confirmed, and are not asked about.
        steps = [] if self._tally.begun else [*map(self._pack.say_step, plan.steps)]
        if self._consent.to_act(self._frozen.english, steps) or (self._method.is_slow and not self._dry_run):
            look, rest = self._look_again(plan.steps, failed=False)
        while rest and rest.steps:
            done, problem = 0, self._site.problem(look, self._frozen.condition)
            for attempt in self._site.advance(rest, problem, look):
                self._tell(events.Acted(self._tally.begun, attempt))
                done += attempt.outcome == "done"
                if attempt.outcome != "done":
                    self._last_failure = f"{attempt.step} failed: {attempt.detail or attempt.outcome}"
            # What an unchecked step did against its precondition, the domain cannot say.
            with suppress(InputError):
                self._eyes.track(rest.problem, self._frozen.follow(rest.problem, rest.steps[:done]))
            look, rest = self._look_again(rest.steps[done:], failed=attempt.outcome != "done")
        return look

    def _rehearse(self, plan: Approved | Unchecked, look: Look) -> events.Finished:
        self._tell(events.PlanApproved(self._cycles, plan, is_new=True))
        for step in self._site.rehearse(plan, look):
            self.rehearsed.append(step)
            self._tell(step)
            if step.refusal:
                return self._finish(
                    "failed", f"the arm could not {self._pack.say_step(step.step)}: {step.refusal}"
                )
        return self._finish(
            "planned", f"a dry run of {counted(len(plan.steps), 'step')}; none was carried out"
        )

    def _look_again(self, steps: Sequence[Step], failed: bool) -> tuple[Look, Approved | Unchecked | None]:
        """A fresh look, and the steps cleared for it if the plan is to go on."""
        look = self._eyes.glance()
        renewed = self._approve(steps, look)
        if failed or not steps or isinstance(renewed, tuple) or self._frozen.has_new_members(look):
            look = self._eyes.look_closer()
            renewed = self._approve(steps, look)
        self._settle(look)
        if steps and not failed and not isinstance(renewed, tuple):
            renewed = self._broken_rules(steps, look) or renewed
        if isinstance(renewed, tuple):
            if renewed and not failed:
                self._last_failure = f"on a fresh look, {one_line(renewed[0].message)}"
            self._tell(events.PlanOutdated(renewed))
        elif steps and not failed:
            self._tell(events.PlanApproved(self._cycles, renewed, is_new=False))
            return look, renewed
        return look, None

    def _ending(self, look: Look) -> events.Finished | None:
        """How the run ends on this look, unless another cycle is called for."""
        goal = self._frozen
        doubts = goal.missing(look)
        if not doubts and holds(self._pack.domain, self._site.problem(look, goal.condition)):
            doubts = goal.doubts(look)
            if not doubts:
                return self._finish("complete", goal.grounds(look))
        if doubts:
            return self._finish("abstained", f"unconfirmed: {doubts[0].message}", doubts)
        return None

    def _claimed(self, proposal: Proposal) -> events.Finished | None:
        """Without the validator, the run ends on the proposer's word."""
        if proposal.is_complete and not proposal.steps:
            agreed = " and the critic agrees" if self._method.critic else ""
            return self._finish("complete", f"the planner says so{agreed}; no goal was checked")
        return None

    def _stuck(self) -> events.Finished | None:
        for step, count in self._tally.failures.items():
            if count >= self._limits.tries:
                last = self._tally.latest
                why = f": {last.detail}" if last and last.step == step else ""
                return self._finish(
                    "failed", f"{self._site.actor} failed {count} times to {self._pack.say_step(step)}{why}"
                )
        return None

    def _stop(self, reason: str, findings: Sequence[Finding] = ()) -> events.Finished:
        try:
            self._site.stop()
            if (attempt := self._tally.latest) and attempt.outcome == "stopped":
                self._tell(events.Acted(self._tally.begun, replace(attempt, detail=reason)))
        finally:
            finished = self.finished or self._finish("failed", reason, findings)
        return finished

    def _finish(
        self, outcome: events.Outcome | Literal["planned"], reason: str, findings: Sequence[Finding] = ()
    ) -> events.Finished:
        held = self._site.holding
        if self._site.given_goal is not None and self._instruction.strip():
            findings = [*findings, GIVEN_GOAL]
        reason = f"{reason.rstrip('.')}; the gripper still holds {held}" if held else reason
        self.finished = events.Finished(outcome, reason, self._cycles, self._tally.begun, (*findings,), held)
        self._tell(self.finished)
        return self.finished

    def _approve(self, steps: Sequence[Step], look: Look) -> Approved | Unchecked | tuple[Finding, ...]:
        """The steps, cleared for this look, or what speaks against them."""
        goal = self._frozen.condition
        if not self._vetoes:
            return Unchecked(self._pack.domain, self._site.problem(look, goal), tuple(steps))
        if missing := self._frozen.missing(look):
            return tuple(missing)
        task, proposal = self._task(look), Proposal(goal, tuple(steps), False, self._method.proposer.name)
        for checker in self._method.proofs or (Validator(),):
            if (review := checker.check(task, proposal)).answer == "fail":
                return review.findings
        plan = approve(self._pack.domain, self._site.problem(look, goal), steps)
        return plan if isinstance(plan, Approved) else plan.findings

    def _broken_rules(self, steps: Sequence[Step], look: Look) -> tuple[Finding, ...]:
        """What the user's checkers have against the rest of a plan, on a fresh look."""
        proposal = Proposal(self._frozen.condition, tuple(steps), False, self._method.proposer.name)
        for checker in self._method.house_rules:
            review = checker.check(self._task_with_picture(look), proposal)
            if review.blocks:
                return review.findings or (Finding("rejected", f"sent back by the {checker.name}"),)
        return ()

    def _task_with_picture(self, look: Look) -> Task:
        return replace(
            self._task(look),
            picture=self._site.picture(look),
            cycle=self._cycles,
            memory=self._memory,
            last_failure=self._last_failure,
        )

    def _task(self, look: Look) -> Task:
        return self._site.task(self._instruction, look, self.goal.condition if self.goal else None)

    def _freeze(self, goal: Condition, look: Look, vouched_by: str | None) -> None:
        self.goal, self.vouched_by = self._site.freeze(goal, look), vouched_by
        self._tell(events.GoalFrozen(self.goal.condition, self.goal.english, vouched_by))

    def _settle(self, look: Look) -> Look:
        self._eyes.settle(look)
        if self.goal:
            self.goal.count_members(look)
        self._tell(events.Looked(look))
        return look

    @property
    def _frozen(self) -> FrozenGoal:
        assert self.goal is not None, "the goal is frozen before the arm acts"
        return self.goal
