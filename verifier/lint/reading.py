"""A source that keeps every error, and knows where each thing was read.

The validator's own source raises the first error instead.
"""

from __future__ import annotations

import re
from functools import cached_property

from planproof.verifier.finding import Finding, InputError, Position, Severity
from planproof.verifier.frozen import replace
from planproof.verifier.reader.syntax import Node, Source
from planproof.verifier.reader.tokens import Tokens

_SYNTAX = ("syntax", "unknown-section")


class Reading(Source):
    def __init__(self, text: str, name: str, mend: bool = False) -> None:
        """With `mend`, each section is balanced even if the file as a whole is."""
        super().__init__(text, name)
        self.errors: list[Finding] = []
        self._mend = mend
        self._marks: dict[object, tuple[object, Node, int | None]] = {}
        self.words: list[str] = []
        """The tokens that were read, with any parenthesis that had to be added."""

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(self.text, self.name)

    @property
    def may_be_misnested(self) -> bool:
        """A misplaced parenthesis leaves the count right, and shows as other errors."""
        return not self._mend and any(error.kind in _SYNTAX for error in self.errors)

    def parse(self, skip: tuple[int, int] | None = None) -> Node:
        if "," in self.code:
            self.words = self._without_commas()
        else:
            self.words = self.split()
        if not self._mend and self.words.count("(") == self.words.count(")"):
            top = self.nested(self.words)
            if top is not None:
                return top
        return self._parse_mended()

    def _parse_mended(self) -> Node:
        from planproof.verifier.reader.parentheses import mended

        self._tokens[:], found = mended(self._tokens, moves=self._mend)
        self.errors += found
        self.words = [token.word for token in self._tokens]
        self._mend = True
        top = self.nested(self.words)
        if top is None:
            raise InputError(self.errors.pop())
        return top

    def _without_commas(self) -> list[str]:
        """To the validator `a,` is a name, and every `a` is then undeclared."""
        tokens = self._tokens
        lines: dict[int, Position] = {}
        for token in tokens:
            if "," in token.word:
                offset = token.offset + token.word.index(",")
                comma = token._replace(word=",", offset=offset)
                lines.setdefault(token.line, tokens.position(comma))
        for position in lines.values():
            self.errors.append(
                Finding("syntax", "PDDL has no commas", None, position, "use spaces")
            )
        pieces = []
        for token in tokens:
            for part in re.finditer("[^,]+", token.word):
                offset = token.offset + part.start()
                pieces.append(token._replace(word=part[0], offset=offset))
        tokens[:] = pieces
        return [token.word for token in tokens]

    def position(self, node: Node, index: int | None = None) -> Position:
        token = node.start if index is None else node.token(index)
        return self.position_of(max(0, token))

    def position_of(self, token: int) -> Position:
        tokens = self._tokens
        if not tokens:
            return Position(self.name, 1, 1)
        return tokens.position(tokens[min(token, len(tokens) - 1)])

    def report(self, error: InputError) -> None:
        self.errors.append(error.finding)

    def warn(
        self,
        kind: str,
        message: str,
        node: Node,
        index: int | None = None,
        fix: str | None = None,
        topic: str = "",
        **details: object,
    ) -> None:
        """Each occurrence is kept.

        The validator lets an ill-typed atom pass, but no author means one.
        """
        position = self.position(node, index)
        finding = Finding(kind, message, None, position, fix, details=details)
        if kind == "ill-typed":
            self.errors.append(finding)
        else:
            self.warnings.append(replace(finding, severity="warning"))

    def mark(self, thing: object, node: Node, index: int | None = None) -> None:
        # The thing is kept alive, so that nothing else gets its identity.
        self._marks.setdefault(_key(thing), (thing, node, index))

    def has(self, label: str) -> bool:
        return label in self._marks

    def place(self, thing: object) -> tuple[Node, int | None] | None:
        mark = self._marks.get(_key(thing))
        return mark[1:] if mark else None

    def where(self, *things: object) -> Position:
        """Of the first of these that was marked."""
        for thing in (*things, "define"):
            if place := self.place(thing):
                return self._underlined(*place)
        return self.position_of(0)

    def _underlined(self, node: Node, index: int | None) -> Position:
        """A list is underlined whole if it ends on its line."""
        start = self.position(node, index)
        if index is not None and index >= len(node):
            return start
        item = node if index is None else node[index]
        if not isinstance(item, Node):
            return start
        end = self.position(item, len(item))
        if end.line != start.line:
            return start
        return replace(start, width=(end.column or 1) - (start.column or 1) + 1)

    def finding(
        self,
        kind: str,
        message: str,
        fix: str,
        *at: object,
        severity: Severity = "warning",
    ) -> Finding:
        return Finding(
            kind, message, position=self.where(*at), fix=fix, severity=severity
        )

    def words_of(self, node: Node) -> list[str]:
        return self.words[node.start : node.token(len(node)) + 1]

    @property
    def sections(self) -> list[Node]:
        place = self.place("define")
        if place is None:
            return []
        return [item for item in place[0][2:] if isinstance(item, Node)]

    def errors_in(self, node: Node) -> list[Finding]:
        if not self.errors:
            return []
        first = _spot(self.position(node))
        last = _spot(self.position(node, len(node)))
        return [
            error
            for error in self.errors
            if error.position and first <= _spot(error.position) <= last
        ]

    def is_whole(self, thing: object) -> bool:
        """Whether the section that declares it was read without an error."""
        place = self.place(thing)
        return place is not None and not self.errors_in(place[0])


def _key(thing: object) -> object:
    """Equal atoms stand in many places, so all but labels go by identity."""
    return thing if isinstance(thing, str) else id(thing)


def _spot(position: Position) -> tuple[int, int]:
    return position.line or 0, position.column or 0
