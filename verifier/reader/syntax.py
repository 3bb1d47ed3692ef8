"""Nested lists of lower-case words.

Splitting the text is several times faster than scanning it, but loses offsets. So a
list only remembers the number of its first token, and the text is scanned when a
finding needs a line and a column.

The reader hands each error to `Source.report`, which raises it. `lint` reads with a
source that keeps it instead, so the reader goes on after each `report`, with whatever
spoils the least.
"""

from __future__ import annotations

import re
from itertools import islice

from planproof.verifier import limits
from planproof.verifier.files.text import normalised
from planproof.verifier.finding import Finding, InputError, Position

_COMMENT = re.compile(r";[^\n]*")
_SPACED = r"(?<=[\s(])\?( +)(?=[a-zA-Z])"
# Not the `//` of an address that serves as a name, and not `#t`.
_FOREIGN_COMMENT = r";.*|((?<![:/])//|(?<![^\s()])#+(?=\s|$)).*|(/\*)(?s:.*?\*/)"
TOKEN = r";[^\n]*|([()]|\?[^\s();?]*|[^\s();?]+)"


class Node(list["Node | str"]):
    """A parenthesised list."""

    __slots__ = ("start",)
    start: int

    @property
    def head(self) -> str:
        if self and isinstance(self[0], str):
            return self[0]
        return ""

    def token(self, index: int) -> int:
        """The number of the item's first token; past the last item, that of the ')'."""
        for before in range(min(index, len(self) - 1), -1, -1):
            item = self[before]
            if isinstance(item, Node):
                if before == index:
                    return item.start
                return item.token(len(item)) + index - before
        return self.start + 1 + index


