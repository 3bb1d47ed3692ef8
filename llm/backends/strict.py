"""A schema in the subset that hosted services enforce in their strict mode.

The result may allow more than the original, which every reply is checked against
anyway.
"""

from collections.abc import Sequence
from typing import Any

from planproof.llm.backend import Schema

BOUNDS = ("minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum")
"""OpenAI takes these, and Anthropic refuses them."""
_TYPE_NAMES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}


def can_be_strict(schema: Schema) -> bool:
    """It must be an object, and every object must require all of its fields and allow
    no others.
    """
    return schema.get("type") == "object" and _is_closed(schema)


def _is_closed(schema: Schema) -> bool:
    fields = schema.get("properties", {})
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(fields)
    ):
        return False
    inner = [*fields.values(), *schema.get("anyOf", ())]
    if "items" in schema:
        inner.append(schema["items"])
    return all(isinstance(part, dict) and _is_closed(part) for part in inner)


def strict_form(schema: Schema, bounded: bool) -> dict[str, Any]:
    if "enum" in schema and "type" not in schema:
        by_type: dict[str, list[Any]] = {}
        for value in schema["enum"]:
            by_type.setdefault(_TYPE_NAMES.get(type(value), "object"), []).append(value)
        return _any_of(
            [{"type": name, "enum": values} for name, values in by_type.items()]
        )
    if "anyOf" in schema:
        return _any_of([strict_form(option, bounded) for option in schema["anyOf"]])
    form = {key: value for key, value in schema.items() if bounded or key not in BOUNDS}
    if "properties" in form:
        form["properties"] = {
            name: strict_form(part, bounded)
            for name, part in form["properties"].items()
        }
    if "items" in form:
        form["items"] = strict_form(form["items"], bounded)
    return form


def _any_of(options: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """OpenAI refuses two objects that begin with the same key, so those with the same
    keys become one.
    """
    flattened = []
    for option in options:
        flattened += option.get("anyOf", [option])
    merged: list[dict[str, Any]] = []
    for option in flattened:
        twin = _with_same_keys(option, merged)
        if twin is not None:
            own, other = twin["properties"], option["properties"]
            twin["properties"] = {key: _any_of([own[key], other[key]]) for key in own}
        elif option not in merged:
            merged.append(dict(option))
    if len(merged) == 1:
        return merged[0]
    return {"anyOf": merged}


def _with_same_keys(
    option: dict[str, Any], others: Sequence[dict[str, Any]]
) -> dict[str, Any] | None:
    keys = list(option.get("properties", ()))
    for other in others:
        if keys and list(other.get("properties", ())) == keys:
            return other
    return None
