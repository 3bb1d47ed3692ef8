"""What a reply holds. Whatever a model writes, the result is a value or a finding to feed back."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from planproof.llm.backend import Reply, Schema
from planproof.verifier import Finding

LONGEST = 1_000_000
DEEPEST = 64
_ONLY_JSON = "reply with one JSON value and nothing else"
_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENING = re.compile(r"[\[{]")
_STARTS_LIKE_JSON = re.compile(r"""\{\s*(["'}]|\w+\s*:|//|$)|\[\s*([\[\]{"]|$)""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_FENCE = re.compile(r"\A```[a-zA-Z]*\s|```\Z")


@dataclass(frozen=True)
class Answer:
    text: str
    """The raw reply. Where no JSON was asked for, the reply without its thinking."""
    value: Any = None
    """The JSON in it, only if that fits the schema."""
    fault: Finding | None = None
    """`cut-off`, `empty-reply`, `not-json` or `off-schema`, worded for the model."""


class _UnreadableError(Exception):
    pass


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no file, terminal or tokenizer takes."""
    return _SURROGATE.sub("\ufffd", text)


def read_reply(reply: Reply, schema: Schema | None) -> Answer:
    raw = well_formed(reply.text)
    said = _without_thinking(raw)
    text = said if schema is None else raw
    # Even a whole value is not trusted then: the model may have been about to take it back.
    if reply.cut_off:
        message = "the reply was cut off at the token limit"
        return Answer(
            text,
            fault=Finding(
                "cut-off", message, fix="reply more briefly, and repeat nothing"
            ),
        )
    if not said:
        fault = Finding(
            "empty-reply",
            "the reply is empty",
            fix=None if schema is None else _ONLY_JSON,
        )
        return Answer(text, fault=fault)
    if schema is None:
        return Answer(text)
    try:
        value = _only_value(said, schema)
    except _UnreadableError as error:
        return Answer(text, fault=Finding("not-json", str(error), fix=_ONLY_JSON))

    from planproof.llm.replies.schema_faults import schema_fault

    misfit = schema_fault(value, schema)
    return Answer(text, fault=misfit) if misfit else Answer(text, value)


def _without_thinking(text: str) -> str:
    """Some chat templates open the thinking themselves, so that only its closing tag is in the reply."""
    text = text.lstrip("\ufeff").strip()
    bare = _FENCE.sub("", text).strip()
    if bare[:1] in ("{", "[") and _end(bare, 0)[0] == len(bare):
        return text  # Any tag is inside a string.
    if "</think>" in text:
        return text.partition("</think>")[2].strip()
    return "" if text.startswith("<think>") else text


def _only_value(text: str, schema: Schema) -> Any:
    if len(text) > LONGEST:
        raise _UnreadableError(f"the reply is longer than {LONGEST:,} characters")
    bare = _FENCE.sub("", text).strip()
    if bare[:1] not in ("{", "["):
        try:
            if _end(bare, 0)[1] <= DEEPEST:
                return _parse(bare)
        except _UnreadableError:
            pass
    pieces = list(_pieces(text))
    # Prose has brackets of its own, such as a box or a footnote.
    opening = {"object": "{", "array": "["}.get(str(schema.get("type")))
    likely = [piece for piece in pieces if piece[0] == opening] or pieces
    values = [_parse(piece) for piece in dict.fromkeys(likely)]
    if not values:
        raise _UnreadableError("the reply holds no JSON")
    if (count := len({json.dumps(value, sort_keys=True) for value in values})) > 1:
        raise _UnreadableError(
            f"the reply holds {count} different JSON values, and it is unclear which is meant"
        )
    return values[0]


def _pieces(text: str) -> Iterator[str]:
    """The outermost bracketed stretches that are meant as JSON. A part of a broken one is never taken."""
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.span()
        if _STARTS_LIKE_JSON.match(text, start) or re.match(
            r"\[\s*(-?\d|true|false)", text[start : start + 40]
        ):
            position, depth = _end(text, start)
            if depth > DEEPEST:
                raise _UnreadableError(f"the JSON is nested more than {DEEPEST} deep")
            yield text[start:position]


def _end(text: str, start: int) -> tuple[int, int]:
    """Where the first bracket closes, or else the text's end; and how deep the brackets go."""
    depth = deepest = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in "[{":
            depth += 1
            deepest = max(deepest, depth)
        elif token[0] in "]}" and (depth := depth - 1) == 0:
            return token.end(), deepest
    return len(text) + 1, deepest


def _parse(text: str) -> Any:
    try:
        value = json.loads(
            text,
            strict=False,  # A line break in a string has one meaning.
            object_pairs_hook=_object,
            parse_constant=_not_a_number,
            parse_float=lambda digits: float(_finite(digits)),
            parse_int=lambda digits: int(_finite(digits)),
        )
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise _UnreadableError(
                "the JSON ends before its brackets are closed"
            ) from None
        near = " ".join(text[max(0, error.pos - 30) : error.pos + 20].split())
        raise _UnreadableError(
            f"the JSON cannot be read: {error.msg.lower()}, near `{near}`"
        ) from None
    except RecursionError:
        raise _UnreadableError(f"the JSON is nested more than {DEEPEST} deep") from None
    return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members and json.dumps(members[key]) != json.dumps(value):
            raise _UnreadableError(
                f"the key {json.dumps(key[:60])} is given twice, with different values"
            )
        members[key] = value
    return members


def _finite(digits: str) -> str:
    return digits if math.isfinite(float(digits)) else _not_a_number(digits)


def _not_a_number(word: str) -> NoReturn:
    raise _UnreadableError(f"{word[:20]} is not a finite number, which JSON needs")
