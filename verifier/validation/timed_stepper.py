"""Go through a task in time, one step after another."""

from __future__ import annotations

import copy
import math
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from planproof.verifier.explanation import timed_findings
from planproof.verifier.explanation.unmet import plain
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.arithmetic import Undefined, calculate, exact
from planproof.verifier.semantics.events import GAP
from planproof.verifier.semantics.playing import attempted, played, timeline_for
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge
from planproof.verifier.validation.stepper import Stepper
from planproof.verifier.validation.timed_check import malformed_in_time
from planproof.verifier.validation.verdict import Verdict

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


class TimedStepper(Stepper):
    """Its state is the one at `time`, when all steps so far have ended.

    If they fail on the way, it is the state at that failure, which a further step may
    yet prevent. Each call runs the steps again from the start.
    """

    def __init__(self, task: PlanningTask, tolerance: float) -> None:
        super().__init__(task)
        self._tolerance = tolerance
        self._show(Plan(()))

    @property
    def time(self) -> float:
        return plain(self._time)

    @property
    def plan(self) -> Plan:
        """The steps so far, with their times and durations."""
        return self._plan

    def apply(self, step: Step | str) -> Finding | None:
        """Add a step, such as `2.5: (go a b) [8]`, if it can start.

        Without a time it starts once the others have ended, and must run to its end.
        Without a duration it takes the domain's.
        """
        written = self._read(step)
        if isinstance(written, Finding):
            return written
        [step] = written.steps
        [given] = written.times or [None]
        [duration] = written.durations or [None]
        time = given
        if time is None:
            time = math.ceil(self._time / GAP) * GAP
            if self._steps or self._time:
                time += GAP
        if duration is None and self._task.fits(step):
            duration = self._duration(step, time)
        old = self._plan
        plan = Plan(
            [*old.steps, step],
            times=[*old.times, time],
            durations=[*old.durations, duration],
            rounding=[*old.rounding, *(written.rounding or [0])],
            end=old.end,
        )
        if finding := malformed_in_time(self._task, plan):
            return finding
        try:
            run = played(self._task, plan, exact(self._tolerance))
        except InputError as error:
            return error.finding
        if run.failure and (given is None or run.failure.time <= time + run.tolerance):
            return timed_findings.stuck(run, run.failure)
        self._show(plan)
        return None

    def wait(self, until: float) -> Finding | None:
        """Let time pass, for timed literals, processes and events to act."""
        plan = replace(self._plan, end=max(exact(until), self._time))
        run = played(self._task, plan, exact(self._tolerance))
        if run.failure:
            return timed_findings.stuck(run, run.failure)
        self._show(plan)
        return None

    def at(self, time: float) -> TimedStepper:
        """A copy that shows the state at this time, in the middle of steps too."""
        twin = self.copy()
        twin._show(self._plan, exact(time))
        return twin

    def verdict(self) -> Verdict:
        return judge(self._task, self._plan, self._tolerance)

    def copy(self) -> TimedStepper:
        return copy.copy(self)

    def _show(self, plan: Plan, time: Number | None = None) -> None:
        meant = played(self._task, plan, exact(self._tolerance))
        run = timeline_for(self._task, meant.plan, meant.tolerance)
        attempted(run, run.makespan if time is None else time)
        self._plan = plan
        self._steps = list(plan.steps)
        self._state = run.state
        self._time = run.now
        run.state.values.pop(("?duration",), None)

    def _duration(self, step: Step, time: Number) -> Number | None:
        """The one that the domain sets, or the least that it allows."""
        action = self._task.domain.durative_actions.get(step.action)
        if action is None:
            return None
        state = self.at(float(time))._state
        binding = dict(
            zip((each.name for each in action.parameters), step.args, strict=True)
        )
        for _, bound in action.duration:
            if bound.operator in ("=", ">="):
                with suppress(Undefined):
                    return round(
                        Fraction(calculate(bound.right, binding, state.value) or 0), 6
                    )
                return 0
        return None
