"""Building blocks of JSON schemas, in the subset that every server's grammar engine takes."""

from collections.abc import Sequence
from typing import Any

from planproof.llm.backend import Schema

BOOLEAN: Schema = {"type": "boolean"}
NULL: Schema = {"type": "null"}


def text(longest: int | None = None) -> Schema:
    return {"type": "string"} | ({} if longest is None else {"maxLength": longest})


def array(items: Schema, least: int = 0, most: int | None = None) -> Schema:
    bounds = ({"minItems": least} if least else {}) | (
        {} if most is None else {"maxItems": most}
    )
    return {"type": "array", "items": items, **bounds}


def record(**fields: Schema) -> Schema:
    """An object with exactly these fields, in this order."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def any_of(options: Sequence[Schema]) -> Schema:
    return options[0] if len(options) == 1 else {"anyOf": list(options)}


def unbounded(schema: Any) -> Any:
    """Limits on length keep decoding short. A reply that exceeds them is none the worse."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: unbounded(part)
        for key, part in schema.items()
        if key not in ("maxLength", "maxItems")
    }
