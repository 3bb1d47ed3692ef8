"""What every check reports, and the one exception for input that cannot be used."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from planproof.verifier.frozen import Record

Severity = Literal["error", "warning", "note"]


class Position(Record):
    """A place in a file, counted from 1.

    With `text`, the line itself, `width` characters are underlined.
    """

    file: str | None = None
    line: int | None = None
    column: int | None = None
    text: str | None = None
    width: int = 1

    def __str__(self) -> str:
        parts = (self.file, self.line, self.column)
        return ":".join([str(part) for part in parts if part is not None])


class Finding(Record, unhashed=("details",)):
    """One thing that a check noticed.

    `kind` is a stable code. The first line of `message` says what is wrong and any
    further lines say why. `step` counts from 1. `details` repeats the message's content
    as JSON-ready data.
    """

    kind: str
    message: str
    step: int | None = None
    position: Position | None = None
    fix: str | None = None
    severity: Severity = "error"
    details: Mapping[str, Any] = {}

    def to_json(self) -> dict[str, Any]:
        where = self.position or Position()
        return {
            "code": self.kind,
            "kind": self.kind,
            "severity": self.severity,
            "message": self.message,
            "step": self.step,
            "file": where.file,
            "line": where.line,
            "column": where.column,
            "fix": self.fix,
            "details": dict(self.details),
        }


class InputError(Exception):
    """A file, an argument or a set-up cannot be used.

    The command line prints it and exits with 2.
    """

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding

    def __str__(self) -> str:
        text = self.finding.message
        if self.finding.position:
            text = f"{self.finding.position}: {text}"
        if self.finding.fix:
            text += f" ({self.finding.fix})"
        return text

    @classmethod
    def of(
        cls,
        kind: str,
        message: str,
        file: str | os.PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
        fix: str | None = None,
    ) -> InputError:
        position = None
        if file is not None:
            position = Position(os.fspath(file), line, column)
        elif line is not None:
            position = Position(None, line, column)
        return cls(Finding(kind, message, position=position, fix=fix))


def suggest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` is most likely a misspelling of, if any is close."""
    import difflib

    matches = difflib.get_close_matches(word[:100], list(known), n=1, cutoff=0.6)
    if not matches:
        return None
    return matches[0]


def did_you_mean(word: str, known: Iterable[str], plural: str) -> str:
    """A fix for an unknown name: the nearest known one, or else the choice."""
    names = sorted(known)
    if nearest := suggest(word, names):
        return f"did you mean '{nearest}'?"
    if not names:
        return f"no {plural} are declared"
    choice = f"the {plural} are {', '.join(names[:12])}"
    if len(names) > 12:
        choice += f" and {len(names) - 12} more"
    return choice


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"{count} {noun}"
    return f"{count} {noun}s"
