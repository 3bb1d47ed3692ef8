"""Do two goals ask for the same on one scene, however they are written?"""

from collections.abc import Sequence

from planproof.audit.consistency import Consistency, OpenGrounder
from planproof.domains import Pack
from planproof.verifier import Condition, Problem
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.grounding.formula import (
    Formula,
    Literal,
    conjuncts_of,
    junction,
    leaves_of,
    negation,
    rewrite,
)
from planproof.verifier.semantics.state import FALSE, TRUE
from planproof.verifier.semantics.task import PlanningTask

_GROUNDING_SECONDS = 20.0


class GoalComparison:
    """Over the states that keep the pack's invariants.

    Raises `GaveUp` on a goal too large to ground.
    """

    def __init__(self, pack: Pack, problem: Problem) -> None:
        self._grounder = OpenGrounder(
            PlanningTask(pack.domain, problem),
            Deadline(_GROUNDING_SECONDS),
            one_way=False,
        )
        self._consistency = Consistency(pack, self._grounder)
        self._at_rest: Formula = TRUE
        if "at-rest" in pack.goals:
            self._at_rest = self._ground(pack.goals["at-rest"])

    def agrees(self, stated: Condition, meant: Condition) -> bool:
        """Whether `stated` is proved to ask for all that `meant` does, and for no other
        change.

        It may also ask that things stay as they are, and may make a choice that `meant`
        leaves open.
        """
        if stated == meant:
            return True
        parts = conjuncts_of(self._ground(stated))
        wanted = self._ground(meant)
        if not self._implies(parts, wanted):
            return False
        options = set(leaves_of(wanted))
        for part in parts:
            if self._holds_now(part) or self._implies([wanted, self._at_rest], part):
                continue
            # What is left has to be a choice among the options, and a needed one.
            if not options.issuperset(leaves_of(part)):
                return False
            others = [other for other in parts if other is not part]
            if self._implies(others, wanted):
                return False
        return True

    def is_possible(self, goal: Condition) -> bool:
        return not self._implies([self._ground(goal)], FALSE)

    def _ground(self, goal: Condition) -> Formula:
        return self._grounder.formula(goal, {})

    def _implies(self, premises: Sequence[Formula], conclusion: Formula) -> bool:
        premise = junction(True, premises)
        given = conjuncts_of(premise)
        for part in conjuncts_of(conclusion):
            if part in given:
                continue
            self._consistency.renew_budget()
            counterexample = junction(True, [negation(part), premise])
            if not self._consistency.clash(conjuncts_of(counterexample)):
                return False
        return True

    def _holds_now(self, formula: Formula) -> bool:
        state = self._grounder.initial

        def truth(leaf: Formula) -> Formula:
            if not isinstance(leaf, Literal):
                return leaf
            if leaf.positive:
                return state.fact(leaf.fact)
            return TRUE - state.fact(leaf.fact)

        return rewrite(formula, truth) == TRUE
