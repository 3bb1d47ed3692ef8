"""From files or texts to a verdict. Input that cannot be used gives an `error` verdict, not an exception."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from planproof.verifier.files.text import read_text
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.plans.reader import extracted_tag, read_plan
from planproof.verifier.reader.domain import read_domain
from planproof.verifier.reader.problem import read_problem
from planproof.verifier.record import replace
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import TOLERANCE, judge
from planproof.verifier.validation.verdict import Verdict

Input = str | os.PathLike[str]
Role = Literal["domain", "problem", "plan"]

_REMEMBERED_PLANS, _REMEMBERED_LENGTH = 1024, 2000


class Document(NamedTuple):
    """A text under a name or, without `text`, the file of that name."""

    name: str
    text: str | None = None

    def read(self) -> str:
        return read_text(self.name) if self.text is None else self.text


class Options(NamedTuple):
    """`phrases` gives the English phrases, if any, of the actions in the domain file of that name."""

    strict: bool = False
    tolerance: float = TOLERANCE
    extract: str | None = None
    phrases: Callable[[str], Mapping[str, str] | None] | None = None
    explain: bool = True


class CachingValidator:
    """Checks many plans, and keeps the latest domains and problems so that each is read once."""

    def __init__(self, options: Options | None = None) -> None:
        self._options = options = options or Options()
        self._strict = options.strict
        extracted_tag(options.extract)
        self._domain = lru_cache(maxsize=32)(self._read_domain)
        self._phrases = lru_cache(maxsize=32)(options.phrases or (lambda _: None))
        self.task = lru_cache(maxsize=32)(self._read_task)
        self._latest: tuple[PlanningTask | None, dict[str, Verdict]] = None, {}

    def check(self, domain: Document, problem: Document, plan: Document) -> Verdict:
        task = self.task(domain, problem)
        if isinstance(task, Verdict):
            return task
        try:
            text = plan.read()
        except InputError as error:
            return _error("plan", [error.finding])
        # Many samples from one model for one problem repeat each other.
        owner, seen = self._latest
        if owner is not task or len(seen) >= _REMEMBERED_PLANS:
            _, seen = self._latest = task, {}
        elif text in seen:
            return seen[text].for_file(plan.name)
        phrases = self._phrases(domain.name) if domain.text is None else None
        _, tolerance, extract, _, explain = self._options
        verdict = _check(
            task, Document(plan.name, text), tolerance, extract, phrases, explain
        )
        if verdict.plan is not None and len(text) <= _REMEMBERED_LENGTH:
            seen[text] = verdict
        return verdict

    def _read_domain(self, document: Document) -> Domain | Verdict:
        domain = _load_domain(document, self._strict)
        if isinstance(domain, Domain) and document.text is None:
            try:
                self._phrases(document.name)
            except InputError as error:
                return _error("domain", [error.finding])
        return domain

    def _read_task(self, domain: Document, problem: Document) -> PlanningTask | Verdict:
        return _load_task(self._domain(domain), problem, self._strict)


def validate(
    domain: Domain | Input,
    problem: Problem | Input,
    plan: Plan | Iterable[Step] | Input,
    *,
    strict: bool = False,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
    phrases: Mapping[str, str] | None = None,
) -> Verdict:
    """Judge one plan. Each argument is a parsed object, a path, or the text itself (see `as_document`).

    With `strict`, a warning about the domain or the problem is an error. `extract` and `phrases` are those of
    `read_plan`.
    """
    extracted_tag(extract)
    task = _load_task(
        _load_domain(
            domain if isinstance(domain, Domain) else as_document(domain, "domain"),
            strict,
        ),
        problem if isinstance(problem, Problem) else as_document(problem, "problem"),
        strict,
    )
    if isinstance(task, Verdict):
        return task
    return _check(
        task,
        plan if isinstance(plan, Plan) else _as_plan(plan),
        tolerance,
        extract,
        phrases,
    )


def _as_plan(given: Iterable[Step] | Input) -> Plan | Document:
    if isinstance(given, str | os.PathLike):
        return as_document(given, "plan")
    steps = tuple(given)
    if all(isinstance(step, Step) for step in steps):
        return Plan(steps)
    return Document("<plan>", "\n".join(map(str, steps)))


def as_document(given: Input, role: Role) -> Document:
    """A string is a path if it names something on disk, or is one word with a dot or a slash inside."""
    if not isinstance(given, str):
        return Document(os.fspath(given))
    like_path = (
        given.split() == [given]
        and "(" not in given
        and not set("./\\").isdisjoint(given[:-1])
    )
    return (
        Document(given)
        if like_path or os.path.exists(given)
        else Document(f"<{role}>", given)
    )


def _load_domain(given: Domain | Document, strict: bool) -> Domain | Verdict:
    try:
        domain = (
            given
            if isinstance(given, Domain)
            else read_domain(given.read(), given.name)
        )
    except InputError as error:
        return _error("domain", [error.finding])
    return _error("domain", domain.warnings) if strict and domain.warnings else domain


def _load_task(
    domain: Domain | Verdict, given: Problem | Document, strict: bool
) -> PlanningTask | Verdict:
    if isinstance(domain, Verdict):
        return domain
    try:
        problem = (
            given
            if isinstance(given, Problem)
            else read_problem(given.read(), domain, given.name)
        )
    except InputError as error:
        return _error("problem", [error.finding])
    return (
        _error("problem", problem.warnings)
        if strict and problem.warnings
        else PlanningTask(domain, problem)
    )


def _check(
    task: PlanningTask,
    given: Plan | Document,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
    phrases: Mapping[str, str] | None = None,
    explain: bool = True,
) -> Verdict:
    try:
        plan = (
            given
            if isinstance(given, Plan)
            else read_plan(
                given.read(),
                task.domain,
                task.objects,
                given.name,
                extract=extract,
                phrases=phrases,
            )
        )
    except InputError as error:
        return _error("plan", [error.finding])
    try:
        verdict = judge(task, plan, tolerance, explain)
    except InputError as error:
        return _error("problem", [error.finding])
    except RecursionError:
        return _error(
            "domain",
            [Finding("too-deep", "conditions and derived predicates nest too deeply")],
        )
    reasons = verdict.findings
    if phrases is not None and verdict.failure in ("precondition", "goal"):
        from planproof.verifier.explanation.phrases import in_english

        reasons = in_english(reasons, phrases)
    # Nobody else has seen this verdict, and making another takes as long as running a short plan.
    vars(verdict).update(
        findings=reasons + plan.notes + task.domain.warnings + task.problem.warnings,
        plan=plan,
    )
    return verdict


def _error(role: Role, findings: Iterable[Finding]) -> Verdict:
    return Verdict(
        "error",
        findings=tuple(replace(f, severity="error") for f in findings),
        input=role,
    )
