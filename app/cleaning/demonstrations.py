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
from planproof.verifier.files.json_files import JsonLine, json_lines, parse_json
from planproof.verifier.plans.json_steps import ARGUMENT_KEYS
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
    """Its number in the demonstration as it was read. None for an added step."""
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
            if self.fault:
                return self.record
            return [_entry(line) for line in lines]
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
        key = self.key
        if key == "plan":
            del kept["plan"]
            key = "plan_text"
        text = "".join(f"{entry}\n" for entry in entries)
        return kept | {key: text, "cleaning": cleaning}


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
            rows = []
            for record in records:
                if isinstance(record, str):
                    rows.append(record)
                else:
                    rows.append(json.dumps(record, ensure_ascii=False))
            for place, comment in self.comments.items():
                rows.insert(place, comment)
            return "".join(f"{row}\n" for row in rows)
        data = records if self.form == "list" else records[0]
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def read_demonstrations(path: str | os.PathLike[str]) -> Demonstrations:
    """A demonstration that cannot be used spoils only itself."""
    name = os.fspath(path)
    # The whole text is needed to tell which form it has.
    text = read_text(path)
    comments = {}
    rows = []
    for place, line in enumerate(json_lines(name, text.split("\n"))):
        if line.is_comment:
            comments[place] = line.text
        else:
            rows.append(line)
    if not rows:
        raise _no_demonstrations(name)
    starts_like_json = rows[0].text.lstrip()[0] in "[{"
    if not starts_like_json and not name.lower().endswith((".json", ".jsonl")):
        only = Demonstration(os.path.basename(name), "", _text_lines(text))
        return Demonstrations("text", (only,))
    try:
        data = parse_json(text.rstrip().removesuffix(","), "bad-demonstration", name)
    except InputError:
        if not _look_like_json_lines(rows):
            raise
        return Demonstrations("lines", tuple(map(_row, rows)), comments)
    if data == []:
        raise _no_demonstrations(name)
    if isinstance(data, list) and any(map(_is_demonstration, data)):
        items = tuple(_read(each, name, n) for n, each in enumerate(data, 1))
        return Demonstrations("list", items)
    if len(rows) == 1 and isinstance(data, dict):
        return Demonstrations("lines", (_read(data, name, 1),))
    return Demonstrations("object", (_read(data, name, 1),))


def _no_demonstrations(file: str) -> InputError:
    return InputError.of("empty-file", "there are no demonstrations in this file", file)


def _look_like_json_lines(rows: Sequence[JsonLine]) -> bool:
    first_is_whole = rows[0].text.rstrip(", ").endswith(("}", "]"))
    return first_is_whole and rows[-1].text.strip() != "]"


def _is_demonstration(entry: Any) -> bool:
    """And not one step of a single demonstration."""
    return isinstance(entry, list) or (
        isinstance(entry, dict) and entry.keys().isdisjoint(("action", "step"))
    )


def _row(row: JsonLine) -> Demonstration:
    try:
        return _read(row.parse("bad-demonstration"), os.fspath(row.file), row.number)
    except InputError as error:
        return Demonstration(row.number, "", (), fault=error.finding, record=row.text)


def _read(record: Any, file: str, number: int) -> Demonstration:
    fields: dict[str, Any] = {}
    if isinstance(record, dict):
        fields = record
    elif isinstance(record, list):
        fields = {"actions": record}
    identity = fields.get("id", fields.get("file"))
    if not isinstance(identity, str | int):
        identity = number
    folder = os.path.dirname(file)
    try:
        key = _key_of_steps(fields, file, number)
        steps = fields[key]
        if isinstance(steps, list):
            lines = tuple(_lines(steps, file, number))
        elif key == "plan":
            lines = _text_lines(read_text(os.path.join(folder, steps)))
        else:
            lines = _text_lines(steps)
        domain = _document(fields, "domain", folder)
        problem = _document(fields, "problem", folder)
    except InputError as error:
        return Demonstration(identity, "", (), fault=error.finding, record=record)
    return Demonstration(
        identity, _instruction(fields), lines, domain, problem, record=record, key=key
    )


def _key_of_steps(fields: Mapping[str, Any], file: str, number: int) -> str:
    for key in _STEP_KEYS:
        if isinstance(fields.get(key), list | str):
            return key
    message = f"demonstration {number} has no steps"
    fix = f"list them under one of {', '.join(_STEP_KEYS)}"
    raise InputError.of("bad-demonstration", message, file, fix=fix)


def _instruction(fields: Mapping[str, Any]) -> str:
    for key in _GOAL_KEYS:
        if isinstance(instruction := fields.get(key), str):
            return instruction
    match fields.get("instructions"):
        case [str(first), *_]:
            return first
    return ""


def _document(fields: Mapping[str, Any], role: str, folder: str) -> Document | None:
    if isinstance(text := fields.get(f"{role}_text"), str):
        return Document(f"<{role}_text>", text)
    path = fields.get(role)
    if not path or not isinstance(path, str):
        return None
    if role == "domain":
        return Document(domain_of_case(folder, path))
    return Document(os.path.join(folder, path))


def _text_lines(text: str) -> tuple[DemonstrationLine, ...]:
    rows = [row.strip() for row in text.split("\n") if row.strip()]
    return tuple(_text_line(row, origin) for origin, row in enumerate(rows, 1))


def _text_line(row: str, origin: int) -> DemonstrationLine:
    failed = bool(_FAILED.search(row))
    return DemonstrationLine(_FAILED.sub("", row), origin, failed, row)


def _arguments(step: Mapping[str, Any]) -> list[Any]:
    for key in ARGUMENT_KEYS:
        listed = step.get(key)
        if isinstance(listed, dict):
            return list(listed.values())
        if isinstance(listed, list):
            return listed
    return [value for key, value in step.items() if key not in _NO_ARGUMENTS]


def _call(verb: str, args: Sequence[Any]) -> str:
    return f"{verb}({', '.join(map(str, args))})"


def _lines(
    entries: Sequence[Any], file: str, number: int
) -> Iterator[DemonstrationLine]:
    """Each entry as text. Where there is a domain, `read_plan` makes steps of those."""
    for origin, entry in enumerate(entries, 1):
        match entry:
            case str():
                yield _text_line(entry, origin)
            case {"action": str(text)} | {"step": str(text)}:
                # A bare verb has its arguments beside it.
                args = _arguments(entry)
                if args and re.fullmatch(r"[\w.-]+", text):
                    text = _call(text, args)
                failed = (
                    entry.get("success") in (False, 0) or entry.get("failed") is True
                )
                yield DemonstrationLine(text, origin, failed, entry)
            case [str(verb), *args]:
                yield DemonstrationLine(_call(verb, args), origin, False, entry)
            case _:
                fix = 'write it as text, or as {"action": TEXT, "success": false}'
                message = f"step {origin} of demonstration {number} cannot be read"
                raise InputError.of("bad-demonstration", message, file, fix=fix)
