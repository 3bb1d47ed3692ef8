"""Settle a goal's choices so that the least has to move.

Which two cubes, which order in a tower? pyperplan's greedy search takes whichever
choice it stumbles on, and its task grows with their number. This is a bounded branch
and bound, which opens an existential one variable at a time.
"""

from collections.abc import Collection, Iterable, Iterator
from math import inf
from typing import NamedTuple

from planproof.domains.rearrangement.moves import Moves
from planproof.verifier import Condition, Exists, Fact
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.grounding.formula import (
    Formula,
    Junction,
    Literal,
    conjuncts_of,
)
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import conjuncts, substitute
from planproof.verifier.semantics.state import TRUE, UNKNOWN

Arrangement = tuple[Literal, ...]

_IMPOSSIBLE = 1000
_WORK_TO_FIND = 100_000
_WORK_TO_IMPROVE = 6000
"""In literals looked at."""


class _Partial(NamedTuple):
    """Each entry comes with the place in the goal of the part that it serves."""

    chosen: dict[Literal, int]
    choices: tuple[tuple[Junction | Exists, int], ...]


class Arranger:
    def __init__(self, moves: Moves, exclusive: Iterable[Collection[Fact]]) -> None:
        self.moves = moves
        self._grounder = Grounder(moves.state.task, Deadline(inf), one_way=False)
        self._groups: dict[Fact, set[int]] = {}
        for number, group in enumerate(exclusive):
            for fact in group:
                self._groups.setdefault(fact, set()).add(number)
        self._kept: set[Formula] = set()
        """What a constraint says must always hold."""
        for constraint in moves.problem.constraints:
            if constraint.operator == "always" and not constraint.variables:
                always = self._grounder.formula(constraint.conditions[0], {}, True)
                self._kept.update(conjuncts_of(always))
        self._best: dict[Literal, int] | None = None
        self._best_cost = inf
        self._work_left = _WORK_TO_FIND

    def cheapest(self) -> Arrangement | None:
        """Literals that make the goal true, in the goal's order.

        None if no consistent set was found.
        """
        partial: _Partial | None = _Partial({}, ())
        for place, part in enumerate(self._parts(self.moves.problem.goal)):
            partial = partial and self._assume([part], place, partial)
        if partial:
            # Assuming puts a choice first, and the goal's first choice should be made
            # first.
            self._search(_Partial(partial.chosen, partial.choices[::-1]))
        if self._best is None:
            return None
        return tuple(sorted(self._best, key=self._best.__getitem__))

    def _parts(self, condition: Condition) -> Iterator[Formula | Exists]:
        for part, sign in conjuncts(condition):
            if not sign or not isinstance(part, Exists):
                yield from conjuncts_of(self._grounder.formula(part, {}, sign))
            elif part.variables:
                yield part
            else:
                yield from self._parts(part.body)

    def _options(
        self, choice: Junction | Exists
    ) -> Iterator[Iterable[Formula | Exists]]:
        if isinstance(choice, Exists):
            first, *others = choice.variables
            for name in self.moves.state.task.members(first.types):
                yield self._parts(
                    Exists(tuple(others), substitute(choice.body, {first.name: name}))
                )
            return
        for parts in map(conjuncts_of, choice.parts):
            # Where the goal may not be about a thing at all, moving it would be a
            # guess.
            if UNKNOWN not in choice.parts or all(
                isinstance(p, Literal) and self.moves.is_met(p) for p in parts
            ):
                yield parts

    def _search(self, partial: _Partial) -> None:
        if not partial.choices:
            cost = self._cost(partial.chosen)
            if cost < self._best_cost:
                self._best = partial.chosen
                self._best_cost = cost
                self._work_left = min(self._work_left, _WORK_TO_IMPROVE)
            return
        (choice, place), *later = partial.choices
        rest = _Partial(partial.chosen, tuple(later))
        branches = []
        for option in self._options(choice):
            if branch := self._assume(option, place, rest):
                branches.append((self._cost(branch.chosen), branch))
        branches.sort(key=lambda pair: pair[0])
        for cost, branch in branches:
            if cost < self._best_cost and self._work_left > 0:
                self._search(branch)

    def _assume(
        self, parts: Iterable[Formula | Exists], place: int, partial: _Partial
    ) -> _Partial | None:
        chosen = dict(partial.chosen)
        choices = []
        for part in parts:
            self._work_left -= 1
            if isinstance(part, Junction | Exists):
                choices.append((part, place))
            elif isinstance(part, Literal) and not self._conflicts(part, chosen):
                chosen.setdefault(part, place)
            elif part != TRUE:
                return None
        return _Partial(chosen, (*choices, *partial.choices))

    def _conflicts(self, literal: Literal, chosen: Collection[Literal]) -> bool:
        opposite = Literal(literal.fact, not literal.positive)
        if opposite in chosen or opposite in self._kept:
            return True
        if literal in chosen or not literal.positive:
            return False
        groups = self._groups.get(literal.fact, set())
        facts = [fact for fact, sign in chosen if sign]
        if any(not groups.isdisjoint(self._groups.get(fact, ())) for fact in facts):
            return True
        if self.moves.measure(literal.fact) != "rests-on":
            return False
        base_of = {fact[1]: fact[2] for fact in facts if fact[0] == literal.fact[0]}
        below: str | None = literal.fact[2]
        while below is not None and below != literal.fact[1]:
            below = base_of.pop(below, None)
        return below is not None

    def _cost(self, literals: Iterable[Literal]) -> float:
        moves = self.moves
        chosen = list(literals)
        self._work_left -= len(chosen)
        movers = moves.movers(chosen)
        # What is in place and has to make way moves twice.
        twice = 0
        for literal in chosen:
            if moves.placing(literal) and moves.is_met(literal):
                twice += literal.fact[1] in movers
        # Making room means moving something else.
        lacking = sum(
            needed - free for needed, free in moves.shortfalls(chosen, movers).values()
        )
        # Other things being equal, leave what has been put away.
        tie_break = 0.01 * sum(name in moves.slot_of for name in movers)
        impossible = _IMPOSSIBLE * len(moves.obstacles(chosen, movers))
        return (
            len(movers)
            + len(moves.pushes(chosen))
            + twice
            + 2 * lacking
            + tie_break
            + impossible
        )
