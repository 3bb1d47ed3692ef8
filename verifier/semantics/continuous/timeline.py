"""Running a plan while the world changes by itself (PDDL+, by Fox and Long).

At one instant, events come first, then the plan's happening, then the events that it
sets off. Time then runs on until a comparison that something depends on may turn.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from planproof.verifier import limits
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.conditions import Binding, Condition, form, number_text
from planproof.verifier.pddl.durative import DURING, END, START
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import Undefined
from planproof.verifier.semantics.continuous.curves import (
    Curves,
    Rate,
    UndefinedRate,
    curves_of,
)
from planproof.verifier.semantics.continuous.moving_state import MovingState
from planproof.verifier.semantics.continuous.triggers import (
    Trigger,
    ground_events,
    ground_processes,
)
from planproof.verifier.semantics.events import Event
from planproof.verifier.semantics.footprint import FLUENT, Place
from planproof.verifier.semantics.interference import Window
from planproof.verifier.semantics.state import TRUE
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.timeline import TimedFailure, Timeline

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

_CROWD, _INSTANT = 40, Fraction(1, 10**8)
"""So many stops within so short a time are taken to pile up for ever."""


class ContinuousTimeline(Timeline):
    """`on_flow` hears of each stretch of time, before it passes.

    Time also stops where one of the `watched` conditions may turn.
    """

    state: MovingState

    def __init__(self, task: PlanningTask, plan: Plan, tolerance: Number) -> None:
        if task.problem.unknown:
            message = "processes and events cannot be run with unknown facts"
            raise InputError.of("unsupported", message)
        super().__init__(task, plan, tolerance, MovingState(task))
        self.on_flow: (
            Callable[[Number, Number, Sequence[Rate], Curves], None] | None
        ) = None
        self.watched: list[tuple[Condition, Binding]] = []
        self.turns: list[Number] = []
        """The times at which it stopped for a comparison or a happening."""
        self._stops: list[Number] = []
        self._events = ground_events(self.state)
        self._processes = ground_processes(self.state)
        self._rates: dict[int | None, list[Rate]] = {}
        self._fired: deque[Trigger] = deque(maxlen=_CROWD)
        self._rounds = 0

    def _reach(self, time: Number, group: Sequence[Event] = ()) -> None:
        if not self.past:
            self._fire_events()
        ending = {event.step for event in group if event.moment == END}
        while self.now < time:
            rates, curves = self._motion()
            self._check_invariants(self._open_spans())
            self._observe(curves)
            for condition, binding in self.watched:
                self.state.truth(condition, binding)
            start = self.now
            self.now += self.state.move(curves, Fraction(time - start))
            self._note_flow(start, rates, curves)
            self._observe(curves)
            inside = []
            for span in self._open_spans():
                if self.now < time or span.start.step not in ending:
                    inside.append(span)
            self._check_invariants(inside)
            if self._fire_events():
                self._check_invariants(inside)

    def _happen(self, group: list[Event], crowded: bool) -> None:
        for event in group:
            if event.moment == START and event.step is not None:
                name = self.plan.steps[event.step].action
                effects = self.task.domain.durative_actions[name].continuous
                self._rates[event.step] = list(
                    self._rates_of(event, effects, event.binding)
                )
            elif event.moment == END:
                del self._rates[event.step]
        super()._happen(group, crowded)

    def _after_happening(self, changed: list[Place], started: Sequence[Event]) -> None:
        """What has just started is checked as soon as time moves."""
        self.monitor.observe(self.now, changed)
        self._rounds = 0
        self._fire_events()
        spans = self._open_spans()
        self._check_invariants(span for span in spans if span.start.time < self.now)

    def _rates_of(
        self, owner: Event, effects: Iterable[Effect], binding: Binding
    ) -> Iterator[Rate]:
        for effect in effects:
            if isinstance(effect, Update):
                yield Rate(owner, effect, binding)
            elif isinstance(effect, ForEach):
                for inner in self.state.bindings(effect.variables, binding):
                    yield from self._rates_of(owner, effect.effects, inner)
            elif (
                isinstance(effect, When)
                and self.truth(owner, effect.condition, binding) == TRUE
            ):
                yield from self._rates_of(owner, effect.effects, binding)

    def _motion(self) -> tuple[list[Rate], Curves]:
        """What moves from now on. The state is left looking ahead.

        An event such as `(> (level) 5)` has no first moment at which it holds. It
        happens as the level leaves 5.
        """
        while True:
            rates, curves = self._flow()
            due = self._due()
            if not due:
                return rates, curves
            self.state.look_ahead({})
            self._fire(due)
            self._fire_events()

    def _flow(self) -> tuple[list[Rate], Curves]:
        """The processes that run are those whose conditions hold while they run."""
        running = self._holding()
        tried: list[set[int]] = []
        while running not in tried:
            tried.append(running)
            flow = self._look_ahead(running)
            running = self._holding()
            if running == tried[-1]:
                return flow
        # One that holds only at a boundary, which it would leave at once, does not run.
        cycle = tried[tried.index(running) :]
        running = set.intersection(*cycle)
        flow = self._look_ahead(running)
        for at in sorted(set.union(*cycle) - running):
            self.state.on_a_boundary = False
            self.state.changed()
            process = self._processes[at]
            if process.holds(self.state) and not self.state.on_a_boundary:
                what = f"the process {process.name} starts and stops without end"
                fix = "let an event end it, with a fact that the process needs"
                raise self._endless(what, fix)
        return flow

    def _holding(self) -> set[int]:
        return {at for at, each in enumerate(self._processes) if each.holds(self.state)}

    def _look_ahead(self, running: Iterable[int]) -> tuple[list[Rate], Curves]:
        rates: list[Rate] = []
        for own in self._rates.values():
            rates += own
        for at in sorted(running):
            process = self._processes[at]
            rates += self._rates_of(
                self._event_of(process), process.effects, process.binding
            )
        try:
            curves = curves_of(rates, self.state.values)
        except UndefinedRate as error:
            raise TimedFailure(
                error.rate.owner, self.now, error.reason, DURING
            ) from None
        self.state.look_ahead(curves.of)
        return rates, curves

    def _note_flow(self, start: Number, rates: Sequence[Rate], curves: Curves) -> None:
        self._stops.append(self.now)
        if self.now - start != curves.reach:
            self.turns.append(self.now)
        self._rounds = 0
        for rate in rates:
            if rate.fluent in curves.of:
                self.causes[FLUENT, *rate.fluent] = rate.owner._replace(
                    time=self.now, moment=DURING
                )
        if self.on_flow:
            self.on_flow(start, self.now, rates, curves)
        if len(self._stops) > limits.STOPS:
            message = f"the fluents change course more than {limits.STOPS:,} times"
            raise InputError.of("too-much-work", f"{message} by time {self._time_text}")
        if len(self._stops) <= _CROWD or self.now - self._stops[-_CROWD] > _INSTANT:
            return
        if curves.reach is not None and curves.reach < _INSTANT:
            rate = max(rates, key=lambda rate: abs(curves.of.get(rate.fluent, [0])[-1]))
            reason = Undefined(f"the rate of {form(*rate.fluent)} grows without bound")
            raise TimedFailure(rate.owner, self.now, reason, DURING)
        what = f"{self._latest_events()} ever more often, so time cannot pass"
        raise self._endless(
            what, "add a case that ends it, such as a least speed for a bounce"
        )

    def _observe(self, curves: Curves) -> None:
        """Constraints see the state at each stop, and between two stops."""
        self._record([], [])
        self.monitor.observe(self.now, [(FLUENT, *fluent) for fluent in curves.of])

    def _due(self) -> list[Trigger]:
        return [event for event in self._events if event.holds(self.state)]

    def _fire_events(self) -> bool:
        """Until none is left. Returns whether there was any."""
        rounds = self._rounds
        while due := self._due():
            self._fire(due)
        return self._rounds > rounds

    def _fire(self, due: Sequence[Trigger]) -> None:
        """All that hold happen together, so they must not interfere."""
        self._rounds += 1
        self._fired.extend(due)
        if self._rounds > limits.EVENT_ROUNDS:
            fix = "an event's effect must make its own precondition false"
            raise self._endless(f"{self._latest_events()} without end", fix)
        group = list(map(self._event_of, due))
        window = None
        if len(group) > 1:
            window = Window(self.task, self.tolerance)
        changed = self._record(group, [self._apply(event, window) for event in group])
        self.monitor.observe(self.now, changed)

    def _event_of(self, trigger: Trigger) -> Event:
        name, _, condition, effects, binding = trigger
        return Event(self.now, None, condition, effects, binding, trigger=name)

    def _latest_events(self) -> str:
        names = sorted({str(event.name) for event in self._fired})
        if not names:
            return "the processes switch"
        if len(names) == 1:
            return f"the event {names[0]} fires"
        return f"the events {', '.join(names[:5])} fire"

    @property
    def _time_text(self) -> str:
        return number_text(round(float(self.now), 6))

    def _endless(self, what: str, fix: str) -> InputError:
        return InputError.of(
            "endless-events", f"at time {self._time_text}, {what}", fix=fix
        )
