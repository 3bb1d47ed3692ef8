"""Put a run's events in reading order, by cycle, and pick out those that did not go to plan."""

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
    """The events after `started`, in the order of the record. A model's answers show in their proposals."""
    entries: list[TimelineEntry] = []
    seen = None
    for line, event in enumerate(events[1:], 2):
        if event["event"] == "asked":
            continue
        is_look = event["event"] == "looked"
        entries.append(
            TimelineEntry(
                f"event-{line}",
                event,
                changes(seen, event) if is_look and seen else None,
            )
        )
        seen = event if is_look else seen
    return entries


def cycles_of(entries: Sequence[TimelineEntry]) -> list[Cycle]:
    """A cycle runs from its first proposal to the look that ends it. The first also has the first look."""
    cycles, look = [Cycle(1, None)], None
    for entry in entries:
        if (
            entry.kind in ("proposed", "plan-approved")
            and entry.event["cycle"] > cycles[-1].number
        ):
            cycles.append(Cycle(entry.event["cycle"], look))
        if entry.kind != "finished":
            cycles[-1].entries.append(entry)
        look = entry if entry.kind == "looked" else look
    for cycle in cycles:
        cycle.entries.sort(key=lambda entry: entry.start)
    return [cycle for cycle in cycles if cycle.entries]
