"""A quick search for some plan of a STRIPS task, in this process. It proves nothing.

It meets one goal after another, each by following relaxed plans for as far as they run.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from planproof.verifier import limits
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.pddl.conditions import (
    Atom,
    Binding,
    Equals,
    Fact,
    Signed,
    conjuncts,
)
from planproof.verifier.pddl.problem import Step
from planproof.verifier.planning.features import updates_cost
from planproof.verifier.semantics.matching import Facts, Pattern
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask

_PASSES = 12
_EXPANSIONS = 400

Truths = frozenset[int]
"""The numbers of the facts that are true."""


class StripsOperator(NamedTuple):
    step: Step
    needs: Truths
    forbids: Truths
    deletes: Truths
    adds: Truths


def is_strips(task: PlanningTask) -> bool:
    """With negation, equality and costs at most."""
    if task.is_temporal or task.domain.derived or task.problem.unknown:
        return False
    for template in task.domain.templates.values():
        if not all(isinstance(part, Atom | Equals) for part, _ in template.conditions):
            return False
        if not all(map(updates_cost, template.effects)):
            return False
    return True


class GreedySearch:
    """`facts` are those that may change and can ever be true, by their numbers."""

    def __init__(self, task: PlanningTask, deadline: Deadline) -> None:
        self._deadline = deadline
        self._numbers: dict[Fact, int] = defaultdict(count().__next__)
        static = task.domain.static_predicates
        self.start = self._truths(
            sorted(fact for fact in task.problem.init if fact[0] not in static)
        )
        # Of two that do as well, the one that needs less is likely to spoil less.
        self._operators = sorted(self._ground(task), key=lambda each: len(each.needs))
        self._users: list[list[int]] = [[] for _ in self._numbers]
        self._makers: dict[tuple[int, bool], list[StripsOperator]] = defaultdict(list)
        for at, operator in enumerate(self._operators):
            for number in operator.needs:
                self._users[number].append(at)
        self._sizes = [len(each.needs) for each in self._operators]
        self._free = [at for at, size in enumerate(self._sizes) if not size]
        supporters, usable = self._explore(self.start, None)
        for operator in map(self._operators.__getitem__, usable):
            for number in operator.adds:
                self._makers[number, True].append(operator)
            for number in operator.deletes:
                self._makers[number, False].append(operator)
        self.facts = {
            number: fact
            for fact, number in self._numbers.items()
            if number in supporters
        }

    def _truths(self, facts: Iterable[Fact]) -> Truths:
        return frozenset(map(self._numbers.__getitem__, facts))

    def number_of(self, fact: Fact) -> int | None:
        number = self._numbers.get(fact)
        return number if number in self.facts else None

    def can_fall(self, number: int) -> bool:
        return bool(self._makers[number, False])

    def _ground(self, task: PlanningTask) -> Iterator[StripsOperator]:
        static = task.domain.static_predicates
        initial = State(task)
        fixed = Facts(fact for fact in task.problem.init if fact[0] in static)
        total = 0

        def passes(test: Signed, binding: Binding) -> bool:
            return initial.truth(test[0], binding, test[1]) == TRUE

        for action in task.domain.actions.values():
            template = task.domain.templates[action.name]
            atoms, tests, forbidden = [], [], []
            for part, positive in conjuncts(action.precondition):
                if not isinstance(part, Atom) or (
                    part.predicate in static and not positive
                ):
                    tests.append((part, positive))
                elif part.predicate in static:
                    atoms.append(part)
                elif not positive:
                    forbidden.append(part)
            blank = template.variables + template.words
            needs = [pick for pick in template.needs if pick(blank)[0] not in static]
            for binding in Pattern(task, action.parameters, atoms, tests).matches(
                fixed, passes
            ):
                total += 1
                if total > limits.OPERATORS:
                    raise GaveUp(
                        f"the task has more than {limits.OPERATORS:,} ground steps"
                    )
                args = tuple(map(binding.__getitem__, template.variables))
                row = args + template.words
                adds = self._truths([pick(row) for pick in template.adds])
                yield StripsOperator(
                    Step(action.name, args),
                    self._truths([pick(row) for pick in needs]),
                    self._truths([atom.ground(binding) for atom in forbidden]),
                    self._truths([pick(row) for pick in template.deletes]) - adds,
                    adds,
                )

    def plan(
        self,
        state: Truths,
        goal: Collection[Literal],
        rivals: Mapping[Fact, Collection[int]],
    ) -> tuple[list[Step], Truths] | None:
        """Steps from the state to the goal, and where they end. None if it finds none.

        `rivals` has the facts that cannot hold beside each fact of the goal.
        """
        wanted = {
            (self._numbers.get(fact, -1), positive): fact for fact, positive in goal
        }
        agenda = self._in_order(wanted, rivals)
        steps: list[Step] = []
        ends: set[Truths] = set()
        while state not in ends and len(ends) < _PASSES:
            ends.add(state)
            for target in agenda:
                found = self._reach(state, target)
                if found is None:
                    return None
                more, state = found
                steps += more
            if all((number in state) == positive for number, positive in agenda):
                return steps, state
        return None

    def _in_order(
        self,
        wanted: Mapping[tuple[int, bool], Fact],
        rivals: Mapping[Fact, Collection[int]],
    ) -> list[tuple[int, bool]]:
        """A goal comes before another if each way to it would undo that one."""
        earlier: dict[tuple[int, bool], list[tuple[int, bool]]] = {
            each: [] for each in wanted
        }
        for first in wanted:
            makers = self._makers[first]
            for second, fact in wanted.items():
                number, positive = second
                clashing = rivals.get(fact, ()) if positive else (number,)
                if (
                    makers
                    and first != second
                    and all(
                        number in (each.deletes if positive else each.adds)
                        or not each.needs.isdisjoint(clashing)
                        for each in makers
                    )
                ):
                    earlier[second].append(first)
        order: dict[tuple[int, bool], None] = {}
        while len(order) < len(earlier):
            left = [each for each in earlier if each not in order]
            order[
                min(
                    left,
                    key=lambda each: sum(other not in order for other in earlier[each]),
                )
            ] = None
        return list(order)

    def _reach(
        self, start: Truths, target: tuple[int, bool]
    ) -> tuple[list[Step], Truths] | None:
        """Best first, by the length of the relaxed plan of the state before."""
        number, positive = target
        tick = count()
        queue: list[tuple[int, int, int, Truths, list[Step]]] = [(0, 0, 0, start, [])]
        seen: set[Truths] = set()
        while queue and len(seen) < _EXPANSIONS:
            *_, state, steps = heappop(queue)
            if (number in state) == positive:
                return steps, state
            if state in seen:
                continue
            seen.add(state)
            self._deadline.left()
            relaxed, ready = self._relaxed_plan(state, target)
            if not relaxed:
                continue
            taken, ahead = self._followed(state, relaxed)
            if taken:
                heappush(
                    queue,
                    (0, len(relaxed) - len(taken), -next(tick), ahead, steps + taken),
                )
            helpful = [each for each in relaxed if each.needs <= state]
            for rank, operators in enumerate((helpful, ready)):
                for each in operators:
                    if state.isdisjoint(each.forbids):
                        after = state - each.deletes | each.adds
                        heappush(
                            queue,
                            (
                                rank,
                                len(relaxed),
                                next(tick),
                                after,
                                [*steps, each.step],
                            ),
                        )
        return None

    def _followed(
        self, state: Truths, relaxed: Sequence[StripsOperator]
    ) -> tuple[list[Step], Truths]:
        """Each next step is one that can run, and spoils no other that can."""
        left = list(relaxed)
        taken = []
        while ready := [
            each
            for each in left
            if each.needs <= state and state.isdisjoint(each.forbids)
        ]:
            harmless = [
                each
                for each in ready
                if all(
                    other is each or each.deletes.isdisjoint(other.needs)
                    for other in ready
                )
            ]
            chosen = (harmless or ready)[0]
            left.remove(chosen)
            taken.append(chosen.step)
            state = state - chosen.deletes | chosen.adds
        return taken, state

    def _relaxed_plan(
        self, state: Truths, target: tuple[int, bool]
    ) -> tuple[list[StripsOperator], list[StripsOperator]]:
        """In order, or empty if there is none; and the first steps that can run."""
        supporters, usable = self._explore(state, target)
        number, positive = target
        last = self._operators[usable[-1]] if usable else None
        if last is None or number not in (last.adds if positive else last.deletes):
            return [], []
        chosen = {usable[-1]}
        pending = list(last.needs)
        while pending:
            at = supporters[pending.pop()]
            if at is not None and at not in chosen:
                chosen.add(at)
                pending += self._operators[at].needs
        relaxed = [self._operators[at] for at in usable if at in chosen]
        ready = []
        for at in usable[:_EXPANSIONS]:
            if not self._operators[at].needs <= state:
                break
            ready.append(self._operators[at])
        # What a step forbids is no part of the relaxed plan, so undoing it is added.
        for each in relaxed:
            for fact in each.forbids & state:
                relaxed[:0] = [
                    maker for maker in self._makers[fact, False] if maker.needs <= state
                ][:1]
                return relaxed, ready
        return relaxed, ready

    def _explore(
        self, state: Truths, target: tuple[int, bool] | None
    ) -> tuple[dict[int, int | None], list[int]]:
        """Layer by layer, with nothing deleted, until an operator meets the target.

        Gives the first operator to add each fact, and the operators in their order.
        """
        number, positive = target or (-1, True)
        waiting = self._sizes.copy()
        supporters: dict[int, int | None] = dict.fromkeys(state)
        usable: list[int] = []
        layer: Iterable[int] = state
        ready = self._free.copy()
        users = self._users
        while layer or ready:
            for fact in layer:
                for at in users[fact]:
                    waiting[at] -= 1
                    if not waiting[at]:
                        ready.append(at)
            layer = []
            for at in sorted(ready):
                usable.append(at)
                operator = self._operators[at]
                if number in (operator.adds if positive else operator.deletes):
                    return supporters, usable
                for fact in operator.adds:
                    if fact not in supporters:
                        supporters[fact] = at
                        layer.append(fact)
            ready = []
        return supporters, usable
