"""Findings in SARIF 2.1.0, the format that code hosts and editors show."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from planproof.verifier.finding import Finding, Position
from planproof.verifier.lint.codes import SILENCEABLE, UNREADABLE

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif_log(findings: Sequence[Finding], version: str) -> dict[str, Any]:
    codes = sorted({finding.kind for finding in findings})
    driver = {"name": "planproof", "version": version, "rules": list(map(_rule, codes))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, codes.index(each.kind)) for each in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: str) -> dict[str, Any]:
    rule = {"id": code, "shortDescription": {"text": code.replace("-", " ")}}
    if fix := UNREADABLE.get(code) or SILENCEABLE.get(code):
        rule["help"] = {"text": fix}
    return rule


def _result(finding: Finding, rule: int) -> dict[str, Any]:
    text = finding.message
    if finding.fix:
        text += f"\nfix: {finding.fix}"
    # Brackets would make a link, and braces a placeholder.
    for special in "\\[]":
        text = text.replace(special, f"\\{special}")
    text = text.replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": finding.kind,
        "ruleIndex": rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": _location(finding.position or Position())}],
    }


def _location(at: Position) -> dict[str, Any]:
    column = at.column or 1
    region = {
        "startLine": at.line or 1,
        "startColumn": column,
        "endColumn": column + max(at.width, 1),
    }
    return {"artifactLocation": {"uri": _uri(at.file or "")}, "region": region}


def _uri(file: str) -> str:
    """From the working folder if the file lies under it, as code hosts want it."""
    path = Path(os.path.abspath(file))
    if path.is_relative_to(Path.cwd()):
        return quote(os.fsencode(path.relative_to(Path.cwd()).as_posix()))
    return path.as_uri()
