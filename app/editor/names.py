"""What the names in a file mean: definitions, references, hover texts and new names."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from planproof.domains.locate import built_in_folder
from planproof.editor.files import File, Files
from planproof.editor.pack_text import pack_edits
from planproof.editor.symbols import (
    CONNECTIVES,
    QUANTIFIERS,
    UPDATES,
    Kind,
    NameInText,
    Symbol,
    parameters_of,
    plan_occurrences,
)
from planproof.editor.tree import ListForm, Point, TextEdit, span_of, typed_names
from planproof.verifier import InputError
from planproof.verifier.pddl.domain import reachable

_NAME = re.compile(r"[^\W\d_][\w-]*")
_RESERVED = (
    *CONNECTIVES,
    *QUANTIFIERS,
    *UPDATES[1:],
    "either",
    "object",
    "number",
    "preference",
    "is-violated",
    "total-time",
)
_HOVER_LINES = 30


class Location(NamedTuple):
    file: File
    occurrence: NameInText


class NameTable:
    """As one file sees them: its own, its problem's and its domain's."""

    def __init__(self, files: Files, file: File) -> None:
        self._files = files
        self.file = file
        self.domain = files.domain_of(file)
        self.problem = files.problem_of(file)

    @cached_property
    def declarations(self) -> dict[Symbol, Location]:
        """A type that is only ever a parent is declared where it is first named so."""
        found: dict[Symbol, Location] = {}
        parents: dict[Symbol, Location] = {}
        for file in filter(None, (self.domain, self.problem)):
            for each in file.occurrences:
                if each.symbol.kind == "variable" and file is not self.file:
                    continue
                if each.declares:
                    found.setdefault(each.symbol, Location(file, each))
                elif each.form.head == ":types":
                    parents.setdefault(each.symbol, Location(file, each))
        return found | {each: parents[each] for each in parents if each not in found}

    def declared(self, kind: Kind) -> dict[str, Location]:
        return {
            symbol.name: place
            for symbol, place in self.declarations.items()
            if symbol.kind == kind
        }

    @cached_property
    def occurrences(self) -> list[NameInText]:
        if self.file.kind != "plan":
            return self.file.occurrences
        return list(
            plan_occurrences(
                self.file.tree, self.declared("action"), self.declared("object")
            )
        )

    def at(self, point: Point) -> NameInText | None:
        return next(
            (each for each in self.occurrences if each.span.touches(point)), None
        )

    def parameter_types(self, symbol: Symbol) -> list[tuple[str, ...]]:
        """Of a predicate, a function or an action."""
        if not (place := self.declarations.get(symbol)):
            return []
        form: ListForm | None = place.occurrence.form
        start = 1
        if symbol.kind == "action":
            form, start = parameters_of(place.occurrence.form), 0
        if form is None:
            return []
        return [
            tuple(word.text for word in types) for _, types in typed_names(form, start)
        ]

    def fits(self, types: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
        if not wanted or "object" in wanted:
            return True
        return not reachable(types, self._parents).isdisjoint(wanted)

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        return {
            name: place.occurrence.types
            for name, place in self.declared("type").items()
        }

    def references(self, symbol: Symbol) -> list[Location]:
        places = []
        for file in self._files_that_see(symbol):
            names = self if file is self.file else NameTable(self._files, file)
            places += [
                Location(file, each)
                for each in names.occurrences
                if each.symbol == symbol
            ]
        return places

    def _files_that_see(self, symbol: Symbol) -> list[File]:
        if symbol.kind == "variable" or self.domain is None:
            return [self.file]
        family = self._files.family(self.domain)
        if self._home(symbol) is self.domain:
            return family
        return [file for file in family if self._files.problem_of(file) is self.problem]

    def _home(self, symbol: Symbol) -> File:
        place = self.declarations.get(symbol)
        return place.file if place else self.file

    def renamed(self, symbol: Symbol, new: str) -> list[tuple[File, TextEdit]]:
        """Raises `InputError` where the new name would change what the files mean."""
        bare = new.removeprefix("?") if symbol.kind == "variable" else new
        if not _NAME.fullmatch(bare) or bare.lower() in _RESERVED:
            raise InputError.of("bad-value", f"'{new}' cannot be a name in PDDL")
        if symbol.kind == "variable":
            new = f"?{bare}"
        home = self._home(symbol)
        if home is not self.file and home.path.startswith(built_in_folder("")):
            raise InputError.of(
                "bad-value", f"'{symbol.name}' belongs to a built-in pack"
            )
        places = self.references(symbol)
        if new.lower() != symbol.name and self._is_taken(symbol, new.lower(), places):
            raise InputError.of("duplicate-name", f"the name '{new}' is taken already")
        edits = [(file, TextEdit(occurrence.span, new)) for file, occurrence in places]
        if home.kind == "domain" and (place := self.declarations.get(symbol)):
            edits += pack_edits(self._files, home, place.occurrence, new)
        return edits

    def _is_taken(self, symbol: Symbol, new: str, places: list[Location]) -> bool:
        if symbol.kind == "variable":
            scope = scope_of(places[0].occurrence.form)
            inside = [
                each
                for each in self.occurrences
                if span_of(scope).touches(each.span.start)
            ]
            return new == "?duration" or any(each.symbol.name == new for each in inside)
        kinds = (
            ("predicate", "function")
            if symbol.kind in ("predicate", "function")
            else (symbol.kind,)
        )
        files = [*self._files_that_see(symbol), *filter(None, [self.domain])]
        for file in files:
            for each in file.occurrences:
                is_declared = each.declares or each.symbol.kind == "type"
                if (
                    is_declared
                    and each.symbol.kind in kinds
                    and each.symbol.name == new
                ):
                    return True
        return False

    def description(self, symbol: Symbol) -> tuple[str, str] | None:
        """Its declaration as PDDL, and the comment that goes with it."""
        if not (place := self.declarations.get(symbol)):
            return None
        return declaration_text(place), _comment(place)


def scope_of(declaring: ListForm) -> ListForm:
    """The list in which the variables hold that this one declares."""
    if declaring.parent is None or declaring.parent.head in (
        ":predicates",
        ":functions",
    ):
        return declaring
    return declaring.parent


def declaration_text(place: Location) -> str:
    file, occurrence = place
    if occurrence.symbol.kind in ("type", "object", "variable"):
        types = " ".join(occurrence.types) or "object"
        if len(occurrence.types) > 1:
            types = f"(either {types})"
        return f"{file.text_of(occurrence.span)} - {types}"
    form = occurrence.form
    first, *rest = file.text_of(span_of(form)).rstrip().split("\n")
    margin = re.compile(rf"^\s{{0,{form.start.column}}}")
    lines = [first, *(margin.sub("", line) for line in rest)]
    if len(lines) > _HOVER_LINES:
        lines[_HOVER_LINES:] = ["  ..."]
    return "\n".join(lines)


def _comment(place: Location) -> str:
    """The one on its line, or else those on the lines above."""
    number = place.occurrence.span.start.line
    lines = place.file.lines
    if comment := lines[number].partition(";")[2].strip("; \t"):
        return comment
    above: list[str] = []
    while number > 0 and lines[number - 1].lstrip().startswith(";"):
        number -= 1
        above.insert(0, lines[number].strip("; \t"))
    return " ".join(above)
