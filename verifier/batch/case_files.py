"""Case files: JSON Lines, each line a domain, a problem and a plan."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from planproof.verifier.batch.cases import Case
from planproof.verifier.files.syntax_hints import syntax_hint
from planproof.verifier.files.text import (
    STANDARD_INPUT,
    decode,
    standard_input,
    unreadable,
    wide_encoding,
)
from planproof.verifier.finding import InputError
from planproof.verifier.validation.inputs import Document
from planproof.verifier.validation.verdict import Verdict

Locator = Callable[[str, str], str]
"""From a case file's folder and a case's `domain` to the path of the PDDL file."""

# Python writes NaN, but a result that passes it on would not be JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def read_cases(
    path: str | os.PathLike[str], locate: Locator = os.path.join
) -> Iterator[Case]:
    """One case for each line that is not blank or a comment, read as they are asked for.

    A bad line spoils only itself. The path `-` is standard input.
    """
    name = STANDARD_INPUT if path == "-" else os.fspath(path)
    locate = lru_cache(maxsize=256)(locate)
    empty = True
    for number, line in _lines(name):
        if line.startswith(("#", "//", "```")):
            continue
        if empty and (line in ("{", "[") or re.match(r"\[\s*\{", line)):
            fix = "write each case as one JSON object on a line of its own"
            raise InputError.of(
                "bad-case", "this is JSON, but not JSON Lines", name, number, fix=fix
            )
        empty = False
        yield _case(line, name, number, locate)
    if empty:
        raise InputError.of("empty-file", "there are no cases in this file", name)


def _lines(name: str) -> Iterator[tuple[int, str]]:
    try:
        piped = name == STANDARD_INPUT
        with open(
            standard_input().fileno() if piped else name, "rb", closefd=not piped
        ) as file:
            head = file.peek(64)[:64]
            wide = wide_encoding(head)
            if not wide and b"\0" in head:
                decode(head, name)
            # Latin-1 passes bytes through, so that each line can be decoded by itself.
            for number, line in enumerate(
                io.TextIOWrapper(file, wide or "latin-1", errors="replace"), 1
            ):
                if not wide and not line.isascii():
                    line = decode(line.encode("latin-1").replace(b"\0", b"?"), name)
                if line := line.strip().strip("\x1a\ufeff"):
                    yield number, line
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from None


def _case(line: str, file: str, number: int, locate: Locator) -> Case:
    identity: str | int = f"line {number}"
    fields: dict[str, Any] = {}
    try:
        fields = _fields(line, file, number)
        if (given := fields.get("id")) is not None:
            identity = given if isinstance(given, str | int) else json.dumps(given)
        domain, problem, plan = (
            _document(fields, key, file, number)
            for key in ("domain", "problem", "plan")
        )
    except InputError as error:
        return Case(
            identity,
            Verdict("error", findings=(error.finding,), input="case"),
            fields,
            number,
        )
    folder = os.path.dirname(file)
    try:
        if domain.text is None:
            domain = Document(locate(folder, domain.name))
    except InputError as error:
        return Case(
            identity,
            Verdict("error", findings=(error.finding,), input="domain"),
            fields,
            number,
        )
    problem, plan = (
        Document(os.path.join(folder, d.name)) if d.text is None else d
        for d in (problem, plan)
    )
    return Case(identity, (domain, problem, plan), fields, number)


def _fields(line: str, file: str, number: int) -> dict[str, Any]:
    try:
        fields = _DECODER.decode(line.removesuffix(","))
    except json.JSONDecodeError as error:
        message, fix = (
            f"this is not JSON: {error.msg}",
            syntax_hint(line, 1, error.colno),
        )
        raise InputError.of(
            "bad-case", message, file, number, error.colno, fix=fix
        ) from None
    except (ValueError, RecursionError):
        raise InputError.of(
            "bad-case", "this JSON is too large or too deep", file, number
        ) from None
    if not isinstance(fields, dict):
        raise InputError.of("bad-case", "a case must be a JSON object", file, number)
    return fields


def _document(fields: Mapping[str, Any], key: str, file: str, number: int) -> Document:
    path, text = fields.get(key), fields.get(f"{key}_text")
    if text is not None and not path and isinstance(text, str):
        return Document(f"<{key}_text>", text)
    if (
        key == "plan"
        and (text is None) != (path is None)
        and isinstance(path if text is None else text, list | dict)
    ):
        return Document(
            "<plan>", json.dumps(path if text is None else text, ensure_ascii=False)
        )
    if (
        text is None
        and path
        and isinstance(path, str)
        and "\n" not in path
        and path[0] != "("
    ):
        return Document(path)
    if text is not None and path:
        message = f"the case has both '{key}' and '{key}_text'"
    elif text is not None:
        message = f"'{key}_text' must be a string"
    elif path is not None:
        message = f"'{key}' must be a path"
    else:
        message = f"the case has no {key}"
    fix = f"give either '{key}', a path from this file's folder, or '{key}_text', the text itself"
    raise InputError.of("bad-case", message, file, number, fix=fix)
