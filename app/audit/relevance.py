"""Does a difference from the measured problem bear on the goal or the plan?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from planproof.domains import Pack
from planproof.verifier import (
    Fact,
    Finding,
    InputError,
    Problem,
    Step,
    check_plan,
    state_after,
)
from planproof.verifier.grounding.grounder import goal_facts
from planproof.verifier.pddl.conditions import named_objects


class Relevance:
    def __init__(self, pack: Pack, truth: Problem, steps: Sequence[Step]) -> None:
        self._domain = pack.domain
        self._truth = truth
        self._steps = steps

    def weighed(self, finding: Finding) -> Finding:
        """As a note, if it makes no difference."""
        try:
            bears = self._bears(finding)
        except InputError:  # The goal cannot be evaluated, and its own audit says why.
            bears = True
        return finding if bears else replace(finding, severity="note")

    def _bears(self, finding: Finding) -> bool:
        if "fact" in finding.details:
            return self._fact_bears(tuple(finding.details["fact"][1:-1].split()))
        if "object" in finding.details:
            return finding.details["object"] in self._objects
        return True

    def _fact_bears(self, fact: Fact) -> bool:
        if fact[0] in self._domain.functions:
            return not self._objects.isdisjoint(fact[1:]) or len(fact) == 1
        if fact in self._changed:
            return True
        as_stated = replace(self._truth, init=self._truth.init ^ {fact})
        return fact in self._outcome[0] or self._outcome_on(as_stated) != self._outcome

    @cached_property
    def _outcome(self) -> tuple[frozenset[Fact], bool, int | None]:
        return self._outcome_on(self._truth)

    def _outcome_on(self, problem: Problem) -> tuple[frozenset[Fact], bool, int | None]:
        """What the goal asks about, whether the plan is valid, and where it fails."""
        verdict = check_plan(self._domain, problem, self._steps)
        return goal_facts(self._domain, problem), verdict.valid, verdict.step

    @cached_property
    def _objects(self) -> set[str]:
        names = set(named_objects(self._truth.goal))
        for step in self._steps:
            names.update(step.args)
        for fact in self._outcome[0]:
            names.update(fact[1:])
        return names

    @cached_property
    def _changed(self) -> set[Fact]:
        """By the steps, as far as they run."""
        changed: set[Fact] = set()
        state = self._truth
        with suppress(InputError):
            for step in self._steps:
                state = state_after(self._domain, state, [step])
                changed |= state.init ^ self._truth.init
        return changed
