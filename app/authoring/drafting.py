"""Have a model write a pack, and revise it on the findings of lint and of its own examples."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planproof.authoring.layout import DESCRIPTION, EXAMPLES
from planproof.authoring.starting import TEMPLATE, check_free, pddl_name, write_files
from planproof.authoring.testing import PackReport, check_pack
from planproof.domains.locate import DOMAIN_FILE
from planproof.llm.drafting.pack import Drafter, PackText
from planproof.llm.model import Model, Usage, open_model
from planproof.verifier import Finding, InputError, Review, Round, read_text, revise
from planproof.verifier.record import replace

RECORD, FORMAT = "draft.json", 1


@dataclass(frozen=True)
class Draft:
    passes: bool
    folder: Path
    findings: tuple[Finding, ...]
    """What is still wrong with the files that were saved."""
    rounds: int
    saved_round: int
    model: str
    usage: Usage

    def __bool__(self) -> bool:
        return self.passes

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "passing" if self.passes else "failing",
            "folder": str(self.folder),
            **{key: getattr(self, key) for key in ("model", "rounds", "saved_round")},
            "usage": self.usage.to_json(),
            "findings": [finding.to_json() for finding in self.findings],
        }


def draft_pack(
    description: str,
    model: Model | str,
    out: str | os.PathLike[str],
    *,
    rounds: int = 5,
    on_round: Callable[[Round[PackText]], object] = lambda _: None,
) -> Draft:
    """The best draft is saved, passing or not, also if the model stops answering or the user interrupts."""
    folder = Path(out)
    check_request(description, folder, rounds)
    model = open_model(model) if isinstance(model, str) else model
    sample = {
        p.relative_to(TEMPLATE).as_posix(): read_text(p)
        for p in sorted(TEMPLATE.rglob("*.*"))
    }
    drafter = Drafter(model, description, pddl_name(folder.resolve().name), sample)
    history: list[Round[PackText]] = []

    def note(latest: Round[PackText]) -> None:
        history.append(latest)
        on_round(latest)

    try:
        revise(drafter.propose, [_Tester()], rounds, note)
    except BaseException:
        if history:
            _save(description, model, folder, history)
        raise
    return _save(description, model, folder, history)


def check_request(description: str, folder: Path, rounds: int) -> None:
    """Before any weights are loaded."""
    if not description.strip():
        raise InputError.of(
            "usage",
            "the description is empty",
            fix="say what the robot can do, and with what",
        )
    if rounds < 1:
        raise InputError.of("bad-option", f"the rounds must be 1 or more, not {rounds}")
    check_free(folder, (DOMAIN_FILE, DESCRIPTION, EXAMPLES, RECORD))


class _Tester:
    """A model gets no benefit of the doubt: warnings count, and so does an action without an example."""

    name = "lint and domain test"

    def check(self, text: PackText, /) -> Review:
        findings = list(text.faults)
        if DOMAIN_FILE in text.files:
            with tempfile.TemporaryDirectory(prefix="planproof-") as folder:
                write_files(Path(folder), text.files)
                try:
                    found = _findings(check_pack(folder, coverage=False))
                except InputError as error:
                    found = [error.finding]
                if DESCRIPTION not in text.files:
                    found.append(
                        Finding(
                            "undescribed",
                            "there is no TOML description",
                            fix="write one, with invariants",
                        )
                    )
                findings += (_moved(finding, folder + os.sep, "") for finding in found)
        return Review(self.name, "fail" if findings else "pass", tuple(findings))


def _findings(report: PackReport) -> list[Finding]:
    findings = [
        *report.failures,
        *(each for each in report.lint.findings if each.severity == "warning"),
    ]
    if report.was_run and not any(
        outcome.kind == "plan" for outcome in report.outcomes
    ):
        findings.append(
            Finding(
                "untested",
                "the pack has no example plan",
                fix="add a problem, and cases for it",
            )
        )
    elif report.uncovered:
        message = f"no example runs {', '.join(report.uncovered)}"
        findings.append(
            Finding("untested", message, fix="add a valid plan that has a step of each")
        )
    return findings


def _moved(finding: Finding, old: str, new: str) -> Finding:
    at = finding.position
    if at and at.file:
        at = replace(at, file=new + at.file.removeprefix(old))
    details: Mapping[str, Any] = {
        k: v.removeprefix(old) if isinstance(v, str) else v
        for k, v in finding.details.items()
    }
    return replace(
        finding, position=at, message=finding.message.replace(old, ""), details=details
    )


def _save(
    description: str, model: Model, folder: Path, history: list[Round[PackText]]
) -> Draft:
    def badness(each: Round[PackText]) -> tuple[bool, bool, int, int]:
        # A domain that cannot be read hides its other faults, so their count says nothing in its favour.
        is_broken = any(
            f.severity == "error" and f.position and f.position.file == DOMAIN_FILE
            for f in each.findings
        )
        return (
            DOMAIN_FILE not in each.proposal.files,
            is_broken,
            len(each.findings),
            -each.number,
        )

    best = min(history, key=badness)
    findings = tuple(
        _moved(finding, "", f"{folder}{os.sep}") for finding in best.findings
    )
    draft = Draft(
        best.passed,
        folder,
        findings,
        len(history),
        best.number,
        model.name,
        model.usage,
    )
    record = {"format": FORMAT, "description": description, **draft.to_json()}
    record["replies"] = [
        {
            "round": each.number,
            "reply": each.proposal.reply,
            "findings": [f.to_json() for f in each.findings],
        }
        for each in history
    ]
    write_files(
        folder, {**best.proposal.files, RECORD: json.dumps(record, indent=1) + "\n"}
    )
    return draft
