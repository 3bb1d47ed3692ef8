"""A device as its description has it: values that can be read, and operations that can be called."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple

from planproof.verifier.files.json_files import is_number

Scalar = str | int | float | bool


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
        return f"{self.operation}({', '.join(f'{name}={value!r}' for name, value in self.values.items())})"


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
        self._spell, self._taken = spell, set(taken)

    def __call__(self, *wishes: str) -> str:
        """The first wish that is free, or else the last with a number."""
        names = [self._spell(wish) for wish in wishes]
        # Spelling cuts a long name short, and must not cut off the number.
        stem = names[-1][:_STEM]
        numbered = (self._spell(f"{stem} {number}") for number in count(2))
        name = next(
            name
            for options in (names, numbered)
            for name in options
            if name not in self._taken
        )
        self._taken.add(name)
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
    name = name if name[:1].isalpha() else f"x_{name}".rstrip("_")
    return f"{name}_" if keyword.iskeyword(name) or name == "self" else name


def thing_of(description: Mapping[str, Any]) -> Thing:
    """From what `read_description` gives."""
    state: list[Field] = []
    operations: list[Operation] = []
    field_name, operation_name = NameGenerator(python_name), NameGenerator(python_name)
    for key, action in description.get("actions", {}).items():
        name = NameGenerator(python_name)
        inputs = (
            [*_fields(action["input"], (), name, True)] if "input" in action else []
        )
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
    return " ".join(
        (about if key.isascii() else f"{key}: {about}").removesuffix(": ").split()
    )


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
    listed = [schema["const"]] if "const" in schema else schema.get("enum")
    choices = (
        tuple(dict.fromkeys(e for e in listed if isinstance(e, Scalar)))
        if isinstance(listed, list)
        else ()
    )
    kind: Any = {"boolean": "flag", "number": "number", "integer": "number"}.get(
        schema.get("type", ""), "text"
    )
    limits = {
        ">=": "minimum",
        "<=": "maximum",
        ">": "exclusiveMinimum",
        "<": "exclusiveMaximum",
    }
    yield Field(
        name(" ".join(path) or "value"),
        "choice" if choices and kind != "flag" else kind,
        _about(schema, " ".join(path)),
        tuple(
            (test, schema[key])
            for test, key in limits.items()
            if is_number(schema.get(key))
        ),
        schema.get("type") == "integer",
        choices,
        schema.get("default"),
        required is not False,
        writable,
    )
