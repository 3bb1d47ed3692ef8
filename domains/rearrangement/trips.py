"""Tidy a plan by whole trips: a pick or a push, and the steps up to the next one.

`verifier.analysis.needless` knows no skills, and leaves the other steps in their order.
Here a whole trip may go to any place in the plan, which that search cannot do.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from planproof.domains.pack import Pack
from planproof.domains.rearrangement.moves import DISPLACING
from planproof.verifier import Problem, Step, check_plan

Trip = tuple[Step, ...]


class Trips:
    def __init__(self, pack: Pack, problem: Problem, steps: Sequence[Step]) -> None:
        self.pack = pack
        self.problem = problem
        self.trips: list[Trip] = []
        for step in steps:
            if not self.trips or pack.actions[step.action].skill in DISPLACING:
                self.trips.append(())
            self.trips[-1] += (step,)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(chain.from_iterable(self.trips))

    def _take_if_valid(self, trips: list[Trip]) -> bool:
        steps = list(chain.from_iterable(trips))
        valid = check_plan(self.pack.domain, self.problem, steps).valid
        if valid:
            self.trips = trips
        return valid

    def shorten(self) -> None:
        """Let one trip do the work of two.

        A greedy search stacks too early and has to undo it.
        """
        while any(map(self._take_if_valid, self._mergers(self.trips))):
            pass

    @staticmethod
    def _mergers(trips: list[Trip]) -> Iterator[list[Trip]]:
        for first, second in combinations(range(len(trips)), 2):
            if _item(trips[first]) == _item(trips[second]):
                others = list(trips)
                del others[second], others[first]
                for position in range(len(others) + 1):
                    yield [*others[:position], trips[second], *others[position:]]

    def follow(self, items: Sequence[str]) -> bool:
        """Deal with the items in this order, as far as the plan stays valid.

        True if that is all the way.
        """

        def rank(trip: Trip) -> int:
            if _item(trip) not in items:
                return -1
            return items.index(_item(trip))

        for end in range(1, len(self.trips)):
            for index in range(end, 0, -1):
                before, trip = self.trips[index - 1 : index + 1]
                swapped = list(self.trips)
                swapped[index - 1 : index + 1] = trip, before
                if rank(before) <= rank(trip) or not self._take_if_valid(swapped):
                    break
        ranks = [rank(trip) for trip in self.trips if rank(trip) >= 0]
        return ranks == sorted(ranks)


def _item(trip: Trip) -> str:
    return "".join(trip[0].args[:1])
