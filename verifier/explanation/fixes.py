"""Find an edit that gets a plan past its failure.

Each candidate is run; the one that gets furthest wins.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

from planproof.verifier.explanation.achievers import achievers
from planproof.verifier.explanation.edit import Edit
from planproof.verifier.explanation.effort import Effort, weight
from planproof.verifier.explanation.insertions import effort_for, insertions_for
from planproof.verifier.explanation.unmet import Miss, misses
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import GroundStep
from planproof.verifier.semantics.transition import run

_WINDOW = 50
"""How many steps after the failure an edit is tried on."""
_APPENDED = 3
_CHOICES = 4
_TRIAL_EFFORT = 5000
_GOALS_COUNTED = 100
_REPLAYED = 1000

_TrialRun = tuple[int, State | None]
"""How many steps ran, and the state if the plan ended there short of its goal."""


class Fix(NamedTuple):
    """`reaches_goal`: the edited plan was run to its end, and the goal held."""

    edit: Edit
    reaches_goal: bool


class Impasse(NamedTuple):
    """The `state` before position `at` in `order`, whose step cannot run.

    `culprit` is a step's index. `bits` is the state in its packed form, if it has one.
    """

    state: State
    steps: Sequence[Step]
    ground: Sequence[GroundStep]
    order: Sequence[int]
    at: int
    culprit: int | None
    bits: int | None = None


def fix_step(stuck: Impasse) -> Fix | None:
    trials = _Trials(stuck)
    # A quantifier that explodes in a state which the plan never reaches must not change
    # the verdict.
    with suppress(InputError):
        for attempt in _ATTEMPTS:
            if attempt(trials) or trials.effort.left < 0:
                break
    return trials.best


def fix_goal(state: State, first: Miss) -> Fix | None:
    """Further steps that meet the first unmet goal, and leave fewer unmet."""
    best = None
    fewest = _unmet(state)
    insertions = insertions_for(state.task)
    with suppress(InputError):
        for length in range(1, _APPENDED + 1):
            for steps in insertions.before(first.literal, state, length):
                end = state.copy()
                run(end, filter(None, state.task.ground_all(steps)))
                left = _unmet(end)
                if left < fewest:
                    best = Fix(Edit("missing-step", insert=steps), left == 0)
                    fewest = left
            if best:
                break
    return best


def _unmet(state: State) -> int:
    unmet = misses(state, state.task.problem.goal, {})
    return len(list(islice(unmet, _GOALS_COUNTED)))


class _Trials:
    """Each method tries one kind of edit, and says whether the search can stop."""

    def __init__(self, stuck: Impasse) -> None:
        self.stuck = stuck
        self.index = stuck.order[stuck.at]
        self.step = stuck.steps[self.index]
        self.later = list(stuck.order[stuck.at + 1 : stuck.at + 1 + _WINDOW])
        self.to_the_end = stuck.at + 1 + len(self.later) == len(stuck.order)
        self.effort = Effort(_TRIAL_EFFORT + len(stuck.state.facts) // 10)
        self.best: Fix | None = None
        self._insertions = insertions_for(stuck.state.task)
        self._fewest_left = len(self.later) + 2
        self._best_end = stuck.state
        self._missing = set(stuck.ground[self.index][0]) - stuck.state.facts

    def repeated(self) -> bool:
        _, steps, _, order, at, _, _ = self.stuck
        if at == 0 or steps[order[at - 1]] != self.step:
            return False
        return self._try(Edit("repeated-step", self.index), self.later)

    def moved_up(self) -> bool:
        can_run = self.stuck.state.facts.issuperset
        ground = self.stuck.ground
        ready = [index for index in self.later if can_run(ground[index][0])]
        for helper in self._helpers(ready):
            edit = Edit("wrong-order", helper, (self.stuck.steps[helper],), self.index)
            rest = [index for index in self.later if index != helper]
            if self._try(edit, [helper, self.index, *rest], at_least=3):
                return True
        return False

    def moved_down(self) -> bool:
        for helper in self._helpers(self.later):
            cut = self.later.index(helper) + 1
            if cut < len(self.later):
                before = self.later[cut]
            elif self.to_the_end:
                before = None
            else:
                continue
            edit = Edit("wrong-order", self.index, (self.step,), before)
            rest = [*self.later[:cut], self.index, *self.later[cut:]]
            if self._try(edit, rest, at_least=cut + 1):
                return True
        return False

    def inserted(self, length: int = 1) -> bool:
        state, bits = self.stuck.state, self.stuck.bits
        for steps in self._insertions.before(self.step, state, length, bits):
            edit = Edit("missing-step", None, steps, self.index)
            if self._try(edit, [self.index, *self.later], steps, at_least=1):
                return True
        return False

    def bridged(self) -> bool:
        """Two missing steps cost most to find, so they are the last resort."""
        return self.best is None and self.inserted(2)

    def swapped(self) -> bool:
        """The same arguments in another order."""
        for i, j in islice(combinations(range(len(self.step.args)), 2), 10):
            args = list(self.step.args)
            args[i], args[j] = args[j], args[i]
            step = Step(self.step.action, tuple(args))
            edit = Edit(
                "wrong-arguments", self.index, (step,), self.index, swapped=True
            )
            if step != self.step and self._try(edit, self.later, (step,), at_least=1):
                return True
        return False

    def substituted(self) -> bool:
        """Another step that has one of the same effects."""
        state = self.stuck.state
        action, args = self.step
        _, _, adds, _ = self.stuck.ground[self.index]
        wanted = [fact for fact in adds if fact not in state.facts]
        effort = effort_for(state)
        others: dict[Step, None] = {}
        for fact in wanted[:2]:
            for _, step in achievers(state, fact, True, 0, effort):
                others[step] = None
        nearest = sorted(others, key=lambda other: len(set(other.args) ^ set(args)))
        for step in nearest[:_CHOICES]:
            if step.action == action:
                edit = Edit("wrong-arguments", self.index, (step,), self.index)
            else:
                edit = Edit("wrong-action", self.index, (step,), self.index)
            if self._try(edit, self.later, (step,), at_least=1):
                return True
        return False

    def replaced(self) -> bool:
        return self.swapped() or self.substituted()

    def removed(self) -> bool:
        edit = Edit("needless-step", self.index)
        return self._try(edit, self.later, at_least=_WINDOW + 1)

    def earlier(self) -> bool:
        """Move the step before the one that spoiled it, or remove that one."""
        state, _, ground, order, at, culprit, _ = self.stuck
        if (
            culprit is None
            or at > _REPLAYED
            or culprit not in order[max(0, at - _WINDOW) : at]
        ):
            return False
        position = order.index(culprit)
        then = State(state.task)
        run(then, [ground[index] for index in order[:position]])
        between = list(order[position + 1 : at])
        edit = Edit("wrong-order", self.index, (self.step,), culprit)
        rest = [self.index, culprit, *between, *self.later]
        if self._try(edit, rest, at_least=len(between) + 3, start=then):
            return True
        edit = Edit("needless-step", culprit)
        rest = [*between, self.index, *self.later]
        return self._try(edit, rest, at_least=2 * _WINDOW + 1, start=then)

    def _helpers(self, later: Sequence[int]) -> Iterator[int]:
        """Later steps that add a missing fact; if none is missing, the next ones."""
        return islice(filter(self._may_help, later), _CHOICES)

    def _may_help(self, index: int) -> bool:
        _, _, adds, rest = self.stuck.ground[index]
        if rest or not self._missing:
            return True
        return not self._missing.isdisjoint(adds)

    def _try(
        self,
        edit: Edit,
        rest: Sequence[int],
        new: Sequence[Step] = (),
        at_least: int = 0,
        start: State | None = None,
    ) -> bool:
        """Run `new` and then the steps in `rest`.

        The edit counts if it works, or `at_least` of these run.
        """
        if self.effort.left < 0:
            return False
        outcome = None
        if start is None:
            outcome = self._run_packed(rest, new)
        outcome = outcome or self._run(rest, new, start or self.stuck.state)
        if outcome is None:
            return False
        ran, state = outcome
        left = len(new) + len(rest) - ran
        if state is None and not left:
            self.best = Fix(edit, self.to_the_end)
            return True
        if ran - len(new) < at_least:
            return False
        if left < self._fewest_left or (
            state and _unmet(state) < _unmet(self._best_end)
        ):
            self.best = Fix(edit, False)
            self._fewest_left = left
            self._best_end = state or self._best_end
        return False

    def _run(
        self, rest: Sequence[int], new: Sequence[Step], start: State
    ) -> _TrialRun | None:
        """None if the first step is malformed or lacks a fact."""
        ground = list(filter(None, start.task.ground_all(new)))
        if len(ground) < len(new):
            return None
        ground += map(self.stuck.ground.__getitem__, rest)
        if ground and not start.facts.issuperset(ground[0][0]):
            return None
        state = self.effort.copy(start)
        stop = run(state, ground)
        ran = len(ground) if stop is None else stop
        if ground:
            self.effort.spend(ran * weight(state.task, ground[0]))
        if stop is None and self.to_the_end and not state.at_goal():
            return ran, state
        return ran, None

    def _run_packed(self, rest: Sequence[int], new: Sequence[Step]) -> _TrialRun | None:
        """None if that cannot tell."""
        state, steps, _, _, _, _, bits = self.stuck
        if bits is None or (packed := state.task.packed_for(0)) is None:
            return None
        outcome = packed.run([*new, *map(steps.__getitem__, rest)], bits)
        if outcome is None or outcome[0] == 0:
            return None
        stop, end = outcome
        if stop is not None:
            return stop, None
        if self.to_the_end and not packed.at_goal(end):
            return None
        return len(new) + len(rest), None


# Among edits that get equally far, the first wins.
_ATTEMPTS: list[Callable[[_Trials], bool]] = [
    _Trials.repeated,
    _Trials.moved_up,
    _Trials.inserted,
    _Trials.replaced,
    _Trials.earlier,
    _Trials.removed,
    _Trials.moved_down,
    _Trials.bridged,
]
