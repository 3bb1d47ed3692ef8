"""Settle a goal's choices (which two cubes, which order in a tower) so that the least has to move.

pyperplan's greedy search takes whichever choice it stumbles on, and its task grows with their number.
"""

from collections.abc import Collection, Iterable
from math import inf

from planproof.llm.embedded.moves import Moves
from planproof.verifier import Fact
from planproof.verifier.planning.budget import Deadline
from planproof.verifier.planning.formula import Formula, Junction, Literal, Test, conjuncts_of, leaves_of
from planproof.verifier.planning.grounding import Grounder
from planproof.verifier.semantics.state import TRUE, UNKNOWN

Arrangement = tuple[Literal, ...]

_IMPOSSIBLE = 1000
_TRIES_TO_FIND, _TRIES_TO_IMPROVE = 20_000, 1500


class Arranger:
    def __init__(self, moves: Moves, exclusive: Iterable[Collection[Fact]]) -> None:
        self.moves = moves
        self.goal = Grounder(moves.state.task, Deadline(inf), one_way=False).goal()
        self._groups: dict[Fact, set[int]] = {}
        for number, group in enumerate(exclusive):
            for fact in group:
                self._groups.setdefault(fact, set()).add(number)
        self._best: tuple[float, Arrangement | None] = (inf, None)
        self._tries_left = _TRIES_TO_FIND

    @property
    def is_numeric(self) -> bool:
        return any(isinstance(leaf, Test) for leaf in leaves_of(self.goal))

    def cheapest(self) -> Arrangement | None:
        """Literals that make the goal true, in the goal's order. None if no consistent set was found."""
        if start := self._assume(self.goal, (), ()):
            self._search(*start)
        order = {leaf: index for index, leaf in enumerate(leaves_of(self.goal))}
        return None if self._best[1] is None else tuple(sorted(self._best[1], key=order.__getitem__))

    def _search(self, chosen: Arrangement, open_choices: tuple[Junction, ...]) -> None:
        if not open_choices:
            if (cost := self._cost(chosen)) < self._best[0]:
                self._best, self._tries_left = (cost, chosen), min(self._tries_left, _TRIES_TO_IMPROVE)
            return
        options = open_choices[0].parts
        if UNKNOWN in options:
            # The goal may not be about this thing at all, so moving it would be a guess.
            options = tuple(
                o
                for o in options
                if all(isinstance(p, Literal) and self.moves.is_met(p) for p in conjuncts_of(o))
            )
        self._tries_left -= len(options)
        branches = filter(None, (self._assume(option, chosen, open_choices[1:]) for option in options))
        for cost, branch in sorted(((self._cost(b[0]), b) for b in branches), key=lambda pair: pair[0]):
            if cost < self._best[0] and self._tries_left > 0:
                self._search(*branch)

    def _assume(
        self, formula: Formula, chosen: Arrangement, later: tuple[Junction, ...]
    ) -> tuple[Arrangement, tuple[Junction, ...]] | None:
        choices = []
        for part in conjuncts_of(formula):
            if isinstance(part, Junction):
                choices.append(part)
            elif isinstance(part, Literal):
                if part not in chosen:
                    if self._conflicts(part, chosen):
                        return None
                    chosen += (part,)
            elif part != TRUE:
                return None
        return chosen, (*choices, *later)

    def _conflicts(self, literal: Literal, chosen: Arrangement) -> bool:
        if Literal(literal.fact, not literal.positive) in chosen:
            return True
        if not literal.positive:
            return False
        groups = self._groups.get(literal.fact, set())
        if any(
            other.positive and not groups.isdisjoint(self._groups.get(other.fact, ())) for other in chosen
        ):
            return True
        if self.moves.measure(literal.fact) != "rests-on":
            return False
        base_of = {c.fact[1]: c.fact[2] for c in chosen if c.positive and c.fact[0] == literal.fact[0]}
        below: str | None = literal.fact[2]
        while below is not None and below != literal.fact[1]:
            below = base_of.pop(below, None)
        return below is not None

    def _cost(self, chosen: Arrangement) -> float:
        movers = self.moves.movers(chosen)
        lacking = sum(needed - free for needed, free in self.moves.shortfalls(chosen, movers).values())
        # Room can be made by moving something else out, which is worse than any other choice.
        return len(movers) + 2 * lacking + _IMPOSSIBLE * len(self.moves.obstacles(chosen, movers))
