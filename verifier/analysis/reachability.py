"""Reachability under the delete relaxation: what could hold if no step undid anything.

What is out of reach even then is out of reach. `reachable_facts` is the one fixed
point over ground steps: the planners call it on their own bit masks, and
`RelaxedTask` brings any ground formula into that form.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from planproof.verifier.grounding.formula import Formula, Junction, Literal, Test
from planproof.verifier.grounding.grounder import GroundAction, GroundEffect, Grounder
from planproof.verifier.semantics.state import FALSE, TRUE


class MaskedOperator(Protocol):
    """A precondition and add effects, each a set of facts as a bit mask."""

    @property
    def needs(self) -> int: ...

    @property
    def adds(self) -> int: ...


def reachable_facts(facts: int, operators: Sequence[MaskedOperator]) -> int:
    """These facts, and all that the operators can add to them."""
    before = -1
    while facts != before:
        before = facts
        for operator in operators:
            if operator.needs & facts == operator.needs:
                facts |= operator.adds
    return facts


class _RelaxedOperator(NamedTuple):
    needs: int
    adds: int


class RelaxedTask:
    """The delete relaxation of a ground task, with negation, disjunction and numbers.

    A bit stands for a literal that was made true, a fluent that was updated, or a
    disjunction that has a true part. What may hold at the start needs no bit.
    """

    def __init__(self, grounder: Grounder) -> None:
        self.initial = grounder.initial
        self.achievers: dict[Literal, list[tuple[GroundAction, GroundEffect]]] = (
            defaultdict(list)
        )
        """For each literal, the effects that bring it about and can ever happen."""
        self._derived = grounder.task.domain.derived
        self._bits: dict[object, int] = {}
        self._junctions: dict[Junction, int] = {}
        self._pending: list[_RelaxedOperator] = []
        self._reached = 0

        effects = []
        for action in grounder.actions(None):
            precondition = self._needs(action.precondition)
            for effect in action.effects:
                needs = precondition | self._needs(effect.guard)
                adds = self._bit(effect.literal or effect.target)
                self._pending.append(_RelaxedOperator(needs, adds))
                effects.append((action, effect, needs))
        for action, effect, needs in effects:
            if (literal := effect.literal) and self._is_reached(needs):
                self.achievers[literal].append((action, effect))

    def is_reachable(self, formula: Formula) -> bool:
        return self._is_reached(self._needs(formula))

    def may_hold_initially(self, literal: Literal) -> bool:
        """An unknown fact may be either way."""
        opposite = FALSE if literal.positive else TRUE
        return self.initial.fact(literal.fact) != opposite

    def _is_reached(self, needs: int) -> bool:
        # Operators that come later add only bits that are new, so the earlier ones
        # need not be tried again.
        if self._pending:
            self._reached = reachable_facts(self._reached, self._pending)
            self._pending = []
        return needs & self._reached == needs

    def _needs(self, formula: Formula) -> int:
        if isinstance(formula, Literal):
            if formula.fact[0] in self._derived or self.may_hold_initially(formula):
                return 0
            return self._bit(formula)
        if isinstance(formula, Test):
            if self.initial.truth(formula.comparison, {}, formula.positive) != FALSE:
                return 0
            return self._any_of(formula, [self._bit(f) for f in formula.fluents])
        if isinstance(formula, Junction):
            if formula not in self._junctions:
                self._junctions[formula] = self._junction_needs(formula)
            return self._junctions[formula]
        if formula == FALSE:
            return self._any_of(FALSE, [])
        return 0

    def _junction_needs(self, junction: Junction) -> int:
        parts = [self._needs(part) for part in junction.parts]
        if not junction.conjunctive:
            return self._any_of(junction, parts)
        needs = 0
        for part in parts:
            needs |= part
        return needs

    def _any_of(self, formula: Formula, options: Sequence[int]) -> int:
        """The formula's own bit, which is reached as soon as one of the options is."""
        if 0 in options:
            return 0
        if formula not in self._bits:
            bit = self._bit(formula)
            self._pending += [_RelaxedOperator(needs, bit) for needs in options]
        return self._bits[formula]

    def _bit(self, key: object) -> int:
        if key not in self._bits:
            self._bits[key] = 1 << len(self._bits)
        return self._bits[key]
