"""Read the files, and run each check that their state allows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from planproof.verifier.finding import Finding, InputError
from planproof.verifier.lint.actions import action_findings, goal_findings
from planproof.verifier.lint.durations import durative_findings
from planproof.verifier.lint.missing_types import (
    blame_object_types,
    blame_parameter_types,
)
from planproof.verifier.lint.reachability import reachability_findings
from planproof.verifier.lint.reading import Reading
from planproof.verifier.lint.unset import unset_findings
from planproof.verifier.lint.unused import unused_findings
from planproof.verifier.lint.widths import width_findings
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.reader.bddl import check_not_bddl
from planproof.verifier.reader.domain import domain_in
from planproof.verifier.reader.problem import problem_in
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.inputs import Document

Read = TypeVar("Read")


class Linted(NamedTuple):
    """The domain and the problems are as much of them as could be read."""

    source: Reading
    domain: Domain | None
    problems: list[tuple[Reading, Problem]]

    @property
    def sound_problems(self) -> list[tuple[Reading, Problem]]:
        return [
            (source, problem) for source, problem in self.problems if not source.errors
        ]


def read_files(
    domain: Document, problems: Iterable[Document]
) -> tuple[Linted, list[Finding]]:
    """With all that the reader has to say.

    Raises `InputError` only for a file that cannot be opened.
    """
    source, model = _read(domain, domain_in)
    if model and source.errors:
        blame_parameter_types(source, model)
        blame_object_types(source, model, model.constants)
    linted = Linted(source, model, [])
    return linted, [*source.errors, *source.warnings, *read_problems(linted, problems)]


def read_problems(linted: Linted, problems: Iterable[Document]) -> list[Finding]:
    """Adds them to `linted`. Without a domain, only parentheses can be checked."""

    def read(file: Reading) -> object:
        if not linted.domain:
            return file.parse()
        return problem_in(file, linted.domain)

    findings = []
    for document in problems:
        reading, problem = _read(document, read)
        if linted.domain and isinstance(problem, Problem):
            blame_object_types(reading, linted.domain, problem.objects)
            linted.problems.append((reading, problem))
        findings += [*reading.errors, *reading.warnings]
    return findings


def modelling_findings(
    linted: Linted, used: Collection[str] = (), unsolvable: Sequence[str] = ()
) -> list[Finding]:
    """`used` are names that matter elsewhere.

    The problems named `unsolvable` are meant to be so.
    """
    source, domain, problems = linted
    if domain is None:
        return []
    domain = domain.with_triggers_as_actions()
    findings = [
        *unused_findings(source, domain, problems, used),
        *action_findings(source, domain),
        *durative_findings(source, domain),
    ]
    findings += width_findings(source, domain)
    for reading, problem in linted.sound_problems:
        if reading.name not in unsolvable:
            findings += goal_findings(reading, problem)
        if domain.functions and not source.errors:
            findings += unset_findings(reading, PlanningTask(domain, problem))
    if len(linted.sound_problems) == len(problems):
        findings += reachability_findings(source, domain, problems, unsolvable)
    return findings


def _read(
    document: Document, read: Callable[[Reading], Read]
) -> tuple[Reading, Read | None]:
    text = document.read()
    plain, model = _attempt(Reading(text, document.name), read)
    if plain.errors and "(problem" in plain.code:
        try:
            check_not_bddl(plain)
        except InputError as error:
            plain.errors[:], plain.warnings[:] = [error.finding], []
            return plain, None
    if plain.may_be_misnested:
        mended, mended_model = _attempt(Reading(text, document.name, mend=True), read)
        if len(mended.errors) <= len(plain.errors) + 1:
            return mended, mended_model
    return plain, model


def _attempt(
    source: Reading, read: Callable[[Reading], Read]
) -> tuple[Reading, Read | None]:
    try:
        return source, read(source)
    except InputError as error:
        source.report(error)
        return source, None
