"""Have a model write a pack, and revise it on what lint and its own examples find."""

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
from planproof.verifier.frozen import replace

RECORD = "draft.json"
FORMAT = 1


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
            "model": self.model,
            "rounds": self.rounds,
            "saved_round": self.saved_round,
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
    """The best draft is saved, passing or not.

    That holds also if the model stops answering or the user interrupts.
    """
    folder = Path(out)
    check_request(description, folder, rounds)
    if isinstance(model, str):
        model = open_model(model)
    sample = {
        path.relative_to(TEMPLATE).as_posix(): read_text(path)
        for path in sorted(TEMPLATE.rglob("*.*"))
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
    """A model gets no benefit of the doubt.

    Warnings count, and so does an action without an example.
    """

    name = "lint and domain test"

    def check(self, text: PackText, /) -> Review:
        findings = list(text.faults)
        if DOMAIN_FILE in text.files:
            findings += _test_files(text.files)
        return Review(self.name, "fail" if findings else "pass", tuple(findings))


def _test_files(files: Mapping[str, str]) -> list[Finding]:
    """The findings name the files by their paths within the pack."""
    with tempfile.TemporaryDirectory(prefix="planproof-") as folder:
        write_files(Path(folder), files)
        try:
            found = _findings(check_pack(folder, coverage=False))
        except InputError as error:
            found = [error.finding]
    if DESCRIPTION not in files:
        fix = "write one, with invariants"
        found.append(Finding("undescribed", "there is no TOML description", fix=fix))
    return [_moved(finding, folder + os.sep, "") for finding in found]


def _findings(report: PackReport) -> list[Finding]:
    warnings = [each for each in report.lint.findings if each.severity == "warning"]
    findings = [*report.failures, *warnings]
    has_plan = any(outcome.kind == "plan" for outcome in report.outcomes)
    if report.was_run and not has_plan:
        fix = "add a problem, and cases for it"
        findings.append(Finding("untested", "the pack has no example plan", fix=fix))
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
    details = dict(finding.details)
    for key, value in finding.details.items():
        if isinstance(value, str):
            details[key] = value.removeprefix(old)
    return replace(
        finding, position=at, message=finding.message.replace(old, ""), details=details
    )


def _badness(attempt: Round[PackText]) -> tuple[bool, bool, int, int]:
    lacks_domain = DOMAIN_FILE not in attempt.proposal.files
    # A domain that cannot be read hides its other faults, so their count says nothing
    # in its favour.
    is_broken = any(map(_is_error_in_domain, attempt.findings))
    return lacks_domain, is_broken, len(attempt.findings), -attempt.number


def _is_error_in_domain(finding: Finding) -> bool:
    if finding.severity != "error" or not finding.position:
        return False
    return finding.position.file == DOMAIN_FILE


def _reply_json(attempt: Round[PackText]) -> dict[str, Any]:
    return {
        "round": attempt.number,
        "reply": attempt.proposal.reply,
        "findings": [finding.to_json() for finding in attempt.findings],
    }


def _save(
    description: str, model: Model, folder: Path, history: list[Round[PackText]]
) -> Draft:
    best = min(history, key=_badness)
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
    record["replies"] = [_reply_json(attempt) for attempt in history]
    write_files(
        folder, {**best.proposal.files, RECORD: json.dumps(record, indent=1) + "\n"}
    )
    return draft
