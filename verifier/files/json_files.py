"""JSON as people write it: a fault is an `InputError` of the caller's `kind`, with its place."""

import json
import os
from typing import Any

from planproof.verifier.files.syntax_hints import syntax_hint
from planproof.verifier.files.text import read_text
from planproof.verifier.finding import InputError

File = str | os.PathLike[str]


def parse_json(text: str, kind: str, file: File, line: int | None = None) -> Any:
    """A key with two values is refused, since one of them would be lost in silence."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        for key, value in pairs if len(members) < len(pairs) else ():
            if value != members[key]:
                raise InputError.of(
                    kind, f"the key {key!r} is given twice, with two values", file, line
                )
        return members

    try:
        return json.loads(text, strict=False, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        message = (
            f"this is not JSON: {error.msg}"
            if text.strip()
            else "this is not JSON: it is empty"
        )
        fix = syntax_hint(text, error.lineno, error.colno)
        raise InputError.of(
            kind, message, file, line or error.lineno, error.colno, fix=fix
        ) from None
    except (RecursionError, ValueError):
        raise InputError.of(
            kind, "a value is nested too deeply, or is too long", file, line
        ) from None


def read_json(path: File, kind: str) -> dict[str, Any]:
    """A file that holds one object."""
    if not isinstance(entries := parse_json(read_text(path), kind, path), dict):
        raise InputError.of(kind, "expected a JSON object, in { }", path)
    return entries


def read_json_lines(path: File, kind: str, torn: bool = False) -> list[tuple[int, Any]]:
    """Each value with its line's number.

    With `torn`, a last line that a kill left half written is dropped.
    """
    lines, values = read_text(path).split("\n"), []
    for number, line in enumerate(lines, 1):
        try:
            values += (
                [(number, parse_json(line, kind, path, number))] if line.strip() else []
            )
        except InputError:
            if number < len(lines) or not torn:
                raise
    return values


def is_number(value: object) -> bool:
    """One that a float holds exactly enough, and neither true nor false."""
    return (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and abs(value) < 1e15
    )
