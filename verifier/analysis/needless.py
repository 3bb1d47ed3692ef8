"""Finding the steps that a valid plan can do without.

`loops`, `unlinked` and `detours` each give groups of steps that can all go at once.
`shortcut` also changes a step. Whoever shortens a plan searches with these.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence

from planproof.verifier.explanation.causal_links import causal_links, serving
from planproof.verifier.explanation.effort import Effort, weight
from planproof.verifier.explanation.support import symbols_in
from planproof.verifier.explanation.trace import StateChanges, advance
from planproof.verifier.pddl.conditions import Condition, fluents_in
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import run, try_step

Group = list[int]
NumberedSteps = Mapping[int, Step]


def loops(
    task: PlanningTask, steps: Sequence[GroundStep], kept: Container[int]
) -> Iterator[Group]:
    """Steps that lead back to an earlier state, innermost first.

    Counters that nothing reads may differ.
    """
    state = State(task)
    read = _functions_read(task)
    path: list[tuple[int, int]] = []
    digest = 0
    depths = {digest: 0}
    for position, step in enumerate(steps):
        if changes := advance(state, step):
            digest ^= _digest(changes, read)
        if position in kept:
            path = []
            depths = {digest: 0}
        elif digest in depths:
            loop = path[depths[digest] :]
            del path[depths[digest] :]
            for _, passed in loop:
                del depths[passed]
            yield [*(earlier for earlier, _ in loop), position]
        else:
            path.append((position, digest))
            depths[digest] = len(path)


def unlinked(
    task: PlanningTask, steps: Sequence[GroundStep], kept: Sequence[int]
) -> list[int]:
    """Steps from which no chain of causal links leads to the goal or a kept step."""
    useful = serving(causal_links(task, steps), [len(steps), *kept])
    return [position for position in range(len(steps)) if position not in useful]


def detours(
    task: PlanningTask,
    steps: Sequence[GroundStep],
    kept: Container[int],
    effort: Effort,
    may_go: Callable[[Group], bool] = lambda group: True,
) -> Iterator[Group]:
    """A step with those that cannot run without it, if the goal is still reached.

    This is greedy action elimination, and trying every step is quadratic. `may_go` has
    the last word on each group.
    """
    state = State(task)
    weights = [weight(task, step) for step in steps]
    gone: set[int] = set()
    for position, step in enumerate(steps):
        if position in gone:
            continue
        if position not in kept:
            trial = effort.copy(state)
            group = [position]
            for later in range(position + 1, len(steps)):
                if not effort.spend(weights[later]):
                    return
                if later not in gone and run(trial, [steps[later]]) is not None:
                    group.append(later)
            if (
                trial.truth(task.problem.goal, {}) == TRUE
                and not any(lost in kept for lost in group)
                and may_go(group)
            ):
                gone.update(group)
                yield group
                continue
        run(state, [step])


def shortcut(
    task: PlanningTask, plan: NumberedSteps
) -> tuple[int, NumberedSteps] | None:
    """A later step on the same object takes an earlier one's place.

    What then cannot run is dropped. Gives the changed step's number and the new plan.
    """
    state = State(task)
    entries = list(plan.items())
    for index, (number, step) in enumerate(entries):
        following = dict(entries[index + 1 :])
        for later_number, later in following.items():
            if later == step or later.args[:1] != step.args[:1]:
                continue
            rest = _after_bringing_forward(state, following, later_number)
            if rest is not None:
                return number, {**dict(entries[:index]), number: later, **rest}
        try_step(state, step)
    return None


def _after_bringing_forward(
    state: State, steps: NumberedSteps, first: int
) -> NumberedSteps | None:
    """The other steps that still run after step `first`, if they reach the goal."""
    start = state.copy()
    if not try_step(start, steps[first]):
        return None
    # The step before the one brought forward, such as a second grasp, may run and
    # yet be left over.
    leftovers: list[int | None] = [None]
    for number, step in steps.items():
        if number < first and step.args[:1] == steps[first].args[:1]:
            leftovers.append(number)
    for leftover in leftovers:
        end = start.copy()
        kept = {}
        for number, step in steps.items():
            if number not in (first, leftover) and try_step(end, step):
                kept[number] = step
        if end.at_goal():
            return kept
    return None


def _digest(changes: StateChanges, read: Container[str]) -> int:
    """Exclusive-or makes a state's digest independent of the way to it."""
    # Hashes of text, because those of numbers and of tuples collide in patterns:
    # hash(-1) == hash(-2).
    parts = [" ".join(fact) for fact in changes.facts]
    for fluent, values in changes.values.items():
        if fluent[0] in read:
            parts += [f"{fluent} {value}" for value in values]
    digest = 0
    for part in parts:
        digest ^= hash(part)
    return digest


def _functions_read(task: PlanningTask) -> set[str]:
    conditions: list[Condition] = [task.problem.goal]
    effects: list[Effect] = []
    read: set[str] = set()
    for action in task.domain.actions.values():
        conditions.append(action.precondition)
        effects += action.effects
    for effect in effects:
        if isinstance(effect, Update):
            read.update(fluent.function for fluent in fluents_in(effect.amount))
            # An update needs its fluent to have a value, so a function that is ever
            # assigned is not a mere counter.
            if effect.operator == "assign":
                read.add(effect.fluent.function)
        elif isinstance(effect, When | ForEach):
            effects += effect.effects
            if isinstance(effect, When):
                conditions.append(effect.condition)
    return read | symbols_in(task.domain, conditions)
