"""PDDL3's operators over the states of a plan, the initial one included."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier import limits
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.conditions import Binding, Condition, Parameter
from planproof.verifier.pddl.constraints import Constraint
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.footprint import Place, Watchers
from planproof.verifier.semantics.state import FALSE, TRUE, State

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_TRIGGERED = ("at-most-once", "sometime-after", "sometime-before", "always-within")


class History:
    """When one ground condition changed.

    An unknown trigger counts as true, anything else as false.
    """

    def __init__(self, condition: Condition, binding: Binding, trigger: bool) -> None:
        self.condition = condition
        self.binding = binding
        self._trigger = trigger
        self._flips: list[int] = []

    def observe(self, state: State, index: int) -> None:
        truth = state.truth(self.condition, self.binding)
        holds = truth == TRUE or (self._trigger and truth != FALSE)
        held = len(self._flips) % 2 == 1
        if holds != held:
            self._flips.append(index)

    def truths(self, length: int) -> bytes:
        """A 1 or a 0 for each state."""
        runs = []
        start = 0
        for number, end in enumerate([*self._flips, length]):
            runs.append(bytes([number % 2]) * (end - start))
            start = end
        return b"".join(runs)


class GroundConstraint(NamedTuple):
    constraint: Constraint
    binding: Binding
    histories: list[History]


class Monitor:
    """Follows every constraint of a task. `times` has one entry a state."""

    def __init__(self, state: State) -> None:
        domain = state.task.domain
        problem = state.task.problem
        self._state = state
        self._watchers = Watchers[History](state.task)
        self._count = 0
        self.times: list[Number] = [0]
        self._hard = self._instances(domain.constraints + problem.constraints, {})
        self._soft: list[tuple[str | None, list[GroundConstraint]]] = []
        for preference in domain.preferences + problem.preferences:
            for binding in self._bindings(preference.variables, {}):
                parts = self._instances(preference.body.parts, binding)
                self._soft.append((preference.name, parts))

    def observe(self, time: Number, changed: Iterable[Place]) -> None:
        for history in self._watchers.of(changed):
            history.observe(self._state, len(self.times))
        self.times.append(time)

    def broken(self) -> Iterator[tuple[GroundConstraint, int]]:
        """Each hard constraint that fails, and the state that shows it."""
        for instance in self._hard:
            if (at := self._breach(instance)) is not None:
                yield instance, at

    def violations(self) -> Counter[str | None]:
        counts: Counter[str | None] = Counter()
        for name, parts in self._soft:
            if any(self._breach(part) is not None for part in parts):
                counts[name] += 1
        return counts

    def _breach(self, instance: GroundConstraint) -> int | None:
        truths = [history.truths(len(self.times)) for history in instance.histories]
        return breach(instance.constraint, self.times, truths[0], truths[-1])

    def _instances(
        self, constraints: Iterable[Constraint], outer: Binding
    ) -> list[GroundConstraint]:
        found = []
        for constraint in constraints:
            for binding in self._bindings(constraint.variables, outer):
                histories = []
                for position, condition in enumerate(constraint.conditions):
                    trigger = position == 0 and constraint.operator in _TRIGGERED
                    history = History(condition, binding, trigger)
                    history.observe(self._state, 0)
                    self._watchers.add(history, condition, binding)
                    histories.append(history)
                found.append(GroundConstraint(constraint, binding, histories))
        return found

    def _bindings(
        self, variables: Sequence[Parameter], outer: Binding
    ) -> Iterable[Binding]:
        if not variables:
            return [outer]
        self._count += self._state.task.combinations(variables)
        if self._count > limits.CONSTRAINTS:
            message = (
                f"constraints range over more than {limits.CONSTRAINTS:,} "
                "combinations of objects"
            )
            fix = "give their variables narrower types"
            raise InputError.of("too-much-work", message, fix=fix)
        return self._state.bindings(variables, outer)


def breach(
    constraint: Constraint, times: Sequence[Number], first: bytes, second: bytes
) -> int | None:
    """The state that shows the constraint to fail.

    `first` and `second` say in which states its first and last conditions hold.
    """
    bounds = [exact(time) for time in constraint.times]
    last = len(times) - 1
    match constraint.operator:
        case "at end":
            at = first.find(0, last)
        case "always":
            at = first.find(0)
        case "sometime":
            if 1 in first:
                return None
            at = last
        case "within":
            due = bisect_right(times, bounds[0])
            if 1 in first[:due]:
                return None
            at = max(due - 1, 0)
        case "at-most-once":
            ended = first.find(b"\1\0")
            if ended < 0:
                return None
            at = first.find(1, ended + 1)
        case "sometime-after":
            at = first.find(1, second.rfind(1) + 1)
        case "sometime-before":
            at = first.find(1)
            if at >= 0 and 1 in second[:at]:
                return None
        case "always-within":
            at = _unanswered(times, first, second, bounds[0])
        case _:
            # The state that is current when the period opens counts, even if the plan
            # is over by then.
            opening = max(bisect_right(times, bounds[0]) - 1, 0)
            closing = last + 1
            if constraint.operator == "hold-during":
                closing = bisect_left(times, bounds[1])
            at = first.find(0, opening, max(opening + 1, closing))
    if at < 0:
        return None
    return at


def _unanswered(
    times: Sequence[Number], trigger: bytes, answer: bytes, delay: Number
) -> int:
    at = trigger.find(1)
    while at >= 0:
        answered = answer.find(1, at)
        if answered < 0 or times[answered] - times[at] > delay:
            break
        at = trigger.find(1, answered + 1)
    return at
