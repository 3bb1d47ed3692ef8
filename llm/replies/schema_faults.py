"""Where a value departs from its JSON schema, in words that a model can act on."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from planproof.llm.backend import Schema
from planproof.verifier import Finding
from planproof.verifier.finding import counted, did_you_mean

SHOWN = 5


def schema_fault(value: Any, schema: Schema) -> Finding | None:
    errors = islice(Draft202012Validator(dict(schema)).iter_errors(value), 50)
    causes: list[ValidationError] = []
    for error in errors:
        causes += _causes(error)
    if not causes:
        return None
    first, *more = dict.fromkeys(
        f"{_short(cause.json_path)} {_complaint(cause)}" for cause in causes
    )
    lines = [f"the reply does not fit the schema: {first}", *more[: SHOWN - 1]]
    fix = "send the whole reply again, in the form asked for"
    return Finding(
        "off-schema", "\n".join(lines), fix=fix, details={"path": causes[0].json_path}
    )


def _causes(error: ValidationError) -> Iterator[ValidationError]:
    """Of a choice of forms, the faults against the one most likely meant."""
    forms: dict[Any, list[ValidationError]] = {}
    for inner in error.context or ():
        forms.setdefault(inner.relative_schema_path[0], []).append(inner)
    meant = [faults for faults in forms.values() if not any(map(_rules_out, faults))]
    if meant:
        for inner in min(meant, key=len):
            yield from _causes(inner)
        return
    tags = [inner for inner in error.context or () if inner.validator == "const"]
    if (
        tags
        and len(tags) == len(forms)
        and len({inner.json_path for inner in tags}) == 1
    ):
        choice = [inner.validator_value for inner in tags]
        path, found = tags[0].absolute_path, tags[0].instance
        yield ValidationError(
            "", validator="enum", validator_value=choice, instance=found, path=path
        )
    else:
        yield error


def _rules_out(error: ValidationError) -> bool:
    depth = len(error.relative_path)
    return (error.validator, depth) in (("type", 0), ("const", 0), ("const", 1))


def _complaint(error: ValidationError) -> str:
    found: Any = error.instance
    wanted: Any = error.validator_value
    shown = _short(json.dumps(found, ensure_ascii=False))
    match str(error.validator):
        case "required":
            return "lacks " + ", ".join(
                json.dumps(key) for key in wanted if key not in found
            )
        case "type":
            if not isinstance(wanted, str):
                wanted = " or ".join(wanted)
            return f"must be of type {wanted}, not {shown}"
        case "const":
            return f"must be {json.dumps(wanted)}, not {shown}"
        case "enum":
            names = [
                name if isinstance(name, str) else json.dumps(name) for name in wanted
            ]
            return f"cannot be {shown}: {did_you_mean(str(found), names, 'choices')}"
        case "pattern":
            return f"is {shown}, which does not match {_short(wanted, 200)}"
        case "minItems":
            return f"must have at least {counted(wanted, 'item')}, not {len(found)}"
        case "maxItems":
            return f"must have at most {counted(wanted, 'item')}, not {len(found)}"
        case "minLength":
            size = counted(wanted, "character")
            return f"must have at least {size}, not {len(found)}"
        case "maxLength":
            return f"must have at most {counted(wanted, 'character')}, not {len(found)}"
        case "minimum":
            return f"must be at least {wanted}, not {shown}"
        case "maximum":
            return f"must be at most {wanted}, not {shown}"
        case "anyOf" | "oneOf":
            return f"is {shown}, which has none of the allowed forms"
    return f"is wrong: {_short(error.message, 200)}"


def _short(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[:limit] + "..."
