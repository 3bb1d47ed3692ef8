"""Hold what a user's file says to a JSON Schema, and say what is wrong in our words.

Three annotations of a schema shape the message: `title` is the plural of what an
`enum` lists, `description` says what was expected, and `fix` how to mend it.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from planproof.verifier.files.json_files import is_number
from planproof.verifier.finding import did_you_mean

if TYPE_CHECKING:
    from jsonschema import ValidationError

Schema = Mapping[str, Any]
KeyPath = tuple[str | int, ...]

TYPE_NAMES: dict[type, str] = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
_TYPES = {
    "string": str,
    "boolean": bool,
    "integer": int,
    "number": float,
    "array": list,
    "object": dict,
}


class SchemaViolation(NamedTuple):
    kind: str
    """The finding's code: unknown-key, missing-key, wrong-type or bad-value."""
    path: KeyPath
    """To the key at fault, or to the table that lacks one."""
    message: str
    fix: str | None = None


def record(properties: Mapping[str, Schema], **keywords: Any) -> Schema:
    """An object with these keys and no others."""
    return {
        "type": "object",
        "additionalProperties": False,
        "properties": properties,
        **keywords,
    }


def first_violation(data: object, schema: Schema) -> SchemaViolation | None:
    """The first in the schema's own order, or None if the data fits."""
    # Late, as it takes 0.1 s to import and most commands read no such file.
    from jsonschema import Draft202012Validator, validators

    # NaN would pass every range, and 3.0 would pass for a count.
    types = Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "number": lambda _, value: is_number(value),
            "integer": lambda _, value: type(value) is int and is_number(value),
        }
    )
    strict = validators.extend(  # type: ignore[no-untyped-call]
        Draft202012Validator, type_checker=types
    )
    for error in strict(schema).iter_errors(data):
        return _violation(error, schema)
    return None


def _violation(error: "ValidationError", root: Schema) -> SchemaViolation:
    path: KeyPath = tuple(error.absolute_path)
    value: Any = error.instance
    schema: Any = error.schema
    keyword = str(error.validator)
    if keyword == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        fix = did_you_mean(key, schema["properties"], "keys")
        message = "this is not one of the keys"
        return SchemaViolation("unknown-key", (*path, key), message, fix)
    if keyword == "required":
        missing = [key for key in schema["required"] if key not in value]
        fix = f"add it, as {_expected(schema['properties'][missing[0]])}"
        return SchemaViolation("missing-key", path, f"'{missing[0]}' is missing", fix)
    if keyword == "enum":
        message = f"'{value}' is not one of the {schema['title']}"
        fix = did_you_mean(str(value), schema["enum"], schema["title"])
        return SchemaViolation("bad-value", path, message, fix)
    if keyword == "const":
        message = (
            f"the {path[-1]} is {value!r}; "
            f"this version of planproof reads {path[-1]} {schema['const']}"
        )
        return SchemaViolation("bad-value", path, message)
    return _misfit(error, root)


def _misfit(error: "ValidationError", root: Schema) -> SchemaViolation:
    """A value of the wrong type or size, or out of range."""
    path: KeyPath = tuple(error.absolute_path)
    value: Any = error.instance
    schema: Any = error.schema
    if path and isinstance(path[-1], int) and "description" not in schema:
        # An element with no description of its own is spoken of as part of its list.
        path = path[:-1]
        message = f"expected {_expected(_schema_at(root, path))}"
        found = f"found {_shown(value)} in it"
        return SchemaViolation("bad-value", path, f"{message}, {found}")
    kind = "bad-value"
    if error.validator == "type" and not _is_extreme_number(value, schema):
        kind = "wrong-type"
    message = f"expected {_expected(schema)}, found {_shown(value)}"
    return SchemaViolation(kind, path, message, schema.get("fix"))


def _is_extreme_number(value: object, schema: Schema) -> bool:
    """NaN, infinity and the like are numbers, only out of any range."""
    return bool(schema["type"] == "number") and type(value) in (int, float)


def _schema_at(schema: Schema, path: KeyPath) -> Schema:
    for step in path:
        schema = (
            schema["items"] if isinstance(step, int) else schema["properties"][step]
        )
    return schema


def _expected(schema: Schema) -> str:
    if "description" in schema:
        return str(schema["description"])
    name = TYPE_NAMES[_TYPES[schema["type"]]]
    if "minimum" in schema:
        return f"{name} from {schema['minimum']:g} to {schema['maximum']:g}"
    return name


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."


def in_json(violation: SchemaViolation, first_number: int) -> str:
    """The message for a JSON file of `objects`, counted from `first_number`."""
    match violation.path:
        case ("objects", int(index), *keys):
            places = [f"object {index + first_number}", *map(json.dumps, keys)]
        case _:
            places = list(map(json.dumps, violation.path))
    return ": ".join([*places, violation.message])
