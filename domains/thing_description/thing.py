"""A device as its description has it: values that can be read, and operations that can
be called.
"""

import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from planproof.verifier.files.json_files import is_number

Scalar = str | int | float | bool

_KINDS = {"boolean": "flag", "number": "number", "integer": "number"}
_LIMITS = {
    ">=": "minimum",
    "<=": "maximum",
    ">": "exclusiveMinimum",
    "<": "exclusiveMaximum",
}


@dataclass(frozen=True)
class Field:
    """One value. An object in a description becomes a field for each of its members."""

    name: str
    """A Python name, in lower case."""
    kind: Literal["flag", "number", "choice", "text"]
    description: str = ""
    bounds: tuple[tuple[str, float], ...] = ()
    """Each a comparison that the value must pass, such as `(">=", 0)`."""
    is_whole: bool = False
    choices: tuple[Scalar, ...] = ()
    default: Any = None
    is_required: bool = True
    is_writable: bool = True

    def admits(self, n: float) -> bool:
        return all(
            {">=": n >= at, "<=": n <= at, ">": n > at, "<": n < at}[test]
            for test, at in self.bounds
        )


@dataclass(frozen=True)
class Operation:
    """An action, or the writing of a property."""

    name: str
    description: str
    inputs: tuple[Field, ...]
    writes: tuple[Field, ...] = ()
    """For a property: the field that each input is written to."""


class Call(NamedTuple):
    operation: str
    values: Mapping[str, Any]
    """By the names of the inputs. One that was not given is missing."""

    def __str__(self) -> str:
        arguments = ", ".join(
            f"{name}={value!r}" for name, value in self.values.items()
        )
        return f"{self.operation}({arguments})"


@dataclass(frozen=True)
class Thing:
    title: str
    description: str
    state: tuple[Field, ...]
    operations: tuple[Operation, ...]
    """The actions first, in the description's order."""


_STEM = 50


class NameGenerator:
    """Gives each name once."""

    def __init__(self, spell: Callable[[str], str], taken: Iterable[str] = ()) -> None:
        self._spell = spell
        self._taken = set(taken)

    def __call__(self, *candidates: str) -> str:
        """The first candidate that is free, or else the last with a number."""
        name = self._first_free([self._spell(each) for each in candidates])
        self._taken.add(name)
        return name

    def _first_free(self, names: list[str]) -> str:
        for name in names:
            if name not in self._taken:
                return name
        # Spelling cuts a long name short, and must not cut off the number.
        stem = names[-1][:_STEM]
        number = 2
        while (name := self._spell(f"{stem} {number}")) in self._taken:
            number += 1
        return name


def words(text: str) -> list[str]:
    plain = (
        unicodedata.normalize("NFKD", text.replace("ß", "ss"))
        .encode("ascii", "ignore")
        .decode()
    )
    return re.findall(
        r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", plain).lower()
    )


def python_name(text: str) -> str:
    name = "_".join(words(text))[:80]
    if not name[:1].isalpha():
        name = f"x_{name}".rstrip("_")
    if keyword.iskeyword(name) or name == "self":
        return f"{name}_"
    return name


def thing_of(description: Mapping[str, Any]) -> Thing:
    """From what `read_description` gives."""
    state: list[Field] = []
    operations: list[Operation] = []
    field_name, operation_name = NameGenerator(python_name), NameGenerator(python_name)
    for key, action in description.get("actions", {}).items():
        name = NameGenerator(python_name)
        inputs: list[Field] = []
        if "input" in action:
            inputs += _fields(action["input"], (), name, True)
        for variable, schema in action.get("uriVariables", {}).items():
            inputs += _fields(schema, (variable,), name, False)
        operations.append(
            Operation(operation_name(key), _about(action, key), tuple(inputs))
        )
    for key, schema in description.get("properties", {}).items():
        fields = [*_fields(schema, (key,), field_name, True)]
        state += fields
        if writes := tuple(field for field in fields if field.is_writable):
            inputs = [
                field
                for field in _fields(schema, (), NameGenerator(python_name), None)
                if field.is_writable
            ]
            operations.append(
                Operation(
                    operation_name(f"set {key}"), f"Write {key}.", tuple(inputs), writes
                )
            )
    return Thing(
        description.get("title", ""),
        description.get("description", ""),
        (*state,),
        (*operations,),
    )


def _about(schema: Mapping[str, Any], key: str) -> str:
    """With the key, if a name would not show it."""
    about = str(schema.get("description") or schema.get("title") or "")
    if not key.isascii():
        about = f"{key}: {about}"
    return " ".join(about.removesuffix(": ").split())


def _choices(schema: Mapping[str, Any]) -> tuple[Scalar, ...]:
    listed = [schema["const"]] if "const" in schema else schema.get("enum")
    if not isinstance(listed, list):
        return ()
    return tuple(dict.fromkeys(each for each in listed if isinstance(each, Scalar)))


def _fields(
    schema: Mapping[str, Any],
    path: tuple[str, ...],
    name: NameGenerator,
    required: bool | None,
    writable: bool = True,
) -> Iterator[Field]:
    """With None for `required` every member is, since a property is written whole."""
    writable = writable and not schema.get("readOnly")
    for key, member in schema.get("properties", {}).items():
        needed = schema.get("required")
        is_listed = isinstance(needed, list) and key in needed
        yield from _fields(member, (*path, key), name, required and is_listed, writable)
    if "properties" in schema or schema.get("type") == "null":
        return
    choices = _choices(schema)
    kind: Any = _KINDS.get(schema.get("type", ""), "text")
    if choices and kind != "flag":
        kind = "choice"
    bounds = tuple(
        (test, schema[key])
        for test, key in _LIMITS.items()
        if is_number(schema.get(key))
    )
    yield Field(
        name=name(" ".join(path) or "value"),
        kind=kind,
        description=_about(schema, " ".join(path)),
        bounds=bounds,
        is_whole=schema.get("type") == "integer",
        choices=choices,
        default=schema.get("default"),
        is_required=required is not False,
        is_writable=writable,
    )
