"""Case files: JSON Lines, each line a domain, a problem and a plan."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from planproof.verifier.batch.cases import Case
from planproof.verifier.files.json_files import JsonLine, json_lines
from planproof.verifier.files.text import STANDARD_INPUT
from planproof.verifier.finding import InputError
from planproof.verifier.validation.inputs import Document
from planproof.verifier.validation.verdict import Verdict

Locator = Callable[[str, str], str]
"""From a case file's folder and a case's `domain` to the path of the PDDL file."""


def read_cases(
    path: str | os.PathLike[str],
    locate: Locator = os.path.join,
    with_reference: bool = False,
    domain: str | None = None,
) -> Iterator[Case]:
    """A case for each line that is not blank or a comment, as they are asked for.

    A bad line spoils only itself. The path `-` is standard input. With `domain`, a
    path, all cases are for that one and need not name any.
    """
    name = STANDARD_INPUT if path == "-" else os.fspath(path)
    locate = lru_cache(maxsize=256)(locate)
    empty = True
    for line in json_lines(name):
        if line.is_comment:
            continue
        if empty:
            _refuse_plain_json(line)
        empty = False
        yield _case(line, locate, with_reference, domain)
    if empty:
        raise InputError.of("empty-file", "there are no cases in this file", name)


def _refuse_plain_json(first: JsonLine) -> None:
    text = first.text.strip()
    if text in ("{", "[") or re.match(r"\[\s*\{", text):
        message = "this is JSON, but not JSON Lines"
        fix = "write each case as one JSON object on a line of its own"
        raise InputError.of("bad-case", message, first.file, first.number, fix=fix)


def _case(
    line: JsonLine, locate: Locator, with_reference: bool, common_domain: str | None
) -> Case:
    identity: str | int = f"line {line.number}"
    fields: dict[str, Any] = {}
    try:
        fields = _fields(line)
        given = fields.get("id")
        if isinstance(given, str | int):
            identity = given
        elif given is not None:
            identity = json.dumps(given)
        if common_domain:
            domain = Document(common_domain)
        else:
            domain = _document(fields, "domain", line)
        if (
            with_reference
            and fields.get("problem_text", "") is None
            and not fields.get("problem")
        ):
            problem = Document("<problem_text>", "")  # The model wrote nothing.
        else:
            problem = _document(fields, "problem", line)
        reference = _document(fields, "reference", line) if with_reference else None
        plan = Document("", "")
        if not reference or fields.get("plan") or fields.get("plan_text") is not None:
            plan = _document(fields, "plan", line)
    except InputError as error:
        verdict = Verdict("error", findings=(error.finding,), input="case")
        return Case(identity, verdict, fields, line.number)
    folder = os.path.dirname(line.file)
    try:
        if domain.text is None and not common_domain:
            domain = Document(locate(folder, domain.name))
    except InputError as error:
        verdict = Verdict("error", findings=(error.finding,), input="domain")
        return Case(identity, verdict, fields, line.number)
    if problem.text is None:
        problem = Document(os.path.join(folder, problem.name))
    if plan.text is None:
        plan = Document(os.path.join(folder, plan.name))
    if reference and reference.text is None:
        reference = Document(os.path.join(folder, reference.name))
    return Case(identity, (domain, problem, plan), fields, line.number, reference)


def _fields(line: JsonLine) -> dict[str, Any]:
    # Python writes NaN, but a result that passes it on would not be JSON.
    fields = line.parse("bad-case", nan_as_null=True)
    if not isinstance(fields, dict):
        message = "a case must be a JSON object"
        raise InputError.of("bad-case", message, line.file, line.number)
    return fields


def _document(fields: Mapping[str, Any], key: str, line: JsonLine) -> Document:
    path = fields.get(key)
    text = fields.get(f"{key}_text")
    if isinstance(text, str) and not path:
        return Document(f"<{key}_text>", text)
    if key == "plan" and (text is None or path is None):
        steps = path if text is None else text
        if isinstance(steps, list | dict):
            return Document("<plan>", json.dumps(steps, ensure_ascii=False))
    if text is None and path and isinstance(path, str):
        is_misplaced_text = "\n" in path or path[0] == "("
        if not is_misplaced_text:
            return Document(path)
    if text is not None and path:
        message = f"the case has both '{key}' and '{key}_text'"
    elif text is not None:
        message = f"'{key}_text' must be a string"
    elif path is not None:
        message = f"'{key}' must be a path"
    else:
        message = f"the case has no {key}"
    fix = (
        f"give either '{key}', a path from this file's folder, "
        f"or '{key}_text', the text itself"
    )
    raise InputError.of("bad-case", message, line.file, line.number, fix=fix)
