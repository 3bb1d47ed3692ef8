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
    problems_beside,
)
from planproof.domains.locate import domain_file_name
from planproof.verifier import Finding, InputError, Position
from planproof.verifier.files.text import read_text
from planproof.verifier.finding import did_you_mean
from planproof.verifier.lint.blame import blame_findings
from planproof.verifier.lint.checks import modelling_findings, read_files, read_problems
from planproof.verifier.lint.codes import SILENCEABLE, UNREADABLE
from planproof.verifier.lint.silence import (
    Allowance,
    allowances,
    can_be_silenced,
    is_silenced,
)
from planproof.verifier.record import replace
from planproof.verifier.validation.inputs import Document, Input, as_document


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
    domain: Input,
    problems: Input | Iterable[Input | Document] = (),
    *,
    portability: bool = False,
    ignore: Collection[str] = (),
) -> LintResult:
    """Each is a path or the text itself, and the domain may be a pack, whose example problems count too.

    Without `problems`, a folder stands for the problems beside its domain as well.

    Raises `InputError` only for a file that cannot be opened, or a code to `ignore` that does not exist.
    """
    for code in ignore:
        if code not in SILENCEABLE:
            fix = did_you_mean(code, SILENCEABLE, "codes")
            raise InputError.of(
                "bad-option", f"'{code}' is not a code that can be ignored", fix=fix
            )
    is_text = isinstance(domain, str) and "(" in domain and not os.path.exists(domain)
    main = _opened(
        as_document(domain, "domain") if is_text else Document(domain_file_name(domain))
    )
    listed = [problems] if isinstance(problems, str | os.PathLike) else problems
    given = [
        _opened(each if isinstance(each, Document) else as_document(each, "problem"))
        for each in listed
    ]
    if not is_text and not given and os.path.isdir(domain):
        given = [
            _opened(Document(path)) for path in problems_beside(main.name, main.read())
        ]
    known = {os.path.realpath(each.name) for each in given}
    paths = () if is_text else example_problems(main.name)
    examples = [
        _opened(Document(path)) for path in paths if os.path.realpath(path) not in known
    ]
    texts = {each.name: each.read() for each in (main, *given, *examples)}
    if described := not is_text and beside(main.name, DESCRIPTION):
        texts[described] = read_text(described)

    found = _findings(main, given, examples, texts, described or None, portability)
    allowed: list[Allowance] = []
    for name, text in texts.items():
        some, faults = allowances(name, text)
        allowed += some
        found += faults
    found = _completed(found, texts)
    kept = [
        f
        for f in found
        if not (is_silenced(f, allowed) or (f.kind in ignore and can_be_silenced(f)))
    ]
    return LintResult(tuple(kept), len(found) - len(kept), tuple(texts))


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
    of_examples, of_pack = read_problems(linted, examples), list[Finding]()
    unsolvable = [
        name for name, text in texts.items() if expectation(text) == "unsolvable"
    ]
    used: Collection[str] = ()
    if toml:
        from planproof.authoring.pack_lint.description import pack_findings

        of_pack, used = pack_findings(linted, unsolvable)
    others = [
        each for each in (*findings, *of_examples, *of_pack) if each.severity == "error"
    ]
    others = [
        each for each in others if each.position and each.position.file != main.name
    ]
    blamed = (
        [*blame_findings(source, domain, others, _votes(main.name, texts))]
        if others or source.errors
        else []
    )
    # The examples of a domain with errors would only repeat them.
    findings += [*blamed, *of_pack, *(() if source.errors or blamed else of_examples)]
    spots = {each.position for each in blamed}
    findings += (
        each
        for each in modelling_findings(linted, used, unsolvable)
        if each.position not in spots
    )
    if portability and not source.errors:
        from planproof.verifier.lint.portability import portability_findings

        findings += portability_findings(asked if given else linted)
    return findings


def _votes(domain_file: str, texts: dict[str, str]) -> set[str]:
    """The words of the problems and the cases. The description is left out: it has had its say."""
    voters = [
        text
        for name, text in texts.items()
        if name != domain_file and not name.endswith(DESCRIPTION)
    ]
    voters += (
        [read_text(cases)] if (cases := beside(domain_file, EXAMPLES, CASES)) else []
    )
    return set(re.findall(r"[\w-]+", re.sub(";.*", "", "\n".join(voters).lower())))


def _completed(findings: Iterable[Finding], texts: dict[str, str]) -> list[Finding]:
    """In order and without repeats, each with a line, a column, the line's text and a fix."""
    files, unique = list(texts), {}
    for finding in findings:
        at = finding.position or Position(files[0])
        if at.text is None and finding.kind != "portable":
            lines = texts.get(at.file or "") or _text_of(at.file)
            text = "".join(lines.split("\n")[(at.line or 1) - 1 :][:1])
            column = at.column or len(text) - len(text.lstrip()) + 1
            width = 1 if at.column else len(text.partition("=")[0].strip())
            at = Position(at.file, at.line or 1, column, text, width)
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
        return (
            files.index(at.file) if at.file in files else len(files),
            at.file or "",
            at.line or 0,
            at.column or 0,
        )

    return [unique[key] for key in sorted(unique, key=order)]


def _text_of(file: str | None) -> str:
    """A description that the pack extends is not among the texts."""
    return read_text(file) if file and os.path.isfile(file) else ""
