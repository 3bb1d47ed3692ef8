"""What the invariants rule out, in one STRIPS problem."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from pysat.solvers import Minicard

from planproof.verifier.analysis.mutexes import acyclic_predicates, mutex_groups
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.planning.greedy import GreedySearch
from planproof.verifier.semantics.task import PlanningTask

_CONFLICTS = 5000
_CYCLES = 300


class GroundInvariants:
    """Every reachable state keeps them, but a state that keeps them may be out of reach."""

    def __init__(self, task: PlanningTask, search: GreedySearch) -> None:
        self._init = task.problem.init
        self._search = search
        self._solver = Minicard()
        self._groups: dict[int, list[list[int]]] = defaultdict(list)
        sound = []
        for group in mutex_groups(task.domain):
            instances = defaultdict(list)
            for number, fact in search.facts.items():
                if (key := group.key(fact[0], fact[1:])) is not None:
                    instances[key].append(number)
            counts = [
                len(search.start.intersection(each)) for each in instances.values()
            ]
            for members, count in zip(instances.values(), counts, strict=True):
                if count <= 1:
                    self._add_group(members, group.stays_full and count == 1)
            if max(counts, default=0) <= 1:
                sound.append(group)
        self._acyclic = []
        for name in acyclic_predicates(task.domain, sound):
            links = [number for number, fact in search.facts.items() if fact[0] == name]
            if not self._cycle(search.start.intersection(links)):
                self._acyclic.append(frozenset(links))
        for number in search.start:
            if not search.can_fall(number):
                self._solver.add_clause([number + 1])

    def _add_group(self, members: list[int], is_full: bool) -> None:
        variables = [number + 1 for number in members]
        if len(members) > 1:
            self._solver.add_atmost(variables, 1)
        if is_full:
            self._solver.add_clause(variables)
        for number in members:
            self._groups[number].append(members)

    def rivals(self, goal: Iterable[Literal]) -> Mapping[Fact, Collection[int]]:
        """For each fact, the numbers of those that cannot hold beside it."""
        found = {}
        for fact, _ in goal:
            if (number := self._search.number_of(fact)) is not None:
                found[fact] = set().union(*self._groups[number]) - {number}
        return found

    def rule_out(self, literals: Iterable[Literal]) -> bool:
        """Whether no state that keeps them has all of these."""
        return self._model(literals) is False

    def forced(
        self, goal: Collection[Literal], among: Iterable[Literal]
    ) -> set[Literal]:
        """Each state that is found spares the proof for all literals that it breaks."""
        found = set()
        left = sorted(among)
        while left:
            fact, positive = literal = left.pop()
            model = self._model([*goal, Literal(fact, not positive)])
            if model is False:
                found.add(literal)
            elif isinstance(model, set):
                left = [
                    each
                    for each in left
                    if self._is_true(each.fact, model) == each.positive
                ]
        return found

    def in_place_of_negations(self, goal: Collection[Literal]) -> list[Literal]:
        """Facts that could hold instead of those that the goal denies.

        A search is better told where a thing is to be than where it is not.
        """
        model = self._model(goal)
        others: set[int] = set()
        for fact, positive in goal:
            number = self._search.number_of(fact)
            if isinstance(model, set) and not positive and number is not None:
                others.update(
                    *(model.intersection(each) for each in self._groups[number])
                )
        return [Literal(self._search.facts[number], True) for number in sorted(others)]

    def _is_true(self, fact: Fact, model: set[int]) -> bool:
        number = self._search.number_of(fact)
        return fact in self._init if number is None else number in model

    def _model(self, literals: Iterable[Literal]) -> set[int] | bool:
        """The true facts of a state with these, or False, or True if it cannot tell."""
        assumed = []
        for fact, positive in literals:
            number = self._search.number_of(fact)
            if number is not None:
                assumed.append(number + 1 if positive else -number - 1)
            elif (fact in self._init) != positive:
                return False
        for _ in range(_CYCLES):
            self._solver.conf_budget(_CONFLICTS)
            answer = self._solver.solve_limited(
                assumptions=assumed, expect_interrupt=True
            )
            if not answer:
                return answer is None
            true = {each - 1 for each in self._solver.get_model() or () if each > 0}
            cycles = list(
                filter(None, (self._cycle(links & true) for links in self._acyclic))
            )
            if not cycles:
                return true
            self._solver.add_clause([-number - 1 for number in cycles[0]])
        return True

    def _cycle(self, links: Iterable[int]) -> list[int] | None:
        """The numbers of some of these facts that lead round in a circle."""
        numbers = {self._search.facts[number][1:]: number for number in links}
        graph = defaultdict(list)
        for source, target in numbers:
            graph[target].append(source)
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            path = error.args[1]
            return [numbers[pair] for pair in pairwise(path)]
        return None
