"""From files or texts to a verdict.

Input that cannot be used gives an `error` verdict, not an exception.
"""

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from planproof.verifier.files.text import read_text
from planproof.verifier.finding import Finding, InputError
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Phrases, Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.plans.reader import extracted_tag, read_plan
from planproof.verifier.reader.domain import read_domain
from planproof.verifier.reader.problem import read_problem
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
    """`phrases` gives, for a domain file's name, its actions in English, if any."""

    strict: bool = False
    tolerance: float = TOLERANCE
    extract: str | None = None
    phrases: Callable[[str], Phrases | None] | None = None
    explain: bool = True


class CachingValidator:
    """Checks many plans. The latest domains and problems are kept, and read once."""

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
        phrases = self._phrases(domain.name)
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
    phrases: Phrases | None = None,
) -> Verdict:
    """Judge one plan. Each argument is a parsed object, a path, or the text itself.

    `is_path` tells the last two apart. With `strict`, a warning about the domain or the
    problem is an error. `extract` and `phrases` are those of `read_plan`.
    """
    extracted_tag(extract)
    loaded = _load_domain(_as_domain(domain), strict)
    task = _load_task(loaded, _as_problem(problem), strict)
    if isinstance(task, Verdict):
        return task
    return _check(task, _as_plan(plan), tolerance, extract, phrases)


def _as_domain(given: Domain | Input) -> Domain | Document:
    if isinstance(given, Domain):
        return given
    return as_document(given, "domain")


def _as_problem(given: Problem | Input) -> Problem | Document:
    if isinstance(given, Problem):
        return given
    return as_document(given, "problem")


def _as_plan(given: Plan | Iterable[Step] | Input) -> Plan | Document:
    if isinstance(given, Plan):
        return given
    if isinstance(given, str | os.PathLike):
        return as_document(given, "plan")
    steps = tuple(given)
    if all(isinstance(step, Step) for step in steps):
        return Plan(steps)
    return Document("<plan>", "\n".join(map(str, steps)))


def is_path(given: Input) -> bool:
    """Whether it stands for a file, and is not the text itself.

    A string does if it names something on disk, or is one word with a dot or a slash
    inside.
    """
    if not isinstance(given, str):
        return True
    if is_one_word(given) and not set("./\\").isdisjoint(given[:-1]):
        return True
    return os.path.exists(given)


def is_one_word(text: str) -> bool:
    return "(" not in text and text.split() == [text]


def as_document(given: Input, role: Role) -> Document:
    if is_path(given):
        return Document(os.fspath(given))
    return Document(f"<{role}>", str(given))


def _load_domain(domain: Domain | Document, strict: bool) -> Domain | Verdict:
    if not isinstance(domain, Domain):
        try:
            domain = read_domain(domain.read(), domain.name)
        except InputError as error:
            return _error("domain", [error.finding])
    if strict and domain.warnings:
        return _error("domain", domain.warnings)
    return domain


def _load_task(
    domain: Domain | Verdict, problem: Problem | Document, strict: bool
) -> PlanningTask | Verdict:
    if isinstance(domain, Verdict):
        return domain
    if not isinstance(problem, Problem):
        try:
            problem = read_problem(problem.read(), domain, problem.name)
        except InputError as error:
            return _error("problem", [error.finding])
    if strict and problem.warnings:
        return _error("problem", problem.warnings)
    return PlanningTask(domain, problem)


def _check(
    task: PlanningTask,
    plan: Plan | Document,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
    phrases: Phrases | None = None,
    explain: bool = True,
) -> Verdict:
    if not isinstance(plan, Plan):
        try:
            plan = read_plan(
                plan.read(),
                task.domain,
                task.objects,
                plan.name,
                extract=extract,
                phrases=phrases,
            )
        except InputError as error:
            return _error("plan", [error.finding])
    try:
        verdict = judge(task, plan, tolerance, explain)
    except InputError as error:
        is_endless = error.finding.kind == "endless-events"
        return _error("domain" if is_endless else "problem", [error.finding])
    except RecursionError:
        return _error(
            "domain",
            [Finding("too-deep", "conditions and derived predicates nest too deeply")],
        )
    reasons = verdict.findings
    if phrases is not None and verdict.failure in ("precondition", "goal"):
        from planproof.verifier.explanation.phrases import in_english

        reasons = in_english(reasons, phrases)
    # Nobody else has seen this verdict, and making another takes as long as running a
    # short plan.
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
