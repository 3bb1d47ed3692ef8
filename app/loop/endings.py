"""The ways in which the cycle ends. Each function gives None where it goes on."""

from typing import Literal, NamedTuple

from planproof import events
from planproof.llm.task import Proposal
from planproof.loop.state import LoopState
from planproof.methods.approval import Rejected
from planproof.perception.look import Look
from planproof.verifier import Finding, holds
from planproof.verifier.finding import counted


class Ending(NamedTuple):
    outcome: events.Outcome | Literal["planned"]
    reason: str
    findings: tuple[Finding, ...] = ()


def by_wording(state: LoopState) -> Ending | None:
    """Before the arm moves to look."""
    if state.environment.given_goal is not None:
        return None
    refusal = state.settings.method.screen(
        state.settings.instruction, state.environment.pack
    )
    if refusal is None:
        return None
    return Ending("abstained", refusal.reason, refusal.findings)


def by_veto(state: LoopState, rejection: Rejected) -> Ending:
    if state.settings.method.validates:
        return Ending("abstained", "the plan was not approved", rejection.findings)
    return Ending(
        "failed",
        "the validator vetoed the plan, as it may on hardware",
        rejection.findings,
    )


def after_acting(state: LoopState, proposal: Proposal, look: Look) -> Ending | None:
    if state.approval.has_veto:
        return _by_observation(state, look) or _by_failures(state)
    return _by_claim(state, proposal) or _by_failures(state)


def out_of_cycles(state: LoopState) -> Ending:
    when = f"after {counted(state.cycles, 'cycle')}, the most that --cycles allows"
    if state.approval.has_veto:
        return Ending("failed", f"the goal does not hold {when}")
    return Ending("failed", f"the task is not called complete {when}")


def _by_observation(state: LoopState, look: Look) -> Ending | None:
    goal = state.frozen_goal
    environment = state.environment
    doubts = goal.missing(look)
    if not doubts:
        problem = environment.problem(look, goal.condition)
        if not holds(environment.pack.domain, problem):
            return None
        is_unfinished = any(each.operator == "sometime" for each in problem.constraints)
        if is_unfinished and not environment.objects_are_given:
            return None
        doubts = goal.doubts(look)
    if doubts:
        return Ending("abstained", f"unconfirmed: {doubts[0].message}", tuple(doubts))
    return Ending("complete", goal.grounds(look))


def _by_claim(state: LoopState, proposal: Proposal) -> Ending | None:
    """Without the validator, the run ends on the proposer's word."""
    if proposal.steps or not proposal.is_complete:
        return None
    if state.settings.method.critic:
        return Ending(
            "complete", "the planner says so and the critic agrees; no goal was checked"
        )
    return Ending("complete", "the planner says so; no goal was checked")


def _by_failures(state: LoopState) -> Ending | None:
    environment = state.environment
    for step, count in environment.attempts.failures.items():
        if count >= state.settings.limits.tries:
            action = environment.pack.say_step(step)
            reason = f"{environment.actor} failed {count} times to {action}"
            latest = environment.attempts.latest
            if latest and latest.step == step:
                reason += f": {latest.detail}"
            return Ending("failed", reason)
    return None
