"""PDDL 2.1's mutual exclusion: simultaneous events must commute."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from planproof.verifier.semantics.events import Event, simultaneous
from planproof.verifier.semantics.footprint import Pattern, Place, is_ground, matches
from planproof.verifier.semantics.task import PlanningTask

if TYPE_CHECKING:
    from planproof.verifier.semantics.arithmetic import Number

READS, SETS = "reads", "sets"


class Access(NamedTuple):
    """`verb` is `READS`, `SETS`, "adds", "deletes" or "adds to"."""

    event: Event
    verb: str


class Interference(NamedTuple):
    place: Place
    earlier: Access
    later: Access


class Window:
    """The latest access of each kind to each place.

    That is all that a later event can clash with.
    """

    def __init__(self, task: PlanningTask, tolerance: Number) -> None:
        self._task = task
        self._tolerance = tolerance
        self._readers: dict[Pattern, Event] = {}
        self._open_readers: dict[Pattern, dict[Pattern, Event]] = defaultdict(dict)
        self._writers: dict[Pattern, dict[Place, dict[str, Event]]] = defaultdict(dict)

    def read(self, event: Event, patterns: Iterable[Pattern]) -> Interference | None:
        for pattern in patterns:
            written = self._writers[pattern[:2]]
            if is_ground(pattern):
                self._readers[pattern] = event
                places: Iterable[Place] = [tuple(map(str, pattern))]
            else:
                self._open_readers[pattern[:2]][pattern] = event
                places = (
                    place for place in written if matches(self._task, pattern, place)
                )
            for place in places:
                for verb, other in written.get(place, {}).items():
                    if self._overlap(other, event):
                        return Interference(
                            place, Access(other, verb), Access(event, READS)
                        )
        return None

    def clash(
        self, event: Event, writes: Iterable[tuple[Place, str]]
    ) -> Interference | None:
        """Ask before `read`, which would hide other readers behind this event."""
        for place, verb in writes:
            for other in self._accesses(place):
                commutes = other.verb == verb and verb != SETS
                if not commutes and self._overlap(other.event, event):
                    return Interference(place, other, Access(event, verb))
        return None

    def write(self, event: Event, writes: Iterable[tuple[Place, str]]) -> None:
        for place, verb in writes:
            self._writers[place[:2]].setdefault(place, {})[verb] = event

    def _accesses(self, place: Place) -> Iterator[Access]:
        if place in self._readers:
            yield Access(self._readers[place], READS)
        for pattern, event in self._open_readers[place[:2]].items():
            if matches(self._task, pattern, place):
                yield Access(event, READS)
        writers: Mapping[str, Event] = self._writers[place[:2]].get(place, {})
        for verb, event in writers.items():
            yield Access(event, verb)

    def _overlap(self, earlier: Event, later: Event) -> bool:
        """A step does not interfere with itself.

        Nor do timed literals with each other: they are no fault of the plan's.
        """
        are_two = earlier.step != later.step or earlier.trigger != later.trigger
        return are_two and simultaneous(earlier, later, self._tolerance)
