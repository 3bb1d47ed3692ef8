"""Go through a task one step at a time."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from planproof.verifier.explanation import diagnosis
from planproof.verifier.explanation.unmet import plain
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.pddl.conditions import Condition, Fact
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.reader import read_plan
from planproof.verifier.reader.problem import read_condition
from planproof.verifier.semantics.state import TRUE, UNKNOWN, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import run
from planproof.verifier.validation.check import judge
from planproof.verifier.validation.verdict import Verdict


class Stepper:
    """A state that steps move forward.

    Each thread needs its own; `copy` branches a search.
    """

    def __init__(self, task: PlanningTask) -> None:
        self._task = task
        self._state = State(task)
        self._steps: list[Step] = []

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    @property
    def facts(self) -> frozenset[Fact]:
        """Those that are true. Ask `holds` for derived ones."""
        return frozenset(self._state.facts)

    @property
    def values(self) -> Mapping[Fact, float]:
        state = self._state
        return {
            fluent: plain(value)
            for fluent, value in state.values.items()
            if fluent not in state.unknown
        }

    def holds(self, condition: Condition | str | None = None) -> bool | None:
        """The truth of a condition, by default the goal. None means unknown."""
        domain, problem = self._task.domain, self._task.problem
        if isinstance(condition, str):
            condition = read_condition(condition, domain, problem.objects)
        if condition is None:
            condition = problem.goal
        truth = self._state.truth(condition, {})
        if truth == UNKNOWN:
            return None
        return truth == TRUE

    def apply(self, step: Step | str) -> Finding | None:
        """Run the step. If it cannot run, the state stays, and the finding says why."""
        written = self._read(step)
        if isinstance(written, Finding):
            return written
        [step] = written.steps
        ground = self._task.ground(step)
        index = len(self._steps)
        if ground is None:
            return diagnosis.malformed(self._task, Plan([*self._steps, step]), index)
        if run(self._state, [ground]) is not None:
            return judge(self._task, Plan([*self._steps, step])).findings[0]
        self._steps.append(step)
        return None

    def applicable(self) -> list[Step]:
        """The steps that can run now, in the domain's order and then by name."""
        from planproof.verifier.semantics.applicable import applicable_steps

        return applicable_steps(self._state)

    def after(self, step: Step | str) -> Stepper:
        """A new state, with this one left as it is. Raises `InputError` if it cannot run."""
        twin = self.copy()
        if finding := twin.apply(step):
            raise InputError(finding)
        return twin

    @property
    def key(self) -> Hashable:
        """Equal for states of one task from which the same plans go on.

        A fluent that only counts, such as `total-cost`, is no part of it. Under
        constraints the steps so far are.
        """
        state = self._state
        read = self._task.functions_read
        values = frozenset(item for item in state.values.items() if item[0][0] in read)
        past = self.steps if self._task.is_constrained else ()
        return frozenset(state.facts), values, frozenset(state.unknown), past

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Stepper)
            and self._task is other._task
            and self.key == other.key
        )

    def __hash__(self) -> int:
        """`apply` changes it, so keep in a set only states that `after` or `copy` gave."""
        return hash(self.key)

    def _read(self, step: Step | str) -> Plan | Finding:
        if not isinstance(step, str):
            return Plan([step])
        try:
            written = read_plan(step, self._task.domain, self._task.objects, "<step>")
        except InputError as error:
            return error.finding
        if len(written.steps) != 1 or written.garbled:
            message = f"this is not exactly one step: {step}"
            return Finding("garbled-step", message, len(self._steps) + 1)
        return written

    def verdict(self) -> Verdict:
        """On the steps so far as a whole plan, with its constraints and its cost."""
        return judge(self._task, Plan(self.steps))

    def copy(self) -> Stepper:
        twin = Stepper(self._task)
        twin._state = self._state.copy()
        twin._steps = list(self._steps)
        return twin
