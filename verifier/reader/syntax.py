"""Nested lists of lower-case words.

Splitting the text is several times faster than scanning it, but loses offsets. So a list only remembers the
number of its first token, and the text is scanned when a finding needs a line and a column.
"""

from __future__ import annotations

import re
from itertools import islice

from .. import limits
from ..finding import Finding, InputError, Position
from ..text import normalised

_COMMENT = re.compile(r";[^\n]*")
_TOKEN = r";[^\n]*|([()]|\?[^\s();?]*|[^\s();?]+)"


class Node(list["Node | str"]):
    """A parenthesised list."""

    __slots__ = ("start",)
    start: int

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def token(self, index: int) -> int:
        """The number of the token at which the item starts; past the last item, that of the ')'."""
        for before in range(min(index, len(self) - 1), -1, -1):
            item = self[before]
            if isinstance(item, Node):
                return item.start if before == index else item.token(len(item)) + index - before
        return self.start + 1 + index


class Source:
    """One text being read, and the warnings about it so far."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.text = normalised(text)
        self.code = _COMMENT.sub("", self.text).lower()
        self.mentions_preferences = "preference" in self.code
        self.warnings: list[Finding] = []
        self._gap = (0, 0, 0)
        self._warned: set[object] = set()

    def parse(self, skip: tuple[int, int] | None = None) -> Node:
        """A list of everything at the top level. `skip` is the start and end of code to omit."""
        if skip:
            tokens = _tokens(self.code[: skip[0]])
            self._gap = (len(tokens), *skip)
            tokens += _tokens(self.code[skip[1] :])
        else:
            tokens = _tokens(self.code)
        node = top = Node()
        top.start = -1
        open_lists: list[Node] = []
        for number, token in enumerate(tokens):
            if token == "(":
                child = Node()
                child.start = number
                node.append(child)
                open_lists.append(node)
                node = child
                if len(open_lists) > limits.NESTING:
                    raise self.error("too-deep", f"lists are nested more than {limits.NESTING} deep", node)
            elif token != ")":
                node.append(token)
            elif open_lists:
                node = open_lists.pop()
            else:
                fix = "remove it, or an earlier ')' that closes too much"
                raise self.error("unbalanced", "this ')' closes nothing", top, len(top), fix)
        if open_lists:
            node = _unclosed([*open_lists[1:], node])
            what = f"({node.head}" if node.head else "("
            raise self.error("unbalanced", f"'{what}' is never closed", node, fix="add the missing ')'")
        return top

    def position(self, node: Node, index: int | None = None) -> Position:
        """Where the list opens, or where one of its items starts."""
        number = max(0, node.start if index is None else node.token(index))
        before, opening, closing = self._gap
        if number >= before:
            number += len(_tokens(self.code[opening:closing]))
        tokens = (match for match in re.finditer(_TOKEN, self.text) if match[1])
        match = next(islice(tokens, number, None), None)
        if match is None:
            return Position(self.name)
        start = self.text.rfind("\n", 0, match.start()) + 1
        end = self.text.find("\n", start)
        text = self.text[start:end] if end >= 0 else self.text[start:]
        line = self.text.count("\n", 0, start) + 1
        return Position(self.name, line, match.start() - start + 1, text, len(match[0]))

    def error(
        self, kind: str, message: str, node: Node, index: int | None = None, fix: str | None = None
    ) -> InputError:
        return InputError(Finding(kind, message, position=self.position(node, index), fix=fix))

    def warn(
        self,
        kind: str,
        message: str,
        node: Node,
        index: int | None = None,
        fix: str | None = None,
        topic: str = "",
    ) -> None:
        """Note a liberty. Files repeat theirs, so only the first of each kind and topic is kept."""
        if (kind, topic) not in self._warned:
            self._warned.add((kind, topic))
            position = self.position(node, index)
            self.warnings.append(Finding(kind, message, position=position, fix=fix, severity="warning"))

    def expected(self, what: str, node: Node, index: int, fix: str | None = None) -> InputError:
        if index >= len(node):
            found = "')'"
        else:
            item = node[index]
            found = f"'({item.head}'" if isinstance(item, Node) else f"'{item}'"
        return self.error("syntax", f"expected {what}, found {found}", node, index, fix)

    def list_at(self, node: Node, index: int, what: str) -> Node:
        if index < len(node) and isinstance(item := node[index], Node):
            return item
        raise self.expected(what, node, index)

    def name_at(self, node: Node, index: int, what: str) -> str:
        if index < len(node) and isinstance(item := node[index], str) and item[0] not in "?:":
            return item
        raise self.expected(what, node, index)

    def end_at(self, node: Node, index: int, fix: str | None = None) -> None:
        if len(node) > index:
            raise self.expected(f"')' to close '({node.head}'", node, index, fix)


def _tokens(code: str) -> list[str]:
    return code.replace("(", " ( ").replace(")", " ) ").replace("?", " ?").split()


def _unclosed(open_lists: list[Node]) -> Node:
    """The list that most likely lacks its ')': a section that swallowed the next, or the innermost."""
    for node in open_lists[1:]:
        if any(isinstance(item, Node) and item.head.startswith(":") for item in node):
            return node
    return open_lists[-1]
