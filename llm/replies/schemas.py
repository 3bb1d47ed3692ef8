"""Building blocks of JSON schemas, in the subset that every grammar engine takes."""

from collections.abc import Sequence
from typing import Any

from planproof.llm.backend import Schema

BOOLEAN: Schema = {"type": "boolean"}
NULL: Schema = {"type": "null"}


def text(longest: int | None = None) -> Schema:
    if longest is None:
        return {"type": "string"}
    return {"type": "string", "maxLength": longest}


def array(items: Schema, least: int = 0, most: int | None = None) -> Schema:
    schema: dict[str, Any] = {"type": "array", "items": items}
    if least:
        schema["minItems"] = least
    if most is not None:
        schema["maxItems"] = most
    return schema


def record(**fields: Schema) -> Schema:
    """An object with exactly these fields, in this order."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def any_of(options: Sequence[Schema]) -> Schema:
    if len(options) == 1:
        return options[0]
    return {"anyOf": list(options)}


def unbounded(schema: Any) -> Any:
    """Limits on length keep decoding short. A longer reply is none the worse."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: unbounded(part)
        for key, part in schema.items()
        if key not in ("maxLength", "maxItems")
    }
