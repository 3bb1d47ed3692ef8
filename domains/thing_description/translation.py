"""A thing as the files of a pack. What its actions need and do, no description says."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from planproof.domains.thing_description.literals import (
    AMOUNT,
    TEXT,
    THING_FILE,
    VALUE,
    WHOLE,
    amount,
)
from planproof.domains.thing_description.symbols import FLAG, NO, YES, Symbols
from planproof.domains.thing_description.thing import Field, Operation, thing_of
from planproof.verifier.files.json_files import is_number
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.rendering import printable

FORMAT = 1
START = "examples/start.pddl"
_MOST_LISTED = 12


class Behaviour(NamedTuple):
    """An action's precondition and effect, as PDDL."""

    precondition: str
    effect: str
    author: str


class Translation:
    def __init__(self, description: Mapping[str, Any], name: str) -> None:
        self._description = description
        self._name = name
        self.thing = thing_of(description)
        self.symbols = Symbols(self.thing)
        self._inputs: list[Field] = []
        for operation in self.thing.operations:
            self._inputs += operation.inputs
        self._needs_whole = any(
            field.kind == "number" and field.is_whole for field in self._inputs
        )
        typed = [
            *self._inputs,
            *(field for field in self.thing.state if field.kind in ("choice", "text")),
        ]
        self._types = list(dict.fromkeys(map(self.symbols.type_of, typed)))

    def files(self, behaviours: Mapping[str, Behaviour]) -> dict[str, str]:
        return {
            "domain.pddl": self.domain(behaviours),
            "domain.toml": "\n".join(self._toml()) + "\n",
            START: "\n".join(self._start()) + "\n",
            THING_FILE: json.dumps({"format": FORMAT, **self._description}, indent=2)
            + "\n",
        }

    def domain(self, behaviours: Mapping[str, Behaviour]) -> str:
        """`behaviours` is by operation.

        An action without one is marked as unwritten.
        """
        thing = self.thing
        lines = [
            *_comment(f"{thing.title}. {thing.description}"),
            f"(define (domain {self._name})",
        ]
        lines += ["  (:requirements :adl :numeric-fluents)", *self.declarations()]
        for operation in thing.operations:
            lines += ["", *self.action(operation, behaviours.get(operation.name))]
        return "\n".join([*lines, ")", ""])

    def declarations(self) -> Iterator[str]:
        predicates, functions = self._predicates_and_functions()
        yield from _section("types", self._types)
        yield from _section("constants", self._constants())
        yield from _section("predicates ; lint: allow unused-predicate", predicates)
        yield from _section("functions ; lint: allow unused-function", functions)

    def _constants(self) -> list[str]:
        lines = []
        for kind in self._types:
            names = list(self.symbols.choices.get(kind, {}).values())
            if kind == FLAG:
                names += [YES, NO]
            if absent := self.symbols.absent.get(kind):
                names.append(absent)
            if names:
                lines.append(f"{' '.join(names)} - {kind}{self._legend(kind)}")
        return lines

    def _predicates_and_functions(self) -> tuple[list[str], list[str]]:
        predicates = []
        functions = []
        if self._needs_whole:
            predicates.append(f"({WHOLE} ?n - {AMOUNT})")
        if AMOUNT in self._types:
            functions.append(
                f"({VALUE} ?n - {AMOUNT}) "
                "; The number that an object such as n12 stands for."
            )
        for field in self.thing.state:
            signature = self.symbols.state[field.name]
            if field.kind in ("choice", "text"):
                signature += f" ?v - {self.symbols.type_of(field)}"
            remark = "".join(_comment(field.description, " ")[:1])
            if field.kind == "number":
                functions.append(f"({signature}){remark}")
            else:
                predicates.append(f"({signature}){remark}")
        return predicates, functions

    def _legend(self, kind: str) -> str:
        """The values as the description has them, where the constants differ."""
        choices = self.symbols.choices.get(kind, {})
        if all(str(value).lower() == name for value, name in choices.items()):
            return ""
        return f" ; {_plain(json.dumps(list(choices), ensure_ascii=False))}"

    def action(
        self, operation: Operation, behaviour: Behaviour | None
    ) -> Iterator[str]:
        variables = list(self.symbols.variables(operation))
        parameters = []
        needs = []
        for variable, field in zip(variables, operation.inputs, strict=True):
            parameters.append(f"{variable} - {self.symbols.type_of(field)}")
            needs += self._range(variable, field)
        does = []
        for variable, field in zip(variables, operation.writes, strict=False):
            does += self._writing(variable, field)
        yield from _comment(operation.description, "  ")
        if behaviour:
            credit = f"What it needs and does was written by {behaviour.author}."
            yield from _comment(credit, "  ")
            if behaviour.precondition:
                needs.append(behaviour.precondition)
            does = [behaviour.effect]
        elif not operation.writes:
            yield (
                "  ; lint: unwritten -- "
                "say what it needs and does, and remove this line"
            )
        yield f"  (:action {self.symbols.actions[operation.name]}"
        yield f"    :parameters ({' '.join(parameters)})"
        yield f"    :precondition {_joined(needs, 18)}"
        yield f"    :effect {_joined(does, 12)})"

    def _range(self, variable: str, field: Field) -> list[str]:
        tests = []
        if field.kind == "number":
            tests += [
                f"({test} ({VALUE} {variable}) {number_text(limit)})"
                for test, limit in field.bounds
            ]
            if field.is_whole:
                tests.append(f"({WHOLE} {variable})")
        elif field.kind == "flag" and len(field.choices) == 1:
            tests.append(f"(= {variable} {YES if field.choices[0] else NO})")
        if (absent := self.symbols.absent.get(self.symbols.type_of(field))) is None:
            return tests
        if field.is_required:
            return [f"(not (= {variable} {absent}))", *tests]
        if not tests:
            return []
        return [f"(or (= {variable} {absent}) (and {' '.join(tests)}))"]

    def _writing(self, variable: str, field: Field) -> list[str]:
        name = self.symbols.state[field.name]
        if field.kind == "number":
            return [f"(assign ({name}) ({VALUE} {variable}))"]
        if field.kind == "flag":
            return [
                f"(when (= {variable} {YES}) ({name}))",
                f"(when (= {variable} {NO}) (not ({name})))",
            ]
        return [
            f"(forall (?old - {self.symbols.type_of(field)}) (not ({name} ?old)))",
            f"({name} {variable})",
        ]

    def _toml(self) -> Iterator[str]:
        about = self.thing.description or self.thing.title
        yield f"format = {FORMAT}"
        yield f"description = {json.dumps(_plain(about), ensure_ascii=False)}"
        for field in self.thing.state:
            name = self.symbols.state[field.name]
            if field.kind == "choice":
                yield from (
                    "",
                    f"[invariants.one-{name}]",
                    f'over = "?v - {self.symbols.type_of(field)}"',
                )
                yield f'exactly-one = ["({name} ?v)"]'
            elif field.kind == "number" and field.bounds:
                tests = " ".join(
                    f"({test} ({name}) {number_text(limit)})"
                    for test, limit in field.bounds
                )
                yield from (
                    "",
                    f"[invariants.range-of-{name}]",
                    f'always = "(and {tests})"',
                )

    def _start(self) -> Iterator[str]:
        samples: set[float] = set()
        for field in self._inputs:
            if field.kind == "number":
                samples.update(_samples(field))
        numbers = sorted(samples)
        objects = []
        if numbers:
            objects.append(f"{' '.join(map(amount, numbers))} - {AMOUNT}")
        if TEXT in self._types:
            objects.append(f"t- - {TEXT}")
        yield (
            "; A description does not say what state the device is in: "
            "these are its defaults, or a guess."
        )
        yield f"(define (problem start)\n  (:domain {self._name})"
        if objects:
            yield f"  (:objects {' '.join(objects)})"
        yield "  (:init"
        for field in self.thing.state:
            if fact := self._initial(field):
                yield f"    {fact}"
        for number in numbers:
            line = f"    (= ({VALUE} {amount(number)}) {number_text(number)})"
            if self._needs_whole and number % 1 == 0:
                line += f" ({WHOLE} {amount(number)})"
            yield line
        yield "  )\n  (:goal (and)))"

    def _initial(self, field: Field) -> str | None:
        name = self.symbols.state[field.name]
        if field.kind == "number":
            return f"(= ({name}) {number_text(_initial_number(field))})"
        if field.kind == "choice":
            first = (
                field.default if field.default in field.choices else field.choices[0]
            )
            return f"({name} {self.symbols.constant(field, first)})"
        if field.kind == "flag" and field.default is True:
            return f"({name})"
        return None


