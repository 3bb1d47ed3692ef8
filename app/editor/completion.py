"""What can be written at a place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planproof.editor.names import NameTable, declaration_text, scope_of
from planproof.editor.symbols import (
    ACTIONS,
    COMPARISONS,
    QUANTIFIERS,
    TRAJECTORIES,
    UPDATES,
    Kind,
    Symbol,
    is_atom,
    is_numeric,
    parameters_of,
)
from planproof.editor.tree import SECTIONS, ListForm, Point, Span, Word, span_of
from planproof.verifier.reader.outline import REQUIREMENTS

_IN_CONDITION = ("and", "or", "not", "imply", *QUANTIFIERS, *COMPARISONS)
_IN_EFFECT = ("and", "not", "when", "forall", *UPDATES)
_DECLARING = (":types", ":constants", ":objects", ":predicates", ":functions")


class Suggestion(NamedTuple):
    text: str
    kind: Kind | None = None
    """None for a keyword."""
    detail: str = ""


def completions(names: NameTable, point: Point) -> tuple[Span, list[Suggestion]]:
    """The word that is being written, and what it may become."""
    replaced = Span(point, point)
    if ";" in names.file.lines[point.line][: point.column]:
        return replaced, []
    form = names.file.tree.innermost(point)
    index = sum(item.start < point for item in form.items)
    if index and isinstance(word := form.items[index - 1], Word) and point <= word.end:
        index -= 1
        replaced = span_of(word)
    if names.file.kind == "plan":
        return replaced, list(_in_plan(names, form, index))
    return replaced, list(_in_definition(names, form, index, point))


def _in_plan(names: NameTable, form: ListForm, index: int) -> Iterable[Suggestion]:
    if form.parent is None:
        return ()
    if index == 0:
        return _declared(names, "action")
    return _arguments(names, Symbol("action", form.head), index, None)


def _in_definition(
    names: NameTable, form: ListForm, index: int, point: Point
) -> Iterable[Suggestion]:
    around = list(form.outwards())[::-1]
    if len(around) < 3:
        return _keywords(["define"] if len(around) == 2 and index == 0 else [])
    section = around[2]
    if form is section and index == 0:
        return _keywords(SECTIONS[names.file.kind or "domain"])
    declares = section.head in _DECLARING or _declares_variables(form)
    if form.head == "either" or (declares and form.word_at(index - 1) == "-"):
        if form.head == ":functions":
            return _keywords(["number"])
        return [*_declared(names, "type"), *_keywords(["object"])]
    if form is section:
        return _in_section(names, section)
    if declares:
        return ()
    if index == 0:
        return _heads(names, form, section)
    if is_atom(form):
        kind: Kind = "function" if is_numeric(form) else "predicate"
        return _arguments(names, Symbol(kind, form.head), index, point)
    if form.head == "=":
        return _arguments(names, Symbol("predicate", "="), index, point)
    return ()


def _declares_variables(form: ListForm) -> bool:
    parent = form.parent
    if parent is None:
        return False
    if parent.head in QUANTIFIERS:
        return form is parent.forms[0]
    return form is parameters_of(parent)


def _in_section(names: NameTable, section: ListForm) -> Iterable[Suggestion]:
    match section.head:
        case ":requirements":
            return _keywords(sorted(REQUIREMENTS))
        case ":domain":
            return _declared(names, "domain")
        case ":metric":
            return _keywords(["minimize", "maximize"])
        case ":durative-action":
            return _keywords([":parameters", ":duration", ":condition", ":effect"])
        case head if head in ACTIONS:
            return _keywords([":parameters", ":precondition", ":effect"])
    return ()


def _heads(names: NameTable, form: ListForm, section: ListForm) -> list[Suggestion]:
    if is_numeric(form):
        return [*_declared(names, "function"), *_keywords("+-*/")]
    part = _part_of(form, section)
    keywords: tuple[str, ...] = _IN_CONDITION
    if part == ":effect" and not _is_guard(form):
        keywords = _IN_EFFECT
    elif section.head == ":init":
        keywords = ("=",)
    elif section.head == ":constraints":
        keywords += TRAJECTORIES
    is_timed = any(each.head in ("at", "over") for each in list(form.outwards())[1:])
    if section.head == ":durative-action" and part != ":duration" and not is_timed:
        moments = (
            ["at start", "at end"]
            if part == ":effect"
            else ["at start", "over all", "at end"]
        )
        return _keywords([*moments, "and", "forall"])
    return [*_declared(names, "predicate"), *_keywords(keywords)]


def _part_of(form: ListForm, section: ListForm) -> str:
    """The keyword of the action's part in which it stands."""
    before = [
        item
        for item in section.items
        if isinstance(item, Word) and item.start < form.start
    ]
    return before[-1].text


def _is_guard(form: ListForm) -> bool:
    return any(
        each.parent and each.parent.head == "when" and each is each.parent.forms[0]
        for each in form.outwards()
    )


def _arguments(
    names: NameTable, symbol: Symbol, index: int, point: Point | None
) -> Iterator[Suggestion]:
    """The variables that hold at the point, then the objects: those of a type that fits."""
    parameters = names.parameter_types(symbol)
    if symbol in names.declarations and index > len(parameters):
        return
    wanted = parameters[index - 1] if parameters else ()
    variables = {}
    for each, place in names.declarations.items():
        if (
            point
            and each.kind == "variable"
            and span_of(scope_of(place.occurrence.form)).touches(point)
        ):
            variables[each.name] = place
    for place in (*variables.values(), *names.declared("object").values()):
        occurrence = place.occurrence
        is_wider = occurrence.symbol.kind == "variable" and names.fits(
            wanted, occurrence.types
        )
        if is_wider or names.fits(occurrence.types, wanted):
            text = place.file.text_of(occurrence.span)
            yield Suggestion(text, occurrence.symbol.kind, declaration_text(place))


def _declared(names: NameTable, kind: Kind) -> list[Suggestion]:
    found = []
    for place in names.declared(kind).values():
        detail = declaration_text(place)
        if kind == "action":
            parameters = parameters_of(place.occurrence.form)
            detail = place.file.text_of(span_of(parameters)) if parameters else ""
        text = place.file.text_of(place.occurrence.span)
        found.append(Suggestion(text, kind, " ".join(detail.split())))
    return found


def _keywords(words: Iterable[str]) -> list[Suggestion]:
    return [Suggestion(word) for word in words]
