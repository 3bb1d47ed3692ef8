"""Fitting a broken plan to its task.

This is a beam search over keeping, removing and inserting steps.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from planproof.verifier.pddl.problem import Step
from planproof.verifier.planning.repair.bridge import Bridge, bridge
from planproof.verifier.planning.space import Move, Space, World

# A step is worth two inserted ones to keep, but not three. One written twice by mistake
# is worth little.
_INSERT = 2
_REMOVE = 5
_REMOVE_REPEAT = 1
_LACK = 3
"""The guessed cost of supplying a fact that the rest of the plan takes for granted."""

_WIDEST = 24
_WORK = 3_000_000
_INSERTS_IN_A_ROW = 2
# How many of the beam's best get a search for a bridge, and the states it may expand:
# to a step that cannot run, and to the goal.
_BRIDGED, _BRIDGE_EFFORT = 3, 25
_FINISHED, _FINISH_EFFORT = 6, 1500

Entry = int | Step
"""In a repaired plan: the index of a step that is kept, or a new step."""


class PartialRepair(NamedTuple):
    """The start of a repaired plan: `previous`, then `entries`."""

    cost: int
    previous: PartialRepair | None = None
    entries: tuple[Entry, ...] = ()

    def plan(self) -> list[Entry]:
        backwards: list[Entry] = []
        draft: PartialRepair | None = self
        while draft is not None:
            backwards += reversed(draft.entries)
            draft = draft.previous
        return backwards[::-1]


Beam = dict[World, PartialRepair]


class Alignment:
    def __init__(self, space: Space, steps: Sequence[Step]) -> None:
        self._space = space
        self._moves = [space.by_step.get(step) for step in steps]
        """None for a step that is malformed or can never run."""
        self._bridges: dict[tuple[World, Step], Bridge | None] = {}
        assumed = [space.goal.needs]
        for move in reversed(self._moves):
            if move is None:
                assumed.append(assumed[-1])
            else:
                assumed.append(assumed[-1] & ~move.adds | move.needs)
        self._assumed = assumed[::-1]
        """Before each step: what the rest of the plan needs and does not supply."""

    def quick(self) -> list[PartialRepair]:
        """Mend each step where it fails."""
        return self._search(1, None)

    def thorough(self, bound: int | None) -> list[PartialRepair]:
        """Also try edits ahead of the failures.

        Only repairs that cost less than `bound`, cheapest first.
        """
        per_step = sum(1 if move.plain else 10 for move in self._space.moves)
        effort = per_step * (len(self._moves) + 1)
        return self._search(max(3, min(_WIDEST, _WORK // (effort + 1))), bound)

    def _search(self, width: int, bound: int | None) -> list[PartialRepair]:
        beam = {self._space.start: PartialRepair(0)}
        for index, move in enumerate(self._moves):
            self._space.deadline.left()
            if move is not None:
                beam = self._with_inserts(beam, index, width, bound)
                beam = self._past(beam, index, move, may_remove_any=width > 1)
                beam = self._best(beam, index + 1, width, bound)
        beam = self._with_inserts(beam, len(self._moves), width, bound)
        return self._finished(beam, bound)

    def _with_inserts(
        self, beam: Beam, index: int, width: int, bound: int | None
    ) -> Beam:
        if width == 1:
            return beam
        newest = beam
        beam = dict(beam)
        for _ in range(_INSERTS_IN_A_ROW):
            longer: Beam = {}
            for world, draft in newest.items():
                cost = draft.cost + _INSERT
                if bound is None or cost < bound:
                    for move, new in self._space.successors(world):
                        if _improves(beam, new, cost) and _improves(longer, new, cost):
                            longer[new] = PartialRepair(cost, draft, (move.step,))
            newest = self._best(longer, index, width, bound)
            beam.update(newest)
        return self._best(beam, index, len(beam), bound)

    def _past(self, beam: Beam, index: int, move: Move, may_remove_any: bool) -> Beam:
        """Each way to deal with one step.

        Only with `may_remove_any` is removing a step that can run one of them.
        """
        result: Beam = {}

        def offer(
            world: World | None,
            draft: PartialRepair,
            cost: int,
            entries: tuple[Entry, ...],
        ) -> None:
            if world is not None and _improves(result, world, draft.cost + cost):
                result[world] = PartialRepair(draft.cost + cost, draft, entries)

        for place, (world, draft) in enumerate(beam.items()):
            new = self._space.after(world, move)
            offer(new, draft, 0, (index,))
            found = None
            if new is None and place < _BRIDGED:
                found = self._bridge(world, move)
            if found:
                inserted, before = found
                entries: tuple[Entry, ...] = (*_steps(inserted), index)
                after = self._space.after(before, move)
                offer(after, draft, _INSERT * len(inserted), entries)
            if new is None or may_remove_any:
                repeats = new is None and index > 0 and self._moves[index - 1] is move
                offer(world, draft, _REMOVE_REPEAT if repeats else _REMOVE, ())
        return result

    def _bridge(self, world: World, move: Move) -> Bridge | None:
        if (world, move.step) not in self._bridges:
            self._bridges[world, move.step] = bridge(
                self._space, world, move, _BRIDGE_EFFORT
            )
        return self._bridges[world, move.step]

    def _best(self, beam: Beam, index: int, width: int, bound: int | None) -> Beam:
        assumed = self._assumed[index]
        items = [item for item in beam.items() if bound is None or item[1].cost < bound]

        def estimate(item: tuple[World, PartialRepair]) -> int:
            (facts, _), draft = item
            return draft.cost + _LACK * (assumed & ~facts).bit_count()

        return dict(nsmallest(width, items, estimate))

    def _finished(self, beam: Beam, bound: int | None) -> list[PartialRepair]:
        space = self._space
        done: list[PartialRepair] = []
        for place, (world, draft) in enumerate(beam.items()):
            if bound is not None and draft.cost >= bound:
                continue
            if place >= _FINISHED:
                effort = 0
            elif bound is None:
                effort = _FINISH_EFFORT
            else:
                # Once there is a repair, a better one is not worth a long search.
                effort = 4 * _BRIDGE_EFFORT
            if found := bridge(space, world, space.goal, effort):
                cost = draft.cost + _INSERT * len(found[0])
                if bound is None or cost < bound:
                    done.insert(0, PartialRepair(cost, draft, _steps(found[0])))
                    bound = cost
        return done


def _improves(beam: Beam, world: World, cost: int) -> bool:
    return world not in beam or cost < beam[world].cost


def _steps(moves: Iterable[Move]) -> tuple[Step, ...]:
    return tuple(move.step for move in moves)
