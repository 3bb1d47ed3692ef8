"""Comments of the form `; lint: allow CODE ...`, which silence findings, and `; lint: unwritten`."""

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
    """With a finding for each word that is no code. After `--` comes the author's reason."""
    found: list[Allowance] = []
    faults: list[Finding] = []
    lines = text.split("\n") if "lint:" in text.lower() else []
    for number, line in enumerate(lines):
        if mark := re.search(_UNWRITTEN, line, re.IGNORECASE):
            found += (
                Allowance(code, name, _extent(lines, number, ";"))
                for code in _OF_AN_EMPTY_ACTION
            )
            at = Position(name, number + 1, mark.start() + 1, line, len(mark[0]))
            message = "nobody has written what this action needs and does"
            faults.append(
                Finding("unwritten", message, position=at, severity="warning")
            )
        if not (match := re.search(_ALLOW, line, re.IGNORECASE)):
            continue
        covered = _extent(lines, number, "#" if name.endswith(".toml") else ";")
        for word in re.finditer(r"[^\s,]+", re.split(r"\s--|:", match[1])[0]):
            code = word[0].lower()
            if code in SILENCEABLE:
                found.append(Allowance(code, name, covered))
                continue
            at = Position(
                name, number + 1, match.start(1) + word.start() + 1, line, len(code)
            )
            message = f"'{code}' {'cannot be silenced' if code in UNREADABLE else 'is not a code of lint'}"
            fix = (
                "nothing can read the file until it is mended"
                if code in UNREADABLE
                else None
            )
            fix = fix or did_you_mean(code, SILENCEABLE, "codes")
            faults.append(
                Finding(
                    "unknown-code", message, position=at, fix=fix, severity="warning"
                )
            )
    return found, faults


def _extent(lines: list[str], number: int, comment: str) -> range:
    """The comment's line, or else the next with code on it, up to where the lists that open there close."""
    code = [line.partition(comment)[0] for line in lines]
    last = first = next(
        (index for index in range(number, len(code)) if code[index].strip()), number
    )
    if comment == "#" and code[first].lstrip().startswith("["):
        last = (
            next(
                (i for i in range(first + 1, len(code)) if code[i].startswith("[")),
                len(code),
            )
            - 1
        )
    depth = 0
    for index in range(first, len(code)) if comment == ";" else ():
        for character in code[index]:
            depth = max(0, depth + (character == "(") - (character == ")"))
            if not depth and index > first:
                break
        last = index
        if not depth:
            break
    return range(first + 1, last + 2)


def is_silenced(finding: Finding, allowed: Iterable[Allowance]) -> bool:
    at = finding.position or Position()
    return can_be_silenced(finding) and any(
        (code, file) == (finding.kind, at.file) and at.line in lines
        for code, file, lines in allowed
    )


def can_be_silenced(finding: Finding) -> bool:
    """A missing section is a liberty or an error, depending on which it is."""
    return finding.kind in SILENCEABLE and (finding.kind, finding.severity) != (
        "missing-section",
        "error",
    )
