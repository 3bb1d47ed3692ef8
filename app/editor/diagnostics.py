"""What is wrong in an open file: lint's findings, or the verdict on a plan."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from planproof.authoring.pack_lint.linting import lint_group
from planproof.authoring.pairing import DomainGroup
from planproof.editor.files import File, Files
from planproof.editor.tree import ListForm, Point, Span, Word, parse, span_of
from planproof.validation import pack_phrases
from planproof.verifier import Finding, InputError, Position
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.validation.inputs import CachingValidator, Options


class Diagnostic(NamedTuple):
    finding: Finding
    span: Span
    elsewhere: Position | None = None
    """Where its cause lies, if in another file."""
    plan: Plan | None = None


def diagnose(files: Files, file: File) -> list[Diagnostic]:
    if not file.document.read().strip():
        return []
    try:
        if file.kind == "plan":
            return _of_plan(files, file)
        return _placed(file, _linted(files, file))
    except InputError as error:
        return _placed(file, [error.finding])


def _linted(files: Files, file: File) -> list[Finding]:
    if file.kind == "domain":
        return list(lint_group(DomainGroup(file.pddl, [])).findings)
    domain = files.domain_of(file)
    group = DomainGroup(domain.pddl if domain else None, [file.pddl], was_found=True)
    return list(lint_group(group).findings)


def _of_plan(files: Files, file: File) -> list[Diagnostic]:
    problem, domain = files.problem_of(file), files.domain_of(file)
    if not problem or not domain:
        message = "this plan is not validated: its problem was not found"
        fix = "name it after the problem, or add a comment such as '; problem: p1.pddl'"
        if problem:
            message = "this plan is not validated: its problem's domain was not found"
            fix = "open the domain"
        return _placed(
            file, [Finding("not-checked", message, fix=fix, severity="note")]
        )
    validator = CachingValidator(Options(phrases=pack_phrases))
    verdict = validator.check(domain.document, problem.document, file.document)
    if verdict.input in ("domain", "problem"):
        return _placed(file, verdict.findings[:1])
    findings = []
    for finding in verdict.findings:
        at = finding.position or Position(file.path)
        if (
            at.file == file.path
            and at.line is None
            and verdict.plan
            and verdict.plan.lines
        ):
            finding = replace(
                finding, position=Position(file.path, max(verdict.plan.lines))
            )
        if at.file == file.path or finding.severity == "error":
            findings.append(finding)
    return [
        each._replace(plan=verdict.plan, span=_step_span(file, each, verdict.plan))
        for each in _placed(file, findings)
    ]


def _step_span(file: File, diagnostic: Diagnostic, plan: Plan | None) -> Span:
    """Where a line has several steps, only the one that is meant."""
    step = diagnostic.finding.step
    if step and plan and (form := step_form(file, plan, step - 1)):
        return span_of(form)
    return diagnostic.span


def step_form(file: File, plan: Plan, index: int) -> ListForm | None:
    """The step's list, if the steps on its line are written as lists."""
    if not 0 <= index < len(plan.lines):
        return None
    line = plan.lines[index]
    forms = [each for each in file.tree.forms if each.start.line == line - 1]
    is_list = all(
        form.head in {step.action for step in plan.steps} or len(forms) > 1
        for form in forms
    )
    if len(forms) != plan.lines.count(line) or not is_list:
        return None
    return forms[index - plan.lines.index(line)]


def _placed(file: File, findings: Iterable[Finding]) -> list[Diagnostic]:
    """Of another file's findings, only its first error is told, at the top."""
    diagnostics = []
    told = set()
    for finding in findings:
        at = finding.position or Position(file.path)
        if at.file in (file.path, None):
            diagnostics.append(Diagnostic(finding, _span(file, at)))
        elif finding.severity == "error" and at.file not in told:
            told.add(at.file)
            message = (
                f"{os.path.basename(at.file or '')}:{at.line or 1}: {finding.message}"
            )
            diagnostics.append(
                Diagnostic(replace(finding, message=message), _top(file), at)
            )
    return diagnostics


def _span(file: File, at: Position) -> Span:
    if at.line is None:
        return _top(file)
    line = min(at.line, len(file.lines)) - 1
    if at.column is None:
        return file.code_on(line)
    start = Point(line, at.column - 1)
    # The whole file's tree would take as long as lint itself.
    rest = parse([file.lines[line][start.column :]]).items
    item = rest[0] if at.width == 1 and rest and not rest[0].start.column else None
    if item and (isinstance(item, Word) or item.is_closed):
        return Span(start, Point(line, start.column + item.end.column))
    return Span(start, Point(line, start.column + at.width))


def _top(file: File) -> Span:
    if section := file.tree.section(":domain"):
        return file.code_on(section.start.line)
    return file.code_on(file.tree.items[0].start.line if file.tree.items else 0)
