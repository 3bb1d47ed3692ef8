"""Lint a pack or a PDDL domain, with its problems."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from planproof.authoring.layout import (
    CASES,
    DESCRIPTION,
    EXAMPLES,
    beside,
    example_problems,
    expectation,
)
from planproof.authoring.pack_lint.given import given_files
from planproof.authoring.pairing import DomainGroup, PddlFile, grouped
from planproof.verifier import Finding, InputError, Position
from planproof.verifier.files.text import read_text
from planproof.verifier.finding import did_you_mean
from planproof.verifier.frozen import replace
from planproof.verifier.lint.blame import blame_findings
from planproof.verifier.lint.codes import SILENCEABLE, UNREADABLE
from planproof.verifier.lint.linter import (
    Linted,
    modelling_findings,
    read_files,
    read_problems,
)
from planproof.verifier.lint.reading import Reading
from planproof.verifier.lint.silence import (
    Allowance,
    allowances,
    can_be_silenced,
    is_silenced,
)
from planproof.verifier.validation.inputs import Document, Input


class LintResult(NamedTuple):
    findings: tuple[Finding, ...]
    """In the order of the files, and of the lines in each."""
    silenced: int
    files: tuple[str, ...]

    def __bool__(self) -> bool:
        """Whether there is no error."""
        return not self.count_of("error")

    def count_of(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def to_json(self) -> dict[str, Any]:
        findings = [
            {**each.to_json(), "source": each.position and each.position.text}
            for each in self.findings
        ]
        return {
            "findings": findings,
            "silenced": self.silenced,
            "files": list(self.files),
        }


def lint(
    domain: Input | Document,
    problems: Input | Iterable[Input | Document] = (),
    *,
    portability: bool = False,
    ignore: Collection[str] = (),
    by_name: bool = False,
) -> LintResult:
    """Each is a path, a pack's name or the text itself, and they may come in any order.

    A folder stands for the PDDL files under it. Each problem goes with the domain that
    it names, and a pack's example problems count too. A single domain is taken as meant
    for problems that name another too, unless that lies nearer or `by_name` is set.

    Raises `InputError` only for a file that cannot be opened, or a code to `ignore`
    that does not exist.
    """
    for code in ignore:
        if code not in SILENCEABLE:
            fix = did_you_mean(code, SILENCEABLE, "codes")
            raise InputError.of(
                "bad-option", f"'{code}' is not a code that can be ignored", fix=fix
            )
    if isinstance(problems, str | os.PathLike):
        problems = [problems]
    files = given_files([domain, *problems])
    domains = [each for each in files if each.kind == "domain"]
    others = [each for each in files if each.kind == "problem"]
    results = [_plan_note(each) for each in files if each.kind == "plan"]
    for group in grouped(domains, others, by_name):
        results.append(lint_group(group, portability, ignore))
    findings = [finding for result in results for finding in result.findings]
    names = [name for result in results for name in result.files]
    silenced = sum(result.silenced for result in results)
    return LintResult(tuple(findings), silenced, tuple(dict.fromkeys(names)))


def _plan_note(plan: PddlFile) -> LintResult:
    message = "this looks like a plan, which lint does not check"
    fix = "check it with `planproof validate`"
    note = Finding("not-checked", message, None, Position(plan.name), fix, "note")
    texts = {plan.name: plan.document.read()}
    return LintResult(tuple(_completed([note], texts)), 0, (plan.name,))


def lint_group(
    group: DomainGroup, portability: bool = False, ignore: Collection[str] = ()
) -> LintResult:
    given = [each.document for each in group.problems]
    texts = {each.name: each.read() for each in given}
    if group.domain is None:
        found = [each for file in group.problems for each in _without_domain(file)]
        return _result(found, texts, ignore)
    main = group.domain.document
    examples = [] if group.was_found else _other_examples(main, given)
    texts = {each.name: each.read() for each in (main, *given, *examples)}
    if description := beside(main.name, DESCRIPTION):
        texts[description] = read_text(description)
    found = _findings(main, given, examples, texts, description, portability)
    if group.was_found:
        # Nobody asked about this domain, so only what spoils its problems is told.
        own = {each.name for each in given}
        found = [
            each
            for each in found
            if each.kind in UNREADABLE or (each.position and each.position.file in own)
        ]
    return _result(found, texts, ignore)


def _without_domain(problem: PddlFile) -> list[Finding]:
    reading = Reading(problem.document.read(), problem.name)
    findings = read_problems(Linted(reading, None, []), [problem.document])
    message = (
        "no domain was found for this problem, so only its parentheses are checked"
    )
    if problem.domain_name:
        message = message.replace("no domain", f"no domain '{problem.domain_name}'")
    lines = reading.text.lower().split("\n")
    line = next((n for n, text in enumerate(lines, 1) if ":domain" in text), 1)
    at = Position(problem.name, line)
    return [*findings, Finding("no-domain", message, position=at, severity="warning")]


def _result(
    found: list[Finding], texts: dict[str, str], ignore: Collection[str]
) -> LintResult:
    allowed: list[Allowance] = []
    for name, text in texts.items():
        some, faults = allowances(name, text)
        allowed += some
        found += faults
    found = _completed(found, texts)
    kept = []
    for finding in found:
        is_ignored = finding.kind in ignore and can_be_silenced(finding)
        if not is_ignored and not is_silenced(finding, allowed):
            kept.append(finding)
    return LintResult(tuple(kept), len(found) - len(kept), tuple(texts))


def _other_examples(domain: Document, given: Sequence[Document]) -> list[Document]:
    known = {os.path.realpath(each.name) for each in given}
    examples = []
    for path in example_problems(domain.name):
        if os.path.realpath(path) not in known:
            examples.append(_opened(Document(path)))
    return examples


def _opened(document: Document) -> Document:
    return Document(document.name, document.read())


def _findings(
    main: Document,
    given: Sequence[Document],
    examples: Sequence[Document],
    texts: dict[str, str],
    toml: str | None,
    portability: bool,
) -> list[Finding]:
    linted, findings = read_files(main, given)
    source, domain, _ = linted
    if domain is None:
        return findings
    asked = linted._replace(problems=list(linted.problems))
    of_examples = read_problems(linted, examples)
    of_pack: list[Finding] = []
    unsolvable = [
        name for name, text in texts.items() if expectation(text) == "unsolvable"
    ]
    used: Collection[str] = ()
    if toml:
        from planproof.authoring.pack_lint.description import pack_findings

        of_pack, used = pack_findings(linted, unsolvable)
    elsewhere = []
    for each in (*findings, *of_examples, *of_pack):
        in_other_file = each.position and each.position.file != main.name
        if each.severity == "error" and in_other_file:
            elsewhere.append(each)
    blamed: list[Finding] = []
    if elsewhere or source.errors:
        blamed += blame_findings(source, domain, elsewhere, _votes(main.name, texts))
    findings += [*blamed, *of_pack]
    # The examples of a domain with errors would only repeat them.
    if not source.errors and not blamed:
        findings += of_examples
    blamed_positions = {each.position for each in blamed}
    for each in modelling_findings(linted, used, unsolvable):
        if each.position not in blamed_positions:
            findings.append(each)
    if portability and not source.errors:
        from planproof.verifier.lint.portability import portability_findings

        findings += portability_findings(asked if given else linted)
    return findings


def _votes(domain_file: str, texts: dict[str, str]) -> set[str]:
    """The words of the problems and the cases. The description has had its say."""
    voters = [
        text
        for name, text in texts.items()
        if name != domain_file and not name.endswith(DESCRIPTION)
    ]
    if cases := beside(domain_file, EXAMPLES, CASES):
        voters.append(read_text(cases))
    return set(re.findall(r"[\w-]+", re.sub(";.*", "", "\n".join(voters).lower())))


def _completed(findings: Iterable[Finding], texts: dict[str, str]) -> list[Finding]:
    """In order and without repeats, each with a line, a column, its text and a fix."""
    files = list(texts)
    unique = {}
    for finding in findings:
        at = finding.position or Position(files[0])
        if at.text is None and finding.kind != "portable":
            at = _with_text(at, texts.get(at.file or "") or _text_of(at.file))
        fix = (
            finding.fix
            or UNREADABLE.get(finding.kind)
            or SILENCEABLE.get(finding.kind)
            or None
        )
        unique[at, finding.kind, finding.message.split("\n")[0]] = replace(
            finding, position=at, fix=fix
        )

    def order(key: tuple[Position, str, str]) -> tuple[int, str, int, int]:
        at = key[0]
        rank = files.index(at.file) if at.file in files else len(files)
        return rank, at.file or "", at.line or 0, at.column or 0

    return [unique[key] for key in sorted(unique, key=order)]


def _with_text(at: Position, file_text: str) -> Position:
    """Without a column, it marks the line's key, or else the whole line."""
    number = at.line or 1
    lines = file_text.split("\n")
    text = lines[number - 1] if number <= len(lines) else ""
    if at.column:
        return Position(at.file, number, at.column, text, 1)
    indent = len(text) - len(text.lstrip())
    key = text.partition("=")[0].strip()
    return Position(at.file, number, indent + 1, text, len(key))


def _text_of(file: str | None) -> str:
    """A description that the pack extends is not among the texts."""
    return read_text(file) if file and os.path.isfile(file) else ""
