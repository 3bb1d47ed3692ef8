"""A source that keeps every error instead of raising the first, and knows where each thing was read."""

from __future__ import annotations

import re
from functools import cached_property

from planproof.verifier.finding import Finding, InputError, Position, Severity
from planproof.verifier.reader.syntax import Node, Source
from planproof.verifier.reader.tokens import Tokens
from planproof.verifier.record import replace

_SYNTAX = ("syntax", "unknown-section")


class Reading(Source):
    def __init__(self, text: str, name: str, mend: bool = False) -> None:
        """With `mend`, each section's parentheses are balanced even if the file's are."""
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
        """A parenthesis that has only moved leaves the count right, and shows as another error."""
        return not self._mend and any(error.kind in _SYNTAX for error in self.errors)

    def parse(self, skip: tuple[int, int] | None = None) -> Node:
        self.words = words = (
            self._without_commas() if "," in self.code else self.split()
        )
        if (
            self._mend
            or words.count("(") != words.count(")")
            or (top := self.nested(words)) is None
        ):
            from planproof.verifier.reader.parentheses import mended

            self._tokens[:], found = mended(self._tokens, moves=self._mend)
            self.errors += found
            self.words, self._mend = [token.word for token in self._tokens], True
            top = self.nested(self.words)
            if top is None:
                raise InputError(self.errors.pop())
        return top

    def _without_commas(self) -> list[str]:
        """To the validator `a,` is a name, and every `a` is then undeclared."""
        tokens, lines = self._tokens, dict[int, Position]()
        for token in (token for token in tokens if "," in token.word):
            comma = token._replace(
                word=",", offset=token.offset + token.word.index(",")
            )
            lines.setdefault(token.line, tokens.position(comma))
        for position in lines.values():
            self.errors.append(
                Finding("syntax", "PDDL has no commas", None, position, "use spaces")
            )
        tokens[:] = [
            token._replace(word=part[0], offset=token.offset + part.start())
            for token in tokens
            for part in re.finditer("[^,]+", token.word)
        ]
        return [token.word for token in tokens]

    def position(self, node: Node, index: int | None = None) -> Position:
        return self.position_of(
            max(0, node.start if index is None else node.token(index))
        )

    def position_of(self, token: int) -> Position:
        tokens = self._tokens
        return (
            tokens.position(tokens[min(token, len(tokens) - 1)])
            if tokens
            else Position(self.name, 1, 1)
        )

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
    ) -> None:
        """Each occurrence is kept. The validator lets an ill-typed atom pass, but no author means one."""
        word = str(node[index]) if kind == "ill-typed" and index is not None else topic
        finding = Finding(
            kind,
            message,
            position=self.position(node, index),
            fix=fix,
            details={"name": word},
        )
        if kind == "ill-typed":
            self.errors.append(finding)
        else:
            self.warnings.append(replace(finding, severity="warning", details={}))

    def mark(self, thing: object, node: Node, index: int | None = None) -> None:
        # Equal atoms stand in many places, so things are told apart by identity, and kept alive for it.
        self._marks.setdefault(
            thing if isinstance(thing, str) else id(thing), (thing, node, index)
        )

    def has(self, label: str) -> bool:
        return label in self._marks

    def place(self, thing: object) -> tuple[Node, int | None] | None:
        mark = self._marks.get(thing if isinstance(thing, str) else id(thing))
        return mark[1:] if mark else None

    def where(self, *things: object) -> Position:
        """Of the first of these that was marked. A list is underlined whole if it ends on its line."""
        place = next(filter(None, map(self.place, (*things, "define"))), None)
        if place is None:
            return self.position_of(0)
        node, index = place
        item = node if index is None else node[index] if index < len(node) else ""
        start = self.position(node, index)
        if (
            isinstance(item, Node)
            and (end := self.position(item, len(item))).line == start.line
        ):
            return replace(start, width=(end.column or 1) - (start.column or 1) + 1)
        return start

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
        return (
            [item for item in place[0][2:] if isinstance(item, Node)] if place else []
        )

    def errors_in(self, node: Node) -> list[Finding]:
        if not self.errors:
            return []
        first, last = _spot(self.position(node)), _spot(self.position(node, len(node)))
        return [
            error
            for error in self.errors
            if error.position and first <= _spot(error.position) <= last
        ]

    def is_whole(self, thing: object) -> bool:
        """Whether the section that declares it was read without an error."""
        place = self.place(thing)
        return place is not None and not self.errors_in(place[0])


def _spot(position: Position) -> tuple[int, int]:
    return position.line or 0, position.column or 0
