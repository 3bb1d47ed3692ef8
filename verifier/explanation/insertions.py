"""The steps that could be inserted at a failure.

They are remembered for each task, since its plans tend to fail alike.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

from planproof.verifier.explanation.achievers import bound, bridges
from planproof.verifier.explanation.effort import Effort
from planproof.verifier.pddl.conditions import Condition
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

_EFFORT = 200
_SINGLE_STEPS = 12
_SEQUENCES = 4
_REMEMBERED = 500
_SMALL_STATE = 300


class Insertions:
    """Holds no reference to its task, so that it goes when the task does."""

    def __init__(self, task: PlanningTask) -> None:
        self._goal_facts, _ = task.goal_parts
        self._known: dict[object, list[tuple[Step, ...]]] = {}

    def before(
        self,
        target: Step | Condition,
        state: State,
        length: int,
        bits: int | None = None,
    ) -> list[tuple[Step, ...]]:
        """A few sequences of this length after which the target can run, or holds.

        `bits` is the state in its packed form, if it has one.
        """
        key: object = (target, length, bits)
        if bits is None:
            if len(state.facts) + len(state.values) > _SMALL_STATE or state.unknown:
                return self._search(target, state, length)
            key = (target, length, frozenset(state.facts), tuple(state.values.items()))
        found = self._known.get(key)
        if found is None:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            found = self._known[key] = self._search(target, state, length)
        return found

    def _search(
        self, target: Step | Condition, state: State, length: int
    ) -> list[tuple[Step, ...]]:
        effort = effort_for(state)
        if isinstance(target, Step):
            action = state.task.domain.actions[target.action]
            binding = bound(action, target)
            search = bridges(state, action.precondition, binding, length, effort)
        else:
            search = bridges(state, target, {}, length, effort)
        enough = _SINGLE_STEPS if length == 1 else _SEQUENCES
        found = []
        for steps, end in search:
            if len(steps) == length:
                found.append((steps, len(self._goal_facts - end.facts)))
                if len(found) == enough:
                    break
        # What brings the goal nearest is most likely what was left out.
        found.sort(key=lambda pair: pair[1])
        return [steps for steps, _ in found]


_OF_TASK: WeakKeyDictionary[PlanningTask, Insertions] = WeakKeyDictionary()


def insertions_for(task: PlanningTask) -> Insertions:
    return _OF_TASK.get(task) or _OF_TASK.setdefault(task, Insertions(task))


def effort_for(state: State) -> Effort:
    """The allowance for one search.

    A larger task has more objects to try, and took longer to read too.
    """
    return Effort(_EFFORT + 4 * len(state.task.objects) + len(state.facts) // 10)
