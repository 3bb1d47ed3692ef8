"""Running STRIPS plans on the bits of one integer, instead of on a set of facts.

It pays where steps repeat: in a long plan, or over many plans for one task.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from operator import length_hint

from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.pddl.problem import Step

# Past this, an operation on the integer costs more than hashing a step's few facts.
_BITS = 4096
_REMEMBERED = 1000

Masks = tuple[int, int, int, int]
"""The bits that a step reads, their wanted values, those it keeps, and those it sets."""
StripsStep = tuple[Sequence[Fact], Sequence[Fact], Sequence[Fact]]


class _Unpackable(Exception):
    pass


class PackedTask(dict[Step, Masks]):
    """A bit is set where its fact differs from the initial state.

    So that state is 0, and facts get their bits only as steps name them. `ground` gives
    None for a step that is malformed or no plain STRIPS. Threads may share one.
    """

    def __init__(
        self,
        init: frozenset[Fact],
        static: frozenset[str],
        goal: Iterable[Fact],
        ground: Callable[[Step], StripsStep | None],
    ) -> None:
        self._init = init
        self._static = static
        self._ground = ground
        self._bits: dict[Fact, int] = {}
        self._changes: dict[int, frozenset[Fact]] = {}
        self._positions = count()
        self._goal = self._making(goal, True)

    def run(
        self, steps: Sequence[Step], state: int = 0
    ) -> tuple[int | None, int] | None:
        """The index of the first step that cannot run, and the state before it.

        None if a step cannot be packed.
        """
        try:
            rest = iter(list(map(self.__getitem__, steps)))
        except _Unpackable:
            return None
        for read, wanted, kept, raised in rest:
            if state & read != wanted:
                return len(steps) - length_hint(rest) - 1, state
            state = state & kept | raised
        return None, state

    def at_goal(self, state: int) -> bool:
        read, wanted = self._goal
        return state & read == wanted

    def changes(self, state: int) -> frozenset[Fact]:
        """The facts in which it differs from the initial state."""
        changes = self._changes.get(state)
        if changes is None:
            if len(self._changes) > _REMEMBERED:
                self._changes.clear()
            bits = list(self._bits.items())
            changes = frozenset(fact for fact, bit in bits if state & bit)
            self._changes[state] = changes
        return changes

    def __missing__(self, step: Step) -> Masks:
        if len(self._bits) > _BITS or (ground := self._ground(step)) is None:
            raise _Unpackable
        needs, deletes, adds = ground
        # What holds for ever needs no bit.
        open_needs = [
            f for f in needs if f[0] not in self._static or f not in self._init
        ]
        deleted, lowered = self._making(deletes, False)
        added, raised = self._making(adds, True)
        masks = (
            *self._making(open_needs, True),
            ~(deleted | added),
            lowered & ~added | raised,
        )
        self[step] = masks
        return masks

    def _making(self, facts: Iterable[Fact], truth: bool) -> tuple[int, int]:
        """The facts' bits, and their values when all have this truth."""
        mask = values = 0
        for fact in facts:
            bit = self._bits.get(fact) or self._bits.setdefault(
                fact, 1 << next(self._positions)
            )
            mask |= bit
            if (fact in self._init) != truth:
                values |= bit
        return mask, values
