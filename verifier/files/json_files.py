"""JSON and JSON Lines as people write them.

A fault is an `InputError` of the caller's `kind`, with its place.
"""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from planproof.verifier.files.syntax_hints import syntax_hint
from planproof.verifier.files.text import read_lines, read_text
from planproof.verifier.finding import InputError

File = str | os.PathLike[str]


class _RepeatedKeyError(Exception):
    pass


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if value != members[key]:
                raise _RepeatedKeyError(key)
    return members


# Made once, since that takes as long as reading a line of a batch.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_members)
_NAN_AS_NULL = json.JSONDecoder(
    strict=False, object_pairs_hook=_members, parse_constant=lambda _: None
)


def parse_json(
    text: str,
    kind: str,
    file: File,
    line: int | None = None,
    nan_as_null: bool = False,
) -> Any:
    """A key with two values is refused, since one of them would be lost in silence."""
    decoder = _NAN_AS_NULL if nan_as_null else _DECODER
    try:
        return decoder.decode(text)
    except _RepeatedKeyError as error:
        message = f"the key {error.args[0]!r} is given twice, with two values"
        raise InputError.of(kind, message, file, line) from None
    except json.JSONDecodeError as error:
        reason = error.msg if text.strip() else "it is empty"
        message = f"this is not JSON: {reason}"
        fix = syntax_hint(text, error.lineno, error.colno)
        raise InputError.of(
            kind, message, file, line or error.lineno, error.colno, fix=fix
        ) from None
    except (RecursionError, ValueError):
        message = "a value is nested too deeply, or is too long"
        raise InputError.of(kind, message, file, line) from None


def read_json(path: File, kind: str) -> dict[str, Any]:
    """A file that holds one object."""
    entries = parse_json(read_text(path), kind, path)
    if not isinstance(entries, dict):
        raise InputError.of(kind, "expected a JSON object, in { }", path)
    return entries


class JsonLine(NamedTuple):
    """A line that is not blank. Its reader decides how much a bad one spoils."""

    file: File
    number: int
    text: str
    is_ended: bool
    """False for a last line without a line end, which a kill may have torn."""

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith(("#", "//", "/*", "```"))

    def parse(self, kind: str, nan_as_null: bool = False) -> Any:
        # Lines that were copied out of a list still have their commas.
        text = self.text.strip().removesuffix(",")
        return parse_json(text, kind, self.file, self.number, nan_as_null)


def json_lines(file: File, lines: Iterable[str] | None = None) -> Iterator[JsonLine]:
    """The file is read as lines are asked for, unless its `lines` are given."""
    if lines is None:
        lines = read_lines(file)
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield JsonLine(file, number, line.removesuffix("\n"), line.endswith("\n"))


def read_json_lines(path: File, kind: str, torn: bool = False) -> list[tuple[int, Any]]:
    """Each value with its line's number.

    With `torn`, a last line that a kill left half written is dropped.
    """
    values = []
    for line in json_lines(path):
        try:
            values.append((line.number, line.parse(kind)))
        except InputError:
            if line.is_ended or not torn:
                raise
    return values


def is_number(value: object) -> bool:
    """One that a float holds exactly enough, and neither true nor false."""
    return (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and abs(value) < 1e15
    )
