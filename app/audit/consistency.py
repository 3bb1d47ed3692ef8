"""Can ground formulas hold together, in a state that keeps the pack's invariants?

A SAT solver can prove that they cannot. When its budget runs out, they may.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from planproof.domains import Pack
from planproof.domains.invariants import instances, say_invariant
from planproof.verifier import Atom, Compare, Condition
from planproof.verifier.analysis import sat
from planproof.verifier.grounding.formula import Formula, Junction, Literal, Test
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import Binding, substitute
from planproof.verifier.semantics.state import TRUE, UNKNOWN

_CONFLICTS = 10_000
"""For all of one goal's questions. Counted, not timed, so that a replay agrees."""


class OpenGrounder(Grounder):
    """Leaves what is unknown as a variable, to be whichever way the goal needs."""

    def formula(
        self, condition: Condition, binding: Binding, positive: bool = True
    ) -> Formula:
        formula = super().formula(condition, binding, positive)
        if formula != UNKNOWN:
            return formula
        match substitute(condition, binding):
            case Atom() as atom:
                return Literal(atom.ground({}), positive)
            case Compare() as comparison:
                return Test(comparison, positive)
        return formula


class Inconsistency(NamedTuple):
    rules: tuple[str, ...]
    """In English, the invariants that the proof rests on."""


class Consistency:
    def __init__(self, pack: Pack, grounder: Grounder) -> None:
        self._logic = sat.Logic()
        self._junctions: dict[Junction, int] = {}
        self._conflicts_left = _CONFLICTS
        # Grounding happens here, while the grounder's deadline is still far off.
        self._instances: list[tuple[str, list[Formula], str]] = []
        for invariant, binding, conditions in instances(pack, grounder.initial):
            options = [grounder.formula(condition, {}) for condition in conditions]
            phrase = say_invariant(invariant, binding)
            self._instances.append((invariant.rule, options, phrase))

    def renew_budget(self) -> None:
        self._conflicts_left = _CONFLICTS

    def clash(self, parts: Sequence[Formula]) -> Inconsistency | None:
        """None if they can all hold, or if that is too hard to decide."""
        invariants = self._invariants
        if not self._refutes([*map(self._encode, parts), *invariants]):
            return None
        used = self._logic.unsatisfiable_core()
        rules = [phrase for literal, phrase in invariants.items() if literal in used]
        return Inconsistency(tuple(dict.fromkeys(rules)))

    def core(self, parts: Sequence[Formula]) -> list[Formula]:
        """Of parts that clash, a few that do so by themselves."""
        core = list(parts)
        for part in reversed(parts):
            fewer = [other for other in core if other is not part]
            if self.clash(fewer):
                core = fewer
        return core

    @cached_property
    def _invariants(self) -> dict[int, str]:
        """The solver's literal for each instance of an invariant, with its phrase."""
        invariants: dict[int, str] = {}
        for rule, options, phrase in self._instances:
            literal = self._encode_invariant(rule, options)
            if literal not in (sat.TRUE, sat.FALSE):
                invariants.setdefault(literal, phrase)
        # Invariants that no state of this scene keeps would refute every goal.
        while (holds := self._logic.can_hold(*invariants)) is False:
            for literal in self._logic.unsatisfiable_core():
                del invariants[literal]
        if holds is None:
            return {}
        return invariants

    def _refutes(self, literals: Sequence[int]) -> bool:
        if self._conflicts_left <= 0:
            return False
        before = self._logic.conflicts_so_far()
        holds = self._logic.can_hold(*literals, conflicts=self._conflicts_left)
        # A question without conflicts costs one, so that their number is bounded too.
        self._conflicts_left -= 1 + self._logic.conflicts_so_far() - before
        return holds is False

    def _encode_invariant(self, rule: str, options: Sequence[Formula]) -> int:
        logic = self._logic
        literals = [self._encode(option) for option in options]
        if rule == "always":
            return logic.all_of(literals)
        at_most_one = logic.at_most_one(literals)
        if rule == "at-most-one":
            return at_most_one
        return logic.all_of([at_most_one, logic.any_of(literals)])

    def _encode(self, formula: Formula) -> int:
        """The solver's literal that is true where the formula is."""
        logic = self._logic
        if isinstance(formula, Literal):
            variable = logic.variable(formula.fact)
            return variable if formula.positive else -variable
        if isinstance(formula, Test):
            # The solver knows no arithmetic, so a comparison may go either way.
            return logic.variable(formula)
        if isinstance(formula, Junction):
            if formula not in self._junctions:
                combine = logic.all_of if formula.conjunctive else logic.any_of
                self._junctions[formula] = combine(map(self._encode, formula.parts))
            return self._junctions[formula]
        if formula == UNKNOWN:
            return logic.variable(object())  # Two unknowns need not be the same one.
        return sat.TRUE if formula == TRUE else sat.FALSE
