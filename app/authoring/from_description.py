"""Turn a Thing Description into a pack.

A model, if there is one, writes what its actions need and do.
"""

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
from planproof.verifier.frozen import replace
from planproof.verifier.reader.syntax import Source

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
        return vars(self) | {
            "folder": str(self.folder),
            "files": [str(file) for file in self.files],
            "findings": [finding.to_json() for finding in self.findings],
        }


def pack_from_description(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    model: Model | str | None = None,
    rounds: int = 3,
    on_action: Callable[[str, bool], object] = lambda *_: None,
) -> Translated:
    """Without `out`, the folder takes the thing's name.

    What is written is saved even if the model stops.
    """
    description, warnings = read_description(file)
    name = pddl_name(description["title"])[:60]
    Limits(rounds=rounds)  # Refuses a number that cannot be used.
    folder = Path(name if out is None else out)
    translation = Translation(description, name)
    check_free(folder, translation.files({}))
    writer = open_model(model) if isinstance(model, str) else model
    actions = {}
    for operation in translation.thing.operations:
        if not operation.writes:
            actions[translation.symbols.actions[operation.name]] = operation
    behaviours: dict[str, Behaviour] = {}
    try:
        if writer:
            for action, operation in actions.items():
                check = _ActionCheck(translation, operation, writer.name)
                write = partial(write_behaviour, writer, translation.domain({}), action)
                revision = revise(write, [check], rounds)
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
        if written.fault:
            return Review(self.name, "fail", (written.fault,))
        try:
            behaviours = {self.operation.name: self.behaviour(written)}
            domain = self.translation.domain(behaviours)
        except InputError as error:
            return Review(self.name, "fail", (error.finding,))
        before = lint(self.translation.domain({})).findings
        known = {(finding.kind, finding.message) for finding in before}
        faults = []
        for finding in lint(domain).findings:
            is_mistake = finding.severity == "error" or finding.kind in _MISTAKES
            if is_mistake and (finding.kind, finding.message) not in known:
                faults.append(replace(finding, severity="error"))
        return Review(self.name, "fail" if faults else "pass", tuple(faults))

    def behaviour(self, written: Written) -> Behaviour:
        precondition = _one_list("precondition", written.precondition)
        effect = _one_list("effect", written.effect)
        if precondition in ("()", "(and)"):
            precondition = ""
        return Behaviour(precondition, effect, self.author)


def _one_list(what: str, text: str) -> str:
    """The text on one line, without its comments.

    It must be one list, so that it cannot reach beyond its place in the file.
    """
    words = []
    for line in text.splitlines():
        words += line.partition(";")[0].split()
    code = " ".join(words) or "(and)"
    if len(Source(code, f"<{what}>").parse()) != 1 or not code.startswith("("):
        fix = "join several with (and ...)"
        raise InputError.of("syntax", f"the {what} must be one list", fix=fix)
    return code.lower()