def _initial_number(field: Field) -> float:
    for option in (field.default, 0, *_samples(field)):
        if is_number(option) and field.admits(option):
            return option
    return 0


def _samples(field: Field) -> list[float]:
    """All the whole numbers of a short range, and else its ends and its middle."""
    limits = sorted(limit for _, limit in field.bounds) or [1]
    low, high = limits[0], limits[-1]
    options = [low, (low + high) // 2, high] if high > low else [low - 1, low, low + 1]
    if high - low <= _MOST_LISTED:
        options += range(int(low), int(high) + 1)
    return [n for n in options if field.admits(n)] or [(low + high) / 2]


def _section(heading: str, entries: list[str]) -> Iterator[str]:
    if not entries:
        return
    yield ""
    yield f"  (:{heading}"
    for entry in entries:
        yield f"    {entry}"
    yield "  )"


def _joined(parts: list[str], indent: int) -> str:
    if len(parts) == 1:
        return parts[0]
    separator = "\n" + " " * (indent + len("(and "))
    return f"(and {separator.join(parts)}".strip() + ")"


def _comment(text: str, indent: str = "") -> list[str]:
    return [
        f"{indent}; {line}" for line in textwrap.wrap(_plain(text), 100, max_lines=6)
    ]


def _plain(text: str) -> str:
    """So that a description cannot end a comment, or give lint orders."""
    return re.sub("(?i)(lint|expect):", r"\1", printable(" ".join(text.split())))
