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
        self._description, self._name = description, name
        self.thing = thing_of(description)
        self.symbols = Symbols(self.thing)
        self._inputs = [
            field for each in self.thing.operations for field in each.inputs
        ]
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
        """`behaviours` is by operation. An action without one is marked as unwritten."""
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
        symbols = self.symbols
        constants = {
            kind: [*symbols.choices.get(kind, {}).values()] for kind in self._types
        }
        for kind, names in constants.items():
            names += [
                *([YES, NO] if kind == FLAG else ()),
                *filter(None, [symbols.absent.get(kind)]),
            ]
        predicates = [f"({WHOLE} ?n - {AMOUNT})"] * self._needs_whole
        functions = [
            f"({VALUE} ?n - {AMOUNT}) ; The number that an object such as n12 stands for."
        ] * (AMOUNT in self._types)
        for field in self.thing.state:
            argument = (
                f" ?v - {symbols.type_of(field)}"
                if field.kind in ("choice", "text")
                else ""
            )
            remark = "".join(_comment(field.description, " ")[:1])
            (functions if field.kind == "number" else predicates).append(
                f"({symbols.state[field.name]}{argument}){remark}"
            )
        sections = {
            "types": self._types,
            "constants": [
                f"{' '.join(names)} - {kind}{self._legend(kind)}"
                for kind, names in constants.items()
                if names
            ],
            "predicates": predicates,
            "functions": functions,
        }
        for section, entries in sections.items():
            if entries:
                allowed = (
                    f" ; lint: allow unused-{section[:-1]}"
                    if section in ("predicates", "functions")
                    else ""
                )
                yield from (
                    "",
                    f"  (:{section}{allowed}",
                    *(f"    {entry}" for entry in entries),
                    "  )",
                )

    def _legend(self, kind: str) -> str:
        """The values as the description has them, where the constants differ."""
        choices = self.symbols.choices.get(kind, {})
        if all(str(value).lower() == name for value, name in choices.items()):
            return ""
        return f" ; {_plain(json.dumps(list(choices), ensure_ascii=False))}"

    def action(
        self, operation: Operation, behaviour: Behaviour | None
    ) -> Iterator[str]:
        pairs = list(
            zip(self.symbols.variables(operation), operation.inputs, strict=True)
        )
        needs = [
            test for variable, field in pairs for test in self._range(variable, field)
        ]
        does = [
            each
            for (variable, _), field in zip(pairs, operation.writes, strict=False)
            for each in self._writing(variable, field)
        ]
        yield from _comment(operation.description, "  ")
        if behaviour:
            yield from _comment(
                f"What it needs and does was written by {behaviour.author}.", "  "
            )
            needs, does = (
                [*needs, *filter(None, [behaviour.precondition])],
                [behaviour.effect],
            )
        elif not operation.writes:
            yield "  ; lint: unwritten -- say what it needs and does, and remove this line"
        yield f"  (:action {self.symbols.actions[operation.name]}"
        yield f"    :parameters ({' '.join(f'{v} - {self.symbols.type_of(field)}' for v, field in pairs)})"
        yield f"    :precondition {_joined(needs, 18)}"
        yield f"    :effect {_joined(does, 12)})"

    def _range(self, variable: str, field: Field) -> list[str]:
        tests = []
        if field.kind == "number":
            tests += [
                f"({test} ({VALUE} {variable}) {number_text(limit)})"
                for test, limit in field.bounds
            ]
            tests += [f"({WHOLE} {variable})"] * field.is_whole
        elif field.kind == "flag" and len(field.choices) == 1:
            tests.append(f"(= {variable} {YES if field.choices[0] else NO})")
        if (absent := self.symbols.absent.get(self.symbols.type_of(field))) is None:
            return tests
        if field.is_required:
            return [f"(not (= {variable} {absent}))", *tests]
        return (
            [f"(or (= {variable} {absent}) (and {' '.join(tests)}))"] if tests else []
        )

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
        numbers = sorted(
            {
                number
                for field in self._inputs
                if field.kind == "number"
                for number in _samples(field)
            }
        )
        facts = [
            f"(= ({VALUE} {amount(n)}) {number_text(n)})"
            + f" ({WHOLE} {amount(n)})" * (self._needs_whole and n % 1 == 0)
            for n in numbers
        ]
        objects = [f"{' '.join(map(amount, numbers))} - {AMOUNT}"] * bool(numbers) + [
            f"t- - {TEXT}"
        ] * (TEXT in self._types)
        yield "; A description does not say what state the device is in: these are its defaults, or a guess."
        yield f"(define (problem start)\n  (:domain {self._name})"
        yield from [f"  (:objects {' '.join(objects)})"] * bool(objects)
        yield "  (:init"
        yield from (
            f"    {fact}"
            for fact in (*filter(None, map(self._initial, self.thing.state)), *facts)
        )
        yield "  )\n  (:goal (and)))"

    def _initial(self, field: Field) -> str | None:
        name = self.symbols.state[field.name]
        if field.kind == "number":
            options = [field.default, 0, *_samples(field)]
            return (
                f"(= ({name})"
                f" {number_text(next((n for n in options if is_number(n) and field.admits(n)), 0))})"
            )
        if field.kind == "choice":
            first = (
                field.default if field.default in field.choices else field.choices[0]
            )
            return f"({name} {self.symbols.constant(field, first)})"
        return f"({name})" if field.kind == "flag" and field.default is True else None


def _samples(field: Field) -> list[float]:
    """All the whole numbers of a short range, and else its ends and its middle."""
    limits = sorted(limit for _, limit in field.bounds) or [1]
    low, high = limits[0], limits[-1]
    options = [low, (low + high) // 2, high] if high > low else [low - 1, low, low + 1]
    options += range(int(low), int(high) + 1) if high - low <= _MOST_LISTED else ()
    return [n for n in options if field.admits(n)] or [(low + high) / 2]


def _joined(parts: list[str], indent: int) -> str:
    return (
        parts[0]
        if len(parts) == 1
        else " ".join(["(and", f"\n{' ' * (indent + 5)}".join(parts)]).strip() + ")"
    )


def _comment(text: str, indent: str = "") -> list[str]:
    return [
        f"{indent}; {line}" for line in textwrap.wrap(_plain(text), 100, max_lines=6)
    ]


def _plain(text: str) -> str:
    """So that a description cannot end a comment, or give lint orders."""
    return re.sub("(?i)(lint|expect):", r"\1", printable(" ".join(text.split())))
