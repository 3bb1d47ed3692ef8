"""Tokens with their places.

Scanning for them is slow, so the reader itself does without.
"""

import re
from typing import NamedTuple

from planproof.verifier.finding import Position
from planproof.verifier.reader.syntax import TOKEN


class Token(NamedTuple):
    word: str
    line: int
    offset: int
    """In its line, from 0."""
    column: int
    """The same as it looks, with leading tabs expanded."""
    indent: int
    """The column of its line's first token."""


class Tokens(list[Token]):
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines = text.split("\n")
        scan = re.compile(TOKEN).finditer
        for number, line in enumerate(self.lines, 1):
            found = [match for match in scan(line) if match[1]]
            if not found:
                continue
            margin = found[0].start()
            indent = len(line[:margin].expandtabs(4))
            for match in found:
                offset = match.start()
                column = offset - margin + indent
                self.append(Token(match[1].lower(), number, offset, column, indent))

    def position(self, token: Token) -> Position:
        return Position(
            self.name,
            token.line,
            token.offset + 1,
            self.lines[token.line - 1],
            len(token.word),
        )
