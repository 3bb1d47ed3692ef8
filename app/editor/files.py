"""The files that an editor has open or near, and which belong together."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from planproof.authoring.pack_lint.given import files_under
from planproof.authoring.pairing import DomainFinder, PddlFile, identified
from planproof.authoring.plan_files import is_plan_name, problem_named_by
from planproof.editor.symbols import NameInText, SymbolIndex
from planproof.editor.tree import ListForm, Point, Span, parse
from planproof.verifier import InputError, read_text
from planproof.verifier.validation.inputs import Document

_NAMES_PROBLEM = re.compile(
    r"^\s*;+\s*problem:\s*(\S.*?)\s*$", re.IGNORECASE | re.MULTILINE
)


class File:
    """One version of a file's text, and what has been worked out from it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        # The reader drops a byte-order mark, which would shift its line.
        self.lines = re.split(r"\r\n|\r|\n", text.replace("\ufeff", " "))
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.document = Document(path, "\n".join(self.lines))

    @cached_property
    def pddl(self) -> PddlFile:
        found = identified(self.document)
        if is_plan_name(os.path.basename(self.path)):
            return found._replace(kind="plan")
        if found.kind is None and not self.path.lower().endswith(".pddl"):
            return found._replace(kind="plan")
        if found.kind is None:
            is_problem = "problem" in self.document.read().lower()
            return found._replace(kind="problem" if is_problem else "domain")
        return found

    @property
    def kind(self) -> str | None:
        return self.pddl.kind

    @cached_property
    def tree(self) -> ListForm:
        return parse(self.lines)

    @cached_property
    def occurrences(self) -> list[NameInText]:
        """None in a plan, whose words mean nothing without its problem."""
        return SymbolIndex(self.tree).occurrences

    def text_of(self, span: Span) -> str:
        lines = self.lines[span.start.line : span.end.line + 1]
        lines[-1] = lines[-1][: span.end.column]
        lines[0] = lines[0][span.start.column :]
        return "\n".join(lines)

    def code_on(self, line: int) -> Span:
        """The line without its margins and its comment."""
        code = self.lines[line].partition(";")[0]
        start = len(code) - len(code.lstrip())
        return Span(Point(line, start), Point(line, max(start, len(code.rstrip()))))


class Files:
    """An open file's text counts, whether or not it is saved."""

    def __init__(self) -> None:
        self.opened: dict[str, File] = {}
        self.roots: list[str] = []
        self._saved: dict[str, tuple[tuple[int, int], File]] = {}
        self._listing: list[str] | None = None

    def forget_listing(self) -> None:
        self._listing = None

    def get(self, path: str) -> File | None:
        path = os.path.abspath(path) if not path.startswith("<") else path
        if path in self.opened:
            return self.opened[path]
        with suppress(OSError, InputError):
            status = os.stat(path)
            stamp = status.st_mtime_ns, status.st_size
            if path not in self._saved or self._saved[path][0] != stamp:
                self._saved[path] = stamp, File(path, read_text(path))
            return self._saved[path][1]
        return None

    def domain_of(self, file: File) -> File | None:
        """Of a domain, a problem or a plan."""
        if file.kind == "domain":
            return file
        if not (problem := self.problem_of(file)):
            return None
        finder = DomainFinder(by_name=True, read=self._pddl)
        known = [*finder.near(problem.pddl), *self._of_kind("domain", self.opened)]
        if not any(each.domain_name == problem.pddl.domain_name for each in known):
            known += self._of_kind("domain", self._in_roots())
        found = finder.domain_for(problem.pddl, known)
        return self.get(found.name) if found else None

    def problem_of(self, file: File) -> File | None:
        """A problem's is itself."""
        if file.kind != "plan":
            return file if file.kind == "problem" else None
        folder, name = os.path.split(file.path)
        if named := _NAMES_PROBLEM.search(file.document.read()):
            return self.get(os.path.join(folder, named[1]))
        above = os.path.dirname(folder)
        for place in (
            folder,
            above,
            os.path.join(above, "problems"),
            os.path.join(folder, "problems"),
        ):
            problems = [
                each.name for each in self._of_kind("problem", self._in_folder(place))
            ]
            if path := problem_named_by(name, problems):
                return self.get(path)
        beside = list(self._of_kind("problem", self._in_folder(folder)))
        return self.get(beside[0].name) if len(beside) == 1 else None

    def family(self, domain: File) -> list[File]:
        """The domain, and all its problems and plans that can be found."""
        self.forget_listing()
        paths = [*self.opened, *self._in_roots()]
        if os.path.isabs(domain.path):
            paths += _pddl_and_plans(os.path.dirname(domain.path))
        members = [domain]
        for file in map(self.get, dict.fromkeys(paths)):
            if file and file is not domain and self.domain_of(file) is domain:
                members.append(file)
        return members

    def _pddl(self, path: str) -> PddlFile | None:
        file = self.get(path)
        return file.pddl if file else None

    def _of_kind(self, kind: str, paths: Iterable[str]) -> Iterator[PddlFile]:
        for pddl in map(self._pddl, paths):
            if pddl and pddl.kind == kind:
                yield pddl

    def _in_folder(self, folder: str) -> list[str]:
        paths = {path for path in self.opened if os.path.dirname(path) == folder}
        with suppress(OSError):
            names = [
                name for name in os.listdir(folder) if name.lower().endswith(".pddl")
            ]
            paths.update(os.path.join(folder, name) for name in names)
        return sorted(paths)

    def _in_roots(self) -> list[str]:
        if self._listing is None:
            self._listing = [
                path for root in self.roots for path in _pddl_and_plans(root)
            ]
        return self._listing


def _pddl_and_plans(folder: str) -> Iterator[str]:
    for path in files_under(folder):
        if path.lower().endswith(".pddl") or is_plan_name(os.path.basename(path)):
            yield path
