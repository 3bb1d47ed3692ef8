"""Turn a Thing Description into a pack. A model, if there is one, writes what its actions need and do."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from planproof.authoring.pack_lint.linting import lint
from planproof.authoring.starting import check_free, pddl_name, write_files
from planproof.domains.thing_description.reader import read_description
from planproof.domains.thing_description.thing import Operation
from planproof.domains.thing_description.translation import Behaviour, Translation
from planproof.llm.drafting.device_action import Written, write_behaviour
from planproof.llm.model import Model, open_model
from planproof.settings import Limits
from planproof.verifier import Finding, InputError, Review, revise
from planproof.verifier.reader.syntax import Source
from planproof.verifier.record import replace

_MISTAKES = ("ill-typed", "contradictory-precondition", "contradictory-condition")
"""Warnings that no description would call for."""


@dataclass(frozen=True)
class Translated:
    folder: Path
    files: tuple[Path, ...]
    unwritten: tuple[str, ...]
    """The actions whose preconditions and effects are left to the author."""
    written: tuple[str, ...]
    """The actions that the model wrote."""
    model: str | None
    findings: tuple[Finding, ...]
    """What was left out of the description."""

    def to_json(self) -> dict[str, Any]:
        paths = {
            "folder": str(self.folder),
            "files": [str(file) for file in self.files],
        }
        return (
            vars(self)
            | paths
            | {"findings": [finding.to_json() for finding in self.findings]}
        )


def pack_from_description(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    model: Model | str | None = None,
    rounds: int = 3,
    on_action: Callable[[str, bool], object] = lambda *_: None,
) -> Translated:
    """Without `out`, the folder takes the thing's name. What is written is saved even if the model stops."""
    description, warnings = read_description(file)
    name = pddl_name(description["title"])[:60]
    Limits(rounds=rounds)
    folder, translation = (
        Path(name if out is None else out),
        Translation(description, name),
    )
    check_free(folder, translation.files({}))
    writer = open_model(model) if isinstance(model, str) else model
    actions = {
        translation.symbols.actions[each.name]: each
        for each in translation.thing.operations
        if not each.writes
    }
    behaviours: dict[str, Behaviour] = {}
    try:
        for action, operation in actions.items() if writer else ():
            assert writer is not None
            check = _ActionCheck(translation, operation, writer.name)
            revision = revise(
                partial(write_behaviour, writer, translation.domain({}), action),
                [check],
                rounds,
            )
            if revision.accepted:
                behaviours[operation.name] = check.behaviour(revision.accepted)
            on_action(action, revision.accepted is not None)
    finally:
        files = write_files(folder, translation.files(behaviours))
    written = tuple(
        action for action, each in actions.items() if each.name in behaviours
    )
    unwritten = tuple(action for action in actions if action not in written)
    return Translated(
        folder,
        tuple(files),
        unwritten,
        written,
        writer.name if writer else None,
        tuple(warnings),
    )


@dataclass(frozen=True)
class _ActionCheck:
    translation: Translation
    operation: Operation
    author: str
    name = "lint"

    def check(self, written: Written, /) -> Review:
        try:
            domain = (
                None
                if written.fault
                else self.translation.domain(
                    {self.operation.name: self.behaviour(written)}
                )
            )
        except InputError as error:
            return Review(self.name, "fail", (error.finding,))
        if domain is None:
            return Review(self.name, "fail", tuple(filter(None, [written.fault])))
        known = {
            (each.kind, each.message)
            for each in lint(self.translation.domain({})).findings
        }
        faults = tuple(
            replace(each, severity="error")
            for each in lint(domain).findings
            if (each.severity == "error" or each.kind in _MISTAKES)
            and (each.kind, each.message) not in known
        )
        return Review(self.name, "fail" if faults else "pass", faults)

    def behaviour(self, written: Written) -> Behaviour:
        """Each part must be one list, so that it cannot reach beyond its place in the file."""
        parts = []
        for what, text in (
            ("precondition", written.precondition),
            ("effect", written.effect),
        ):
            code = (
                " ".join(
                    word
                    for line in text.splitlines()
                    for word in line.partition(";")[0].split()
                )
                or "(and)"
            )
            if len(Source(code, f"<{what}>").parse()) != 1 or not code.startswith("("):
                raise InputError.of(
                    "syntax",
                    f"the {what} must be one list",
                    fix="join several with (and ...)",
                )
            parts.append(code.lower())
        return Behaviour(
            "" if parts[0] in ("()", "(and)") else parts[0], parts[1], self.author
        )
