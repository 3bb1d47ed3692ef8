"""`validate` and `load`, for which a domain may also be a pack, by folder or name."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from planproof import verifier
from planproof.domains.locate import (
    DOMAIN_FILE,
    built_in_folder,
    built_in_packs,
    domain_file_name,
)
from planproof.verifier import Domain, Fact, InputError, Problem, Step, Verdict
from planproof.verifier.pddl.plan import Phrases, Plan
from planproof.verifier.validation.check import TOLERANCE
from planproof.verifier.validation.inputs import (
    CachingValidator,
    Document,
    Input,
    Options,
    as_document,
    is_one_word,
    is_path,
)
from planproof.verifier.validation.stepper import Stepper

if TYPE_CHECKING:
    from planproof.domains import Pack


def validate(
    domain: Domain | Input,
    problem: Problem | Input,
    plan: Plan | Iterable[Step] | Input,
    *,
    strict: bool = False,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
) -> Verdict:
    """Judge one plan. Each argument is a parsed object, a path or the text itself.

    The domain may be a pack. Input that cannot be used gives an `error` verdict. With
    `strict`, so does a warning about the PDDL. `extract`, `last` or `tag:NAME`, picks
    the plan in a reply that has several.
    """
    phrases = None
    if not isinstance(domain, Domain) and _names_a_domain(domain):
        try:
            domain = domain_file_name(domain)
            phrases = pack_phrases(domain)
        except InputError as error:
            return Verdict("error", findings=(error.finding,), input="domain")
    return verifier.validate(
        domain,
        problem,
        plan,
        strict=strict,
        tolerance=tolerance,
        extract=extract,
        phrases=phrases,
    )


def domain_document(domain: Input) -> Document:
    """The PDDL that a path, a pack or a text stands for. Raises `InputError`."""
    if _names_a_domain(domain):
        return Document(domain_file_name(domain))
    return as_document(domain, "domain")


def _names_a_domain(given: Input) -> bool:
    """No PDDL is one word, so that is meant as a pack's name, even if misspelt."""
    return is_path(given) or is_one_word(str(given))


def pack_phrases(file: str) -> Phrases | None:
    """The English phrases for the actions of this PDDL file, if it is a pack's.

    Raises `InputError` if the pack is broken.
    """
    folder, name = os.path.split(file)
    if name != DOMAIN_FILE or not os.path.isfile(os.path.join(folder, "domain.toml")):
        return None
    phrases = _PackPhrases(file)
    if folder != built_in_folder(os.path.basename(folder)):
        phrases.pack  # noqa: B018
    return phrases


class _PackPhrases(Mapping[str, tuple[str, ...]]):
    """Loads the pack when a phrase is first asked for, which most plans never do."""

    def __init__(self, file: str) -> None:
        self._file = file

    @cached_property
    def pack(self) -> "Pack":
        from planproof.domains.loader import load_pack

        return load_pack(self._file)

    @cached_property
    def _loaded(self) -> dict[str, tuple[str, ...]]:
        return self.pack.action_phrases

    def say_fact(self, fact: Fact) -> str:
        return self.pack.say_fact(fact)

    def __getitem__(self, action: str) -> tuple[str, ...]:
        return self._loaded[action]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)


def domain_of_case(folder: str, name: str) -> str:
    """The PDDL file for a case's `domain`: a path from `folder`, or a built-in pack."""
    try:
        return domain_file_name(os.path.join(folder, name))
    except InputError:
        if name not in built_in_packs():
            raise
        return domain_file_name(name)


class LoadedTask:
    """Threads may share one. It can be pickled; the copy reads the files again."""

    def __init__(self, domain: Document, problem: Document, options: Options) -> None:
        self._documents, self._options = (domain, problem), options
        self._validator = CachingValidator(options)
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
        """A string is always the plan's text, so a model's reply is safe here.

        Pass a file as a `Path`.
        """
        if isinstance(plan, os.PathLike):
            document = Document(os.fspath(plan))
        elif isinstance(plan, str):
            document = Document("<plan>", plan)
        else:
            document = Document("<plan>", "\n".join(map(str, plan)))
        return self._validator.check(*self._documents, document)

    def start(self) -> Stepper:
        """The initial state, to go through step by step."""
        if not self._task.is_temporal:
            return Stepper(self._task)
        from planproof.verifier.validation.timed_stepper import TimedStepper

        return TimedStepper(self._task, self._options.tolerance)


def load(
    domain: Input,
    problem: Input,
    *,
    strict: bool = False,
    tolerance: float = TOLERANCE,
    extract: str | None = None,
) -> LoadedTask:
    """Each is a path or the text itself, and the domain may be a pack.

    Raises `InputError` on a fault.
    """
    return LoadedTask(
        domain_document(domain),
        as_document(problem, "problem"),
        Options(strict, tolerance, extract, pack_phrases),
    )
