"""Follow a plan for as long as each fresh look approves the rest of it."""

from collections.abc import Sequence

from planproof import events
from planproof.llm.briefing import one_line
from planproof.loop.endings import Ending
from planproof.loop.state import LoopState
from planproof.methods.approval import Rejected
from planproof.perception.look import Look
from planproof.robot.executor import Unchecked
from planproof.verifier import Approved, Step
from planproof.verifier.finding import counted

Cleared = Approved | Unchecked


def act(state: LoopState, plan: Cleared, look: Look) -> Look:
    """Returns the last look."""
    environment = state.environment
    state.last_failure = None
    rest: Cleared | None = plan
    if _has_time_passed(state, plan):
        look, rest = _look_again(state, plan.steps, has_failed=False)

    while rest and rest.steps:
        done = 0
        has_failed = False
        for attempt in environment.carry_out(rest, look):
            state.tell(events.Acted(environment.attempts.begun, attempt))
            if attempt.outcome == "done":
                done += 1
            else:
                has_failed = True
                state.last_failure = (
                    f"{attempt.step} failed: {attempt.detail or attempt.outcome}"
                )
        state.frozen_goal.follow(rest.problem, rest.steps[:done])
        look, rest = _look_again(state, rest.steps[done:], has_failed)
    return look


def rehearse(state: LoopState, plan: Cleared, look: Look) -> Ending:
    for step in state.environment.rehearse(plan, look):
        state.rehearsed.append(step)
        state.tell(step)
        if step.refusal:
            action = state.environment.pack.say_step(step.step)
            return Ending("failed", f"the arm could not {action}: {step.refusal}")
    return Ending(
        "planned",
        f"a dry run of {counted(len(plan.steps), 'step')}; none was carried out",
    )


def _has_time_passed(state: LoopState, plan: Cleared) -> bool:
    """While the user was asked to confirm the plan, or a model wrote it."""
    environment = state.environment
    # Once the work has begun, its plans serve the goal that was confirmed, and are not
    # asked about.
    if not environment.attempts.begun:
        steps = [environment.pack.say_step(step) for step in plan.steps]
        if environment.consent.to_act(state.frozen_goal.english, steps):
            return True
    return state.settings.method.is_slow and not state.settings.dry_run


def _look_again(
    state: LoopState, steps: Sequence[Step], has_failed: bool
) -> tuple[Look, Cleared | None]:
    """A fresh look, and the steps cleared for it if the plan is to go on."""
    may_go_on = bool(steps) and not has_failed
    at_a_glance: Cleared | None = None

    def is_enough(glance: Look) -> bool:
        nonlocal at_a_glance
        if not steps and not has_failed and state.approval.has_veto:
            problem = state.environment.problem(glance, state.frozen_goal.condition)
            return state.frozen_goal.is_plainly_met(glance, problem)
        if may_go_on and not state.frozen_goal.has_new_members(glance):
            verdict = state.approve(steps, glance)
            if not isinstance(verdict, Rejected):
                at_a_glance = verdict
        return at_a_glance is not None

    look = state.observe(is_enough)
    rest = at_a_glance or state.approve(steps, look)
    has_house_rules = bool(state.settings.method.house_rules)
    if may_go_on and has_house_rules and not isinstance(rest, Rejected):
        rest = state.approval.by_house_rules(state.task_with_picture(look), rest)
    if isinstance(rest, Rejected):
        if rest.findings and not has_failed:
            state.last_failure = (
                f"on a fresh look, {one_line(rest.findings[0].message)}"
            )
        state.tell(events.PlanOutdated(rest.findings))
        return look, None
    if not may_go_on:
        return look, None
    state.tell(events.PlanApproved(state.cycles, rest, is_new=False))
    return look, rest
