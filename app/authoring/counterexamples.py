"""Search all states of a few objects for one in which the invariants hold, and after a step do not.

A SAT solver proposes the state. It counts only once the validator's own semantics have confirmed it.
"""

import re
from collections.abc import Iterator
from itertools import islice, product
from math import prod
from typing import NamedTuple

from planproof.authoring.universe import Universe
from planproof.domains.invariants import Instance, instances, is_broken
from planproof.domains.pack import Pack
from planproof.verifier import Action, Fact, Problem, Step
from planproof.verifier.lint.logic import TRUE, AnyState, Logic
from planproof.verifier.record import replace
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import Task
from planproof.verifier.semantics.transition import try_step

MOST_INSTANCES = 20_000
MOST_STEPS = 300
"""Of one action."""
_MOST_VALUES = 200


class Counterexample(NamedTuple):
    step: Step
    before: State
    after: State
    instance: Instance
    is_certain: bool = False
    """Whether the step breaks the invariant in every state that it can run in."""
    plan: tuple[Step, ...] = ()
    problem: str | None = None
    """The steps that lead to `before`, and the problem that they start in, if that is known."""


class Unsearchable(Exception):
    """Why the search would prove nothing."""


class _Ground(NamedTuple):
    instance: Instance
    holds: int
    reads: set[Fact]


class Search:
    def __init__(self, pack: Pack) -> None:
        self._pack, self._universe, self._logic = pack, Universe(pack), Logic()
        task = self._task = self._universe.task
        if sum(task.combinations((*each.for_each, *each.over)) for each in pack.invariants) > MOST_INSTANCES:
            raise Unsearchable("they have too many variables")
        self._state = state = AnyState(self._logic, task)
        self._ground: list[_Ground] = []
        exclusions = []
        for instance in instances(pack, State(task)):
            state.read = set()
            holds, exclusion = self._formula(instance, state)
            self._ground.append(_Ground(instance, holds, state.read))
            exclusions.append(exclusion)
        self._all = self._logic.all_of(each.holds for each in self._ground)
        self._exclusions = self._logic.all_of(exclusions)
        if not self._logic.can_hold(self._all):
            raise Unsearchable("they cannot all hold at once among a few objects")

    def _formula(self, instance: Instance, state: AnyState) -> tuple[int, int]:
        """That it holds, and the part of that which more objects could not make true."""
        logic, rule = self._logic, instance[0].rule
        options = [state.truth(option, {}) for option in instance[2]]
        if rule == "always":
            return logic.all_of(options), TRUE
        exclusion = logic.at_most_one(options)
        return logic.all_of((exclusion, logic.any_of(options) if rule == "exactly-one" else TRUE)), exclusion

    def examine(self, action: Action) -> tuple[list[Counterexample], bool]:
        """One for each invariant that it breaks, and whether the invariants rule its precondition out."""
        logic, state = self._logic, self._state
        found: dict[str, Counterexample] = {}
        can_run = could_run = False
        choices = list(islice(self._universe.arguments(action), MOST_STEPS))
        for args in sorted(choices, key=lambda args: -len(set(args))):
            binding = {parameter.name: arg for parameter, arg in zip(action.parameters, args, strict=True)}
            state.read = set()
            needs = state.truth(action.precondition, binding)
            if not logic.can_hold(self._all, needs):
                can_run = can_run or logic.can_hold(self._exclusions, needs) is not False
                could_run = could_run or bool(logic.can_hold(needs))
                continue
            can_run, after = True, state.after(action.effects, binding)
            read, changed = set(state.read), {*after.facts, *after.updated, ()}
            for instance, _, reads in self._ground:
                if instance[0].name in found or reads.isdisjoint(changed):
                    continue
                holds = self._formula(instance, after)[0]
                if not logic.can_hold(self._all, needs, -holds):
                    continue
                true = logic.fewest((self._all, needs, -holds), state.facts.values())
                facts = frozenset(fact for fact, variable in state.facts.items() if variable in true)
                if example := self._confirmed(action, args, instance, facts, read | reads):
                    certain = len(set(args)) == len(args) and logic.can_hold(self._all, needs, holds) is False
                    found[instance[0].name] = example._replace(is_certain=certain)
        return list(found.values()), could_run and not can_run and len(choices) < MOST_STEPS

    def _confirmed(
        self,
        action: Action,
        args: tuple[str, ...],
        instance: Instance,
        facts: frozenset[Fact],
        read: set[Fact],
    ) -> Counterexample | None:
        step, base = Step(action.name, args), replace(self._task.problem, init=facts)
        trials = (replace(base, values=values) for values in self._values(action, instance, read))
        example = next(filter(None, (self._breach(problem, step, instance) for problem in trials)), None)
        bystanders = [
            name for name in reversed(list(base.objects)) if name not in (*args, *instance[1].values())
        ]
        for gone in ({*bystanders}, *({name} for name in bystanders)):
            if example and gone <= (problem := example.before.task.problem).objects.keys():
                example = self._breach(_without(problem, gone), step, instance) or example
        return example

    def _values(self, action: Action, instance: Instance, read: set[Fact]) -> Iterator[dict[Fact, float]]:
        """Numbers at and around those that the action and the invariant mention."""
        task, functions = self._task, self._task.domain.functions
        text = " ".join(map(str, (action.precondition, *action.effects, *instance[2]))) if functions else ""
        named = sorted({float(word) for word in re.findall(r"(?<= )-?\d+\.?\d*(?=[ )])", text)} | {0, 1})
        numbers = list(dict.fromkeys([*named, *(n + offset for offset in (1, -1, 0.5) for n in named)]))
        varied = sorted(fluent for fluent in read if fluent and fluent[0] in functions)
        every = [
            (name, *objects)
            for name, signature in functions.items()
            if prod(len(task.members(each.types)) for each in signature.parameters) <= MOST_INSTANCES
            for objects in product(*(task.members(each.types) for each in signature.parameters))
        ]
        while len(numbers) > 2 and len(numbers) ** len(varied) > _MOST_VALUES:
            numbers.pop()
        for row in islice(product(numbers, repeat=len(varied)), _MOST_VALUES):
            chosen = dict(zip(varied, row, strict=True))
            # Bystanders take the values of their like, which are the likeliest to keep the invariants.
            usual = {fluent[0]: value for fluent, value in chosen.items()}
            yield {fluent: usual.get(fluent[0], 1) for fluent in every} | chosen

    def _breach(self, problem: Problem, step: Step, instance: Instance) -> Counterexample | None:
        before = State(Task(self._pack.domain, problem))
        if not try_step(after := before.copy(), step):
            return None
        if problem.objects == self._task.problem.objects:
            every = [each.instance for each in self._ground]
        else:
            every = list(instances(self._pack, before))
            instance = next(each for each in every if each[:2] == instance[:2])
        if not is_broken(instance, after) or any(is_broken(each, before) for each in every):
            return None
        return Counterexample(step, before, after, instance)


def _without(problem: Problem, gone: set[str]) -> Problem:
    return replace(
        problem,
        objects={name: kind for name, kind in problem.objects.items() if name not in gone},
        init=frozenset(fact for fact in problem.init if gone.isdisjoint(fact[1:])),
        values={fluent: value for fluent, value in problem.values.items() if gone.isdisjoint(fluent[1:])},
    )
