"""Known mistakes, planted in a valid plan that has no needless step."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from random import Random
from typing import NamedTuple

from planproof.verifier import (
    And,
    Atom,
    Condition,
    Domain,
    Not,
    Problem,
    Step,
    Verdict,
    check_plan,
)
from planproof.verifier.analysis.walks import Walker
from planproof.verifier.pddl.conditions import conjuncts
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.transition import try_step

_TRIES = 12


class Planted(NamedTuple):
    steps: tuple[Step, ...]
    faulty: tuple[int, ...]
    """From 1. A step that is missing is the one after it."""
    goal: Condition | None = None
    """What the PDDL problem is to say in place of the true goal."""


class Sound:
    """A problem with a plan for it."""

    def __init__(self, domain: Domain, problem: Problem, steps: Sequence[Step]) -> None:
        self.domain, self.problem, self.steps = domain, problem, tuple(steps)
        self.task = PlanningTask(domain, problem)

    @cached_property
    def states(self) -> list[State]:
        """Before each step, and after the last."""
        states = [State(self.task)]
        for step in self.steps:
            states.append(states[-1].copy())
            try_step(states[-1], step)
        return states

    def applicable(self, index: int) -> list[Step]:
        """What could be done in place of that step, in order."""
        groups = self._walker.applicable(self.states[index]).values()
        return sorted(chain.from_iterable(groups))

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.task)

    def options(self, index: int, random: Random) -> list[Step]:
        """The applicable steps, shuffled."""
        steps = self.applicable(index)
        return random.sample(steps, len(steps))

    def verdict(self, steps: Sequence[Step]) -> Verdict:
        return check_plan(self.domain, self.problem, steps)

    def plant(self, kind: str, random: Random) -> Planted | None:
        """None if this plan has no room for that mistake."""
        planter, must_break = MISTAKES[kind]
        places = random.sample(range(len(self.steps)), min(_TRIES, len(self.steps)))
        for index in places:
            for attempt in planter(self, index, random):
                if not must_break or not self.verdict(attempt.steps).valid:
                    return attempt
        return None


def _missing(sound: Sound, index: int, _: Random) -> Iterator[Planted]:
    if index + 1 < len(sound.steps):
        yield Planted(sound.steps[:index] + sound.steps[index + 1 :], (index + 1,))


def _swapped(sound: Sound, index: int, _: Random) -> Iterator[Planted]:
    steps = sound.steps
    if index + 1 < len(steps):
        yield Planted(
            (*steps[:index], steps[index + 1], steps[index], *steps[index + 2 :]),
            (index + 1, index + 2),
        )


def _with(sound: Sound, index: int, *added: Step) -> Planted:
    steps = (*sound.steps[:index], *added, *sound.steps[index:])
    return Planted(steps, tuple(range(index + 1, index + len(added) + 1)))


def _redundant(sound: Sound, index: int, _: Random) -> Iterator[Planted]:
    yield _with(sound, index + 1, sound.steps[index])


def _irrelevant(sound: Sound, index: int, random: Random) -> Iterator[Planted]:
    """A step that can run: if possible a harmless one, on an object that is unused."""
    used = set(chain.from_iterable(step.args for step in sound.steps))
    options = [step for step in sound.options(index, random) if step not in sound.steps]
    options.sort(key=lambda step: used.issuperset(step.args))
    plans = [_with(sound, index, step) for step in options[:_TRIES]]
    for plan in plans:
        if sound.verdict(plan.steps).valid:
            yield plan
            return
    if plans:
        yield plans[0]


def _contradictory(sound: Sound, index: int, random: Random) -> Iterator[Planted]:
    """A step is undone at once. Half of the time it is then done again."""
    before, after = sound.states[index], sound.states[index + 1]
    for step in sound.options(index + 1, random)[:200]:
        undone = after.copy()
        if try_step(undone, step) and undone.facts == before.facts != after.facts:
            added = [step]
            if random.randrange(2):
                added.append(sound.steps[index])
            yield _with(sound, index + 1, *added)


def _wrong_object(sound: Sound, index: int, random: Random) -> Iterator[Planted]:
    step = sound.steps[index]
    types = {**sound.domain.constants, **sound.problem.objects}
    for place in random.sample(range(len(step.args)), len(step.args)):
        kind = types[step.args[place]]
        others = [name for name in types.keys() - step.args if types[name] == kind]
        if others:
            args = list(step.args)
            args[place] = random.choice(sorted(others))
            steps = list(sound.steps)
            steps[index] = Step(step.action, tuple(args))
            yield Planted(tuple(steps), (index + 1,))


def _early_stop(sound: Sound, index: int, _: Random) -> Iterator[Planted]:
    if index:
        yield Planted(sound.steps[:index], (index + 1,))


def _wrong_goal(sound: Sound, index: int, _: Random) -> Iterator[Planted]:
    """The plan stops early, and the PDDL asks for no more: a part of the true goal, or
    a step to it."""
    if not index:
        return
    start, before, end = sound.states[0], sound.states[index - 1], sound.states[index]
    met: list[Condition] = []
    for part, positive in conjuncts(sound.problem.goal):
        literal = part if positive else Not(part)
        if end.truth(literal, {}) == TRUE:
            met.append(literal)
    new_facts = end.facts - before.facts - start.facts
    # Otherwise the last step would be needless for the stated goal.
    if new_facts and all(before.truth(part, {}) == TRUE for part in met):
        fact = min(new_facts)
        met.append(Atom(fact[0], fact[1:]))
    if any(start.truth(part, {}) != TRUE for part in met):
        yield Planted(sound.steps[:index], (index + 1,), And(tuple(met)))


MISTAKES: dict[str, tuple[Callable[[Sound, int, Random], Iterator[Planted]], bool]] = {
    "missing": (_missing, True),
    "swapped": (_swapped, True),
    "redundant": (_redundant, False),
    "irrelevant": (_irrelevant, False),
    "contradictory": (_contradictory, False),
    "wrong-object": (_wrong_object, True),
    "early-stop": (_early_stop, True),
    "wrong-goal": (_wrong_goal, True),
}
"""Each with whether it must make the plan invalid."""
