"""Examples that are a plan's file named after its problem: `p1.plan` for `p1.pddl`."""

import os
import re
from collections.abc import Iterator

from planproof.authoring.layout import EXAMPLES, beside, expectation
from planproof.authoring.pairing import identified
from planproof.verifier import InputError, Verdict, read_text
from planproof.verifier.batch.cases import Case
from planproof.verifier.validation.inputs import Document

_PLAN = re.compile(r"[^.].*\.(?:plan|soln|sol)(?:\.\d+)?", re.IGNORECASE)


def plan_cases(domain_file: str, domain_name: str) -> Iterator[tuple[Case, str]]:
    """Each with its plan's file, from the pack's examples and from beside the domain.

    A plan is expected to be valid, unless it has the comment `; expect: invalid`.
    """
    if (examples := beside(domain_file, EXAMPLES)) and os.path.isdir(examples):
        for plan, problem in _plans_in(examples):
            yield _case(domain_file, problem, plan), plan
    for plan, problem in _plans_in(os.path.dirname(domain_file)):
        # Files here may belong to another domain, or to none.
        if problem and identified(Document(problem)).domain_name == domain_name:
            yield _case(domain_file, problem, plan), plan


def _plans_in(folder: str) -> Iterator[tuple[str, str | None]]:
    """Each plan's path, and that of the problem whose name it starts with."""
    names = sorted(os.listdir(folder or os.curdir))
    problems = {
        name[: -len(".pddl")].lower(): os.path.join(folder, name)
        for name in names
        if name.lower().endswith(".pddl") and name != "domain.pddl"
    }
    for name in filter(_PLAN.fullmatch, names):
        stems = [stem for stem in problems if _starts_with(name.lower(), stem)]
        problem = problems[max(stems, key=len)] if stems else None
        yield os.path.join(folder, name), problem


def _starts_with(name: str, stem: str) -> bool:
    return name.startswith(stem) and name[len(stem) :][:1] in (".", "-", "_")


def _case(domain_file: str, problem: str | None, plan: str) -> Case:
    name = os.path.basename(plan)
    try:
        if problem is None:
            wanted = f"{name.partition('.')[0]}.pddl"
            message = "there is no problem of its name"
            raise InputError.of("bad-case", message, plan, fix=f"add {wanted}")
        text = read_text(plan)
    except InputError as error:
        return Case(name, Verdict("error", findings=(error.finding,), input="case"))
    fields = {"expected": {"verdict": expectation(text) or "valid"}}
    documents = Document(domain_file), Document(problem), Document(plan, text)
    return Case(name, documents, fields)
