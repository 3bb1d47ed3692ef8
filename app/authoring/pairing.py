"""Sort files into domains and problems, and find each problem its domain."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from planproof.domains.locate import DOMAIN_FILE, built_in_folder, built_in_packs
from planproof.verifier import InputError
from planproof.verifier.validation.inputs import Document

_LEVELS_UP = 2
_HEAD = 100_000
"""Characters in which a file says what it is."""


class PddlFile(NamedTuple):
    document: Document
    """With its text."""
    kind: Literal["domain", "problem", "plan"] | None
    domain_name: str | None
    """Its own name, or that of the domain which it is for."""

    @property
    def name(self) -> str:
        return self.document.name


class DomainGroup(NamedTuple):
    """A domain with its problems, or the problems that have none."""

    domain: PddlFile | None
    problems: list[PddlFile]
    was_found: bool = False
    """Whether nobody named the domain, and it was found near a problem."""


def identified(document: Document) -> PddlFile:
    """By its first words, so that a file with mistakes is still known for what it is."""
    opened = Document(document.name, document.read())
    code = re.sub(";.*", "", opened.read()[:_HEAD]).lower()
    header = re.search(r"(?<![:\w-])(domain|problem)\s+([^\s()]+)\s*\)", code)
    if header and header[1] == "domain":
        return PddlFile(opened, "domain", header[2])
    wanted = re.search(r":domain\s+([^\s()]+)", code)
    if header or re.search(r":(objects|init|goal)\b", code):
        return PddlFile(opened, "problem", wanted[1] if wanted else None)
    if re.search(r":(predicates|action|durative-action)\b", code):
        return PddlFile(opened, "domain", None)
    if "(" in code and not re.search(r"define|\(\s*:", code):
        return PddlFile(opened, "plan", None)
    return PddlFile(opened, None, None)


def _if_readable(path: str) -> PddlFile | None:
    """A neighbour that cannot be read is no concern of the problem's."""
    try:
        return identified(Document(path))
    except InputError:
        return None


class DomainFinder:
    """Looks near problems for their domains, and reads each folder once."""

    def __init__(
        self,
        by_name: bool = False,
        read: Callable[[str], PddlFile | None] = _if_readable,
    ) -> None:
        """With `by_name`, a single given domain is not taken as meant for all."""
        self._by_name = by_name
        self._read = read
        self._folders: dict[str, list[PddlFile]] = {}

    def domain_for(
        self, problem: PddlFile, given: Sequence[PddlFile] = ()
    ) -> PddlFile | None:
        """The nearest of the name that it asks for. Those `given` come first."""
        if named := _nearest(problem, _named_by(problem, given)):
            return named
        near = list(self.near(problem))
        found = _nearest(problem, _named_by(problem, near))
        if len(given) == 1 and not self._by_name:
            is_nearer = found and _distance(problem, found) < _distance(
                problem, given[0]
            )
            return found if is_nearer else given[0]
        if found:
            return found
        # A misspelt name is better told than the lack of a domain.
        beside = [each for each in near if _distance(problem, each) == 0]
        if len(beside) == 1:
            return beside[0]
        return _nearest(problem, _named_by(problem, self._built_in()))

    def near(self, problem: PddlFile) -> Iterator[PddlFile]:
        if not _has_place(problem):
            return
        folder = os.path.dirname(problem.name)
        for _ in range(_LEVELS_UP + 1):
            for inside in ("", "domain", "domains"):
                yield from self._domains_in(os.path.join(folder, inside))
            folder = os.path.normpath(os.path.join(folder, os.pardir))

    def _built_in(self) -> Iterator[PddlFile]:
        for pack in built_in_packs():
            yield identified(Document(os.path.join(built_in_folder(pack), DOMAIN_FILE)))

    def _domains_in(self, folder: str) -> list[PddlFile]:
        if folder not in self._folders:
            found = self._folders[folder] = []
            with suppress(OSError):
                for name in sorted(os.listdir(folder or os.curdir)):
                    path = os.path.normpath(os.path.join(folder, name))
                    file = self._read(path) if name.lower().endswith(".pddl") else None
                    if file and file.kind == "domain":
                        found.append(file)
        return self._folders[folder]


def grouped(
    domains: Sequence[PddlFile], problems: Iterable[PddlFile], by_name: bool = False
) -> list[DomainGroup]:
    groups = {_real(each): DomainGroup(each, []) for each in domains}
    finder = DomainFinder(by_name)
    alone = DomainGroup(None, [])
    for problem in problems:
        if domain := finder.domain_for(problem, domains):
            new = DomainGroup(domain, [], was_found=True)
            groups.setdefault(_real(domain), new).problems.append(problem)
        else:
            alone.problems.append(problem)
    if alone.problems:
        return [*groups.values(), alone]
    return list(groups.values())


def _named_by(problem: PddlFile, domains: Iterable[PddlFile]) -> list[PddlFile]:
    return [each for each in domains if each.domain_name == problem.domain_name]


def _nearest(problem: PddlFile, domains: Sequence[PddlFile]) -> PddlFile | None:
    """Among equally near ones, `p07-domain.pddl` is the one for `p07.pddl`."""
    words = _words(problem)

    def rank(domain: PddlFile) -> tuple[int, int]:
        return _distance(problem, domain), len(_words(domain) ^ words)

    return min(domains, key=rank, default=None)


def _words(file: PddlFile) -> set[str]:
    stem = os.path.splitext(os.path.basename(file.name))[0].lower()
    words = {word.lstrip("0") for word in re.findall(r"[a-z]+|\d+", stem)}
    return words - {"domain", "problem"}


def _distance(one: PddlFile, other: PddlFile) -> int:
    """The folders to go up and down between them."""
    if not (_has_place(one) and _has_place(other)):
        return 0
    first, second = (
        os.path.dirname(_real(each)).split(os.sep) for each in (one, other)
    )
    shared = 0
    while shared < min(len(first), len(second)) and first[shared] == second[shared]:
        shared += 1
    return len(first) + len(second) - 2 * shared


def _has_place(file: PddlFile) -> bool:
    """A text that was passed as such has a name in angle brackets."""
    return not file.name.startswith("<")


def _real(file: PddlFile) -> str:
    return os.path.realpath(file.name)
