"""Comments `; lint: allow CODE ...`, to silence findings, and `; lint: unwritten`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from planproof.verifier.finding import Finding, Position, did_you_mean
from planproof.verifier.lint.codes import SILENCEABLE, UNREADABLE

_ALLOW = r"[;#]\s*lint:\s*allow\b([^;#]*)"

_UNWRITTEN = r";\s*lint:\s*unwritten\b"
_OF_AN_EMPTY_ACTION = ("no-effect", "unused-parameter")


class Allowance(NamedTuple):
    code: str
    file: str
    lines: range


def allowances(name: str, text: str) -> tuple[list[Allowance], list[Finding]]:
    """With a finding for each word that is no code. After `--` comes a reason."""
    found: list[Allowance] = []
    faults: list[Finding] = []
    if "lint:" not in text.lower():
        return found, faults
    lines = text.split("\n")
    comment = "#" if name.endswith(".toml") else ";"
    for number, line in enumerate(lines):
        if mark := re.search(_UNWRITTEN, line, re.IGNORECASE):
            covered = _extent(lines, number, ";")
            found += [Allowance(code, name, covered) for code in _OF_AN_EMPTY_ACTION]
            at = Position(name, number + 1, mark.start() + 1, line, len(mark[0]))
            message = "nobody has written what this action needs and does"
            faults.append(
                Finding("unwritten", message, position=at, severity="warning")
            )
        if not (match := re.search(_ALLOW, line, re.IGNORECASE)):
            continue
        covered = _extent(lines, number, comment)
        for word in re.finditer(r"[^\s,]+", re.split(r"\s--|:", match[1])[0]):
            code = word[0].lower()
            if code in SILENCEABLE:
                found.append(Allowance(code, name, covered))
                continue
            at = Position(
                name, number + 1, match.start(1) + word.start() + 1, line, len(code)
            )
            faults.append(_unknown_code(code, at))
    return found, faults


def _unknown_code(code: str, at: Position) -> Finding:
    fix: str | None
    if code in UNREADABLE:
        message = f"'{code}' cannot be silenced"
        fix = "nothing can read the file until it is mended"
    else:
        message = f"'{code}' is not a code of lint"
        fix = did_you_mean(code, SILENCEABLE, "codes")
    return Finding("unknown-code", message, position=at, fix=fix, severity="warning")


def _extent(lines: list[str], number: int, comment: str) -> range:
    """The comment's line, or else the next with code on it, and what opens there.

    `number` counts from 0, and the result from 1.
    """
    code = [line.partition(comment)[0] for line in lines]
    first = number
    for index in range(number, len(code)):
        if code[index].strip():
            first = index
            break
    if comment == ";":
        last = _end_of_lists(code, first)
    elif code[first].lstrip().startswith("["):
        last = _end_of_table(code, first)
    else:
        last = first
    return range(first + 1, last + 2)


def _end_of_lists(code: list[str], first: int) -> int:
    """The line on which the PDDL lists that open on the first one close."""
    depth = 0
    for index in range(first, len(code)):
        for character in code[index]:
            if character == "(":
                depth += 1
            elif character == ")" and depth:
                depth -= 1
            if not depth and index > first:
                break
        if not depth:
            return index
    return len(code) - 1


def _end_of_table(code: list[str], first: int) -> int:
    """The last line before the next TOML table."""
    for index in range(first + 1, len(code)):
        if code[index].startswith("["):
            return index - 1
    return len(code) - 1


def is_silenced(finding: Finding, allowed: Iterable[Allowance]) -> bool:
    at = finding.position or Position()
    return can_be_silenced(finding) and any(
        (code, file) == (finding.kind, at.file) and at.line in lines
        for code, file, lines in allowed
    )


def can_be_silenced(finding: Finding) -> bool:
    """A missing section is a liberty or an error, depending on which it is."""
    if finding.kind == "missing-section" and finding.severity == "error":
        return False
    return finding.kind in SILENCEABLE
