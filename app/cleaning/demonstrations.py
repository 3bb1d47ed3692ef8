"""Files of demonstrations: a JSON list, JSON Lines, or one plan as text.

They are written back in their form.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from planproof.validation import domain_of_case
from planproof.verifier import Finding, InputError, read_text
from planproof.verifier.files.json_files import parse_json
from planproof.verifier.plans.records import ARGUMENT_KEYS
from planproof.verifier.validation.inputs import Document

_STEP_KEYS = ("actions", "steps", "plan", "plan_text")
_GOAL_KEYS = ("instruction", "task", "goal")
_REMARKS = ("description", "reason", "comment", "note")
_NO_ARGUMENTS = (
    "action",
    "step",
    "success",
    "failed",
    "time",
    "timestamp",
    "frame",
    *_REMARKS,
)
_FAILED = re.compile(r"\s*(?:[;#]\s*failed|[(\[]failed[)\]])\s*$", re.IGNORECASE)


class DemonstrationLine(NamedTuple):
    text: str
    origin: int | None = None
    """Its number in the demonstration as it was read. None for a step that was added."""
    failed: bool = False
    entry: Any = None
    """As the file has it."""


@dataclass(frozen=True)
class Demonstration:
    id: str | int
    instruction: str
    lines: tuple[DemonstrationLine, ...]
    domain: Document | None = None
    problem: Document | None = None
    fault: Finding | None = None
    """Why it cannot be used."""
    record: Any = field(default=None, repr=False)
    key: str = "actions"

    def rewritten(
        self, lines: Sequence[DemonstrationLine], cleaning: Mapping[str, Any]
    ) -> Any:
        if not isinstance(self.record, dict):
            return self.record if self.fault else [_entry(line) for line in lines]
        if self.fault or tuple(lines) == self.lines:
            return self.record | {"cleaning": cleaning}
        entries = [_entry(line) for line in lines]
        # What was expected of the old plan need not hold of the new one.
        kept = {
            key: value
            for key, value in self.record.items()
            if key not in ("expected", "recorded")
        }
        if isinstance(self.record[self.key], list):
            return kept | {self.key: entries, "cleaning": cleaning}
        if self.key == "plan":
            del kept["plan"]
        text = "".join(f"{entry}\n" for entry in entries)
        return kept | {
            "plan_text" if self.key == "plan" else self.key: text,
            "cleaning": cleaning,
        }


def _entry(line: DemonstrationLine) -> Any:
    return line.text if line.entry is None else line.entry


@dataclass(frozen=True)
class Demonstrations:
    form: Literal["list", "lines", "object", "text"]
    items: tuple[Demonstration, ...]
    comments: Mapping[int, str] = field(default_factory=dict)
    """Of JSON Lines, by their place among the lines that are not blank."""

    def text_of(self, records: Sequence[Any]) -> str:
        if self.form == "text":
            return "".join(f"{entry}\n" for entry in records[0])
        if self.form == "lines":
            rows = [
                each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)
                for each in records
            ]
            for place, comment in self.comments.items():
                rows.insert(place, comment)
            return "".join(f"{row}\n" for row in rows)
        return (
            json.dumps(
                records if self.form == "list" else records[0],
                indent=2,
                ensure_ascii=False,
            )
            + "\n"
        )


def read_demonstrations(path: str | os.PathLike[str]) -> Demonstrations:
    """A demonstration that cannot be used spoils only itself."""
    name, text = os.fspath(path), read_text(path)
    written = [(n, row) for n, row in enumerate(text.split("\n"), 1) if row.strip()]
    comments = {
        place: row for place, (_, row) in enumerate(written) if row.lstrip()[0] in "#/`"
    }
    rows = [each for place, each in enumerate(written) if place not in comments]
    if not rows:
        raise InputError.of(
            "empty-file", "there are no demonstrations in this file", name
        )
    if rows[0][1].lstrip()[0] not in "[{" and not name.lower().endswith(
        (".json", ".jsonl")
    ):
        return Demonstrations(
            "text", (Demonstration(os.path.basename(name), "", _text_lines(text)),)
        )
    try:
        data = _json(text, name)
    except InputError:
        if not (
            rows[0][1].rstrip(", ").endswith(("}", "]")) and rows[-1][1].strip() != "]"
        ):
            raise
        return Demonstrations(
            "lines", tuple(_row(row, name, number) for number, row in rows), comments
        )
    if data == []:
        raise InputError.of(
            "empty-file", "there are no demonstrations in this file", name
        )
    if isinstance(data, list) and any(map(_is_demonstration, data)):
        return Demonstrations(
            "list", tuple(_read(each, name, n) for n, each in enumerate(data, 1))
        )
    return Demonstrations(
        "lines" if len(rows) == 1 and isinstance(data, dict) else "object",
        (_read(data, name, 1),),
    )


def _is_demonstration(entry: Any) -> bool:
    """And not one step of a single demonstration."""
    return isinstance(entry, list) or (
        isinstance(entry, dict) and entry.keys().isdisjoint(("action", "step"))
    )


def _json(text: str, file: str, line: int | None = None) -> Any:
    return parse_json(text.rstrip().removesuffix(","), "bad-demonstration", file, line)


def _row(row: str, file: str, number: int) -> Demonstration:
    try:
        return _read(_json(row, file, number), file, number)
    except InputError as error:
        return Demonstration(number, "", (), fault=error.finding, record=row)


def _read(record: Any, file: str, number: int) -> Demonstration:
    fields: dict[str, Any] = (
        record
        if isinstance(record, dict)
        else {"actions": record if isinstance(record, list) else None}
    )
    given = fields.get("id", fields.get("file"))
    identity, folder = (
        given if isinstance(given, str | int) else number,
        os.path.dirname(file),
    )
    key = next(
        (key for key in _STEP_KEYS if isinstance(fields.get(key), list | str)), None
    )
    try:
        if key is None:
            fix = f"list them under one of {', '.join(_STEP_KEYS)}"
            raise InputError.of(
                "bad-demonstration",
                f"demonstration {number} has no steps",
                file,
                fix=fix,
            )
        steps = fields[key]
        steps = (
            read_text(os.path.join(folder, steps))
            if key == "plan" and isinstance(steps, str)
            else steps
        )
        lines = (
            _text_lines(steps)
            if isinstance(steps, str)
            else tuple(_lines(steps, file, number))
        )
        domain, problem = (
            _document(fields, role, folder) for role in ("domain", "problem")
        )
    except InputError as error:
        return Demonstration(identity, "", (), fault=error.finding, record=record)
    wishes = [
        *map(fields.get, _GOAL_KEYS),
        *(v[0] for v in [fields.get("instructions")] if isinstance(v, list) and v),
    ]
    instruction = next((wish for wish in wishes if isinstance(wish, str)), "")
    return Demonstration(
        identity, instruction, lines, domain, problem, record=record, key=key
    )


def _document(fields: Mapping[str, Any], role: str, folder: str) -> Document | None:
    if isinstance(text := fields.get(f"{role}_text"), str):
        return Document(f"<{role}_text>", text)
    if isinstance(path := fields.get(role), str) and path:
        return Document(
            domain_of_case(folder, path)
            if role == "domain"
            else os.path.join(folder, path)
        )
    return None


def _text_lines(text: str) -> tuple[DemonstrationLine, ...]:
    rows = [row.strip() for row in text.split("\n") if row.strip()]
    return tuple(
        DemonstrationLine(_FAILED.sub("", row), n, bool(_FAILED.search(row)), row)
        for n, row in enumerate(rows, 1)
    )


def _arguments(step: Mapping[str, Any]) -> list[str]:
    listed = next(
        (step[key] for key in ARGUMENT_KEYS if isinstance(step.get(key), list | dict)),
        None,
    )
    if listed is None:
        listed = [value for key, value in step.items() if key not in _NO_ARGUMENTS]
    return [*map(str, listed.values() if isinstance(listed, dict) else listed)]


def _lines(
    entries: Sequence[Any], file: str, number: int
) -> Iterator[DemonstrationLine]:
    for origin, entry in enumerate(entries, 1):
        match entry:
            case str():
                yield DemonstrationLine(
                    _FAILED.sub("", entry), origin, bool(_FAILED.search(entry)), entry
                )
            case {"action": str(text)} | {"step": str(text)}:
                # A bare verb has its arguments beside it.
                others = _arguments(entry)
                text = (
                    f"{text}({', '.join(others)})"
                    if others and re.fullmatch(r"[\w.-]+", text)
                    else text
                )
                yield DemonstrationLine(
                    text,
                    origin,
                    entry.get("success") in (False, 0) or entry.get("failed") is True,
                    entry,
                )
            case [str(verb), *args]:
                yield DemonstrationLine(
                    f"{verb}({', '.join(map(str, args))})", origin, False, entry
                )
            case _:
                fix = 'write it as text, or as {"action": TEXT, "success": false}'
                message = f"step {origin} of demonstration {number} cannot be read"
                raise InputError.of("bad-demonstration", message, file, fix=fix)
