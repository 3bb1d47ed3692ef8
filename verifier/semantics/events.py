"""A plan as instantaneous events in time order: steps, their starts and ends, and timed literals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import And, Binding, Condition
from planproof.verifier.pddl.durative import END, START
from planproof.verifier.pddl.effects import Effect
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


class Event(NamedTuple):
    """`step` is an index into the plan, or None for a timed literal. Only a durative step has a `moment`."""

    time: Number
    step: int | None
    condition: Condition
    effects: tuple[Effect, ...]
    binding: Binding
    moment: str | None = None
    duration: Number = 0


def events_of(task: PlanningTask, plan: Plan) -> list[Event]:
    """For a well-formed plan. Without time stamps, step n happens at time n."""
    events = [
        Event(exact(time), None, And(), (effect,), {})
        for time, effect in task.problem.timed_literals
    ]
    stamps = [time for time in plan.times if time is not None]
    times = stamps if len(stamps) == len(plan.steps) else range(1, len(plan.steps) + 1)
    for index, ((name, args), time) in enumerate(zip(plan.steps, times, strict=True)):
        binding = {
            p.name: arg
            for p, arg in zip(
                task.domain.all_actions[name].parameters, args, strict=True
            )
        }
        if action := task.domain.actions.get(name):
            events.append(
                Event(time, index, action.precondition, action.effects, binding)
            )
            continue
        durative, duration = (
            task.domain.durative_actions[name],
            plan.durations[index] or 0,
        )
        start, _, end = durative.condition
        events.append(
            Event(time, index, start, durative.start_effects, binding, START, duration)
        )
        events.append(
            Event(
                time + max(duration, 0),
                index,
                end,
                durative.end_effects,
                binding,
                END,
                duration,
            )
        )
    # The end of a step that takes no time follows all else at that time, its own start included.
    return sorted(
        events,
        key=lambda event: (event.time, event.moment == END and event.duration <= 0),
    )


def simultaneous(earlier: Event, later: Event, tolerance: Number) -> bool:
    return later.time == earlier.time or later.time - earlier.time < tolerance


def happenings(events: Sequence[Event], tolerance: Number) -> Iterator[list[Event]]:
    """The events in groups that happen as one. A step's start and end are never in the same group."""
    group: list[Event] = []
    steps: set[int] = set()
    for event in events:
        if group and (
            event.step in steps or not simultaneous(group[0], event, tolerance)
        ):
            yield group
            group, steps = [], set()
        group.append(event)
        if event.step is not None:
            steps.add(event.step)
    if group:
        yield group
