"""Three ways to find steps that a valid plan can do without. Each gives groups that can all go at once."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from planproof.verifier.explanation.causal_links import causal_links, serving
from planproof.verifier.explanation.effort import Effort, weight
from planproof.verifier.explanation.support import symbols_in
from planproof.verifier.explanation.trace import StateChanges, advance
from planproof.verifier.pddl.conditions import Condition, fluents_in
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import GroundStep, PlanningTask
from planproof.verifier.semantics.transition import run

Group = list[int]


def loops(
    task: PlanningTask, steps: Sequence[GroundStep], kept: Container[int]
) -> Iterator[Group]:
    """Steps that lead back to an earlier state, innermost first. Counters that nothing reads may differ."""
    state, read = State(task), _functions_read(task)
    path: list[tuple[int, int]] = []
    digest = 0
    depths = {digest: 0}
    for position, step in enumerate(steps):
        if changes := advance(state, step):
            digest ^= _digest(changes, read)
        if position in kept:
            path, depths = [], {digest: 0}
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
    """Steps from which no chain of causal links leads to the goal, or to a step that must be kept."""
    useful = serving(causal_links(task, steps), [len(steps), *kept])
    return [position for position in range(len(steps)) if position not in useful]


def detours(
    task: PlanningTask,
    steps: Sequence[GroundStep],
    kept: Container[int],
    effort: Effort,
) -> Iterator[Group]:
    """A step with those that cannot run without it, if the goal is still reached. Trying all is quadratic."""
    state, weights = State(task), [weight(task, step) for step in steps]
    gone: set[int] = set()
    for position, step in enumerate(steps):
        if position in gone:
            continue
        if position not in kept:
            trial, group = effort.copy(state), [position]
            for later in range(position + 1, len(steps)):
                if not effort.spend(weights[later]):
                    return
                if later not in gone and run(trial, [steps[later]]) is not None:
                    group.append(later)
            if trial.truth(task.problem.goal, {}) == TRUE and not any(
                lost in kept for lost in group
            ):
                gone.update(group)
                yield group
                continue
        run(state, [step])


def _digest(changes: StateChanges, read: Container[str]) -> int:
    """Exclusive-or makes a state's digest independent of the way to it."""
    # Hashes of text, because those of numbers and of tuples collide in patterns: hash(-1) == hash(-2).
    parts = [" ".join(fact) for fact in changes.facts]
    parts += [
        f"{f} {value}"
        for f, values in changes.values.items()
        if f[0] in read
        for value in values
    ]
    digest = 0
    for part in parts:
        digest ^= hash(part)
    return digest


def _functions_read(task: PlanningTask) -> set[str]:
    conditions: list[Condition] = [task.problem.goal]
    effects: list[Effect] = []
    # An update needs its fluent to have a value, so a function that is ever assigned is not a mere counter.
    read: set[str] = set()
    for action in task.domain.actions.values():
        conditions.append(action.precondition)
        effects += action.effects
    for effect in effects:
        if isinstance(effect, Update):
            read.update(fluent.function for fluent in fluents_in(effect.amount))
            if effect.operator == "assign":
                read.add(effect.fluent.function)
        elif isinstance(effect, When | ForEach):
            effects += effect.effects
            conditions += [effect.condition] if isinstance(effect, When) else []
    return read | symbols_in(task.domain, conditions)
