"""Whether other tools read the files. Each is asked for real, in its own process."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from planproof.verifier.finding import Finding, Position
from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.lint.linter import Linted
from planproof.verifier.lint.reading import Reading
from planproof.verifier.planning.external.planners import last_line, run_group

READERS = {
    "tarski": "tarski",
    "unified-planning": "unified_planning",
    "pyperplan": "pyperplan",
}
SECONDS = 60

_FEATURES = {
    ":durative-actions": ("durative actions", "tarski", "pyperplan"),
    ":timed-initial-literals": ("timed initial literals", "tarski", "pyperplan"),
    ":derived-predicates": (
        "derived predicates",
        "tarski",
        "unified-planning",
        "pyperplan",
    ),
    ":preferences": ("preferences", "tarski", "unified-planning", "pyperplan"),
    ":numeric-fluents": ("numeric fluents", "pyperplan"),
    ":action-costs": ("functions and action costs", "pyperplan"),
    ":constraints": ("constraints", "pyperplan"),
    ":conditional-effects": ("conditional and universal effects", "pyperplan"),
    ":universal-preconditions": ("'forall' in conditions", "pyperplan"),
    ":existential-preconditions": ("'exists'", "pyperplan"),
    ":disjunctive-preconditions": ("'or' and 'imply'", "pyperplan"),
    ":negative-preconditions": ("negative conditions", "pyperplan"),
    ":equality": ("'='", "pyperplan"),
}
"""By the requirement that it calls for: a feature, and the readers that lack it.

This only explains a refusal.
"""


def portability_findings(linted: Linted) -> Iterator[Finding]:
    sources = [linted.source, *(reading for reading, _ in linted.problems)]
    for reader, module in READERS.items():
        if find_spec(module) is None:
            fix = "run `pip install '.[planners]'` in planproof's source folder"
            yield sources[0].finding(
                "not-checked", f"{reader} is not installed", fix, severity="note"
            )
            continue
        try:
            complaints = _ask(module, sources)
        except GaveUp as reason:
            message = f"{reader} gave no answer: {reason}"
            yield sources[0].finding(
                "not-checked", message, "try it by hand", severity="note"
            )
            continue
        for source, complaint in zip(sources, complaints, strict=False):
            if complaint:
                yield _refusal(reader, source, complaint)
        if not any(complaints):
            what = "the domain" if len(sources) == 1 else "these files"
            message = f"{reader} reads {what}"
            yield Finding(
                "portable", message, position=_line_only(sources[0]), severity="note"
            )


def _line_only(source: Reading) -> Position:
    at = source.where()
    return Position(at.file, at.line, at.column)


def _refusal(reader: str, source: Reading, complaint: str) -> Finding:
    lacking = {}
    for requirement, (feature, *readers) in _FEATURES.items():
        if reader in readers and source.has(requirement):
            lacking[requirement] = feature
    lines = [f"{reader} cannot read this file"]
    if lacking:
        lines.append(f"it lacks {', '.join(lacking.values())}")
    message = "\n".join([*lines, f"it says: {complaint}"])
    if lacking:
        first = next(iter(lacking))
        fix = f"do without {lacking[first]}"
        return source.finding("not-portable", message, fix, first)
    if source.warnings:
        liberty = source.warnings[0]
        fix = f"perhaps mend the {liberty.kind} here"
        return Finding(
            "not-portable",
            message,
            position=liberty.position,
            fix=fix,
            severity="warning",
        )
    return source.finding(
        "not-portable", message, "reword what it complains of, or use another tool"
    )


def _ask(module: str, sources: list[Reading]) -> list[str | None]:
    """For each file, what the reader has against it. It stops at a bad domain."""
    with tempfile.TemporaryDirectory(
        prefix="planproof-", ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        files = [f"{number}.pddl" for number in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            (folder / file).write_text(source.text, encoding="utf-8", errors="replace")
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("other_readers.py")),
            module,
            *files,
        ]
        with open(folder / "log", "wb") as log:
            status = run_group(command, folder, log.fileno(), Deadline(SECONDS))
        if status or not (folder / "answer.json").exists():
            raise GaveUp(last_line(folder / "log"))
        complaints: list[str | None] = json.loads(
            (folder / "answer.json").read_text(encoding="ascii")
        )
    return complaints
