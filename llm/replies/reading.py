"""What a reply holds.

Whatever a model writes, the result is a value or a finding to feed back.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from planproof.llm.backend import Reply, Schema
from planproof.verifier import Finding
from planproof.verifier.plans.loose_json import (
    UnreadableJson,
    bracket_end,
    check_depth,
    parse_typed,
)
from planproof.verifier.plans.thinking import (
    find_thinking,
    opens_with_thinking,
    without_thinking,
)

LONGEST = 1_000_000
_ONLY_JSON = "reply with one JSON value and nothing else"
_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENING = re.compile(r"[\[{]")
_STARTS_LIKE_JSON = re.compile(r"""\{\s*(["'}]|\w+\s*:|//|$)|\[\s*([\[\]{"]|$)""")
_STARTS_LIKE_A_LIST = re.compile(r"\[\s*(-?\d|true|false)")
_FENCE = re.compile(r"\A```[a-zA-Z]*\s|```\Z")


@dataclass(frozen=True)
class Answer:
    text: str
    """The raw reply. Where no JSON was asked for, the reply without its thinking."""
    value: Any = None
    """The JSON in it, only if that fits the schema."""
    fault: Finding | None = None
    """`cut-off`, `empty-reply`, `not-json` or `off-schema`, worded for the model."""


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no file or tokenizer takes."""
    return _SURROGATE.sub("\ufffd", text)


def read_reply(reply: Reply, schema: Schema | None) -> Answer:
    raw = well_formed(reply.text)
    said = _after_thinking(raw)
    text = said if schema is None else raw
    # Not even a whole value is trusted then: the model may have been about to take it
    # back.
    if reply.cut_off:
        message = "the reply was cut off at the token limit"
        fix = "reply more briefly, and repeat nothing"
        return Answer(text, fault=Finding("cut-off", message, fix=fix))
    if not said:
        advice = None if schema is None else _ONLY_JSON
        fault = Finding("empty-reply", "the reply is empty", fix=advice)
        return Answer(text, fault=fault)
    if schema is None:
        return Answer(text)
    try:
        value = _only_value(said, schema)
    except UnreadableJson as error:
        return Answer(text, fault=Finding("not-json", str(error), fix=_ONLY_JSON))

    from planproof.llm.replies.schema_faults import schema_fault

    if misfit := schema_fault(value, schema):
        return Answer(text, fault=misfit)
    return Answer(text, value)


def _after_thinking(text: str) -> str:
    """A tag in a reply that is all JSON, or all JSON after a thought, is data."""
    text = text.lstrip("\ufeff").strip()
    if _is_all_json(text):
        return text
    thinking = find_thinking(text)
    if thinking.spans:
        _, end = thinking.spans[0]
        rest = text[end:].strip()
        if _is_all_json(rest):
            return rest
    said = without_thinking(text, thinking).strip()
    if opens_with_thinking(said):
        return ""
    return said


def _is_all_json(text: str) -> bool:
    bare = _FENCE.sub("", text).strip()
    return bare[:1] in ("{", "[") and bracket_end(bare, 0)[0] == len(bare)


def _only_value(text: str, schema: Schema) -> Any:
    if len(text) > LONGEST:
        raise UnreadableJson(f"the reply is longer than {LONGEST:,} characters")
    bare = _FENCE.sub("", text).strip()
    if bare[:1] not in ("{", "["):
        try:
            return _parse(bare)
        except UnreadableJson:
            pass
    pieces = list(_pieces(text))
    # Prose has brackets of its own, such as a box or a footnote.
    opening = {"object": "{", "array": "["}.get(str(schema.get("type")))
    likely = [piece for piece in pieces if piece[0] == opening] or pieces
    values = [_parse(piece) for piece in dict.fromkeys(likely)]
    if not values:
        raise UnreadableJson("the reply holds no JSON")
    count = len({json.dumps(value, sort_keys=True) for value in values})
    if count > 1:
        raise UnreadableJson(
            f"the reply holds {count} different JSON values, "
            "and it is unclear which is meant"
        )
    return values[0]


def _pieces(text: str) -> Iterator[str]:
    """The outermost bracketed stretches that are meant as JSON.

    A part of a broken one is never taken.
    """
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.span()
        is_a_list = _STARTS_LIKE_A_LIST.match(text, start, start + 40)
        if is_a_list or _STARTS_LIKE_JSON.match(text, start):
            position, depth = bracket_end(text, start)
            check_depth(depth)
            yield text[start:position]


def _parse(text: str) -> Any:
    value = parse_typed(text)
    return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
