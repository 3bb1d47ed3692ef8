"""Times and durations for steps whose order of starting is given.

The steps are placed one after another, each as near to its wished time as it can run.
The validator's own run decides that, so whatever it reads can be scheduled. Where a
step fits nowhere, the ones before it are moved, a limited number of times.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.finding import InputError
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.pddl.conditions import Compare
from planproof.verifier.pddl.durative import END
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.semantics.arithmetic import Undefined, calculate, exact
from planproof.verifier.semantics.continuous.timeline import ContinuousTimeline
from planproof.verifier.semantics.events import GAP, events_of, printable_duration
from planproof.verifier.semantics.playing import attempted, played
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.timeline import Timeline
from planproof.verifier.validation.check import TOLERANCE, judge

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_LONG = 1_000_000
_LOOK_AHEAD = 1000
_STOPS_TRIED = 40
_RETREATS = 60
_MANY = 100


class Slot(NamedTuple):
    """A step, and when it runs or is wished to."""

    step: Step
    time: Number | None = None
    duration: Number | None = None
    rounding: Number = 0


def slots_of(plan: Plan) -> list[Slot]:
    nothing = [None] * len(plan.steps)
    rounding = plan.rounding or [0] * len(plan.steps)
    columns = plan.steps, plan.times or nothing, plan.durations or nothing, rounding
    return [Slot(*row) for row in zip(*columns, strict=True)]


def plan_of(slots: Sequence[Slot | None], end: Number | None = None) -> Plan:
    placed = [slot for slot in slots if slot]
    return Plan(
        tuple(slot.step for slot in placed),
        times=[slot.time for slot in placed],
        durations=[slot.duration for slot in placed],
        rounding=[slot.rounding for slot in placed],
        end=end,
    )


def _grid_around(time: Number) -> tuple[Number, Number, Number]:
    on = math.ceil(time / GAP) * GAP
    return on - GAP, on, on + GAP


def _apart(first: Number, second: Number) -> Number:
    return max(first - second, second - first)


class Scheduler:
    """`end` is a time until which the plan waits in any case."""

    def __init__(
        self, task: PlanningTask, deadline: Deadline, end: Number | None = None
    ) -> None:
        self._task = task
        self._deadline = deadline
        self._end = end

    def schedule(
        self, wishes: Sequence[Slot], may_drop: bool = False
    ) -> list[Slot | None] | None:
        """A slot for each well-formed step, which together make a valid plan.

        A step that is dropped has None. Raises `GaveUp` at the deadline.
        """
        found = self._search(wishes, may_drop)
        if found is None and any(wish.time for wish in wishes):
            return self._search([wish._replace(time=None) for wish in wishes], may_drop)
        return found

    def _search(
        self, wishes: Sequence[Slot], may_drop: bool
    ) -> list[Slot | None] | None:
        placed: list[Slot | None] = []
        choices: list[Iterator[Slot | None]] = []
        retreats = 0
        sound = self._sound_start(wishes)
        while True:
            if shifted := self._with_the_rest_shifted(placed, wishes):
                return shifted
            if len(placed) < len(wishes):
                is_sound = len(placed) < sound and placed == wishes[: len(placed)]
                choices.append(
                    self._choices(list(placed), wishes[len(placed)], is_sound, may_drop)
                )
            elif judge(self._task, plan_of(placed, self._end), explain=False).valid:
                return placed
            while choices:
                del placed[len(choices) - 1 :]
                with suppress(StopIteration):
                    placed.append(next(choices[-1]))
                    break
                choices.pop()
                retreats += 1
            if not choices or retreats > _RETREATS:
                return None

    def _sound_start(self, wishes: Sequence[Slot]) -> int:
        """How many of the first steps run as wished, before anything fails."""
        if not self._are_timed(wishes):
            return 0
        failure = self._run(wishes).failure
        previous: Number = 0
        for count, wish in enumerate(wishes):
            start = wish.time or 0
            end = start + (wish.duration or 0)
            if start < previous or (failure and end + GAP >= failure.time):
                return count
            previous = start
        return len(wishes)

    def _are_timed(self, wishes: Sequence[Slot]) -> bool:
        durative = self._task.domain.durative_actions
        return all(
            wish.time is not None
            and (wish.duration is not None or wish.step.action not in durative)
            for wish in wishes
        )

    def _with_the_rest_shifted(
        self, placed: Sequence[Slot | None], wishes: Sequence[Slot]
    ) -> list[Slot | None] | None:
        """A short cut in a long plan: what follows a changed step moves as its end did."""
        rest = wishes[len(placed) :]
        if len(rest) < _MANY or not placed or not (last := placed[-1]):
            return None
        wish = wishes[len(placed) - 1]
        if last == wish or not self._are_timed(rest):
            return None
        delay = (
            (last.time or 0)
            + (last.duration or 0)
            - (wish.time or 0)
            - (wish.duration or 0)
        )
        for shift in dict.fromkeys([0, max(delay, 0)]):
            whole = [
                *placed,
                *[each._replace(time=(each.time or 0) + shift) for each in rest],
            ]
            if judge(self._task, plan_of(whole, self._end), explain=False).valid:
                return whole
        return None

    def _choices(
        self, placed: list[Slot | None], wish: Slot, is_sound: bool, may_drop: bool
    ) -> Iterator[Slot | None]:
        if is_sound:
            yield wish
        for slot in self._placements([slot for slot in placed if slot], wish):
            if not (is_sound and slot == wish):
                yield slot
        if may_drop:
            yield None

    def _placements(self, placed: Sequence[Slot], wish: Slot) -> Iterator[Slot]:
        """Where the step can start. Those that leave the plan so far whole come first.

        The others count on a later step, as a generator counts on its refuelling.
        """
        hopeful = []
        for time in self._starts(placed, wish):
            for slot, run in self._runs(placed, wish._replace(time=time)):
                if run.failure is None:
                    yield slot
                elif run.failure.time > time + GAP:
                    hopeful.append((run.failure.time, slot))
        hopeful.sort(key=lambda pair: -pair[0])
        for _, slot in hopeful:
            yield slot

    def _runs(
        self, placed: Sequence[Slot], wish: Slot
    ) -> Iterator[tuple[Slot, Timeline]]:
        """The step at its time, with each duration that is worth trying."""
        action = self._task.domain.durative_actions.get(wish.step.action)
        if action is None:
            slot = wish._replace(duration=None)
            yield slot, self._run([*placed, slot])
            return
        first, run = self._fitted(placed, wish._replace(duration=wish.duration or GAP))
        yield first, run
        if any(bound.operator == "=" for _, bound in action.duration):
            return
        longest, run = self._fitted(placed, wish._replace(duration=_LONG))
        start = wish.time or 0
        ends = self._turning_points(
            [
                *placed,
                longest._replace(duration=min(longest.duration or 0, _LOOK_AHEAD)),
            ],
            wish,
            start,
        )
        if run.failure:
            ends.add(run.failure.time)
        durations = {longest.duration or 0} - {_LONG}
        for end in ends:
            durations.update(_grid_around(end - start))
        for duration in sorted(
            durations, key=lambda each: _apart(each, first.duration or 0)
        ):
            if 0 < duration <= (longest.duration or 0) and duration != first.duration:
                slot = longest._replace(duration=duration)
                yield slot, self._run([*placed, slot])

    def _fitted(self, placed: Sequence[Slot], slot: Slot) -> tuple[Slot, Timeline]:
        """With its duration moved to the bound that it breaks, if any."""
        run = self._run([*placed, slot])
        for _ in range(2):
            failure = run.failure
            if (
                not failure
                or failure.moment != "duration"
                or failure.event.step != len(placed)
            ):
                break
            assert isinstance(failure.cause, Compare)
            try:
                limit = calculate(
                    failure.cause.right, failure.event.binding, run.state.value
                )
            except Undefined:
                break
            margin = {"<": -GAP, ">": GAP}.get(failure.cause.operator, 0)
            duration, rounding = printable_duration((limit or 0) + margin)
            slot = slot._replace(duration=duration, rounding=rounding)
            run = self._run([*placed, slot])
        return slot, run

    def _run(self, slots: Sequence[Slot]) -> Timeline:
        self._deadline.left()
        return played(self._task, plan_of(slots), exact(TOLERANCE))

    def _starts(self, placed: Sequence[Slot], wish: Slot) -> Iterator[Number]:
        """The wished time, and then those next to another event, nearest first."""
        earliest = (placed[-1].time or 0) if placed else 0
        wished = max(wish.time or 0, earliest)
        yield wished
        anchors = {earliest}
        for event in events_of(self._task, plan_of(placed)):
            if event.time >= earliest and (event.moment == END or event.step is None):
                anchors.add(event.time)
        anchors |= self._turning_points(placed, wish, wished)
        duration = wish.duration or self._usual_duration(
            placed, wish, max(anchors) + GAP
        )
        starts = {earliest}
        for anchor in anchors:
            before, on, after = _grid_around(anchor)
            starts.update((after, after - duration))
            if self._task.domain.is_hybrid:
                starts.update((before, on))
        starts = {start for start in starts if start >= earliest} - {wished}
        yield from sorted(starts, key=lambda start: (_apart(start, wished), start))

    def _usual_duration(
        self, placed: Sequence[Slot], wish: Slot, time: Number
    ) -> Number:
        slot, _ = next(self._runs(placed, wish._replace(time=time)))
        return math.floor((slot.duration or 0) / GAP) * GAP

    def _turning_points(
        self, placed: Sequence[Slot], wish: Slot, wished: Number
    ) -> set[Number]:
        """Where an event fires, or the step's condition or the goal may turn."""
        if not self._task.domain.is_hybrid:
            return set()
        timeline = ContinuousTimeline(self._task, plan_of(placed), exact(TOLERANCE))
        own = events_of(self._task, plan_of([wish._replace(time=0, duration=1)]))
        timeline.watched = [(self._task.problem.goal, {})]
        for event in own:
            timeline.watched.append((event.condition, event.binding))
            if action := self._task.domain.durative_actions.get(wish.step.action):
                timeline.watched.append((action.condition.during, event.binding))
        with suppress(InputError):
            attempted(timeline, max(timeline.makespan, wished) + _LOOK_AHEAD)
        earliest = (placed[-1].time or 0) if placed else 0
        return set([time for time in timeline.turns if time >= earliest][:_STOPS_TRIED])
