"""Running a plan in time (PDDL 2.1), one happening after another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from planproof.verifier.pddl.conditions import And, Binding, Compare, Condition
from planproof.verifier.pddl.durative import (
    DURATION,
    DURING,
    END,
    START,
    DurativeAction,
    Phases,
)
from planproof.verifier.pddl.effects import Effect
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.arithmetic import COMPARISONS, Undefined, calculate
from planproof.verifier.semantics.events import (
    Event,
    events_of,
    happenings,
    simultaneous,
)
from planproof.verifier.semantics.footprint import FACT, FLUENT, Place, Reads, Watchers
from planproof.verifier.semantics.interference import SETS, Interference, Window
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.trajectory import Monitor
from planproof.verifier.semantics.transition import GroundEffects

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number


@dataclass
class TimedFailure(Exception):
    """The event cannot happen.

    The cause is a condition, a duration's bound, a clash or an undefined value.

    For an `over all` condition the event is the step's start, and `time` is later.
    """

    event: Event
    time: Number
    cause: Condition | Interference | Undefined
    moment: str | None = None


@dataclass(eq=False)
class _Span:
    """A timed condition followed through one step.

    It is the step's own, a preference's or a delayed effect's.
    """

    start: Event
    condition: Phases
    binding: Binding
    required: bool = False
    preference: str | None = None
    effects: tuple[Effect, ...] = ()
    truth: int = TRUE


class Timeline:
    """One run of a plan in time.

    `causes` holds the event that last changed each place, and `past` the happenings so
    far.
    """

    def __init__(self, task: PlanningTask, plan: Plan, tolerance: Number) -> None:
        self.task = task
        self.plan = plan
        self.tolerance = tolerance
        self.events = events_of(task, plan)
        self.state = State(task)
        self.monitor = Monitor(self.state)
        self.violations: Counter[str | None] = Counter()
        self.causes: dict[Place, Event] = {}
        self.past: list[list[Event]] = []
        self._written: list[list[list[Place]]] = []
        self._window = Window(task, tolerance)
        self._spans: dict[int | None, list[_Span]] = {}
        self._watchers = Watchers[_Span](task)

    @property
    def makespan(self) -> Number:
        for event in reversed(self.events):
            if event.step is not None:
                return event.time
        return 0

    def run(self, count: int | None = None) -> None:
        """All happenings, or the first few.

        Raises `TimedFailure`, leaving the state that shows its cause.
        """
        groups = list(happenings(self.events, self.tolerance))
        for index, group in enumerate(groups[:count]):
            near_last = index > 0 and simultaneous(
                groups[index - 1][-1], group[0], self.tolerance
            )
            near_next = index + 1 < len(groups) and simultaneous(
                group[-1], groups[index + 1][0], self.tolerance
            )
            if not near_last:
                self._window = Window(self.task, self.tolerance)
            self._happen(group, crowded=len(group) > 1 or near_last or near_next)

    def writer(
        self, happening: int, condition: Condition, binding: Binding
    ) -> Event | None:
        """An event of a past happening that wrote something the condition reads."""
        watchers = Watchers[Condition](self.task)
        watchers.add(condition, condition, binding)
        pairs = zip(self.past[happening], self._written[happening], strict=True)
        for event, places in pairs:
            if watchers.of(places):
                return event
        return None

    def truth(self, event: Event, condition: Condition, binding: Binding) -> int:
        self.state.values[(DURATION.function,)] = event.duration
        return self.state.truth(condition, binding)

    def _happen(self, group: list[Event], crowded: bool) -> None:
        for event in group:
            self._begin(event)
        # Events that do not interfere come to the same in any order, so they are
        # applied in turn.
        written = [self._apply(event, crowded) for event in group]
        self._written.append(written)
        self.past.append(group)
        changed: list[Place] = []
        for places in written:
            changed += places
        started: list[_Span] = []
        for event in group:
            if event.moment == START and event.duration > 0:
                started += self._spans[event.step]
        for span in [*self._watchers.of(changed), *started]:
            invariant = span.condition.during
            truth = self.truth(span.start, invariant, span.binding)
            span.truth = min(span.truth, truth)
            if span.required and span.truth != TRUE:
                raise TimedFailure(span.start, group[0].time, invariant, DURING)
        for span in started:
            self._watchers.add(span, span.condition.during, span.binding)
        self.monitor.observe(group[0].time, changed)

    def _begin(self, event: Event) -> None:
        """All that is decided in the state before the happening."""
        if event.step is None:
            return
        if self.truth(event, event.condition, event.binding) != TRUE:
            raise TimedFailure(event, event.time, event.condition)
        action = self.task.domain.all_actions[self.plan.steps[event.step].action]
        if not isinstance(action, DurativeAction):
            for preference in action.preferences:
                for binding in self.state.bindings(preference.variables, event.binding):
                    violated = self.state.truth(preference.body, binding) != TRUE
                    self.violations[preference.name] += violated
            return
        if event.duration < 0:
            bound = Compare(">=", DURATION, 0)
            raise TimedFailure(event, event.time, bound, "duration")
        for bound in self._bounds(event):
            if not self._lasts(event, bound):
                raise TimedFailure(event, event.time, bound, "duration")
        if event.moment == START:
            self._spans[event.step] = list(self._open(event, action))
        for span in self._spans[event.step]:
            if not span.required:
                at_start, _, at_end = span.condition
                part = at_start if event.moment == START else at_end
                span.truth = min(span.truth, self.truth(event, part, span.binding))
            if event.moment == END:
                self._watchers.remove(span)
                violated = span.preference is not None and span.truth != TRUE
                self.violations[span.preference] += violated

    def _open(self, start: Event, action: DurativeAction) -> Iterator[_Span]:
        if action.condition.during != And():
            yield _Span(start, action.condition, start.binding, required=True)
        for preference in action.preferences:
            for binding in self.state.bindings(preference.variables, start.binding):
                yield _Span(start, preference.body, binding, preference=preference.name)
        for variables, condition, effects in action.delayed:
            for binding in self.state.bindings(variables, start.binding):
                yield _Span(start, condition, binding, effects=effects)

    def _bounds(self, event: Event) -> list[Compare]:
        if event.step is None or event.moment is None:
            return []
        action = self.task.domain.durative_actions[self.plan.steps[event.step].action]
        return [bound for moment, bound in action.duration if moment == event.moment]

    def _lasts(self, event: Event, bound: Compare) -> bool:
        try:
            limit = calculate(bound.right, event.binding, self.state.value)
        except Undefined:
            return False
        if limit is None:
            return False
        close = (
            "=" in bound.operator
            and -self.tolerance <= event.duration - limit <= self.tolerance
        )
        return close or COMPARISONS[bound.operator](event.duration, limit)

    def _apply(self, event: Event, crowded: bool) -> list[Place]:
        """Returns the places that the event writes."""
        state = self.state
        spans = [span for span in self._spans.get(event.step, ()) if span.effects]
        due = []
        if event.moment == END:
            for span in spans:
                if span.truth:
                    due.append((span.effects, span.binding, span.truth))
            del self._spans[event.step]
        state.values[(DURATION.function,)] = event.duration
        try:
            outcome = GroundEffects(state, event.effects, event.binding, due)
        except Undefined as reason:
            raise TimedFailure(event, event.time, reason) from None
        writes = [((FACT, *fact), "adds") for fact in outcome.adds]
        writes += [((FACT, *fact), "deletes") for fact in outcome.deletes]
        for fluent, updates in outcome.updates.items():
            if all(operator in ("increase", "decrease") for operator, _ in updates):
                writes.append(((FLUENT, *fluent), "adds to"))
            else:
                writes.append(((FLUENT, *fluent), SETS))
        if crowded:
            window = self._window
            clash = window.clash(event, writes)
            if not clash:
                clash = window.read(event, self._reads(event, spans).patterns)
            if clash:
                raise TimedFailure(event, event.time, clash)
            window.write(event, writes)
        for place, verb in writes:
            if place[0] == FLUENT or (place[1:] in state.facts) != (verb == "adds"):
                self.causes[place] = event
        outcome.apply((), ())
        state.changed()
        return [place for place, _ in writes]

    def _reads(self, event: Event, spans: Sequence[_Span]) -> Reads:
        reads = Reads(self.task).effects(event.effects, event.binding)
        for condition in (event.condition, *self._bounds(event)):
            reads.condition(condition, event.binding)
        for span in spans:
            if event.moment == START:
                reads.condition(span.condition.start, span.binding)
            else:
                reads.condition(span.condition.end, span.binding)
                reads.effects(span.effects, span.binding)
        return reads
