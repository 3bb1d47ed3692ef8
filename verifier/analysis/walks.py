"""Wander through a task's states: at random, or breadth first."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice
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
    """The steps from the initial state, and the states before and after the last of them."""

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
        """By action, the steps whose preconditions hold. An action with none is left out."""

        def passes(test: Signed, binding: Binding) -> bool:
            return state.truth(test[0], binding, test[1]) == TRUE

        facts, found = Facts(state.facts), {}
        for name, pattern in self._patterns.items():
            names = [
                parameter.name
                for parameter in self.task.domain.actions[name].parameters
            ]
            matches = islice(
                pattern.matches(facts, passes, limit=pattern.tried + _MOST_ROWS),
                _MOST_STEPS,
            )
            if steps := [
                Step(name, tuple([binding[each] for each in names]))
                for binding in matches
            ]:
                found[name] = steps
        return found

    def at_random(self, random: Random, length: int) -> Iterator[Transition]:
        """An action is drawn first and then its objects, so that one with few steps is not drowned out."""
        state, steps = State(self.task), tuple[Step, ...]()
        for _ in range(length):
            if not (options := self.applicable(state)):
                return
            step, after = (
                random.choice(options[random.choice(list(options))]),
                state.copy(),
            )
            if try_step(after, step):
                steps += (step,)
                yield Transition(steps, state, after)
                state = after

    def breadth_first(self) -> Iterator[Transition]:
        """Every step from every state that can be reached, nearest first."""
        start = State(self.task)
        pending, seen = deque([(tuple[Step, ...](), start)]), {state_key(start)}
        while pending:
            steps, state = pending.popleft()
            for step in (
                step for options in self.applicable(state).values() for step in options
            ):
                if try_step(after := state.copy(), step):
                    yield Transition((*steps, step), state, after)
                    if (key := state_key(after)) not in seen:
                        seen.add(key)
                        pending.append(((*steps, step), after))


def state_key(state: State) -> object:
    values = frozenset(
        item for item in state.values.items() if item[0] != ("total-cost",)
    )
    return frozenset(state.facts), values
