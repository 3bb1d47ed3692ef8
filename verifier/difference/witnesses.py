"""Reachable states in which something holds, or proofs that there is none."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.pddl.conditions import And, Atom, Condition, Not
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.planning.greedy import GreedySearch, Truths, is_strips
from planproof.verifier.planning.portfolio import solve
from planproof.verifier.semantics.playing import played
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import run

if TYPE_CHECKING:
    from planproof.verifier.difference.invariants import GroundInvariants

_EXHAUSTIVE_SHARE = 0.3


class Witness(NamedTuple):
    """A state, and the plan that the validator's rules took there."""

    plan: Plan
    state: State

    def has(self, literal: Literal) -> bool:
        return (self.state.fact(literal.fact) == TRUE) == literal.positive

    def meets(self, condition: Condition) -> bool:
        return self.state.truth(condition, {}) == TRUE


def conjunction(literals: Iterable[Literal]) -> Condition:
    parts: list[Condition] = []
    for fact, positive in literals:
        atom = Atom(fact[0], fact[1:])
        parts.append(atom if positive else Not(atom))
    return And(tuple(parts))


class Reachable:
    """The states of one problem, whatever its goal and constraints.

    Each search gives None as a proof, and raises `GaveUp` if it cannot tell.
    """

    def __init__(self, task: PlanningTask, deadline: Deadline) -> None:
        given = task.problem
        problem = Problem(
            given.name,
            given.domain_name,
            given.objects,
            given.init,
            given.values,
            And(),
            given.unknown,
            timed_literals=given.timed_literals,
        )
        self.task = PlanningTask(
            replace(task.domain, constraints=(), preferences=()), problem
        )
        self.deadline = deadline
        self.known: list[Witness] = []
        self._ends: list[tuple[Plan, Truths]] = []
        if not task.is_temporal:
            self.known.append(Witness(Plan(()), State(self.task)))

    @cached_property
    def _strips(self) -> tuple[GreedySearch, GroundInvariants] | None:
        from planproof.verifier.difference.invariants import GroundInvariants

        with suppress(GaveUp):
            if is_strips(self.task):
                search = GreedySearch(self.task, self.deadline)
                self._ends.append((Plan(()), search.start))
                return search, GroundInvariants(self.task, search)
        return None

    def is_ruled_out(self, literals: Collection[Literal]) -> bool:
        """By the invariants alone, which is quick."""
        if any(all(map(each.has, literals)) for each in self.known):
            return False
        return self._strips is not None and self._strips[1].rule_out(literals)

    def forced(
        self, goal: Collection[Literal], among: Iterable[Literal]
    ) -> set[Literal]:
        """Those that the invariants make true wherever the goal is."""
        if self._strips is None:
            return set()
        return self._strips[1].forced(goal, among)

    def state_with(self, literals: Collection[Literal]) -> Witness | None:
        for witness in self.known:
            if all(map(witness.has, literals)):
                return witness
        if self.is_ruled_out(literals):
            return None
        return self._greedily(literals) or self.state_where(conjunction(literals))

    def state_where(self, condition: Condition) -> Witness | None:
        for witness in self.known:
            if witness.meets(condition):
                return witness
        domain, problem = self.task.domain, replace(self.task.problem, goal=condition)
        for planner, share in (("exhaustive", _EXHAUSTIVE_SHARE), ("auto", 1)):
            solution = solve(
                domain,
                problem,
                planner=planner,
                time_limit=self.deadline.left() * share,
            )
            if solution.status == "unsolvable":
                return None
            if solution.plan is not None and (found := self._replayed(solution.plan)):
                return found
        raise GaveUp(f"no planner could tell in the time whether {condition} can hold")

    def _greedily(self, literals: Collection[Literal]) -> Witness | None:
        """From the state so far that is nearest to them, and then from the first."""
        if self._strips is None:
            return None
        search, invariants = self._strips
        goal = sorted(
            each for each in literals if search.number_of(each.fact) is not None
        )

        def distance(end: tuple[Plan, Truths]) -> int:
            return sum(
                (search.number_of(fact) in end[1]) != positive
                for fact, positive in goal
            )

        nearest = min(self._ends, key=distance)
        starts = [nearest, *[each for each in self._ends[:1] if each is not nearest]]
        aims = [goal]
        if instead := invariants.in_place_of_negations(goal):
            aims.append([*goal, *instead])
        for (before, state), aim in product(starts, reversed(aims)):
            if found := search.plan(state, aim, invariants.rivals(aim)):
                plan = Plan([*before.steps, *found[0]])
                if witness := self._replayed(plan):
                    self._ends.append((plan, found[1]))
                    return witness
        return None

    def _replayed(self, plan: Plan) -> Witness | None:
        if self.task.is_temporal:
            state = played(self.task, plan, 0).state
        else:
            state = State(self.task)
            if run(state, filter(None, self.task.ground_all(plan.steps))) is not None:
                return None
        self.known.append(Witness(plan, state))
        return self.known[-1]
