"""Put a run's events in reading order, by cycle, and pick out the setbacks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planproof.record.reading import Event
from planproof.report.run.changes import LookChanges, changes


@dataclass(frozen=True)
class TimelineEntry:
    anchor: str
    event: Event
    changes: LookChanges | None = None
    """For a look after the first."""

    @property
    def kind(self) -> str:
        return str(self.event["event"])

    @property
    def start(self) -> float:
        """An action's line is written when it ends, but it is read where it began."""
        return float(self.event["began" if self.kind == "acted" else "time"])

    @property
    def is_setback(self) -> bool:
        match self.kind:
            case "acted":
                return bool(self.event["outcome"] != "done")
            case "proposed":
                return not self.event["passed"]
            case kind:
                return kind in ("plan-outdated", "disturbed", "startled")


@dataclass
class Cycle:
    number: int
    look: TimelineEntry | None
    """The look that it plans from, if an earlier cycle took that look."""
    entries: list[TimelineEntry] = field(default_factory=list)


def entries_of(events: Sequence[Event]) -> list[TimelineEntry]:
    """The events after `started`, in the order of the record.

    A model's answers show in their proposals.
    """
    entries: list[TimelineEntry] = []
    seen = None
    for line, event in enumerate(events[1:], 2):
        if event["event"] == "asked":
            continue
        changed = None
        if event["event"] == "looked":
            if seen:
                changed = changes(seen, event)
            seen = event
        entries.append(TimelineEntry(f"event-{line}", event, changed))
    return entries


def cycles_of(entries: Sequence[TimelineEntry]) -> list[Cycle]:
    """A cycle runs from its first proposal to the look that ends it.

    The first also has the first look.
    """
    cycles = [Cycle(1, None)]
    look = None
    for entry in entries:
        is_planning = entry.kind in ("proposed", "plan-approved")
        if is_planning and entry.event["cycle"] > cycles[-1].number:
            cycles.append(Cycle(entry.event["cycle"], look))
        if entry.kind != "finished":
            cycles[-1].entries.append(entry)
        if entry.kind == "looked":
            look = entry
    for cycle in cycles:
        cycle.entries.sort(key=lambda entry: entry.start)
    return [cycle for cycle in cycles if cycle.entries]
