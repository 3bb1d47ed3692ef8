"""The PDDL names of a thing's fields, choices and operations, and a call as a step."""

import re
from collections.abc import Mapping
from typing import Any

from planproof.domains.thing_description.literals import (
    AMOUNT,
    LITERAL,
    TEXT,
    VALUE,
    WHOLE,
    amount,
)
from planproof.domains.thing_description.thing import (
    Call,
    Field,
    NameGenerator,
    Operation,
    Scalar,
    Thing,
    words,
)
from planproof.verifier import Step
from planproof.verifier.files.json_files import is_number

FLAG, YES, NO = "flag", "yes", "no"
_RESERVED = (
    "and", "or", "not", "imply", "exists", "forall", "when", "either", "preference",
    "object", "number", "assign", "increase", "decrease", "scale-up", "scale-down",
    "at", "over", "duration", "undefined",
    "define", "domain", "problem", "total-cost", "total-time",
)  # fmt: skip
_OWN = (
    AMOUNT,
    VALUE,
    WHOLE,
    TEXT,
    FLAG,
    YES,
    NO,
    *(f"no-{kind}" for kind in (AMOUNT, TEXT, FLAG)),
)


def pddl_name(text: str) -> str:
    name = "-".join(words(text))[:80]
    if name[:1].isalpha() and not LITERAL.fullmatch(name):
        return name
    return f"x-{name}".rstrip("-")


def _constant_for(value: Scalar, field: Field, name: NameGenerator) -> str:
    """A text may go by its own name. A number always comes after its field's."""
    spelt = re.sub("^-", "minus ", str(value)).replace("+", " plus ")
    if isinstance(value, str):
        return name(spelt, f"{field.name} {spelt}")
    return name(f"{field.name} {spelt}")


class Symbols:
    """The same thing always gets the same names."""

    def __init__(self, thing: Thing) -> None:
        name = NameGenerator(pddl_name, (*_RESERVED, *_OWN))
        action = NameGenerator(pddl_name, _RESERVED)
        self.state = {
            each.name: name(each.name, f"current {each.name}") for each in thing.state
        }
        self.actions = {
            each.name: action(each.name, f"do {each.name}") for each in thing.operations
        }
        self._operations = {each.name: each for each in thing.operations}
        self._types: dict[tuple[Scalar, ...], str] = {}
        self.choices: dict[str, dict[Scalar, str]] = {}
        """For each type that lists its values: the constant for each."""
        inputs: list[Field] = []
        for operation in thing.operations:
            inputs += operation.inputs
        for field in (*thing.state, *inputs):
            if field.kind == "choice" and field.choices not in self._types:
                kind = self._types[field.choices] = name(f"{field.name} choice")
                self.choices[kind] = {
                    value: _constant_for(value, field, name) for value in field.choices
                }
        kinds = dict.fromkeys(
            self.type_of(field) for field in inputs if not field.is_required
        )
        self.absent = {
            kind: name(f"no {kind}") if kind in self.choices else f"no-{kind}"
            for kind in kinds
        }
        """For each type of an optional input: the constant that stands for leaving it
        out.
        """

    def type_of(self, field: Field) -> str:
        if field.kind == "choice":
            return self._types[field.choices]
        return {"flag": FLAG, "number": AMOUNT, "text": TEXT}[field.kind]

    def variables(self, operation: Operation) -> list[str]:
        name = NameGenerator(pddl_name, ("duration", "old"))
        return [
            f"?{name(field.name, f'given {field.name}')}" for field in operation.inputs
        ]

    def step(self, call: Call) -> Step:
        """A value that does not fit its input gets another type, which the validator
        refuses.
        """
        inputs = self._operations[call.operation].inputs
        return Step(
            self.actions[call.operation],
            tuple(self._argument(field, call.values) for field in inputs),
        )

    def _argument(self, field: Field, values: Mapping[str, Any]) -> str:
        value = values.get(field.name)
        if value is not None:
            return self.constant(field, value)
        if field.is_required:
            return "nothing"
        return self.absent.get(self.type_of(field), "nothing")

    def constant(self, field: Field, value: Any) -> str:
        if (
            field.kind == "choice"
            and isinstance(value, Scalar)
            and value in field.choices
        ):
            return self.choices[self.type_of(field)][value]
        if isinstance(value, bool) and field.kind != "text":
            return YES if value else NO
        if is_number(value) and field.kind != "text":
            return amount(value)
        return "t-" + "-".join(words(str(value)))[:60]
