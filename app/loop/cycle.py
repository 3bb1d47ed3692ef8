"""The closed loop: observe, revise a plan until approved, act, and observe again."""

from dataclasses import replace

from planproof import events
from planproof.environments.environment import Environment
from planproof.llm.task import Proposal
from planproof.loop import endings
from planproof.loop.acting import act, rehearse
from planproof.loop.endings import Ending
from planproof.loop.goal import GIVEN_GOAL, PROBLEM_FILE
from planproof.loop.state import LoopState
from planproof.methods.approval import Rejected
from planproof.methods.evaluator import check_needs, decide
from planproof.methods.vouching.user import recorded
from planproof.perception.look import Look
from planproof.robot.arm import Halted, MotionRefused
from planproof.settings import RunSettings
from planproof.user.consent import Declined
from planproof.verifier import Abstention, InputError


def cycle(state: LoopState) -> Ending:
    """The first proposal to pass freezes the goal. Only a look shows it reached."""
    if refusal := endings.by_wording(state):
        return refusal
    look = state.observe()
    if state.environment.given_goal is not None:
        state.freeze(state.environment.given_goal, look, PROBLEM_FILE)

    while state.cycles < state.settings.limits.cycles:
        state.cycles += 1
        proposal = _revise(state, look)
        if isinstance(proposal, Abstention):
            return Ending("abstained", proposal.reason, proposal.findings)
        plan = state.approve(proposal.steps, look)
        if isinstance(plan, Rejected):
            return endings.by_veto(state, plan)
        state.tell(events.PlanApproved(state.cycles, plan, is_new=True))
        if state.settings.dry_run and plan.steps:
            return rehearse(state, plan, look)
        look = act(state, plan, look)
        if ending := endings.after_acting(state, proposal, look):
            return ending
    return endings.out_of_cycles(state)


def _revise(state: LoopState, look: Look) -> Proposal | Abstention:
    """Propose, check and feed back, until a proposal passes or the rounds run out."""
    decision = decide(
        state.approval.method.refined_by(state.environment.detector),
        state.task_with_picture(look),
        state.settings.rounds,
        on_round=lambda latest: state.tell(events.Proposed(state.cycles, latest)),
        vouch=recorded(state.settings.vouch, state.tell),
    )
    if decision.accepted is None:
        return decision.abstention or Abstention("no proposal was accepted")
    if decision.accepted.is_repair:
        state.repairs += 1
    if state.goal is None:
        state.freeze(decision.accepted.goal, look, decision.vouched_by)
    return decision.accepted


class Loop:
    """However the cycle ends, this stops the arm, keeps its grip, and tells why."""

    def __init__(
        self, settings: RunSettings, environment: Environment, tell: events.Listener
    ) -> None:
        check_needs(settings.method, environment.offers)
        self.state = LoopState(settings, environment, tell)
        self.finished: events.Finished | None = None

    def run(self) -> events.Finished:
        try:
            return self._finish(cycle(self.state))
        except Declined as refusal:
            return self._finish(Ending("abstained", str(refusal)))
        except MotionRefused as refusal:
            return self._stop(
                Ending("failed", f"the arm cannot move to look at the table: {refusal}")
            )
        except Halted as error:
            return self._stop(Ending("failed", str(error)))
        except InputError as error:
            self._stop(Ending("failed", error.finding.message, (error.finding,)))
            raise
        except KeyboardInterrupt as signal:
            self._stop(Ending("failed", str(signal) or "interrupted"))
            raise
        except BaseException as error:
            self._stop(Ending("failed", f"{type(error).__name__}: {error}"))
            raise

    def _stop(self, ending: Ending) -> events.Finished:
        environment = self.state.environment
        try:
            environment.stop()
            attempt = environment.attempts.latest
            if attempt and attempt.outcome == "stopped":
                explained = replace(attempt, detail=ending.reason)
                self.state.tell(events.Acted(environment.attempts.begun, explained))
        finally:
            finished = self.finished or self._finish(ending)
        return finished

    def _finish(self, ending: Ending) -> events.Finished:
        state = self.state
        environment = state.environment
        outcome, reason, findings = ending
        if environment.given_goal is not None and state.settings.instruction.strip():
            findings += (GIVEN_GOAL,)
        if environment.holding:
            reason = (
                f"{reason.rstrip('.')}; the gripper still holds {environment.holding}"
            )
        self.finished = events.Finished(
            outcome,
            reason,
            state.cycles,
            environment.attempts.begun,
            findings,
            environment.holding,
        )
        state.tell(self.finished)
        return self.finished
