"""Folders of problems and of plans or replies, paired by their names."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress

from .cases import Case
from .finding import Finding, InputError, Position
from .text import read_text
from .validation import Document
from .verdict import Verdict

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_NOTES = ("readme", "license", "licence")


def paired(
    domain: Document, problem: Document, plans: Iterable[str], warn: Callable[[Finding], object]
) -> Iterator[Case]:
    """Each of `plans` is a file, or a folder of them. If `problem` is a folder, each plan names its problem.

    A case has the keys `folder` and `task`, for summaries. `warn` hears of problems that a
    folder leaves without a plan, since a share of valid plans would not show them.
    """
    problems = (
        _problems(problem.name, domain) if problem.text is None and os.path.isdir(problem.name) else None
    )
    for given in plans:
        files = list(filter(_may_be_a_plan, _files(given))) if os.path.isdir(given) else [given]
        if not files:
            raise InputError.of("empty-file", "there are no plans in this folder", given)
        answered: dict[str, set[str]] = {}
        for file in files:
            folder = _group(file, problems or {})
            fields = {"folder": _label(folder, given)}
            try:
                own = problem if problems is None else Document(_named(file, problems, problem.name))
            except InputError as error:
                yield Case(file, Verdict("error", findings=(error.finding,), input="case"), fields)
                continue
            answered.setdefault(folder, set()).add(own.name)
            yield Case(file, (domain, own, Document(file)), fields | {"task": _stem(own.name)})
        if problems and os.path.isdir(given):
            for finding in _unanswered(answered, problems):
                warn(finding)


def _unanswered(answered: Mapping[str, Container[str]], problems: Mapping[str, str]) -> Iterator[Finding]:
    for folder, paths in answered.items():
        if left := [_stem(path) for path in problems.values() if path not in paths]:
            names = ", ".join(left[:5]) + ", ..." * (len(left) > 5)
            message = f"there is no plan here for {len(left)} of {len(problems)} problems: {names}"
            yield Finding("unanswered", message, position=Position(folder), severity="warning")


def _may_be_a_plan(file: str) -> bool:
    if file.lower().endswith(".pddl"):
        with suppress(InputError):
            return not re.search(r"\(\s*define\b", read_text(file), re.IGNORECASE)
    return _stem(file).lower() not in _NOTES


def _group(file: str, problems: Container[str]) -> str:
    """The file's folder or, if that is one problem's, the folder above."""
    folder = os.path.dirname(file)
    return (os.path.dirname(folder) if os.path.basename(folder).lower() in problems else folder) or os.curdir


def _label(folder: str, given: str) -> str:
    inner = os.path.relpath(folder, given)
    is_inside = os.path.isdir(given) and inner.split(os.sep)[0] not in (os.curdir, os.pardir)
    return inner if is_inside else os.path.basename(os.path.abspath(folder))


def _files(folder: str) -> Iterator[str]:
    def is_shown(name: str) -> bool:
        return name[0] != "." and name[-1] != "~" and name.lower() not in _LITTER

    def by_number(name: str) -> list[str]:
        return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]

    for root, folders, files in os.walk(folder):
        folders[:] = sorted(filter(is_shown, folders), key=by_number)
        yield from (os.path.join(root, name) for name in sorted(filter(is_shown, files), key=by_number))


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _problems(folder: str, domain: Document) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in _files(folder):
        is_problem = file.lower().endswith(".pddl") and os.path.realpath(file) != os.path.realpath(
            domain.name
        )
        if is_problem and (other := found.setdefault(_stem(file).lower(), file)) != file:
            raise InputError.of(
                "ambiguous", f"{other} has the same name", file, fix="give one folder at a time"
            )
    if not found:
        raise InputError.of("empty-file", "there is no .pddl problem in this folder", folder)
    return found


def _named(file: str, problems: Mapping[str, str], place: str) -> str:
    """The longest problem's name that the file's starts with, up to a break; or its folder's."""
    name = os.path.basename(file).lower()
    starts = [name[: found.start()] for found in re.finditer(r"[\W_]|$", name)]
    by_name = next((problems[each] for each in reversed(starts) if each in problems), None)
    by_folder = problems.get(os.path.basename(os.path.dirname(file)).lower())
    if by_name and by_folder and by_name != by_folder:
        message = f"this plan is named for {by_name}, but its folder for {by_folder}"
        raise InputError.of("two-problems", message, file, fix="rename one, or give one problem at a time")
    if path := by_name or by_folder:
        return path
    fix = f"start its name, or name its folder, like a file in {place}"
    raise InputError.of("no-problem", "no problem has this plan's name", file, fix=fix)
