"""A text as nested lists with their places, however unfinished it is.

The reader stops at what is not PDDL. An editor has to complete a half-written word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from planproof.verifier import limits
from planproof.verifier.reader import domain, problem
from planproof.verifier.reader.syntax import TOKEN

_TOKEN = re.compile(TOKEN)
SECTIONS = {"domain": domain.SECTIONS, "problem": problem.SECTIONS}
_SECTIONS = {*SECTIONS["domain"], *SECTIONS["problem"]}

_PARTS = (":parameters", ":precondition", ":effect", ":duration", ":condition")


class Point(NamedTuple):
    """Between two characters. Both count from 0."""

    line: int
    column: int


class Span(NamedTuple):
    start: Point
    end: Point

    def touches(self, point: Point) -> bool:
        return self.start <= point <= self.end


class TextEdit(NamedTuple):
    span: Span
    text: str


class Word(NamedTuple):
    text: str
    """In lower case."""
    start: Point
    end: Point


@dataclass(eq=False)
class ListForm:
    """A list. One that is never closed ends at the next section, or part of an action."""

    start: Point
    end: Point
    parent: ListForm | None = None
    items: list[ListForm | Word] = field(default_factory=list)
    is_closed: bool = False

    @property
    def head(self) -> str:
        return self.word_at(0)

    def word_at(self, index: int) -> str:
        item = self.items[index] if 0 <= index < len(self.items) else None
        return item.text if isinstance(item, Word) else ""

    @property
    def forms(self) -> list[ListForm]:
        return [item for item in self.items if isinstance(item, ListForm)]

    def outwards(self) -> Iterator[ListForm]:
        """Itself, and the lists around it."""
        form: ListForm | None = self
        while form:
            yield form
            form = form.parent

    def innermost(self, point: Point) -> ListForm:
        for form in self.forms:
            if form.start < point and (
                point < form.end or (point == form.end and not form.is_closed)
            ):
                return form.innermost(point)
        return self

    def item_starting(self, point: Point) -> tuple[ListForm, int] | None:
        """The list that has an item at this very place, and the item's index."""
        form = self.innermost(point)
        for index, item in enumerate(form.items):
            if item.start == point:
                return form, index
        return None

    def section(self, keyword: str) -> ListForm | None:
        return next((each for each in self.sections if each.head == keyword), None)

    @property
    def sections(self) -> list[ListForm]:
        """Of a whole file."""
        return [
            each
            for define in self.forms
            if define.head == "define"
            for each in define.forms
        ]


def span_of(item: ListForm | Word) -> Span:
    return Span(item.start, item.end)


def parse(lines: list[str]) -> ListForm:
    end = Point(len(lines) - 1, len(lines[-1]))
    top = inside = ListForm(Point(0, -1), end)
    depth = 0
    for number, line in enumerate(lines):
        for match in _TOKEN.finditer(line):
            if not (text := match[1]):
                continue
            start = Point(number, match.start())
            if text == "(":
                depth += 1
                if depth <= limits.NESTING:
                    inside = ListForm(start, end, inside)
                    assert inside.parent
                    inside.parent.items.append(inside)
            elif text != ")":
                word = Word(text.lower(), start, Point(number, match.end()))
                if (
                    word.text in _SECTIONS
                    and not inside.items
                    and _make_section(inside, top)
                ):
                    depth = 2
                elif word.text in _PARTS and depth > 2:
                    inside, depth = _end_lists(inside, word.start), 2
                inside.items.append(word)
            elif inside.parent:
                if depth <= limits.NESTING:
                    inside.end = Point(number, match.end())
                    inside.is_closed = True
                    inside = inside.parent
                depth -= 1
    return top


def _make_section(form: ListForm, top: ListForm) -> bool:
    """Put it directly under `define`, whatever parentheses are lacking before it."""
    defines = [each for each in top.forms if each.head == "define"]
    if not defines or form.parent is None:
        return False
    define = defines[-1]
    if form.parent is not define:
        form.parent.items.pop()
        for unclosed in form.parent.outwards():
            if unclosed not in (define, top):
                unclosed.end = form.start
        define.end, define.is_closed = top.end, False
        define.items.append(form)
        form.parent = define
    return True


def _end_lists(inside: ListForm, at: Point) -> ListForm:
    """Those that are open within a section, which is returned."""
    *unclosed, section, _, _ = inside.outwards()
    for form in unclosed:
        form.end = at
    return section


def typed_names(form: ListForm, start: int = 0) -> Iterator[tuple[Word, list[Word]]]:
    """Each name in `a b - t c`, with the words of its type."""
    pending: list[Word] = []
    items = iter(form.items[start:])
    for item in items:
        if isinstance(item, ListForm):
            continue
        if not item.text.startswith("-"):
            pending.append(item)
            continue
        types = _type_words(item, items)
        for name in pending:
            yield name, types
        pending = []
    for name in pending:
        yield name, []


def _type_words(dash: Word, items: Iterator[ListForm | Word]) -> list[Word]:
    if dash.text != "-":
        start = dash.start._replace(column=dash.start.column + 1)
        return [Word(dash.text[1:], start, dash.end)]
    item = next(items, None)
    if isinstance(item, ListForm):
        return [each for each in item.items[1:] if isinstance(each, Word)]
    return [item] if item else []
