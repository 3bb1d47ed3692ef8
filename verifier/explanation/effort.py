"""An allowance for a search that may give up.

Work is counted, not timed, so that results repeat.
"""

from __future__ import annotations

from planproof.verifier.pddl.effects import ForEach
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import GroundStep, PlanningTask


class Effort:
    """The unit is one plain step run, or one object tried."""

    def __init__(self, left: int) -> None:
        self.left = left

    def spend(self, amount: int) -> bool:
        self.left -= amount
        return self.left >= 0

    def copy(self, state: State) -> State:
        self.left -= 5 + (len(state.facts) + len(state.values)) // 50
        return state.copy()


def weight(task: PlanningTask, step: GroundStep) -> int:
    """Roughly what the step costs to run."""
    if (rest := step[3]) is None:
        return 1
    _, _, effects = rest
    total = 8
    for effect in effects:
        if isinstance(effect, ForEach):
            total += task.combinations(effect.variables)
        else:
            total += 1
    return total
