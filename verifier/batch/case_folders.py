"""Folders of problems and of plans or replies, paired by their names."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from planproof.verifier.batch.cases import Case
from planproof.verifier.files.text import read_text
from planproof.verifier.finding import Finding, InputError, Position, counted
from planproof.verifier.validation.inputs import Document
from planproof.verifier.validation.verdict import UNANSWERED, Verdict

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")
_NO_REPLY_ENDING = re.compile(
    r"\.(?:sas|groups|err|stderr|png|jpe?g|gif|svg|pdf|mp4|py[co]?|ipynb|sh|bat|toml"
    r"|ini|cfg|lock|[ct]sv|xlsx?|docx?|tex|zip|gz|tar|xz|pkl|np[yz]|pt|db|bak|tmp|swp)$"
)
_NO_REPLY_NAME = re.compile(
    r"[\W\d_]*(?:readme|licen[sc]e|changelog|makefile|notes?|todo|prompts?|config"
    r"|settings|meta(?:data)?|stats|metrics|summary)(?![a-z])"
)


def paired(
    domain: Document,
    problem: Document,
    plans: Iterable[str],
    warn: Callable[[Finding], object],
) -> Iterator[Case]:
    """Each of `plans` is a file, or a folder of them.

    If `problem` is a folder, each plan names its problem. A case has the keys `folder`
    and `task`, for summaries. A problem that a folder has no plan for gives an
    `UNANSWERED` case. `warn` hears of those, and of the files that are passed over.
    """
    problems: dict[str, str] = {}
    if problem.text is None and os.path.isdir(problem.name):
        problems = _problems(problem.name, domain)
    for given in plans:
        if not os.path.exists(given):
            missing = Finding(
                "missing-file",
                "there is no such file or folder",
                position=Position(given),
            )
            yield Case(given, Verdict("error", findings=(missing,), input="plan"))
            continue
        is_folder = os.path.isdir(given)
        files = _replies(given, problems, warn) if is_folder else [given]
        answered: dict[str, set[str]] = {}
        for file in files:
            folder = _group(file, problems)
            fields = {"folder": _label(folder, given)}
            own = problem
            try:
                if problems:
                    own = Document(_named(file, problems, problem.name))
            except InputError as error:
                verdict = Verdict("error", findings=(error.finding,), input="case")
                yield Case(file, verdict, fields)
                continue
            answered.setdefault(folder, set()).add(own.name)
            fields["task"] = _stem(own.name)
            yield Case(file, (domain, own, Document(file)), fields)
        if problems and is_folder:
            unanswered = _unanswered(answered, problems, given, problem.name)
            for folder, left in unanswered.items():
                finding = _no_plans(folder, left, len(problems))
                warn(finding)
                verdict = Verdict("error", findings=(finding,), input="plan")
                for path in left:
                    fields = {"folder": _label(folder, given), "task": _stem(path)}
                    yield Case(path, verdict, fields)


def _no_plans(folder: str, left: Sequence[str], total: int) -> Finding:
    names = _first_few(list(map(_stem, left)))
    message = f"there is no plan here for {len(left)} of {total} problems: {names}"
    return Finding(UNANSWERED, message, position=Position(folder), severity="warning")


def _first_few(names: Sequence[str]) -> str:
    if len(names) > 5:
        names = [*names[:5], "..."]
    return ", ".join(names)


def _unanswered(
    answered: Mapping[str, Container[str]],
    problems: Mapping[str, str],
    given: str,
    root: str,
) -> dict[str, list[str]]:
    """By folder. One named like a folder of problems, say `hard`, owes only those."""
    left = {}
    owed_by_none = dict.fromkeys(problems.values())
    for folder, paths in answered.items():
        names = set(os.path.relpath(folder, given).split(os.sep))
        names.add(os.path.basename(os.path.abspath(given)))
        alike = [
            path
            for path in problems.values()
            if names & set(os.path.relpath(path, root).split(os.sep))
        ]
        owed = alike or problems.values()
        left[folder] = [path for path in owed if path not in paths]
        for path in owed:
            owed_by_none.pop(path, None)
    left.setdefault(given, []).extend(owed_by_none)
    return {folder: paths for folder, paths in left.items() if paths}


def _replies(
    folder: str, problems: Mapping[str, str], warn: Callable[[Finding], object]
) -> list[str]:
    replies = []
    others = []
    for file in _files(folder):
        if _may_be_a_reply(file, problems):
            replies.append(file)
        elif not file.lower().endswith(".pddl"):
            others.append(os.path.relpath(file, folder))
    if not replies:
        raise InputError.of("empty-file", "there are no plans in this folder", folder)
    if others:
        names = _first_few(others)
        message = f"passed over {counted(len(others), 'file')} with no reply: {names}"
        warn(Finding("no-reply", message, position=Position(folder), severity="note"))
    return replies


def _may_be_a_reply(file: str, problems: Mapping[str, str]) -> bool:
    """A file named for a problem is not judged by its text: no plan is a failure."""
    name = os.path.basename(file).lower()
    problem = _leading_problem(name, problems)
    if _NO_REPLY_ENDING.search(name) or _NO_REPLY_NAME.match(
        name.removeprefix(problem or "")
    ):
        return False
    is_stray = (
        bool(problems)
        and not problem
        and _group(file, problems) == (os.path.dirname(file) or os.curdir)
    )
    if not is_stray and not name.endswith(".pddl") and name != "output":
        return True
    try:
        text = read_text(file)
    except InputError:
        return not is_stray
    if re.search(r"\(\s*define\b|\Abegin_version", text, re.IGNORECASE):
        return False
    # A plan under a wrong name is for the user to mend.
    return not is_stray or bool(
        re.search(r"^[\W\d]*\(\s*[\w-]+[\w\s-]*\)", text, re.MULTILINE)
    )


def _group(file: str, problems: Container[str]) -> str:
    """The file's folder or, if that is one problem's, the folder above."""
    folder = os.path.dirname(file)
    if os.path.basename(folder).lower() in problems:
        folder = os.path.dirname(folder)
    return folder or os.curdir


def _label(folder: str, given: str) -> str:
    inner = os.path.relpath(folder, given)
    top = inner.split(os.sep)[0]
    if os.path.isdir(given) and top not in (os.curdir, os.pardir):
        return inner
    return os.path.basename(os.path.abspath(folder))


def _files(folder: str) -> Iterator[str]:
    def is_shown(name: str) -> bool:
        return name[0] != "." and name[-1] != "~" and name.lower() not in _SYSTEM_FILES

    def by_number(name: str) -> list[str]:
        return [
            part.zfill(20) if part.isdecimal() else part
            for part in re.split(r"(\d+)", name)
        ]

    for root, folders, files in os.walk(folder):
        folders[:] = sorted(filter(is_shown, folders), key=by_number)
        for name in sorted(filter(is_shown, files), key=by_number):
            yield os.path.join(root, name)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _may_be_a_problem(file: str, domain: Document) -> bool:
    if not file.lower().endswith(".pddl"):
        return False
    if os.path.realpath(file) == os.path.realpath(domain.name):
        return False
    with suppress(InputError):
        return not re.search(
            r"^[^;\n]*\(\s*define\s*\(\s*domain\b", read_text(file), re.I | re.M
        )
    return True


def _problems(folder: str, domain: Document) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in _files(folder):
        if not _may_be_a_problem(file, domain):
            continue
        other = found.setdefault(_stem(file).lower(), file)
        if other != file:
            message = f"{other} has the same name"
            fix = "give one folder at a time"
            raise InputError.of("ambiguous", message, file, fix=fix)
    if not found:
        raise InputError.of(
            "empty-file", "there is no .pddl problem in this folder", folder
        )
    return found


def _leading_problem(name: str, problems: Container[str]) -> str | None:
    """The longest problem's name that this one starts with, up to a break."""
    starts = [name[: found.start()] for found in re.finditer(r"[\W_]|$", name)]
    for start in reversed(starts):
        if start in problems:
            return start
    return None


def _named(file: str, problems: Mapping[str, str], place: str) -> str:
    """The problem that the file is named for, or else its folder."""
    by_name = problems.get(
        _leading_problem(os.path.basename(file).lower(), problems) or ""
    )
    by_folder = problems.get(os.path.basename(os.path.dirname(file)).lower())
    if by_name and by_folder and by_name != by_folder:
        message = f"this plan is named for {by_name}, but its folder for {by_folder}"
        raise InputError.of(
            "two-problems",
            message,
            file,
            fix="rename one, or give one problem at a time",
        )
    if path := by_name or by_folder:
        return path
    fix = f"start its name, or name its folder, like a file in {place}"
    raise InputError.of("no-problem", "no problem has this plan's name", file, fix=fix)
