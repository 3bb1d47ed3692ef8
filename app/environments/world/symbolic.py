"""A world that is nothing but a PDDL state, in which steps can be made to fail."""

from collections.abc import Callable, Sequence
from itertools import chain
from random import Random

from planproof.domains import Pack
from planproof.environments.world.readings import measured_names
from planproof.robot.disturbance import KINDS, Fault
from planproof.robot.skills.handler import SkillFailed
from planproof.verifier import Condition, Fact, InputError, Problem, Step
from planproof.verifier.analysis.walks import Walker
from planproof.verifier.finding import did_you_mean
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

_EARLY = 4
"""Each kind of disturbance is due at one of the first so many steps."""


class SymbolicWorld:
    """It shows only the measured facts. Its clock counts a second for each step."""

    name = "symbolic world (the domain's own effects; no physics)"
    simulated = True
    patience = 0.0

    def __init__(
        self,
        pack: Pack,
        problem: Problem,
        seed: int,
        disturb: Sequence[str],
        fail_rate: float,
    ) -> None:
        for kind in disturb:
            if kind not in KINDS:
                fix = did_you_mean(kind, KINDS, "disturbances")
                raise InputError.of(
                    "bad-option", f"there is no disturbance {kind!r}", fix=fix
                )
        if not 0 <= fail_rate <= 1:
            raise InputError.of(
                "bad-option",
                f"the rate of failures must be from 0 to 1, not {fail_rate}",
            )
        self._measured = measured_names(pack)
        self._fail_rate = fail_rate
        self._state = State(PlanningTask(pack.domain, problem))
        self._random = Random(seed)
        self._steps = 0
        self._due = {kind: self._random.randint(1, _EARLY) for kind in disturb}
        self.fired: list[Fault] = []
        self.listeners: list[Callable[[Fault], None]] = []

    def reaches(self, goal: Condition) -> bool:
        """The truth, for judging. The loop never asks."""
        return self._state.truth(goal, {}) == TRUE

    def clock(self) -> float:
        return float(self._steps)

    def read(self) -> dict[Fact | str, bool | float | None]:
        readings: dict[Fact | str, bool | float | None] = {}
        for fact in self._state.facts:
            if fact[0] in self._measured:
                readings[fact] = True
        for fluent, value in self._state.values.items():
            if fluent[0] in self._measured:
                readings[fluent] = float(value)
        return readings

    def do(self, step: Step) -> None:
        self._steps += 1
        after = self._state.copy()
        if not try_step(after, step):
            raise SkillFailed("refused", "its precondition does not hold")
        if self._is_due("collision", after) or self._random.random() < self._fail_rate:
            self._fire("collision", f"{step} stops with an error")
            raise SkillFailed("failed", "it stopped with an error")
        if self._is_due("slip", after):
            self._fire("slip", f"{step} reports success, and does nothing")
            return
        before = self._state
        self._state = after
        if self._is_due("tamper", after):
            self._tamper(before)

    def stop(self) -> None:
        pass

    def _is_due(self, kind: str, after: State) -> bool:
        """A short plan may end before the moment that was drawn, so its last step is
        the last chance.
        """
        return kind in self._due and (self._steps >= self._due[kind] or after.at_goal())

    def _tamper(self, before: State) -> None:
        """Someone takes a step of the domain that shows in full, and if one can, undoes
        the last.
        """
        options = []
        applicable = Walker(before.task).applicable(self._state)
        for step in chain.from_iterable(applicable.values()):
            after = self._state.copy()
            if not try_step(after, step):
                continue
            changed = after.facts ^ self._state.facts
            if changed and all(fact[0] in self._measured for fact in changed):
                undoes = after.facts == before.facts
                rank = (not undoes, self._random.random())
                options.append((rank, step, after))
        if options:
            _, step, self._state = min(options, key=lambda option: option[0])
            self._fire("tamper", f"someone does {step}")

    def _fire(self, kind: str, description: str) -> None:
        self._due.pop(kind, None)
        self.fired.append(Fault(kind, self.clock(), description))
        for listener in self.listeners:
            listener(self.fired[-1])
