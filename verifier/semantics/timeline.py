"""Running a plan in time (PDDL 2.1), one happening after another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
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
class TimedCondition:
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
    far. `on_event` hears of each event just before its effects apply.
    """

    def __init__(
        self,
        task: PlanningTask,
        plan: Plan,
        tolerance: Number,
        state: State | None = None,
    ) -> None:
        self.now: Number = 0
        self.happened = 0
        """How many of `events` have."""
        self.bounds_missed: dict[int, Number] = {}
        """By step, the bound of which its duration is a rounding."""
        self.failure: TimedFailure | None = None
        self.on_event: Callable[[Event, GroundEffects], None] | None = None
        self.task = task
        self.plan = plan
        self.tolerance = tolerance
        self.events = events_of(task, plan)
        self.state = state or State(task)
        self.monitor = Monitor(self.state)
        self.violations: Counter[str | None] = Counter()
        self.causes: dict[Place, Event] = {}
        self.past: list[list[Event]] = []
        self._written: list[list[list[Place]]] = []
        self._window = Window(task, tolerance)
        self._spans: dict[int | None, list[TimedCondition]] = {}
        self._watchers = Watchers[TimedCondition](task)

    @property
    def makespan(self) -> Number:
        ends = [event.time for event in self.events if event.step is not None]
        return max([*ends[-1:], self.plan.end or 0])

    @property
    def succeeded(self) -> bool:
        """Whether it ran without a failure, and the goal holds."""
        return self.failure is None and self.state.at_goal()

    def run(self, until: Number | None = None) -> None:
        """All happenings, or those up to a time.

        Raises `TimedFailure`, leaving the state that shows its cause.
        """
        # Fluents go on moving between events that are nearly simultaneous.
        within = 0 if self.task.domain.is_hybrid else self.tolerance
        groups = list(happenings(self.events, within))
        if self.plan.in_order:
            groups = [[event] for event in self.events]
        for index, group in enumerate(groups):
            if until is not None and group[0].time > until:
                break
            near_last = index > 0 and simultaneous(
                groups[index - 1][-1], group[0], self.tolerance
            )
            near_next = index + 1 < len(groups) and simultaneous(
                group[-1], groups[index + 1][0], self.tolerance
            )
            if not near_last:
                self._window = Window(self.task, self.tolerance)
            self._reach(group[0].time, group)
            crowded = len(group) > 1 or near_last or near_next
            self._happen(group, crowded and not self.plan.in_order)
        if until is None:
            until = self.plan.end or 0
        self._reach(max(until, self.now))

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

    def _reach(self, time: Number, group: Sequence[Event] = ()) -> None:
        """Let time pass, up to that of the group."""
        self.now = time

    def _happen(self, group: list[Event], crowded: bool) -> None:
        for event in group:
            self._begin(event)
        # Events that do not interfere come to the same in any order, so they are
        # applied in turn.
        window = self._window if crowded else None
        changed = self._record(group, [self._apply(event, window) for event in group])
        self.happened += len(group)
        started = [each for each in group if each.moment == START and each.duration > 0]
        self._after_happening(changed, started)

    def _record(self, group: list[Event], written: list[list[Place]]) -> list[Place]:
        """Returns all that the group wrote."""
        self._written.append(written)
        self.past.append(group)
        changed: list[Place] = []
        for places in written:
            changed += places
        return changed

    def _after_happening(self, changed: list[Place], started: Sequence[Event]) -> None:
        spans: list[TimedCondition] = []
        for event in started:
            spans += self._spans[event.step]
        self._check_invariants([*self._watchers.of(changed), *spans])
        for span in spans:
            self._watchers.add(span, span.condition.during, span.binding)
        self.monitor.observe(self.now, changed)

    def _open_spans(self) -> list[TimedCondition]:
        spans: list[TimedCondition] = []
        for own in self._spans.values():
            spans += [span for span in own if span.start.duration > 0]
        return spans

    def _check_invariants(self, spans: Iterable[TimedCondition]) -> None:
        for span in spans:
            invariant = span.condition.during
            truth = self.truth(span.start, invariant, span.binding)
            span.truth = min(span.truth, truth)
            if span.required and span.truth != TRUE:
                raise TimedFailure(span.start, self.now, invariant, DURING)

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

    def _open(self, start: Event, action: DurativeAction) -> Iterator[TimedCondition]:
        if action.condition.during != And():
            yield TimedCondition(start, action.condition, start.binding, required=True)
        for preference in action.preferences:
            for binding in self.state.bindings(preference.variables, start.binding):
                yield TimedCondition(
                    start, preference.body, binding, preference=preference.name
                )
        for variables, condition, effects in action.delayed:
            for binding in self.state.bindings(variables, start.binding):
                yield TimedCondition(start, condition, binding, effects=effects)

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
        if COMPARISONS[bound.operator](event.duration, limit):
            return True
        if "=" not in bound.operator or event.step is None:
            return False
        miss = max(event.duration - limit, limit - event.duration)
        if self.plan.rounding and miss <= self.plan.rounding[event.step]:
            self.bounds_missed[event.step] = limit
            return True
        return miss <= self.tolerance

    def _apply(self, event: Event, window: Window | None) -> list[Place]:
        """Returns the places that it writes. `window` has the events beside it."""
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
        if window:
            clash = window.clash(event, writes)
            if not clash:
                clash = window.read(event, self._reads(event, spans).patterns)
            if clash:
                raise TimedFailure(event, event.time, clash)
            window.write(event, writes)
        for place, verb in writes:
            if place[0] == FLUENT or (place[1:] in state.facts) != (verb == "adds"):
                self.causes[place] = event
        if self.on_event:
            self.on_event(event, outcome)
        outcome.apply((), ())
        state.changed()
        return [place for place, _ in writes]

    def _reads(self, event: Event, spans: Sequence[TimedCondition]) -> Reads:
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
