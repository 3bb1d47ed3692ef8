"""Find where a parenthesis is missing or too many.

Counting alone blames the end of the file. But a section ends where the next one's keyword stands, so each is
balanced by itself. In one that is not, each single edit is tried, and the most plausible result wins.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from planproof.verifier.finding import Finding, Position, suggest
from planproof.verifier.reader.plausibility import WRONG, oddities
from planproof.verifier.reader.tokens import Token, Tokens

_SECTIONS = (
    *(
        ":requirements",
        ":types",
        ":constants",
        ":predicates",
        ":functions",
        ":constraints",
        ":derived",
    ),
    *(
        ":action",
        ":durative-action",
        ":domain",
        ":objects",
        ":init",
        ":goal",
        ":metric",
        ":length",
    ),
    *(":process", ":event", ":task", ":method", ":htn", ":axiom"),
)
_PARTS = (":parameters", ":precondition", ":effect", ":duration", ":condition")
_WORK = 600_000
"""Tokens looked at, for a whole file. With less left, only edits near the first oddity are tried."""
_MOST_EDITS = 6
"""Searched for in one section. Any further parentheses are put at its end."""
_KEPT = 6
"""Of a long run of plain facts, so many at each end are looked at."""


class _Edit(NamedTuple):
    """Put `word` before the token at `at`; or, without a word, remove that token."""

    at: int
    word: str = ""

    def applied(self, tokens: list[Token]) -> list[Token]:
        if not self.word:
            return tokens[: self.at] + tokens[self.at + 1 :]
        if self.word == "(":
            return [
                *tokens[: self.at],
                tokens[self.at]._replace(word="("),
                *tokens[self.at :],
            ]
        return [*tokens[: self.at], _closing(tokens[self.at - 1]), *tokens[self.at :]]


def mended(tokens: Tokens, moves: bool = False) -> tuple[list[Token], list[Finding]]:
    """The tokens with balanced parentheses, and a finding for each that had to be added or removed.

    With `moves`, a balanced section that is not PDDL is tried with one parenthesis moved.
    """
    starts = [0, *_section_starts(tokens), len(tokens)]
    pieces = [tokens[start:end] for start, end in pairwise(starts)]
    result: list[Token] = []
    findings: dict[Position | None, Finding] = {}
    work = _WORK
    for number, piece in enumerate(pieces):
        depth = (
            0
            if len(pieces) == 1
            else 1
            if number == 0
            else -1
            if number == len(pieces) - 1
            else 0
        )
        for _ in range(_MOST_EDITS):
            if not (excess := _excess(piece, depth)):
                break
            edit, spent = _best_edit(piece, depth, excess, work)
            work -= spent
            finding = _finding(tokens, piece, edit)
            findings.setdefault(finding.position, finding)
            piece = edit.applied(piece)
        if moves and work > 0 and _faults(piece, depth):
            piece, found, spent = _moved(tokens, piece, depth, work)
            findings |= {finding.position: finding for finding in found}
            work -= spent
        result += _forced(piece, depth)
    return result, list(findings.values())


def _faults(piece: list[Token], depth: int) -> int:
    return sum(
        weight == WRONG
        for _, weight in oddities([piece[index] for index in _abridged(piece)], depth)
    )


def _moved(
    file: Tokens, piece: list[Token], depth: int, work: int
) -> tuple[list[Token], list[Finding], int]:
    options, total = [], 0
    for excess in (1, -1):
        first, spent = _best_edit(piece, depth, excess, work)
        halfway = first.applied(piece)
        second, more = _best_edit(halfway, depth, -excess, work)
        whole, total = second.applied(halfway), total + spent + more
        if not (_excess(whole, depth) or _faults(whole, depth)):
            untidiness = sum(weight for _, weight in oddities(whole, depth))
            options.append(
                (
                    untidiness,
                    whole,
                    [_finding(file, piece, first), _finding(file, halfway, second)],
                )
            )
    _, best, findings = min(
        options, key=lambda option: option[0], default=(0, piece, [])
    )
    return best, findings, total


def _section_starts(tokens: list[Token]) -> Iterator[int]:
    listing = False
    for index, token in enumerate(tokens[1:], 1):
        if token.word[0] == ":" and token.word not in _PARTS:
            opened = tokens[index - 1].word == "("
            if (
                token.word in _SECTIONS
                and (opened or not listing or token.column == token.indent)
            ) or (opened and suggest(token.word, _SECTIONS + _PARTS) in _SECTIONS):
                listing = token.word == ":requirements"
                if index > opened:
                    yield index - opened


def _excess(tokens: list[Token], depth: int) -> int:
    """How many '(' too many there are, if the tokens are to change the depth by so much."""
    level = 0
    for token in tokens:
        level += (token.word == "(") - (token.word == ")")
        if level < min(depth, 0):
            return -1
    return level - depth


def _forced(tokens: list[Token], depth: int) -> list[Token]:
    """Balanced in the crudest way, at the end."""
    kept, level = [], 0
    for token in tokens:
        level += (token.word == "(") - (token.word == ")")
        if level < 0:
            level = 0
        else:
            kept.append(token)
    if level < depth:
        return [token._replace(word="(") for token in tokens[:1]] + kept
    return kept + [_closing(tokens[-1])] * (level - depth) if tokens else kept


def _closing(after: Token) -> Token:
    width = len(after.word)
    return Token(
        ")", after.line, after.offset + width, after.column + width, after.indent
    )


def _best_edit(
    piece: list[Token], depth: int, excess: int, work: int
) -> tuple[_Edit, int]:
    kept = _abridged(piece)
    tokens = [piece[index] for index in kept]
    first = max(
        oddities(tokens, depth), key=lambda oddity: oddity[1], default=(len(tokens), 0)
    )[0]
    edits = sorted(_edits(tokens, excess), key=lambda edit: abs(edit.at - first))
    edits = edits[: max(3, min(work, _WORK // 3) // len(tokens))]

    def cost(edit: _Edit) -> tuple[float, int]:
        # A ')' is lost or doubled more often than a '(', and mostly at the end of a line.
        is_opening = edit.word == "(" or (not edit.word and tokens[edit.at].word == "(")
        after = edit.at + (not edit.word)
        inside = after < len(tokens) and tokens[after].line == tokens[after - 1].line
        odd = sum(weight for _, weight in oddities(edit.applied(tokens), depth))
        return odd + 0.02 * is_opening + 0.01 * inside, -edit.at

    best = min(edits, key=cost)
    at = kept[best.at - 1] + 1 if best.word == ")" else kept[best.at]
    return best._replace(at=at), len(edits) * len(tokens)


def _edits(tokens: list[Token], excess: int) -> Iterator[_Edit]:
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        repeated = following is not None and (following.word, following.line) == (
            token.word,
            token.line,
        )
        if token.word == ("(" if excess > 0 else ")") and not repeated:
            yield _Edit(index)
        if excess < 0 and token.word != ")":
            yield _Edit(index, "(")
        elif excess > 0 and not (
            following and following.word == ")" and following.line == token.line
        ):
            yield _Edit(index + 1, ")")


def _abridged(tokens: list[Token]) -> list[int]:
    """The indices of the tokens, without the middle of each long run of plain facts."""
    letters = "".join(token.word if token.word in "()" else "w" for token in tokens)
    fact = r"\(w++(?:\(w++\)w?)?\)"
    run = re.compile(rf"(?:{fact}){{{_KEPT}}}((?:{fact})+)(?:{fact}){{{_KEPT}}}")
    dropped = {
        index for match in run.finditer(letters) for index in range(*match.span(1))
    }
    return [index for index in range(len(tokens)) if index not in dropped]


def _finding(file: Tokens, tokens: list[Token], edit: _Edit) -> Finding:
    if edit.word == "(":
        at, message, fix = (
            tokens[edit.at],
            f"a '(' is missing before '{tokens[edit.at].word}'",
            "add it here",
        )
    elif edit.word == ")":
        at, message, fix = (
            _closing(tokens[edit.at - 1]),
            _unclosed(tokens[: edit.at]),
            "add a ')' here",
        )
    else:
        at, message, fix = (
            tokens[edit.at],
            f"this '{tokens[edit.at].word}' is one too many",
            "remove it",
        )
    position = file.position(at._replace(word="("))
    return Finding("unbalanced", message, position=position, fix=fix)


def _unclosed(before: list[Token]) -> str:
    level = 0
    for index in range(len(before) - 1, -1, -1):
        level += (before[index].word == "(") - (before[index].word == ")")
        if level == 1:
            head = before[index + 1].word.strip("()") if index + 1 < len(before) else ""
            where = (
                ""
                if before[index].line == before[-1].line
                else f" from line {before[index].line}"
            )
            return f"'({head}'{where} is never closed"
    return "'(define' is never closed"
