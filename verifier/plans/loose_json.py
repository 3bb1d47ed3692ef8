"""JSON as models write it. Both ways in accept a comma after the last entry.

`read_data` is for a plan, where all values are names and each needs its line. It also
takes comments, single quotes, tuples and bare words. `parse_typed` is for a reply that
must fit a schema, where `1` is not `"1"`, so nothing is guessed and a fault is worded
for the model to mend.
"""

import json
import math
import re
from typing import Any, NamedTuple, NoReturn

from planproof.verifier import limits

DEEPEST = 64
"""How deeply typed JSON may nest."""

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[\[\]{{}}]", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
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
            members = [f"{key}: {value}" for key, value in self.content.items()]
            return "{" + ", ".join(members) + "}"
        if isinstance(self.content, list):
            return "[" + ", ".join(map(str, self.content)) + "]"
        return "null" if self.content is None else self.content


class BrokenData(Exception):
    """The text is not data. `ended` if it might have been, had it gone on."""

    def __init__(self, offset: int, ended: bool) -> None:
        self.offset, self.ended = offset, ended


def read_data(text: str, offset: int, line: int) -> tuple[Value, int]:
    """The value that starts at the offset, which is on that line, and where it ends."""
    reader = _JsonReader(text, offset, line)
    return reader.value(reader.token(), 0), reader.offset


class _JsonReader:
    def __init__(self, text: str, offset: int, line: int) -> None:
        self._text = text
        self.offset = offset
        self._line = line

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
        if token in ("null", "none"):
            return Value(line, None)
        if token == "{":
            return Value(line, self._fields(depth + 1))
        if token in _CLOSERS:
            return Value(line, self._items(_CLOSERS[token], depth + 1))
        return Value(line, _unquoted(token))

    def _items(self, closer: str, depth: int) -> list[Value]:
        items = []
        while (token := self.token()) != closer:
            items.append(self.value(token, depth))
        return items

    def _fields(self, depth: int) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        while (token := self.token()) != "}":
            key = self.value(token, depth).content
            if self.token() != ":" or not isinstance(key, str) or key in fields:
                raise BrokenData(self.offset, False)
            fields[key] = self.value(self.token(), depth)
        return fields


def _unquoted(token: str) -> str:
    if token[0] not in "\"'":
        return token
    if "\\" in token:
        try:
            return str(json.loads(f'"{token[1:-1]}"', strict=False)).lower()
        except ValueError:
            pass
    return token[1:-1]


class UnreadableJson(Exception):
    """Says why, in words for the model."""


def bracket_end(text: str, start: int) -> tuple[int, int]:
    """Where the first bracket closes (else past the text), and how deep they go."""
    depth = deepest = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        if token[0] in "[{":
            depth += 1
            deepest = max(deepest, depth)
        elif token[0] in "]}":
            depth -= 1
            if depth == 0:
                return token.end(), deepest
    return len(text) + 1, deepest


def check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise UnreadableJson(f"the JSON is nested more than {DEEPEST} deep")


def parse_typed(text: str) -> Any:
    """The one value that the text is. Raises `UnreadableJson`."""
    check_depth(bracket_end(text, 0)[1])
    # A space for each such comma leaves the positions of faults as they are.
    strict = _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or " ", text)
    try:
        return json.loads(
            strict,
            strict=False,  # A line break in a string has one meaning.
            object_pairs_hook=_object,
            parse_constant=_not_a_number,
            parse_float=lambda digits: float(_finite(digits)),
            parse_int=lambda digits: int(_finite(digits)),
        )
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            message = "the JSON ends before its brackets are closed"
        else:
            near = " ".join(text[max(0, error.pos - 30) : error.pos + 20].split())
            message = f"the JSON cannot be read: {error.msg.lower()}, near `{near}`"
        raise UnreadableJson(message) from None
    except RecursionError:
        raise UnreadableJson(f"the JSON is nested more than {DEEPEST} deep") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members and json.dumps(members[key]) != json.dumps(value):
            raise UnreadableJson(
                f"the key {json.dumps(key[:60])} is given twice, with different values"
            )
        members[key] = value
    return members


def _finite(digits: str) -> str:
    if not math.isfinite(float(digits)):
        _not_a_number(digits)
    return digits


def _not_a_number(word: str) -> NoReturn:
    raise UnreadableJson(f"{word[:20]} is not a finite number, which JSON needs")