class Source:
    """One text being read, and the warnings about it so far."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self._take(normalised(text))
        self.warnings: list[Finding] = []
        self._gap = (0, 0, 0)
        self._warned: set[object] = set()

    def _take(self, text: str) -> None:
        self.text = text
        self.code = _COMMENT.sub("", text).lower()
        self.mentions_preferences = "preference" in self.code

    def narrow_to(self, kind: str) -> None:
        """Where this is a model's reply, keep only the domain or the problem in it."""
        code = self.code.strip()
        if code.startswith("(") and code.endswith(")") and "```" not in code:
            return
        from planproof.verifier.reader.replies import definition_in_reply

        if text := definition_in_reply(self.text, kind, self.name):
            self._take(text)
            message = f"skipped the text around the {kind}"
            where = Position(self.name)
            self.warnings.append(
                Finding("skipped-text", message, position=where, severity="warning")
            )

    def refuse_foreign_comments(self) -> None:
        """Among objects or types, the words of such a comment would pass for names."""
        if not any(mark in self.code for mark in ("//", "/*", "# ")):
            return

        def refuse(comment: re.Match[str]) -> str:
            mark = comment[1] or comment[2]
            if not mark:
                return comment[0]
            before = self.text[: comment.start()].split("\n")
            line = self.text.split("\n")[len(before) - 1]
            at = Position(self.name, len(before), len(before[-1]) + 1, line, len(mark))
            fix = "write ';'" if comment[1] else "start each of its lines with ';'"
            message = f"a comment in PDDL starts with ';', not with '{mark}'"
            self.report(InputError(Finding("syntax", message, None, at, fix)))
            return re.sub(".", " ", comment[0])

        self._take(re.sub(_FOREIGN_COMMENT, refuse, self.text))

    def join_variables(self) -> None:
        """Read `? x` as `?x`, as VAL does."""
        if not (spaced := "? " in self.code and re.search(_SPACED, self.code)):
            return
        line = self.code.count("\n", 0, spaced.start()) + 1
        self._take(re.sub(_SPACED, r"\1?", self.text))
        message = "there is a space between a '?' and its name"
        where = Position(self.name, line)
        self.warnings.append(
            Finding("variable-spacing", message, None, where, "remove it", "warning")
        )

    def parse(self, skip: tuple[int, int] | None = None) -> Node:
        """A list of everything at the top level.

        `skip` is the start and end of code to omit.
        """
        if skip:
            tokens = _tokens(self.code[: skip[0]])
            self._gap = (len(tokens), *skip)
            tokens += _tokens(self.code[skip[1] :])
        else:
            tokens = self.split()
        if (
            tokens.count("(") != tokens.count(")")
            or (top := self.nested(tokens)) is None
        ):
            from planproof.verifier.reader.parentheses import mended
            from planproof.verifier.reader.tokens import Tokens

            _, findings = mended(Tokens(self.text, self.name))
            raise InputError(findings[0])
        return top

    def split(self) -> list[str]:
        return _tokens(self.code)

    def nested(self, tokens: list[str]) -> Node | None:
        """None if a ')' closes nothing."""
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
                    message = f"lists are nested more than {limits.NESTING} deep"
                    raise self.error("too-deep", message, node)
            elif token != ")":
                node.append(token)
            elif open_lists:
                node = open_lists.pop()
            else:
                return None
        return top

    def position(self, node: Node, index: int | None = None) -> Position:
        """Where the list opens, or where one of its items starts."""
        number = node.start if index is None else node.token(index)
        number = max(0, number)
        before, opening, closing = self._gap
        if number >= before:
            number += len(_tokens(self.code[opening:closing]))
        tokens = (match for match in re.finditer(TOKEN, self.text) if match[1])
        match = next(islice(tokens, number, None), None)
        if match is None:
            return Position(self.name)
        start = self.text.rfind("\n", 0, match.start()) + 1
        end = self.text.find("\n", start)
        if end < 0:
            end = len(self.text)
        text = self.text[start:end]
        line = self.text.count("\n", 0, start) + 1
        return Position(self.name, line, match.start() - start + 1, text, len(match[0]))

    def error(
        self,
        kind: str,
        message: str,
        node: Node,
        index: int | None = None,
        fix: str | None = None,
        **details: object,
    ) -> InputError:
        position = self.position(node, index)
        return InputError(Finding(kind, message, None, position, fix, details=details))

    def report(self, error: InputError) -> None:
        raise error

    def mark(self, thing: object, node: Node, index: int | None = None) -> None:
        """Tell where something was read.

        The thing is a part of the model, or a label such as "type can".
        """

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
        """Note a liberty.

        Files repeat theirs, so only the first of each kind and topic is kept.
        """
        if (kind, topic) not in self._warned:
            self._warned.add((kind, topic))
            position = self.position(node, index)
            self.warnings.append(
                Finding(kind, message, position=position, fix=fix, severity="warning")
            )

    def expected(
        self, what: str, node: Node, index: int, fix: str | None = None
    ) -> InputError:
        if index >= len(node):
            found = "')'"
        elif isinstance(item := node[index], Node):
            found = f"'({item.head}'"
        else:
            found = f"'{item}'"
        return self.error("syntax", f"expected {what}, found {found}", node, index, fix)

    def list_at(self, node: Node, index: int, what: str) -> Node:
        if index < len(node) and isinstance(item := node[index], Node):
            return item
        raise self.expected(what, node, index)

    def name_at(self, node: Node, index: int, what: str) -> str:
        if (
            index < len(node)
            and isinstance(item := node[index], str)
            and item[0] not in "?:"
        ):
            return item
        raise self.expected(what, node, index)

    def end_at(self, node: Node, index: int, fix: str | None = None) -> None:
        if len(node) > index:
            raise self.expected(f"')' to close '({node.head}'", node, index, fix)


class Part:
    """A context in which an error is reported, and spoils only what is read inside."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, InputError):
            self._source.report(error)
        return isinstance(error, InputError)


def _tokens(code: str) -> list[str]:
    return code.replace("(", " ( ").replace(")", " ) ").replace("?", " ?").split()
