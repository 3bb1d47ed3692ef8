"""`diff` and `diff_domains`, from files or texts, and `diff` for a file of cases."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from planproof.validation import domain_document, domain_of_case
from planproof.verifier import (
    Domain,
    Finding,
    InputError,
    Plan,
    Position,
    Problem,
    Verdict,
    check_plan,
    read_domain,
    read_plan,
    read_problem,
)
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.cases import Case
from planproof.verifier.difference import domains
from planproof.verifier.difference.problems import (
    TIME_LIMIT,
    Difference,
    diff_problems,
    is_solvable,
    renamed_plan,
)
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.validation.inputs import Document, Input, as_document

_INPUTS = ("domain", "reference", "problem", "plan")


def diff(
    domain: Domain | Input,
    reference: Problem | Input,
    candidate: Problem | Input,
    plan: Input | None = None,
    *,
    time_limit: float = TIME_LIMIT,
) -> Difference:
    """Is the candidate the reference problem, but for its objects' names?

    Each is a parsed object, a path or the text itself, and the domain may be a pack.
    `plan` is written for the candidate. Input that cannot be used gives an `error`.
    """
    try:
        if not isinstance(domain, Domain):
            domain = _domain(domain_document(domain))
        theirs = _problem(domain, reference, "reference")
        ours = _problem(domain, candidate, "problem")
    except InputError as error:
        return Difference("error", findings=(error.finding,))
    return _with_plan(
        domain,
        theirs,
        ours,
        None if plan is None else as_document(plan, "plan"),
        time_limit,
    )[0]


def diff_domains(
    reference: Domain | Input,
    candidate: Domain | Input,
    problems: Iterable[Problem | Input] = (),
    *,
    time_limit: float = TIME_LIMIT,
) -> Difference:
    """The same question for two domains. `problems` are the reference's."""
    try:
        theirs, ours = (
            each if isinstance(each, Domain) else _domain(domain_document(each))
            for each in (reference, candidate)
        )
        tasks = [_problem(theirs, each, "problem") for each in problems]
    except InputError as error:
        return Difference("error", findings=(error.finding,))
    return domains.diff_domains(theirs, ours, tasks, time_limit)


@dataclass(frozen=True)
class DiffedCase:
    """`texts` has the inputs that could be opened. `solvable` is None if not known."""

    case: Case
    difference: Difference
    is_broken: bool = False
    """Whether the fault is in the case, its domain or its reference."""
    solvable: bool | None = None
    texts: tuple[tuple[str, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        result = {
            "id": self.case.id,
            **self.difference.to_json(),
            "solvable": self.solvable,
        }
        for key, value in self.case.fields.items():
            if key.removesuffix("_text") not in _INPUTS:
                result.setdefault(key, value)
        return result


def diff_cases(path: Input, *, time_limit: float = TIME_LIMIT) -> Iterator[DiffedCase]:
    """In the file's order. A bad line spoils only itself."""
    read = lru_cache(maxsize=32)(_domain)
    for case in read_cases(path, domain_of_case, with_reference=True):
        if isinstance(case.inputs, Verdict) or case.reference is None:
            findings = case.inputs.findings if isinstance(case.inputs, Verdict) else ()
            yield DiffedCase(case, Difference("error", findings=findings), True)
        else:
            yield _diffed(read, case, case.reference, *case.inputs, time_limit)


def _diffed(
    read: Callable[[Document], Domain],
    case: Case,
    reference: Document,
    given: Document,
    problem: Document,
    plan: Document,
    time_limit: float,
) -> DiffedCase:
    texts = {}
    try:
        domain = read(given)
        texts["reference"] = reference.read()
        theirs = read_problem(texts["reference"], domain, reference.name)
        texts["candidate"] = problem.read()
        ours = read_problem(texts["candidate"], domain, problem.name)
    except InputError as error:
        failed = Difference("error", findings=(error.finding,))
        return DiffedCase(
            case, failed, "candidate" not in texts, texts=tuple(texts.items())
        )
    difference, steps = _with_plan(
        domain, theirs, ours, plan if plan.name else None, time_limit
    )
    if steps is not None:
        texts["plan"] = "\n".join(steps.texts())
    solves_its_own = steps is not None and check_plan(domain, ours, steps).valid
    solvable = solves_its_own or is_solvable(domain, ours, time_limit)
    return DiffedCase(case, difference, False, solvable, tuple(texts.items()))


def _with_plan(
    domain: Domain,
    reference: Problem,
    candidate: Problem,
    plan: Document | None,
    time_limit: float,
) -> tuple[Difference, Plan | None]:
    """A plan that cannot be read leaves the verdict on the problem as it is."""
    steps = unread = None
    if plan is not None:
        try:
            steps = read_plan(
                plan.read(),
                domain,
                {**domain.constants, **candidate.objects},
                plan.name,
            )
        except InputError as error:
            unread = Verdict("error", findings=(error.finding,), input="plan")
    difference = diff_problems(domain, reference, candidate, steps, time_limit)
    if unread is not None:
        return replace(difference, plan=unread), None
    return difference, steps


def _domain(document: Document) -> Domain:
    return read_domain(document.read(), document.name)


def _problem(domain: Domain, given: Problem | Input, role: str) -> Problem:
    if isinstance(given, Problem):
        return given
    document = as_document(given, "problem")
    name = document.name if document.text is None else f"<{role}>"
    return read_problem(document.read(), domain, name)


def renamed_cases(
    cases: Iterable[Case],
    candidate: Document,
    extract: str | None,
    tell: Callable[[Finding], object],
) -> Iterator[Case]:
    """With each plan, which is written for the candidate, in its own problem's names."""

    @cache
    def renaming(
        given: Document, problem: Document
    ) -> tuple[Domain, Problem, Difference]:
        domain = _domain(given)
        ours = read_problem(candidate.read(), domain, candidate.name)
        result = diff_problems(
            domain, read_problem(problem.read(), domain, problem.name), ours
        )
        pairs = ", ".join(
            f"{name} -> {other}"
            for name, other in result.mapping.items()
            if name != other
        )
        message = f"beside {problem.name} this problem is {result.verdict}; renamed: {pairs or 'nothing'}"
        tell(
            Finding(
                "renamed", message, position=Position(candidate.name), severity="note"
            )
        )
        return domain, ours, result

    for case in cases:
        if isinstance(case.inputs, Verdict):
            yield case
            continue
        given, problem, plan = case.inputs
        domain, ours, result = renaming(given, problem)
        # The validator says what is wrong with a plan that cannot be read.
        with suppress(InputError):
            steps = read_plan(
                plan.read(),
                domain,
                {**domain.constants, **ours.objects},
                plan.name,
                extract=extract,
            )
            plan = Document(
                plan.name, _on_their_lines(renamed_plan(steps, result.mapping, ours))
            )
        yield case._replace(inputs=(given, problem, plan))


def _on_their_lines(plan: Plan) -> str:
    """So that a finding points to where the step was written."""
    rows: list[str] = []
    for at, line in enumerate(plan_lines(plan)):
        if at < len(plan.lines):
            rows += [""] * (plan.lines[at] - 1 - len(rows))
        rows.append(line)
    return "\n".join(rows)
