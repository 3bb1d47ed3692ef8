"""Score a model's reply, for training."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from planproof.verifier.finding import Finding, InputError
from planproof.verifier.pddl.conditions import (
    Binding,
    Condition,
    Forall,
    Imply,
    Or,
    children,
    conjuncts,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.durative import START
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.plans.chat_messages import reply_text
from planproof.verifier.plans.reader import extracted_tag, read_plan
from planproof.verifier.reader.domain import read_domain
from planproof.verifier.reader.problem import read_problem
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.playing import played
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import run
from planproof.verifier.validation.check import TOLERANCE, judge
from planproof.verifier.validation.verdict import Verdict


@dataclass(frozen=True)
class Score:
    verdict: Verdict
    steps: int
    """As read from the reply."""
    steps_run: int
    """Before the first that is malformed or cannot run.

    In time, those that had ended by then.
    """
    goals: int
    """The parts of the goal's conjunction.

    A `forall` counts once for each object that it concerns.
    """
    goals_met: int
    """In the last state reached; 0 if the reply holds no plan."""
    goals_at_start: int = 0
    """Those that held before any step."""

    @property
    def shaped(self) -> float:
        """1 if valid. Otherwise up to 0.5, for the share of the open goals that it gains.

        A goal that held at the start earns nothing, and counts against it if undone.
        """
        if self.valid:
            return 1.0
        gained = self.goals_met - self.goals_at_start
        if gained <= 0:
            return 0.0
        return 0.5 * gained / (self.goals - self.goals_at_start)

    @property
    def valid(self) -> bool:
        return self.verdict.valid

    def __bool__(self) -> bool:
        return self.valid

    def __float__(self) -> float:
        return float(self.valid)


def reward(
    domain: str,
    problem: str,
    reply: object,
    *,
    extract: str | None = None,
    tolerance: float = TOLERANCE,
    explain: bool = False,
) -> Score:
    """All three are texts, never paths. The reply may also be chat messages, or one.

    No reply makes this raise. A broken task does, and so does what is no reply: either
    would otherwise score 0 every time, and spoil a training run in silence.
    """
    task, goals, held = _task(domain, problem)
    # A mistyped `extract` is the caller's fault, and must not count against the reply.
    extracted_tag(extract)
    text = reply_text(reply)
    if text is None:
        return _unread(Finding("no-plan", "the reply has no text"), goals, held)
    try:
        plan = read_plan(text, task.domain, task.objects, "<reply>", extract=extract)
        verdict = judge(task, plan, tolerance, explain)
        if verdict.valid:
            return Score(
                verdict, len(plan.steps), len(plan.steps), len(goals), len(goals), held
            )
        if task.is_temporal:
            count, state = _in_time(task, plan, verdict, tolerance)
        else:
            count, state = _in_turn(task, plan, verdict)
        met = sum(state.truth(*goal) == TRUE for goal in goals)
    except InputError as error:
        return _unread(error.finding, goals, held)
    except RecursionError:
        message = "the reply, or a condition that it leads to, nests too deeply"
        return _unread(Finding("too-deep", message), goals, held)
    return Score(verdict, len(plan.steps), count, len(goals), met, held)


Goal = tuple[Condition, Binding, bool]


def _unread(finding: Finding, goals: list[Goal], held: int) -> Score:
    return Score(
        Verdict("error", findings=(finding,), input="plan"), 0, 0, len(goals), 0, held
    )


@lru_cache(maxsize=32)
def _domain(text: str) -> Domain:
    return read_domain(text, "<domain>")


@lru_cache(maxsize=256)
def _task(domain: str, problem: str) -> tuple[PlanningTask, list[Goal], int]:
    task = PlanningTask(
        _domain(domain), read_problem(problem, _domain(domain), "<problem>")
    )
    start = State(task)
    goals = list(_goals(start, task.problem.goal, {}))
    return task, goals, sum(start.truth(*goal) == TRUE for goal in goals)


def _goals(start: State, condition: Condition, binding: Binding) -> Iterator[Goal]:
    for part, positive in conjuncts(condition):
        if positive and isinstance(part, Forall):
            for inner in start.bindings(part.variables, binding):
                yield from _goals(start, part.body, inner)
        elif not (binding and positive and _asks_nothing(start, part, binding)):
            yield part, binding, positive


def _asks_nothing(start: State, part: Condition, binding: Binding) -> bool:
    """As "every red can is in the tray" asks nothing of a blue one."""
    options = children(part, True) if isinstance(part, Imply | Or) else [(part, True)]
    is_static = start.task.domain.is_static
    return any(
        is_static(option) and start.truth(option, binding, sign) == TRUE
        for option, sign in options
    )


def _in_turn(task: PlanningTask, plan: Plan, verdict: Verdict) -> tuple[int, State]:
    order = plan.order or range(len(plan.steps))
    steps = []
    stops_early = verdict.failure in ("malformed", "precondition")
    for index in order:
        if stops_early and index + 1 == verdict.step:
            break
        steps.append(plan.steps[index])
    runnable = [step for step in takewhile(bool, task.ground_all(steps)) if step]
    state = State(task)
    stuck = run(state, runnable)
    if stuck is None:
        return len(runnable), state
    return stuck, state


def _in_time(
    task: PlanningTask, plan: Plan, verdict: Verdict, tolerance: float
) -> tuple[int, State]:
    if verdict.failure == "malformed":
        return 0, State(task)
    timeline = played(task, plan, exact(tolerance))
    ended = set()
    for group in timeline.past:
        for event in group:
            if event.moment != START and event.step is not None:
                ended.add(event.step)
    return len(ended), timeline.state
