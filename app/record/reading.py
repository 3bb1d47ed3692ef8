"""Read a run folder, also one that was cut short."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planproof.verifier import InputError
from planproof.verifier.files.json_files import json_lines, parse_json

FORMAT = 1
"""The newest format of events.jsonl and motion.json that the report understands."""

Event = dict[str, Any]

_NUMBER = (int, float)
_NEEDED: dict[str, dict[str, type | tuple[type, ...]]] = {
    "started": {"format": int, "instruction": str},
    "looked": {"number": int, "objects": list, "facts": list},
    "proposed": {
        "cycle": int,
        "round": int,
        "steps": list,
        "passed": bool,
        "reviews": list,
    },
    "goal-frozen": {"english": str},
    "goal-chosen": {"english": str, "among": list},
    "plan-approved": {"cycle": int, "steps": list},
    "plan-outdated": {"findings": list},
    "acted": {"number": int, "english": str, "began": _NUMBER, "outcome": str},
    "startled": {"kind": str, "detail": str},
    "rehearsed": {"number": int, "english": str, "lines": list},
    "disturbed": {"kind": str, "description": str},
    "finished": {"outcome": str, "reason": str},
}


@dataclass(frozen=True)
class RunRecord:
    folder: Path
    events: tuple[Event, ...]
    """The first is `started`."""
    torn: bool
    """Whether the last line was half written, and so left out."""

    def all(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["event"] == kind]

    def last(self, kind: str) -> Event | None:
        events = self.all(kind)
        return events[-1] if events else None

    def file(self, name: object) -> Path | None:
        """A file that an event names.

        Reports get passed on, so nothing outside the folder goes into one.
        """
        if not isinstance(name, str):
            return None
        try:
            path = (self.folder / name).resolve()
            if path.is_relative_to(self.folder.resolve()) and path.is_file():
                return path
        except (OSError, ValueError):
            pass
        return None

    def text(self, name: object) -> str | None:
        path = self.file(name)
        if path is None:
            return None
        return path.read_text(encoding="utf-8", errors="replace")

    def motion(self) -> dict[str, Any] | None:
        """None where there is nothing to replay.

        A damaged recording should not cost the whole report.
        """
        path = self.folder / "motion.json"
        try:
            motion = parse_json(self.text(path.name) or "", "bad-run-folder", path)
        except InputError:
            return None
        if not isinstance(motion, dict):
            return None
        _refuse_newer(motion, path)
        if {"rate", "duration", "bodies"} <= motion.keys():
            return motion
        return None


def read_record(folder: Path) -> RunRecord:
    path = folder / "events.jsonl"
    events = []
    torn = False
    for line in json_lines(path):
        try:
            event = line.parse("bad-run-folder")
        except InputError:
            if line.is_ended:
                raise InputError.of(
                    "bad-run-folder", "this line is not JSON", path, line.number
                ) from None
            torn = True
        else:
            events.append(_checked(event, path, line.number))
    if not events or events[0]["event"] != "started":
        raise InputError.of(
            "bad-run-folder", "the record does not begin with a 'started' event", path
        )
    return RunRecord(folder, tuple(events), torn)


def _checked(event: object, path: Path, line: int) -> Event:
    if isinstance(event, dict):
        _refuse_newer(event, path)
    if not isinstance(event, dict) or not isinstance(event.get("event"), str):
        raise InputError.of("bad-run-folder", "this line is not an event", path, line)
    for name, expected in {"time": _NUMBER, **_NEEDED.get(event["event"], {})}.items():
        if not isinstance(event.get(name), expected):
            message = f"the {event['event']!r} event has no usable {name!r}"
            raise InputError.of("bad-run-folder", message, path, line)
    return event


def _refuse_newer(header: dict[str, Any], path: Path) -> None:
    found = header.get("format")
    if isinstance(found, int) and found > FORMAT:
        message = (
            f"this is format {found}, and this planproof reads up to format {FORMAT}"
        )
        raise InputError.of("newer-format", message, path, fix="upgrade planproof")
