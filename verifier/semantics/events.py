"""A plan as instantaneous events in time order.

The events are steps, their starts and ends, and timed literals.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.pddl.conditions import And, Binding, Condition
from planproof.verifier.pddl.durative import END, START
from planproof.verifier.pddl.effects import Effect
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


GAP = Fraction(1, 1000)
"""What we leave between events that depend on each other, as POPF does."""


class Event(NamedTuple):
    """`step` is an index into the plan, or None for what happens by itself.

    That is a timed literal or, with a `trigger`, one of the domain's own events. Only a
    durative step has a `moment`.
    """

    time: Number
    step: int | None
    condition: Condition
    effects: tuple[Effect, ...]
    binding: Binding
    moment: str | None = None
    duration: Number = 0
    trigger: Step | None = None


def events_of(task: PlanningTask, plan: Plan) -> list[Event]:
    """For a well-formed plan. Without time stamps, step n happens at time n."""
    domain = task.domain
    events = []
    for time, effect in task.problem.timed_literals:
        events.append(Event(exact(time), None, And(), (effect,), {}))
    times: Sequence[Number] = [stamp for stamp in plan.times if stamp is not None]
    if len(times) != len(plan.steps):
        times = range(1, len(plan.steps) + 1)
    for index, ((name, args), start) in enumerate(zip(plan.steps, times, strict=True)):
        pairs = zip(domain.all_actions[name].parameters, args, strict=True)
        binding = {parameter.name: arg for parameter, arg in pairs}
        if action := domain.actions.get(name):
            events.append(
                Event(start, index, action.precondition, action.effects, binding)
            )
            continue
        durative = domain.durative_actions[name]
        duration = plan.durations[index] or 0
        end = start + max(duration, 0)
        at_start, _, at_end = durative.condition
        events += (
            Event(
                start, index, at_start, durative.start_effects, binding, START, duration
            ),
            Event(end, index, at_end, durative.end_effects, binding, END, duration),
        )
    # The end of a step that takes no time follows all else at that time, its own start
    # included.
    return sorted(
        events,
        key=lambda event: (event.time, event.moment == END and event.duration <= 0),
    )


def simultaneous(earlier: Event, later: Event, tolerance: Number) -> bool:
    return later.time == earlier.time or later.time - earlier.time < tolerance


def happenings(events: Sequence[Event], tolerance: Number) -> Iterator[list[Event]]:
    """The events in groups that happen as one.

    A step's start and end are never in the same group.
    """
    group: list[Event] = []
    steps: set[int] = set()
    for event in events:
        if group and (
            event.step in steps or not simultaneous(group[0], event, tolerance)
        ):
            yield group
            group = []
            steps = set()
        group.append(event)
        if event.step is not None:
            steps.add(event.step)
    if group:
        yield group


def printable_duration(limit: Number) -> tuple[Fraction, Fraction]:
    """To six decimals, and how far from the limit that may be."""
    return round(Fraction(limit), 6), Fraction(1, 2_000_000)
