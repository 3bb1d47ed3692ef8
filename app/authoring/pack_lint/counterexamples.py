"""Search for a state in which the invariants hold, and after a step do not.

The search covers all states of a few objects. A SAT solver proposes the state. It
counts only once the validator's own semantics have confirmed it.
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
from planproof.verifier.frozen import replace
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

MOST_INSTANCES = 20_000
MOST_STEPS = 300
"""Of one action."""
_MOST_VALUES = 200

Chance = Literal["ran", "no room", "ruled out"]
"""Whether an action could be tried.

If not, it needs other objects than these, or it contradicts the invariants.
"""


class Counterexample(NamedTuple):
    step: Step
    before: State
    after: State
    instance: Instance
    is_certain: bool = False
    """Whether the step breaks the invariant in every state that it can run in."""
    plan: tuple[Step, ...] = ()
    problem: str | None = None
    """The steps that lead to `before`, and the problem that they start in, if known."""


class Unsearchable(Exception):
    """Why the search would prove nothing."""


class _Ground(NamedTuple):
    instance: Instance
    holds: int
    reads: set[Fact]


class Search:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._universe = Universe(pack)
        self._logic = Logic()
        task = self._task = self._universe.task
        count = 0
        for invariant in pack.invariants:
            count += task.combinations((*invariant.for_each, *invariant.over))
        if count > MOST_INSTANCES:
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
        """That it holds, and the part of that which more objects cannot make true."""
        logic = self._logic
        invariant, binding, ground = instance
        absent = -state.present(binding.values())
        pairs = [
            (state.present(_terms(option)), state.truth(option, {}))
            for option in ground
        ]
        if invariant.rule == "always":
            every = logic.all_of(logic.any_of((-there, true)) for there, true in pairs)
            return logic.any_of((absent, every)), TRUE
        options = [logic.all_of(pair) for pair in pairs]
        exclusion = logic.any_of((absent, logic.at_most_one(options)))
        some = TRUE
        if invariant.rule == "exactly-one":
            some = logic.any_of((absent, *options))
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
                    chances.add(self._why_not(needs))
                continue
            chances.add("ran")
            after = state.after(action.effects, binding)
            read = set(state.read)
            changed = {*after.facts, *after.updated, ()}
            for instance, _, reads in self._ground:
                name = instance[0].name
                if name in found or reads.isdisjoint(changed):
                    continue
                holds, _ = self._formula(instance, after)
                if not logic.can_hold(self._all, needs, -holds):
                    continue
                example = self._confirmed(
                    action, args, instance, (needs, -holds), read | reads
                )
                if example:
                    is_certain = self._is_certain(args, instance, needs, holds)
                    found[name] = example._replace(is_certain=is_certain)
        if len(choices) == MOST_STEPS:
            chances.add("no room")
        return list(found.values()), _best(chances)

    def _why_not(self, needs: int) -> Chance:
        """For a precondition that can hold, but not together with the invariants."""
        if self._logic.can_hold(self._exclusions, needs) is False:
            return "ruled out"
        return "no room"

    def _is_certain(
        self, args: tuple[str, ...], instance: Instance, needs: int, holds: int
    ) -> bool:
        _, binding, _ = instance
        subjects = self._state.present(binding.values())
        is_kept = self._logic.can_hold(self._all, needs, subjects, holds) is not False
        is_plain = len(set(args)) == len(args) and set(args) >= set(binding.values())
        return is_plain and not is_kept

    def _confirmed(
        self,
        action: Action,
        args: tuple[str, ...],
        instance: Instance,
        wanted: Sequence[int],
        read: set[Fact],
    ) -> Counterexample | None:
        """With the fewest objects, and then the fewest facts."""
        state = self._state
        everything = self._task.problem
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
        # The same instance, but over the objects that are left.
        instance = next(each for each in every if each[:2] == instance[:2])
        step = Step(action.name, args)
        still_read = {each for each in read if absent.isdisjoint(each[1:])}
        for values in self._values(action, instance, still_read):
            problem = _without(replace(base, values=values), absent)
            before = State(PlanningTask(self._pack.domain, problem))
            after = before.copy()
            is_breach = try_step(after, step) and is_broken(instance, after)
            if is_breach and not any(is_broken(each, before) for each in every):
                return Counterexample(step, before, after, instance)
        return None

    def _values(
        self, action: Action, instance: Instance, read: set[Fact]
    ) -> Iterator[dict[Fact, float]]:
        """Numbers at and around those that the action and the invariant mention."""
        functions = self._task.domain.functions
        text = ""
        if functions:
            _, _, options = instance
            text = " ".join(map(str, (action.precondition, *action.effects, *options)))
        numbers = _numbers_around(text)
        varied = sorted(fluent for fluent in read if fluent and fluent[0] in functions)
        every = self._fluents()
        while len(numbers) > 2 and len(numbers) ** len(varied) > _MOST_VALUES:
            numbers.pop()
        for row in islice(product(numbers, repeat=len(varied)), _MOST_VALUES):
            chosen = dict(zip(varied, row, strict=True))
            # Bystanders take the values of their like, which are the likeliest to keep
            # the invariants.
            usual = {fluent[0]: value for fluent, value in chosen.items()}
            yield {fluent: usual.get(fluent[0], 1) for fluent in every} | chosen

    def _fluents(self) -> list[Fact]:
        """Of the functions that do not have too many."""
        fluents = []
        for name, signature in self._task.domain.functions.items():
            members = [self._task.members(each.types) for each in signature.parameters]
            if prod(map(len, members)) <= MOST_INSTANCES:
                fluents += [(name, *objects) for objects in product(*members)]
        return fluents


def _best(chances: set[Chance]) -> Chance:
    if not chances or "ran" in chances:
        return "ran"
    if "no room" in chances:
        return "no room"
    return "ruled out"


def _numbers_around(text: str) -> list[float]:
    """0, 1 and the numbers in the text come first, and then their neighbours."""
    words = re.findall(r"(?<= )-?\d+\.?\d*(?=[ )])", text)
    named = sorted({float(word) for word in words} | {0, 1})
    numbers = list(named)
    for offset in (1, -1, 0.5):
        numbers += [number + offset for number in named]
    return list(dict.fromkeys(numbers))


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
