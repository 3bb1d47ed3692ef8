"""Whether two goals hold in the same reachable states, under some renaming.

Two conjunctions do just if they imply the same literals. So each is completed with what
it implies, and the completions are compared as structures: the renamings, of which there
may be very many, are never tried one by one. Other goals are tried so.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product, zip_longest

from planproof.verifier.difference.isomorphism import isomorphisms, refinements
from planproof.verifier.difference.likeness import likeness
from planproof.verifier.difference.structure import (
    Link,
    Renaming,
    Structure,
    fact_link,
    goal_links,
    renamed,
)
from planproof.verifier.difference.witnesses import Reachable, Witness
from planproof.verifier.grounding.budget import GaveUp
from planproof.verifier.grounding.formula import Literal, conjuncts_of
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.pddl.conditions import (
    And,
    Compare,
    Condition,
    Not,
    conjuncts,
    fluents_in,
    leaves,
    substitute,
)
from planproof.verifier.semantics.state import TRUE


def literals_of(goal: Condition, states: Reachable) -> list[Literal] | None:
    """The goal as a conjunction of ground literals, if it is one."""
    if states.task.is_temporal:
        return None
    formula = Grounder(states.task, states.deadline, one_way=False).formula(goal, {})
    parts = [part for part in conjuncts_of(formula) if part != TRUE]
    literals = [part for part in parts if isinstance(part, Literal)]
    return literals if len(literals) == len(parts) else None


def _opposite(literal: Literal) -> Literal:
    return Literal(literal.fact, not literal.positive)


def state_in_only(
    first: Condition, second: Condition, states: Reachable
) -> Witness | None:
    """One that meets the first goal and not the second. Raises `GaveUp`."""
    for witness in states.known:
        if witness.meets(first) and not witness.meets(second):
            return witness
    ours, theirs = literals_of(first, states), literals_of(second, states)
    if ours is not None and theirs is not None:
        for literal in theirs:
            if literal not in ours and (
                found := states.state_with([*ours, _opposite(literal)])
            ):
                return found
        return None
    # No planner need prove that a part which both have cannot be true and false.
    own = set(conjuncts(first))
    others = [
        part if positive else Not(part)
        for part, positive in conjuncts(second)
        if (part, positive) not in own
    ]
    if not others:
        return None
    lacking = others[0] if len(others) == 1 else And(tuple(others))
    found = states.state_where(And((first, Not(lacking))))
    if found is None and _reads_unset_fluent(second, states):
        raise GaveUp("a goal compares a fluent that may have no value")
    return found


def _reads_unset_fluent(goal: Condition, states: Reachable) -> bool:
    """Then neither a comparison nor its negation holds, and a search for one misleads."""
    task = states.task
    for leaf, _ in leaves(goal):
        for fluent in (
            fluents_in(leaf.left, leaf.right) if isinstance(leaf, Compare) else ()
        ):
            parameters = task.domain.functions[fluent.function].parameters
            choices = [
                task.members(each.types) if arg[0] == "?" else [arg]
                for arg, each in zip(fluent.args, parameters, strict=True)
            ]
            if any(
                (fluent.function, *args) not in task.values
                for args in product(*choices)
            ):
                return True
    return False


class GoalPair:
    """`first` is one renaming that makes the candidate's start the reference's."""

    def __init__(
        self,
        states: Reachable,
        starts: Sequence[Structure],
        goals: Sequence[Condition],
        first: Renaming,
    ) -> None:
        """`starts` and `goals` are the candidate's, and then the reference's."""
        self._states = states
        self._starts = starts
        self._goals = goals
        self._first = first

    def renaming(self) -> Renaming | None:
        """One that makes the problems equivalent, or None as a proof. Raises `GaveUp`."""
        candidate = literals_of(substitute(self._goals[0], self._first), self._states)
        reference = literals_of(self._goals[1], self._states)
        if candidate is None or reference is None:
            return self._one_by_one()
        kinds = self._kinds([*candidate, *reference])
        completions = [
            _Completion(goal, kinds, self._states) for goal in (candidate, reference)
        ]
        if (renaming := self._matching(completions)) is not None:
            return renaming
        for _ in zip_longest(*[each.settle() for each in completions]):
            if _differ_in_number(completions, kinds):
                return None
        return self._matching(completions)

    def _kinds(self, literals: Sequence[Literal]) -> list[list[Literal]]:
        """All that a renaming could turn these literals into, kind by kind."""
        reference = self._starts[1]
        *_, [colours] = [{}], *refinements([reference])
        alike = defaultdict(list)
        for name, colour in colours.items():
            alike[colour].append(name)
        kinds = {}
        for (predicate, *args), positive in literals:
            choices = tuple(
                tuple(alike[colours[arg]]) if arg in colours else (arg,) for arg in args
            )
            if (predicate, choices, positive) not in kinds:
                facts = [(predicate, *row) for row in product(*choices)]
                kinds[predicate, choices, positive] = [
                    Literal(fact, positive) for fact in facts
                ]
        return list(kinds.values())

    def _matching(self, completions: Sequence[_Completion]) -> Renaming | None:
        back = {theirs: ours for ours, theirs in self._first.items()}
        ours, theirs = (each.links(back) for each in completions)
        source = self._starts[0].plus(renamed(link, back) for link in ours)
        found = isomorphisms(
            source, self._starts[1].plus(theirs), likeness, self._states.deadline
        )
        return next(found, None)

    def _one_by_one(self) -> Renaming | None:
        states = self._states
        tried = set()
        for renaming in isomorphisms(
            self._starts[0], self._starts[1], likeness, states.deadline
        ):
            ours, theirs = substitute(self._goals[0], renaming), self._goals[1]
            if (text := frozenset(goal_links(ours, ()))) in tried:
                continue
            tried.add(text)
            if any(each.meets(ours) != each.meets(theirs) for each in states.known):
                continue
            if not state_in_only(ours, theirs, states) and not state_in_only(
                theirs, ours, states
            ):
                return renaming
        return None


def _differ_in_number(
    completions: Sequence[_Completion], kinds: Sequence[Sequence[Literal]]
) -> bool:
    for first, second in (completions, completions[::-1]):
        for kind in kinds:
            if len(first.implied.intersection(kind)) > len(
                second.possible.intersection(kind)
            ):
                return True
    return False


class _Completion:
    """The literals of some kinds that a goal is known to imply, and that it still may."""

    def __init__(
        self, goal: list[Literal], kinds: Sequence[Sequence[Literal]], states: Reachable
    ) -> None:
        self._goal = goal
        self._states = states
        self.possible = {literal for kind in kinds for literal in kind}
        self.implied = set(goal)
        if states.is_ruled_out(goal):
            self.implied = set(self.possible)
        else:
            self.implied |= states.forced(goal, self.possible - self.implied)

    def links(self, names: Mapping[str, str]) -> list[Link]:
        return [
            fact_link(f"goal-{positive}", fact, names)
            for fact, positive in self.implied
        ]

    def settle(self) -> Iterator[None]:
        """Search until the two sets are one, with a pause after each search."""
        if self._states.state_with(self._goal) is None:
            self.implied = set(self.possible)
        while True:
            for witness in self._states.known:
                if all(map(witness.has, self._goal)):
                    self.possible = set(filter(witness.has, self.possible))
            yield
            if self.possible == self.implied:
                return
            literal = min(self.possible - self.implied)
            if self._states.state_with([*self._goal, _opposite(literal)]) is None:
                self.implied.add(literal)
