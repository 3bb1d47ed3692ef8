"""Search all states of a few objects for one in which the invariants hold, and after a step do not.

A SAT solver proposes the state. It counts only once the validator's own semantics have confirmed it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod
from typing import Literal, NamedTuple

from planproof.authoring.pack_lint.sample_objects import Universe
from planproof.domains.invariants import Instance, instances, is_broken
from planproof.domains.pack import Pack
from planproof.verifier import Action, Condition, Fact, Problem, Step
from planproof.verifier.analysis.sat import TRUE, AnyState, Logic
from planproof.verifier.record import replace
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

MOST_INSTANCES = 20_000
MOST_STEPS = 300
"""Of one action."""
_MOST_VALUES = 200

Chance = Literal["ran", "no room", "ruled out"]
"""Whether an action could be tried; or needs other objects than these; or contradicts the invariants."""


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
        if (
            sum(
                task.combinations((*each.for_each, *each.over))
                for each in pack.invariants
            )
            > MOST_INSTANCES
        ):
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
        logic, (invariant, binding, ground) = self._logic, instance
        absent = -state.present(binding.values())
        pairs = [
            (state.present(_terms(option)), state.truth(option, {}))
            for option in ground
        ]
        if invariant.rule == "always":
            return logic.any_of(
                (absent, logic.all_of(logic.any_of((-there, t)) for there, t in pairs))
            ), TRUE
        options = [logic.all_of(pair) for pair in pairs]
        exclusion = logic.any_of((absent, logic.at_most_one(options)))
        some = (
            logic.any_of((absent, *options))
            if invariant.rule == "exactly-one"
            else TRUE
        )
        return logic.all_of((exclusion, some)), exclusion

    def examine(self, action: Action) -> tuple[list[Counterexample], Chance]:
        """One for each invariant that it breaks."""
        logic, state = self._logic, self._state
        found: dict[str, Counterexample] = {}
        chances: set[Chance] = set()
        choices = list(islice(self._universe.arguments(action), MOST_STEPS))
        for args in sorted(choices, key=lambda args: -len(set(args))):
            binding = {
                parameter.name: arg
                for parameter, arg in zip(action.parameters, args, strict=True)
            }
            state.read = set()
            needs = logic.all_of(
                (state.present(args), state.truth(action.precondition, binding))
            )
            if not logic.can_hold(self._all, needs):
                if logic.can_hold(needs):
                    chances.add(
                        "ruled out"
                        if logic.can_hold(self._exclusions, needs) is False
                        else "no room"
                    )
                continue
            chances.add("ran")
            after = state.after(action.effects, binding)
            read, changed = set(state.read), {*after.facts, *after.updated, ()}
            for instance, _, reads in self._ground:
                if instance[0].name in found or reads.isdisjoint(changed):
                    continue
                holds = self._formula(instance, after)[0]
                if logic.can_hold(self._all, needs, -holds) and (
                    example := self._confirmed(
                        action, args, instance, (needs, -holds), read | reads
                    )
                ):
                    subjects = state.present(instance[1].values())
                    is_kept = (
                        logic.can_hold(self._all, needs, subjects, holds) is not False
                    )
                    is_plain = len(set(args)) == len(args) and set(args) >= set(
                        instance[1].values()
                    )
                    found[instance[0].name] = example._replace(
                        is_certain=is_plain and not is_kept
                    )
        chances |= {"no room"} if len(choices) == MOST_STEPS else set()
        order: tuple[Chance, ...] = ("ran", "no room", "ruled out")
        return list(found.values()), next(
            (each for each in order if each in chances), "ran"
        )

    def _confirmed(
        self,
        action: Action,
        args: tuple[str, ...],
        instance: Instance,
        wanted: Sequence[int],
        read: set[Fact],
    ) -> Counterexample | None:
        """With the fewest objects, and then the fewest facts."""
        state, everything = self._state, self._task.problem
        presence = {
            name: state.present([name]) for name in reversed(list(everything.objects))
        }
        true = self._logic.fewest(
            (self._all, *wanted), [*presence.values(), *state.facts.values()]
        )
        absent = {name for name, variable in presence.items() if variable not in true}
        facts = frozenset(
            fact for fact, variable in state.facts.items() if variable in true
        )
        base = _without(replace(everything, init=facts), absent)
        before = State(PlanningTask(self._pack.domain, base))
        every = list(instances(self._pack, before))
        instance, step = (
            next(each for each in every if each[:2] == instance[:2]),
            Step(action.name, args),
        )
        for values in self._values(
            action, instance, {each for each in read if absent.isdisjoint(each[1:])}
        ):
            before = State(
                PlanningTask(
                    self._pack.domain, _without(replace(base, values=values), absent)
                )
            )
            is_breach = try_step(after := before.copy(), step) and is_broken(
                instance, after
            )
            if is_breach and not any(is_broken(each, before) for each in every):
                return Counterexample(step, before, after, instance)
        return None

    def _values(
        self, action: Action, instance: Instance, read: set[Fact]
    ) -> Iterator[dict[Fact, float]]:
        """Numbers at and around those that the action and the invariant mention."""
        task, functions = self._task, self._task.domain.functions
        text = (
            " ".join(map(str, (action.precondition, *action.effects, *instance[2])))
            if functions
            else ""
        )
        named = sorted(
            {float(word) for word in re.findall(r"(?<= )-?\d+\.?\d*(?=[ )])", text)}
            | {0, 1}
        )
        numbers = list(
            dict.fromkeys(
                [*named, *(n + offset for offset in (1, -1, 0.5) for n in named)]
            )
        )
        varied = sorted(fluent for fluent in read if fluent and fluent[0] in functions)
        every = [
            (name, *objects)
            for name, signature in functions.items()
            if prod(len(task.members(each.types)) for each in signature.parameters)
            <= MOST_INSTANCES
            for objects in product(
                *(task.members(each.types) for each in signature.parameters)
            )
        ]
        while len(numbers) > 2 and len(numbers) ** len(varied) > _MOST_VALUES:
            numbers.pop()
        for row in islice(product(numbers, repeat=len(varied)), _MOST_VALUES):
            chosen = dict(zip(varied, row, strict=True))
            # Bystanders take the values of their like, which are the likeliest to keep the invariants.
            usual = {fluent[0]: value for fluent, value in chosen.items()}
            yield {fluent: usual.get(fluent[0], 1) for fluent in every} | chosen


def _terms(condition: Condition) -> list[str]:
    return str(condition).replace(")", " ").split()


def _without(problem: Problem, gone: set[str]) -> Problem:
    return replace(
        problem,
        objects={
            name: kind for name, kind in problem.objects.items() if name not in gone
        },
        init=frozenset(fact for fact in problem.init if gone.isdisjoint(fact[1:])),
        values={
            fluent: value
            for fluent, value in problem.values.items()
            if gone.isdisjoint(fluent[1:])
        },
    )
