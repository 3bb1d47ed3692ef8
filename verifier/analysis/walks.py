"""Wander through a task's states: at random, or breadth first."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import Atom, Binding, Signed, conjuncts
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

if TYPE_CHECKING:
    from random import Random

_MOST_STEPS = 500
"""Of one action in one state."""
_MOST_ROWS = 200_000


class Transition(NamedTuple):
    """The steps from the initial state, and the states before and after the last."""

    steps: tuple[Step, ...]
    before: State
    after: State


class Walker:
    """Durative actions are left out. The same seed gives the same walk."""

    def __init__(self, task: PlanningTask) -> None:
        self.task = task
        self._patterns = {}
        for name, action in task.domain.actions.items():
            atoms: list[Atom] = []
            tests: list[Signed] = []
            for part, positive in conjuncts(action.precondition):
                if (
                    positive
                    and isinstance(part, Atom)
                    and part.predicate not in task.domain.derived
                ):
                    atoms.append(part)
                else:
                    tests.append((part, positive))
            self._patterns[name] = Pattern(task, action.parameters, atoms, tests)

    def applicable(self, state: State) -> dict[str, list[Step]]:
        """By action, the steps whose preconditions hold. One with none is left out."""

        def passes(test: Signed, binding: Binding) -> bool:
            return state.truth(test[0], binding, test[1]) == TRUE

        facts = Facts(state.facts)
        found = {}
        for name, pattern in self._patterns.items():
            parameters = self.task.domain.actions[name].parameters
            matches = pattern.matches(facts, passes, limit=pattern.tried + _MOST_ROWS)
            steps = []
            for binding in islice(matches, _MOST_STEPS):
                args = [binding[parameter.name] for parameter in parameters]
                steps.append(Step(name, tuple(args)))
            if steps:
                found[name] = steps
        return found

    def at_random(self, random: Random, length: int) -> Iterator[Transition]:
        """An action is drawn first, and then its objects.

        That way one with few steps is not drowned out.
        """
        state = State(self.task)
        steps: tuple[Step, ...] = ()
        for _ in range(length):
            if not (options := self.applicable(state)):
                return
            action = random.choice(list(options))
            step = random.choice(options[action])
            after = state.copy()
            if try_step(after, step):
                steps += (step,)
                yield Transition(steps, state, after)
                state = after

    def breadth_first(self) -> Iterator[Transition]:
        """Every step from every state that can be reached, nearest first."""
        start = State(self.task)
        pending: deque[tuple[tuple[Step, ...], State]] = deque([((), start)])
        seen = {state_key(start)}
        while pending:
            steps, state = pending.popleft()
            for step in chain.from_iterable(self.applicable(state).values()):
                after = state.copy()
                if try_step(after, step):
                    yield Transition((*steps, step), state, after)
                    if (key := state_key(after)) not in seen:
                        seen.add(key)
                        pending.append(((*steps, step), after))


def state_key(state: State) -> object:
    values = frozenset(
        item for item in state.values.items() if item[0] != ("total-cost",)
    )
    return frozenset(state.facts), values
