"""Go through a task in time, one step after another."""

from __future__ import annotations

import copy
import math
from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

from planproof.verifier.analysis.action_parts import moments
from planproof.verifier.explanation import timed_findings
from planproof.verifier.explanation.unmet import plain
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import And
from planproof.verifier.pddl.domain import Action
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.applicable import bindings_where
from planproof.verifier.semantics.arithmetic import Undefined, calculate, exact
from planproof.verifier.semantics.events import GAP, printable_duration
from planproof.verifier.semantics.matching import Facts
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
        [rounding] = written.rounding or [0]
        if duration is None and (limit := self._duration(step, time)) is not None:
            duration, rounding = printable_duration(limit)
        old = self._plan
        plan = Plan(
            [*old.steps, step],
            times=[*old.times, time],
            durations=[*old.durations, duration],
            rounding=[*old.rounding, rounding],
            end=old.end,
        )
        if finding := malformed_in_time(self._task, plan):
            return finding
        return self._tried(plan, given)

    def _tried(self, plan: Plan, start: Number | None) -> Finding | None:
        """Take the plan unless it fails; with a `start`, unless it has failed by then."""
        try:
            run = played(self._task, plan, exact(self._tolerance))
        except InputError as error:
            return error.finding
        if run.failure and (start is None or run.failure.time <= start + run.tolerance):
            return timed_findings.stuck(run, run.failure)
        self._show(plan)
        return None

    def applicable(self) -> list[Step]:
        """The steps that `apply` would take without a time."""
        facts = Facts(self._state.facts)
        steps = []
        for name, action in self._task.domain.all_actions.items():
            opening = Action(name, action.parameters, moments(action)[0].condition, ())
            state = self._state.copy()
            if "?duration" in str(opening.precondition):
                opening = Action(name, action.parameters, And(), ())
            rows = sorted(
                tuple(binding[each.name] for each in action.parameters)
                for binding in bindings_where(state, facts, opening)
            )
            steps += [
                Step(name, args)
                for args in rows
                if self.copy().apply(Step(name, args)) is None
            ]
        return steps

    @property
    def key(self) -> Hashable:
        """With the time, and every fluent."""
        return super().key, frozenset(self._state.values.items()), self._time

    def wait(self, until: float) -> Finding | None:
        """Let time pass, for timed literals, processes and events to act."""
        return self._tried(replace(self._plan, end=max(exact(until), self._time)), None)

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
        """The one that the domain sets, or the least that it allows, or the most."""
        action = self._task.domain.durative_actions.get(step.action)
        if action is None or not action.duration or not self._task.fits(step):
            return None
        state = self.at(float(time))._state
        binding = dict(
            zip((each.name for each in action.parameters), step.args, strict=True)
        )
        bound = min(
            (each for _, each in action.duration), key=lambda each: "<" in each.operator
        )
        with suppress(Undefined):
            limit = calculate(bound.right, binding, state.value) or 0
            return limit + {"<": -GAP, ">": GAP}.get(bound.operator, 0)
        return 0
