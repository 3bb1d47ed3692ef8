"""Where a file declares and uses each name."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from typing import Literal, NamedTuple

from planproof.editor.tree import ListForm, Point, Span, Word, span_of, typed_names

Kind = Literal[
    "domain",
    "type",
    "object",
    "predicate",
    "function",
    "action",
    "variable",
    "preference",
]

ACTIONS = (":action", ":durative-action", ":process", ":event")
UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")
COMPARISONS = ("=", "<", "<=", ">", ">=")
NUMERIC = (*UPDATES, *COMPARISONS, "+", "-", "*", "/", "^", ":metric")
QUANTIFIERS = ("forall", "exists")
TRAJECTORIES = (
    "always",
    "sometime",
    "within",
    "at-most-once",
    "sometime-after",
    "sometime-before",
    "always-within",
    "hold-during",
    "hold-after",
)
CONNECTIVES = ("and", "or", "not", "imply", "when", *TRAJECTORIES)
_BUILT_IN = {("type", "object"), ("type", "number"), ("function", "total-time")}


class Symbol(NamedTuple):
    kind: Kind
    name: str
    bound_at: Point | None = None
    """Which of the variables of this name it is."""


class NameInText(NamedTuple):
    symbol: Symbol
    span: Span
    form: ListForm
    """The list in which it stands."""
    declares: bool = False
    types: tuple[str, ...] = ()
    """Of a declared variable or object; the parents of a declared type."""


Variables = Mapping[str, Symbol]


class SymbolIndex:
    """Of a domain or a problem."""

    def __init__(self, top: ListForm) -> None:
        self.occurrences: list[NameInText] = []
        for section in top.sections:
            self._section(section)

    def _add(
        self, kind: Kind, form: ListForm, index: int, declares: bool = False
    ) -> None:
        name = form.word_at(index)
        if name and name[0] not in ":?#" and (kind, name) not in _BUILT_IN:
            span = span_of(form.items[index])
            self.occurrences.append(
                NameInText(Symbol(kind, name), span, form, declares)
            )

    def _section(self, section: ListForm) -> None:
        match section.head:
            case "domain" | ":domain":
                self._add("domain", section, 1, section.head == "domain")
            case ":types":
                self._declare("type", section, 1)
            case ":constants" | ":objects":
                self._declare("object", section, 1)
            case ":predicates" | ":functions":
                kind: Kind = (
                    "predicate" if section.head == ":predicates" else "function"
                )
                for form in section.forms:
                    self._add(kind, form, 0, declares=True)
                    self._declare("variable", form, 1)
            case ":derived":
                variables = {}
                for head in section.forms[:1]:
                    self._add("predicate", head, 0)
                    variables = self._declare("variable", head, 1)
                for body in section.forms[1:]:
                    self._formula(body, variables)
            case ":init" | ":goal" | ":constraints" | ":metric":
                for form in section.forms:
                    self._formula(form, {})
            case head if head in ACTIONS:
                self._add("action", section, 1, declares=True)
                parameters = parameters_of(section)
                variables = (
                    self._declare("variable", parameters, 0) if parameters else {}
                )
                for form in section.forms:
                    if form is not parameters:
                        self._formula(form, variables)

    def _declare(self, kind: Kind, form: ListForm, start: int) -> dict[str, Symbol]:
        declared = {}
        type_words = {}
        for word, types in typed_names(form, start):
            symbol = Symbol(kind, word.text, word.start if kind == "variable" else None)
            declared[word.text] = symbol
            names = tuple(each.text for each in types)
            if (kind, word.text) not in _BUILT_IN:
                self.occurrences.append(
                    NameInText(symbol, span_of(word), form, True, names)
                )
            type_words.update(dict.fromkeys(types))
        for word in type_words:
            if ("type", word.text) not in _BUILT_IN:
                self.occurrences.append(
                    NameInText(Symbol("type", word.text), span_of(word), form)
                )
        return declared

    def _formula(self, form: ListForm, variables: Variables) -> None:
        head = form.head
        inner = form.forms
        if head in QUANTIFIERS and inner:
            variables = {**variables, **self._declare("variable", inner.pop(0), 0)}
        elif head in ("preference", "is-violated"):
            self._add("preference", form, 1, declares=head == "preference")
        elif is_atom(form):
            self._add("function" if is_numeric(form) else "predicate", form, 0)
            self._terms(form, variables, "object")
        elif head in NUMERIC:
            compares_objects = head == "=" and all(map(_is_term, form.items[1:]))
            self._terms(form, variables, "object" if compares_objects else "function")
        for each in inner:
            self._formula(each, variables)

    def _terms(self, form: ListForm, variables: Variables, kind: Kind) -> None:
        for index, item in enumerate(form.items[1:], 1):
            if not isinstance(item, Word):
                continue
            if symbol := variables.get(item.text):
                self.occurrences.append(NameInText(symbol, span_of(item), form))
            elif kind == "object" or item.text[0].isalpha():
                self._add(kind, form, index)


def _is_term(item: ListForm | Word) -> bool:
    return isinstance(item, Word) and not re.fullmatch(
        r"\?duration|[-+\d.]+", item.text
    )


def is_atom(form: ListForm) -> bool:
    """Or a fluent. `at`, `over` and `assign` may be predicates, and then hold no list."""
    if form.head in ("at", "over", "assign"):
        return not form.forms
    return form.head not in (*CONNECTIVES, *QUANTIFIERS, *NUMERIC)


def is_numeric(form: ListForm) -> bool:
    """Whether it stands where a number belongs."""
    return bool(form.parent and form.parent.head in NUMERIC)


def parameters_of(action: ListForm) -> ListForm | None:
    for index, item in enumerate(action.items):
        if isinstance(item, ListForm) and action.word_at(index - 1) == ":parameters":
            return item
    return None


def plan_occurrences(
    top: ListForm, actions: Container[str], objects: Container[str]
) -> Iterator[NameInText]:
    """The known names in a plan. An action's is the first one of a step."""
    previous_line = -1
    for item in top.items:
        if isinstance(item, ListForm):
            for index, word in enumerate(item.items):
                yield from _in_step(word, item, index == 0, actions, objects)
        elif found := list(
            _in_step(item, top, item.start.line != previous_line, actions, objects)
        ):
            previous_line = item.start.line
            yield from found


def _in_step(
    word: ListForm | Word,
    form: ListForm,
    is_first: bool,
    actions: Container[str],
    objects: Container[str],
) -> Iterator[NameInText]:
    if not isinstance(word, Word):
        return
    name = word.text.rstrip(",")
    span = Span(word.start, word.start._replace(column=word.start.column + len(name)))
    if is_first and name in actions:
        yield NameInText(Symbol("action", name), span, form)
    elif name in objects:
        yield NameInText(Symbol("object", name), span, form)
