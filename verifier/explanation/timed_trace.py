"""What happens in a plan in time, moment by moment, up to its failure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from planproof.verifier.explanation.support import Support
from planproof.verifier.explanation.trace import StateChanges
from planproof.verifier.explanation.unmet import plain, short_text
from planproof.verifier.pddl.conditions import Fact, form
from planproof.verifier.pddl.durative import END, START
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.rendering import printable
from planproof.verifier.semantics.arithmetic import exact
from planproof.verifier.semantics.continuous.curves import Curves, Rate
from planproof.verifier.semantics.continuous.timeline import ContinuousTimeline
from planproof.verifier.semantics.events import Event
from planproof.verifier.semantics.footprint import FACT, FLUENT
from planproof.verifier.semantics.playing import attempted, played, timeline_for
from planproof.verifier.semantics.state import FALSE, TRUE, UNKNOWN
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.semantics.timeline import Timeline
from planproof.verifier.semantics.transition import GroundEffects, after

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

Kind = Literal["step", "start", "end", "timed-literal", "event", "flow"]
_KINDS: dict[str | None, Kind] = {None: "step", START: "start", END: "end"}


class Occurrence(NamedTuple):
    """One event or, for a `flow`, the time `until` the next.

    `number` is its step's. `sources` names the step, event or literal, or all that make
    fluents flow. `needs` has each fact that it rests on, and the step that provided it.
    """

    time: float
    kind: Kind
    number: int | None
    sources: tuple[str, ...]
    changes: StateChanges
    until: float | None = None
    needs: Sequence[tuple[str, int]] = ()

    @property
    def when(self) -> str:
        if self.until is None:
            return short_text(self.time)
        return f"{short_text(self.time)} to {short_text(self.until)}"

    @property
    def what(self) -> str:
        names = ", ".join(self.sources)
        return {
            "step": f"step {self.number}: {names}",
            "start": f"step {self.number} starts: {names}",
            "end": f"step {self.number} ends: {names}",
            "timed-literal": f"timed literal {names}",
            "event": f"event {names}",
            "flow": f"running {names}",
        }[self.kind]

    def to_json(self) -> dict[str, Any]:
        head = {"time": self.time, "until": self.until, "kind": self.kind}
        action = {"step": self.number, "action": ", ".join(self.sources)}
        return head | action | self.changes.to_json()


class Stretch(NamedTuple):
    """Each moving fluent as a polynomial in the time since `start`."""

    start: float
    end: float
    curves: Mapping[Fact, Sequence[float]]


@dataclass(frozen=True)
class TimedTrace:
    """`timeline` is the run, which a malformed plan does not have."""

    occurrences: Sequence[Occurrence] = ()
    stretches: Sequence[Stretch] = ()
    stopped: int | None = None
    limitation: str | None = None
    timeline: Timeline | None = None

    def lines(self) -> list[str]:
        lines = []
        if self.limitation:
            lines.append(f"no trace: {self.limitation}")
        for occurrence in self.occurrences:
            lines.append(f"time {occurrence.when}: {occurrence.what}")
            lines += occurrence.changes.lines()
        if self.timeline and (failure := self.timeline.failure):
            who = f"step {self.stopped}" if self.stopped else failure.event.trigger
            lines.append(f"time {short_text(failure.time)}: {who} fails")
        return [printable(line) for line in lines]

    def to_json(self) -> dict[str, Any]:
        steps = [occurrence.to_json() for occurrence in self.occurrences]
        return {"steps": steps, "stopped": self.stopped, "limitation": self.limitation}


def timed_trace(
    task: PlanningTask, plan: Plan, tolerance: float, stopped: int | None = None
) -> TimedTrace:
    """For a well-formed plan. `stopped` is the step that its failure is blamed on."""
    meant = played(task, plan, exact(tolerance))
    recorder = _OccurrenceRecorder(timeline_for(task, meant.plan, meant.tolerance))
    timeline = attempted(recorder.timeline)
    return TimedTrace(recorder.occurrences, recorder.stretches, stopped, None, timeline)


class _OccurrenceRecorder:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.occurrences: list[Occurrence] = []
        self.stretches: list[Stretch] = []
        self._providers: dict[Fact, int | None] = {}
        self._values = dict(timeline.state.values)
        timeline.on_event = self._event
        if isinstance(timeline, ContinuousTimeline):
            timeline.on_flow = self._flow

    def _event(self, event: Event, outcome: GroundEffects) -> None:
        state = self.timeline.state
        number = None if event.step is None else event.step + 1
        needs = self._needs(event)
        became: dict[int, list[Fact]] = {TRUE: [], FALSE: [], UNKNOWN: []}
        for fact in {**outcome.deletes, **outcome.adds}:
            before = state.fact(fact)
            truth = after(
                before, outcome.deletes.get(fact, FALSE), outcome.adds.get(fact, FALSE)
            )
            if truth != before:
                became[truth].append(fact)
                self._providers[FACT, *fact] = number
        for fluent in outcome.values:
            self._providers[FLUENT, *fluent] = number
        changes = StateChanges(
            tuple(became[TRUE]),
            tuple(became[FALSE]),
            tuple(became[UNKNOWN]),
            self._moved(outcome.values),
        )
        kind = _KINDS[event.moment]
        if event.step is None:
            kind = "event" if event.trigger else "timed-literal"
        self.occurrences.append(
            Occurrence(
                plain(event.time),
                kind,
                number,
                (self._name(event),),
                changes,
                needs=needs,
            )
        )

    def _needs(self, event: Event) -> list[tuple[str, int]]:
        timeline = self.timeline
        support = Support.empty()
        support.add(timeline.state, event.condition, event.binding)
        if event.moment == START and event.step is not None:
            name = timeline.plan.steps[event.step].action
            during = timeline.task.domain.durative_actions[name].condition.during
            support.add(timeline.state, during, event.binding)
        needs = []
        for tag, facts in ((FACT, support.facts), (FLUENT, support.fluents)):
            for fact in facts:
                text = form(*fact)
                if tag == FACT and fact not in timeline.state.facts:
                    text = form("not", text)
                if provider := self._providers.get((tag, *fact)):
                    needs.append((text, provider))
        return needs

    def _moved(
        self, values: Mapping[Fact, Number | None]
    ) -> dict[Fact, tuple[float | None, float | None]]:
        moved = {}
        for fluent, new in values.items():
            old = self._values.pop(fluent, None)
            if new is not None:
                self._values[fluent] = new
            if old != new:
                moved[fluent] = _rounded(old), _rounded(new)
        return moved

    def _flow(
        self, start: Number, end: Number, rates: Sequence[Rate], curves: Curves
    ) -> None:
        """Stretches in which the same things run are told as one."""
        if not curves.of:
            return
        rough = {fluent: list(map(float, curve)) for fluent, curve in curves.of.items()}
        self.stretches.append(Stretch(float(start), float(end), rough))
        moved = self._moved(
            {fluent: self.timeline.state.values[fluent] for fluent in curves.of}
        )
        sources = tuple(dict.fromkeys(self._name(rate.owner) for rate in rates))
        time = plain(start)
        last = self.occurrences[-1] if self.occurrences else None
        if last and (last.until, last.sources) == (time, sources):
            time = self.occurrences.pop().time
            for fluent, (old, new) in last.changes.values.items():
                moved[fluent] = old, moved.get(fluent, (old, new))[1]
        changes = StateChanges((), (), (), moved)
        self.occurrences.append(
            Occurrence(time, "flow", None, sources, changes, plain(end))
        )

    def _name(self, event: Event) -> str:
        if event.step is not None:
            return str(self.timeline.plan.steps[event.step])
        return str(event.trigger or event.effects[0])


def _rounded(value: Number | None) -> float | None:
    if value is None:
        return None
    return round(plain(value), 9)
