"""JSON as models write it: also with comments, single quotes, tuples, bare keys and stray commas."""

import json
import re
from typing import NamedTuple

from planproof.verifier import limits

_TOKEN = re.compile(
    r"""(?:[\s,]++|(?://|\#)[^\n]*+|/\*[^*]*+\*/)*+"""
    r"""("(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|[^\s,:"'`()\[\]{}]++|.|\Z)""",
    re.DOTALL,
)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}


class Value(NamedTuple):
    """Numbers stay as they were written, and null is None."""

    line: int
    content: "str | list[Value] | dict[str, Value] | None"

    def __str__(self) -> str:
        if isinstance(self.content, dict):
            return (
                "{"
                + ", ".join(f"{key}: {value}" for key, value in self.content.items())
                + "}"
            )
        if isinstance(self.content, list):
            return "[" + ", ".join(map(str, self.content)) + "]"
        return "null" if self.content is None else self.content


class BrokenData(Exception):
    """The text is not data. `ended` if it might have been, had it gone on."""

    def __init__(self, offset: int, ended: bool) -> None:
        self.offset, self.ended = offset, ended


def read_data(text: str, offset: int, line: int) -> tuple[Value, int]:
    """The value that starts at the offset, which is on that line, and the offset of its end."""
    reader = _JsonReader(text, offset, line)
    return reader.value(reader.token(), 0), reader.offset


class _JsonReader:
    def __init__(self, text: str, offset: int, line: int) -> None:
        self._text, self.offset, self._line = text, offset, line

    def token(self) -> str:
        match = _TOKEN.match(self._text, self.offset)
        if match is None or match[1] in ("", '"'):
            raise BrokenData(len(self._text), True)
        if match[1] in ("'", "`"):
            raise BrokenData(
                match.start(1),
                match[1] == "`" or "\n" not in self._text[match.end() :].rstrip(),
            )
        self._line += match[0].count("\n")
        self.offset = match.end()
        return match[1]

    def value(self, token: str, depth: int) -> Value:
        line = self._line
        if depth > limits.NESTING // 3 or token in (":", *_CLOSERS.values()):
            raise BrokenData(self.offset, False)
        if token not in _CLOSERS:
            return Value(line, None if token in ("null", "none") else _unquoted(token))
        items: list[Value] = []
        fields: dict[str, Value] = {}
        while (inner := self.token()) != _CLOSERS[token]:
            item = self.value(inner, depth + 1)
            if token != "{":
                items.append(item)
            elif (
                self.token() == ":"
                and isinstance(item.content, str)
                and item.content not in fields
            ):
                fields[item.content] = self.value(self.token(), depth + 1)
            else:
                raise BrokenData(self.offset, False)
        return Value(line, fields if token == "{" else items)


def _unquoted(token: str) -> str:
    if token[0] not in "\"'":
        return token
    if "\\" in token:
        try:
            return str(json.loads(f'"{token[1:-1]}"', strict=False)).lower()
        except ValueError:
            pass
    return token[1:-1]
