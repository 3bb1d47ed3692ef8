"""Examples that are a plan's file named after its problem: `p1.plan` for `p1.pddl`."""

import os
import re
from collections.abc import Iterable, Iterator

from planproof.authoring.layout import EXAMPLES, beside, expectation
from planproof.authoring.pairing import identified
from planproof.domains.locate import DOMAIN_FILE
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
    paths = [os.path.join(folder, name) for name in names if name != DOMAIN_FILE]
    problems = [path for path in paths if path.lower().endswith(".pddl")]
    for name in filter(is_plan_name, names):
        yield os.path.join(folder, name), problem_named_by(name, problems)


def is_plan_name(name: str) -> bool:
    return bool(_PLAN.fullmatch(name))


def problem_named_by(plan_name: str, problems: Iterable[str]) -> str | None:
    """Of these paths, the one with the longest name that starts the plan's."""
    found = {}
    for path in problems:
        stem = os.path.splitext(os.path.basename(path))[0]
        if re.match(rf"{re.escape(stem)}[._-]", plan_name, re.IGNORECASE):
            found[path] = len(stem)
    return max(found, key=found.__getitem__, default=None)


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
