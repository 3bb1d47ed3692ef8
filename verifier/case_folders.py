"""Folders of problems and of plans or replies, paired by their names."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from .cases import Case
from .finding import Finding, InputError, Position
from .validation import Document
from .verdict import Verdict

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_NOTES = ("readme", "license", "licence")


def paired(
    domain: Document, problem: Document, plans: Iterable[str], warn: Callable[[Finding], object]
) -> Iterator[Case]:
    """Each of `plans` is a file, or a folder of them. If `problem` is a folder, each plan names its problem.

    A case has the keys `folder`, its file's own, and `task`, for summaries. `warn` hears of problems that a
    folder leaves without a plan, since a share of valid plans would not show them.
    """
    problems = (
        _problems(problem.name, domain) if problem.text is None and os.path.isdir(problem.name) else None
    )
    for given in plans:
        files = list(filter(_may_be_a_plan, _files(given))) if os.path.isdir(given) else [given]
        if not files:
            raise InputError.of("empty-file", "there are no plans in this folder", given)
        for file in files:
            fields = {"folder": os.path.basename(os.path.dirname(os.path.abspath(file)))}
            if (path := problem.name if problems is None else _named(file, problems)) is None:
                fix = f"start its name, or name its folder, like a file in {problem.name}"
                error = InputError.of("no-problem", "no problem has this plan's name", file, fix=fix)
                yield Case(file, Verdict("error", findings=(error.finding,), input="case"), fields)
            else:
                own = problem if problems is None else Document(path)
                yield Case(file, (domain, own, Document(file)), fields | {"task": _stem(path)})
        for finding in _unanswered(files, problems) if problems and os.path.isdir(given) else ():
            warn(finding)


def _may_be_a_plan(file: str) -> bool:
    return not file.lower().endswith(".pddl") and _stem(file).lower() not in _NOTES


def _unanswered(files: Iterable[str], problems: Mapping[str, str]) -> Iterator[Finding]:
    answered: dict[str, set[str]] = {}
    for file in files:
        if path := _named(file, problems):
            folder = os.path.dirname(file)
            is_one_problems = os.path.basename(folder).lower() in problems
            answered.setdefault(os.path.dirname(folder) if is_one_problems else folder, set()).add(path)
    for folder, paths in answered.items():
        if left := [_stem(path) for path in problems.values() if path not in paths]:
            names = ", ".join(left[:5]) + ", ..." * (len(left) > 5)
            message = f"there is no plan here for {len(left)} of {len(problems)} problems: {names}"
            yield Finding("unanswered", message, position=Position(folder or os.curdir), severity="warning")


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


def _named(file: str, problems: Mapping[str, str]) -> str | None:
    """The longest problem's name that the file's starts with, up to a break; or else its folder's."""
    name = os.path.basename(file).lower()
    starts = [name[: found.start()] for found in re.finditer(r"[\W_]|$", name)]
    folder = os.path.basename(os.path.dirname(file)).lower()
    return next((problems[each] for each in (*reversed(starts), folder) if each in problems), None)
