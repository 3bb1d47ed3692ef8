"""Load a domain and a problem once, for any number of plans."""

import os
from collections.abc import Iterable

from planproof.domains.locate import domain_file_name
from planproof.validation import pack_phrases
from planproof.verifier import Domain, InputError, Problem, Step, Verdict
from planproof.verifier.check import TOLERANCE
from planproof.verifier.stepper import Stepper
from planproof.verifier.validation import Document, Input, Options, Validator, as_document


class LoadedTask:
    """Threads may share one. It can be pickled; the copy reads the files again."""

    def __init__(self, domain: Document, problem: Document, options: Options) -> None:
        self._documents, self._options = (domain, problem), options
        self._validator = Validator(options)
        task = self._validator.task(domain, problem)
        if isinstance(task, Verdict):
            raise InputError(task.findings[0])
        self._task = task

    def __reduce__(self) -> tuple[object, ...]:
        return LoadedTask, (*self._documents, self._options)

    @property
    def domain(self) -> Domain:
        return self._task.domain

    @property
    def problem(self) -> Problem:
        return self._task.problem

    def validate(self, plan: Input | Iterable[Step | str]) -> Verdict:
        """A string is always the plan's text, so a model's reply is safe here. Pass a file as a `Path`."""
        if isinstance(plan, os.PathLike):
            document = Document(os.fspath(plan))
        else:
            document = Document("<plan>", plan if isinstance(plan, str) else "\n".join(map(str, plan)))
        return self._validator.check(*self._documents, document)

    def start(self) -> Stepper:
        """The initial state, to go through step by step."""
        return Stepper(self._task)


def load(
    domain: Input,
    problem: Input,
    *,
    strict: bool = False,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
) -> LoadedTask:
    """Each is a path or the text itself, and the domain may be a pack. Raises `InputError` on a fault."""
    is_text = isinstance(domain, str) and "(" in domain and not os.path.exists(domain)
    named = as_document(domain, "domain") if is_text else Document(domain_file_name(domain))
    return LoadedTask(
        named, as_document(problem, "problem"), Options(strict, tolerance, extract, pack_phrases)
    )
