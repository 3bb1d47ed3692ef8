"""Three quick proofs that no plan reaches a goal. Where none applies, the goal gets the benefit of doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from planproof.audit.consistency import Consistency
from planproof.verifier import Fact
from planproof.verifier.grounding.formula import (
    Formula,
    Junction,
    Literal,
    Test,
    conjuncts_of,
    leaves_of,
)
from planproof.verifier.grounding.grounder import GroundAction, GroundEffect, Grounder
from planproof.verifier.semantics.state import FALSE, TRUE


class Reachability:
    """What could be made true if no step ever undid anything."""

    def __init__(self, grounder: Grounder) -> None:
        self._initial, self._derived = grounder.initial, grounder.task.domain.derived
        self._made: set[Literal] = set()
        self._updated: set[Fact] = set()
        self._achievers: dict[Literal, list[tuple[GroundAction, GroundEffect]]] = (
            defaultdict(list)
        )
        waiting, progress = (
            [(action, action.effects) for action in grounder.actions(None)],
            True,
        )
        while progress:
            progress, later = False, []
            for action, effects in waiting:
                left = (
                    self._fire(action, effects)
                    if self.possible(action.precondition)
                    else effects
                )
                progress |= len(left) < len(effects)
                later += [(action, left)] if left else []
            waiting = later

    def possible(
        self, formula: Formula, memo: dict[Junction, bool] | None = None
    ) -> bool:
        if isinstance(formula, Literal):
            return (
                formula in self._made
                or formula.fact[0] in self._derived
                or self._may_hold(formula)
            )
        if isinstance(formula, Test):
            now = self._initial.truth(formula.comparison, {}, formula.positive)
            return now != FALSE or not self._updated.isdisjoint(formula.fluents)
        if not isinstance(formula, Junction):
            return formula != FALSE
        memo = {} if memo is None else memo
        if formula not in memo:
            parts = (self.possible(part, memo) for part in formula.parts)
            memo[formula] = all(parts) if formula.conjunctive else any(parts)
        return memo[formula]

    def deadlock(self, goal: Formula, consistency: Consistency) -> list[Literal]:
        """Parts of the goal of which none can be the last to come true, as in a ring of stacked blocks."""
        parts = [
            p
            for p in conjuncts_of(goal)
            if isinstance(p, Literal) and p.fact[0] not in self._derived
        ]
        while not all(map(self._may_hold, parts)):
            last = next(
                (part for part in parts if self._can_be_last(part, parts, consistency)),
                None,
            )
            if last is None:
                return parts
            parts.remove(last)
        return []

    def scarce(self, goal: Formula) -> list[Fact]:
        """Counters that more of the goal's facts could draw on than their value covers."""
        wanted = {
            leaf
            for leaf in leaves_of(goal)
            if isinstance(leaf, Literal) and not self._may_hold(leaf)
        }
        draws = Counter(
            fluent for literal in wanted for fluent in set(self._used_up(literal))
        )
        return sorted(
            fluent
            for fluent, count in draws.items()
            if count > self._initial.values.get(fluent, 0)
        )

    def _used_up(self, literal: Literal) -> Iterator[Fact]:
        for action, _ in self._achievers[literal]:
            yield from (
                effect.target
                for effect in action.effects
                if effect.operator == "decrease"
            )

    def _can_be_last(
        self, part: Literal, parts: Sequence[Literal], consistency: Consistency
    ) -> bool:
        """Before its step, the precondition holds, with all the parts that the step does not bring about."""
        for action, effect in self._achievers[part]:
            made = set(map(_outcome, action.effects))
            before = [*conjuncts_of(action.precondition), *conjuncts_of(effect.guard)]
            if not consistency.clash(
                [*before, *(other for other in parts if other not in made)]
            ):
                return True
        return False

    def _fire(
        self, action: GroundAction, effects: list[GroundEffect]
    ) -> list[GroundEffect]:
        """Returns the effects whose condition cannot hold yet."""
        left = []
        for effect in effects:
            if not self.possible(effect.guard):
                left.append(effect)
            elif literal := _outcome(effect):
                self._made.add(literal)
                self._achievers[literal].append((action, effect))
            else:
                self._updated.add(effect.target)
        return left

    def _may_hold(self, literal: Literal) -> bool:
        return self._initial.fact(literal.fact) != (FALSE if literal.positive else TRUE)


def _outcome(effect: GroundEffect) -> Literal | None:
    return (
        Literal(effect.target, effect.operator == "add")
        if effect.operator in ("add", "delete")
        else None
    )
