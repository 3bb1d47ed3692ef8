"""Find where a parenthesis is missing or too many.

Counting alone blames the end of the file. But a section ends where the next one's
keyword stands, so each is balanced by itself. In one that is not, each single edit is
tried, and the most plausible result wins.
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
    ":requirements",
    ":types",
    ":constants",
    ":predicates",
    ":functions",
    ":constraints",
    ":derived",
    ":action",
    ":durative-action",
    ":domain",
    ":objects",
    ":init",
    ":goal",
    ":metric",
    ":length",
    ":process",
    ":event",
    ":task",
    ":method",
    ":htn",
    ":axiom",
)
_PARTS = (":parameters", ":precondition", ":effect", ":duration", ":condition")
_DEPTH_CHANGE = {"(": 1, ")": -1}
_WORK = 600_000
"""Tokens looked at, for a whole file.

With less left, only edits near the first oddity are tried.
"""
_MOST_EDITS = 6
"""Searched for in one section. Any further parentheses are put at its end."""
_KEPT = 6
"""Of a long run of plain facts, so many at each end are looked at."""


class _Edit(NamedTuple):
    """Put `word` before the token at `at`; or, without a word, remove that token."""

    at: int
    word: str = ""

    def applied(self, tokens: list[Token]) -> list[Token]:
        edited = tokens.copy()
        if self.word == "(":
            edited.insert(self.at, tokens[self.at]._replace(word="("))
        elif self.word == ")":
            edited.insert(self.at, _closing(tokens[self.at - 1]))
        else:
            del edited[self.at]
        return edited


def mended(tokens: Tokens, moves: bool = False) -> tuple[list[Token], list[Finding]]:
    """The tokens with balanced parentheses, and a finding for each added or removed.

    With `moves`, a balanced section that is not PDDL is tried with one parenthesis
    moved.
    """
    starts = [0, *_section_starts(tokens), len(tokens)]
    pieces = [tokens[start:end] for start, end in pairwise(starts)]
    result: list[Token] = []
    findings: dict[Position | None, Finding] = {}
    work = _WORK
    for number, piece in enumerate(pieces):
        # The first piece opens `(define`, and the last closes it.
        depth = 0
        if number == 0:
            depth += 1
        if number == len(pieces) - 1:
            depth -= 1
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
            for finding in found:
                findings[finding.position] = finding
            work -= spent
        result += _forced(piece, depth)
    return result, list(findings.values())


def _faults(piece: list[Token], depth: int) -> int:
    tokens = [piece[index] for index in _abridged(piece)]
    return sum(weight == WRONG for _, weight in oddities(tokens, depth))


def _oddness(tokens: list[Token], depth: int) -> float:
    return sum(weight for _, weight in oddities(tokens, depth))


def _moved(
    file: Tokens, piece: list[Token], depth: int, work: int
) -> tuple[list[Token], list[Finding], int]:
    """The piece with one parenthesis moved if that mends it, why, and the work done."""
    options = []
    total = 0
    for excess in (1, -1):
        first, spent = _best_edit(piece, depth, excess, work)
        halfway = first.applied(piece)
        second, more = _best_edit(halfway, depth, -excess, work)
        whole = second.applied(halfway)
        total += spent + more
        if not (_excess(whole, depth) or _faults(whole, depth)):
            findings = [_finding(file, piece, first), _finding(file, halfway, second)]
            options.append((_oddness(whole, depth), whole, findings))
    if not options:
        return piece, [], total
    _, best, findings = min(options, key=lambda option: option[0])
    return best, findings, total


def _section_starts(tokens: list[Token]) -> Iterator[int]:
    in_requirements = False
    for index, token in enumerate(tokens[1:], 1):
        if token.word[0] != ":" or token.word in _PARTS:
            continue
        opened = tokens[index - 1].word == "("
        if not _starts_section(token, opened, in_requirements):
            continue
        in_requirements = token.word == ":requirements"
        if not opened:
            yield index
        elif index > 1:
            yield index - 1


def _starts_section(keyword: Token, opened: bool, in_requirements: bool) -> bool:
    """`opened` says whether a '(' stands before the keyword."""
    if keyword.word in _SECTIONS:
        # `:constraints` is also the name of a requirement.
        return opened or not in_requirements or keyword.column == keyword.indent
    return opened and suggest(keyword.word, _SECTIONS + _PARTS) in _SECTIONS


def _excess(tokens: list[Token], depth: int) -> int:
    """How many '(' too many there are, if the tokens are to change the depth so."""
    level = 0
    for token in tokens:
        level += _DEPTH_CHANGE.get(token.word, 0)
        if level < min(depth, 0):
            return -1
    return level - depth


def _forced(tokens: list[Token], depth: int) -> list[Token]:
    """Balanced in the crudest way, at the end."""
    if not tokens:
        return []
    kept = []
    level = 0
    for token in tokens:
        level += _DEPTH_CHANGE.get(token.word, 0)
        if level < 0:
            level = 0
        else:
            kept.append(token)
    if level < depth:
        return [tokens[0]._replace(word="("), *kept]
    return kept + [_closing(tokens[-1])] * (level - depth)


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
    oddest = len(tokens)
    if found := oddities(tokens, depth):
        oddest, _ = max(found, key=lambda oddity: oddity[1])
    edits = sorted(_edits(tokens, excess), key=lambda edit: abs(edit.at - oddest))
    affordable = min(work, _WORK // 3) // len(tokens)
    edits = edits[: max(3, affordable)]
    best = min(edits, key=lambda edit: (_cost(edit, tokens, depth), -edit.at))
    at = kept[best.at - 1] + 1 if best.word == ")" else kept[best.at]
    return best._replace(at=at), len(edits) * len(tokens)


def _cost(edit: _Edit, tokens: list[Token], depth: int) -> float:
    if edit.word:
        parenthesis = edit.word
        after = edit.at
    else:
        parenthesis = tokens[edit.at].word
        after = edit.at + 1
    cost = _oddness(edit.applied(tokens), depth)
    # A ')' is lost or doubled more often than a '(', and mostly at the end of a line.
    if parenthesis == "(":
        cost += 0.02
    if after < len(tokens) and tokens[after].line == tokens[after - 1].line:
        cost += 0.01
    return cost


def _edits(tokens: list[Token], excess: int) -> Iterator[_Edit]:
    """Each edit that lessens the excess. In a run of one parenthesis, one will do."""
    surplus = "(" if excess > 0 else ")"
    for index, token in enumerate(tokens):
        next_on_line = None
        if index + 1 < len(tokens) and tokens[index + 1].line == token.line:
            next_on_line = tokens[index + 1].word
        if token.word == surplus and next_on_line != surplus:
            yield _Edit(index)
        if excess < 0 and token.word != ")":
            yield _Edit(index, "(")
        elif excess > 0 and next_on_line != ")":
            yield _Edit(index + 1, ")")


def _abridged(tokens: list[Token]) -> list[int]:
    """The indices of the tokens, without the middle of each long run of plain facts."""
    letters = "".join(token.word if token.word in "()" else "w" for token in tokens)
    fact = r"\(w++(?:\(w++\)w?)?\)"
    run = re.compile(rf"(?:{fact}){{{_KEPT}}}((?:{fact})+)(?:{fact}){{{_KEPT}}}")
    dropped: set[int] = set()
    for match in run.finditer(letters):
        dropped.update(range(*match.span(1)))
    return [index for index in range(len(tokens)) if index not in dropped]


def _finding(file: Tokens, tokens: list[Token], edit: _Edit) -> Finding:
    if edit.word == "(":
        at = tokens[edit.at]
        message = f"a '(' is missing before '{at.word}'"
        fix = "add it here"
    elif edit.word == ")":
        at = _closing(tokens[edit.at - 1])
        message = _unclosed(tokens[: edit.at])
        fix = "add a ')' here"
    else:
        at = tokens[edit.at]
        message = f"this '{at.word}' is one too many"
        fix = "remove it"
    position = file.position(at._replace(word="("))
    return Finding("unbalanced", message, position=position, fix=fix)


def _unclosed(before: list[Token]) -> str:
    level = 0
    for index in reversed(range(len(before))):
        token = before[index]
        level += _DEPTH_CHANGE.get(token.word, 0)
        if level != 1:
            continue
        head = ""
        if index + 1 < len(before):
            head = before[index + 1].word.strip("()")
        if token.line == before[-1].line:
            return f"'({head}' is never closed"
        return f"'({head}' from line {token.line} is never closed"
    return "'(define' is never closed"
