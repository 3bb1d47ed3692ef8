"""Can ground formulas hold together, in a state that keeps the pack's invariants?

A small search with unit propagation. It can prove that they cannot; when its work runs out, they may.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planproof.domains import Pack
from planproof.domains.invariants import instances, say_invariant
from planproof.verifier import Atom, Compare, Condition, Fact
from planproof.verifier.grounding.formula import (
    Formula,
    Junction,
    Literal,
    Test,
    variables_of,
)
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import Binding, substitute
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN

_WORK = 300_000
"""For all of one goal's questions, in formulas looked at. Counted, not timed, so that a replay agrees."""

Known = dict[Fact, bool]


class OpenGrounder(Grounder):
    """Leaves what is unknown as a variable, which may be whichever way the goal needs."""

    def formula(
        self, condition: Condition, binding: Binding, positive: bool = True
    ) -> Formula:
        formula = super().formula(condition, binding, positive)
        match substitute(condition, binding) if formula == UNKNOWN else None:
            case Atom() as atom:
                return Literal(atom.ground({}), positive)
            case Compare() as comparison:
                return Test(comparison, positive)
        return formula


class _Count(NamedTuple):
    """At most one of the options holds and, if `needed`, at least one."""

    options: Sequence[Formula]
    needed: bool = True
    phrase: str | None = None


class Inconsistency(NamedTuple):
    rules: tuple[str, ...]
    """In English, the invariants that the proof ran into."""


class Consistency:
    def __init__(self, pack: Pack, grounder: Grounder) -> None:
        self._work = _WORK
        self._watchers: dict[Fact, list[_Count]] = defaultdict(list)
        for invariant, binding, conditions in instances(pack, grounder.initial):
            options = [grounder.formula(condition, {}) for condition in conditions]
            count = _Count(
                options,
                invariant.rule != "at-most-one",
                say_invariant(invariant, binding),
            )
            for fact in dict.fromkeys(
                fact for option in options for fact in variables_of(option)
            ):
                self._watchers[fact].append(count)

    def renew_budget(self) -> None:
        self._work = _WORK

    def clash(self, parts: Sequence[Formula]) -> Inconsistency | None:
        """None if they can all hold, or if that is too hard to decide."""
        rules: dict[str, None] = {}
        return None if self._possible(parts, {}, rules) else Inconsistency(tuple(rules))

    def core(self, parts: Sequence[Formula]) -> list[Formula]:
        """Of parts that clash, a few that do so by themselves."""
        core = list(parts)
        for part in reversed(parts):
            if self.clash(fewer := [other for other in core if other is not part]):
                core = fewer
        return core

    def _possible(
        self, parts: Sequence[Formula], known: Known, rules: dict[str, None]
    ) -> bool:
        if self._work <= 0:
            return True
        if not self._propagate([_Count([part]) for part in parts], known, rules):
            return False
        for part in parts:
            if fact := self._open_fact(part, known):
                wanted = (
                    Literal(fact.fact, sign)
                    for sign in (fact.positive, not fact.positive)
                )
                return any(
                    self._possible([*parts, choice], dict(known), rules)
                    for choice in wanted
                )
        return True

    def _open_fact(self, formula: Formula, known: Known) -> Literal | None:
        memo: dict[Junction, int] = {}
        while (
            isinstance(formula, Junction)
            and self._truth(formula, known, memo) == UNKNOWN
        ):
            undecided = (
                part
                for part in formula.parts
                if self._truth(part, known, memo) == UNKNOWN
            )
            formula = next(
                (part for part in undecided if not isinstance(part, Test)), TRUE
            )
        return (
            formula
            if isinstance(formula, Literal) and formula.fact not in known
            else None
        )

    def _propagate(
        self, demands: list[_Count], known: Known, rules: dict[str, None]
    ) -> bool:
        pending, seen = list(demands), len(known)
        while pending:
            for count in pending:
                if not self._enforce(count, known):
                    rules.update({count.phrase: None} if count.phrase else {})
                    return False
            new, seen = list(known)[seen:], len(known)
            woken = {
                id(count): count
                for fact in new
                for count in self._watchers.get(fact, ())
            }
            pending = [*demands, *woken.values()] if new else []
        return True

    def _enforce(self, count: _Count, known: Known) -> bool:
        """Adds to `known` what the count forces. False if it is broken."""
        memo: dict[Junction, int] = {}
        truths = [self._truth(option, known, memo) for option in count.options]
        undecided = [
            option
            for option, truth in zip(count.options, truths, strict=True)
            if truth == UNKNOWN
        ]
        true = truths.count(TRUE)
        if true > 1 or (count.needed and not true and not undecided):
            return False
        if true or (count.needed and len(undecided) == 1):
            forced = [
                each
                for option in undecided
                for each in self._forced(option, not true, known, memo)
            ]
            return all(known.setdefault(fact, value) == value for fact, value in forced)
        return True

    def _forced(
        self, formula: Formula, wanted: bool, known: Known, memo: dict[Junction, int]
    ) -> Iterator[tuple[Fact, bool]]:
        if isinstance(formula, Literal):
            yield formula.fact, formula.positive == wanted
        elif isinstance(formula, Junction):
            undecided = [
                part
                for part in formula.parts
                if self._truth(part, known, memo) == UNKNOWN
            ]
            for part in (
                undecided
                if formula.conjunctive == wanted or len(undecided) == 1
                else ()
            ):
                yield from self._forced(part, wanted, known, memo)

    def _truth(self, formula: Formula, known: Known, memo: dict[Junction, int]) -> int:
        self._work -= 1
        if isinstance(formula, Literal):
            value = known.get(formula.fact)
            return (
                UNKNOWN
                if value is None
                else TRUE
                if value == formula.positive
                else FALSE
            )
        if not isinstance(formula, Junction):
            return formula if isinstance(formula, int) else UNKNOWN
        if formula not in memo:
            truths = [self._truth(part, known, memo) for part in formula.parts]
            memo[formula] = min(truths) if formula.conjunctive else max(truths)
        return memo[formula]
