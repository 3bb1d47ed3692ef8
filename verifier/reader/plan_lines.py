"""What one line of a plan file is, taken by itself."""

import re
from collections.abc import Container
from typing import Literal, NamedTuple

from ..pddl.domain import Domain
from ..pddl.problem import Step

_NAME = r"""[^\s();,:`*"'\[\]{}]++"""
_NAMES = rf"\s*+{_NAME}(?:[\s,]++{_NAME})*+\s*+"
_STEP = re.compile(rf"\(({_NAMES})\)(?:\s*+\[[^\]()]*+\])?[\s,.]*+")
_CALL = re.compile(rf"({_NAME})\(({_NAMES}|\s*)\)[\s,.]*+")
_WORDS = re.compile(_NAMES)
# A bullet, a time stamp or a number.
_MARKER = re.compile(r"(?:[-+*•]\s|(\d++(?:\.\d*)?)\s*:|(?:step\s*)?\d++(?:\s*:|[.)](?!\d)|\s+(?=\()))\s*")
_LABEL = re.compile(r"[\w ]+:\s*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_REMARK = re.compile(r"[-:\u2013\u2014\u2192]")
_TAG = re.compile(r"</?\w++>")
_FIRST_WORD = re.compile(r"\(*\s*([\w-]*)")
_MENTION = re.compile(r"\(\s*+([\w-]++)|(?<![\w-])([\w-]++)\(")


class Line(NamedTuple):
    """`steps` are those understood. `rest` is what follows them, and `kind` says what that is:

    "garbled" is surely meant as a step, "doubtful" names an action, "words" could be a step of an unknown
    action, and "prose" is a sentence or markup.
    """

    number: int
    steps: tuple[Step, ...]
    rest: str = ""
    kind: Literal["garbled", "doubtful", "words", "prose"] | None = None
    listed: bool = False
    bare: bool = False
    time: str | None = None
    duration: str | None = None


def read_line(number: int, text: str, domain: Domain, objects: Container[str]) -> Line:
    """`text` is in lower case, stripped, and without its `;` comment."""
    if text.startswith(("#", "//")):
        # A comment, or else a Markdown heading, which may hold a step.
        return Line(number, (), text, "doubtful") if _mentions(text, domain, objects) else Line(number, ())
    text = _COMMENT.sub("", text).replace("**", "").replace("`", "").strip()
    if "(" in text:
        text = _TAG.sub("", text).strip()
    marker = _MARKER.match(text)
    body = text[marker.end() :] if marker else text
    if (label := _LABEL.match(body)) and _opens_with_action(body[label.end() :], domain, "("):
        body = body[label.end() :]
    line = Line(number, (), listed=bool(marker), time=marker[1] if marker else None)
    if lasting := re.search(r"\[\s*+(\d++(?:\.\d*+)?)\s*+\]", body):
        line = line._replace(duration=lasting[1])

    steps, start, end = [], 0, 0
    while match := _STEP.match(body, end) or _CALL.match(body, end):
        steps.append(_step(" ".join(match.groups())))
        start, end = match.span()
    rest = body[end:]
    if not steps:
        return _without_parentheses(line, body, domain, objects)
    if not rest or (_REMARK.match(rest) and not _mentions(rest, domain, objects)):
        return line._replace(steps=tuple(steps))
    if rest[0] == "(":
        return line._replace(steps=tuple(steps), rest=rest, kind="garbled")
    return line._replace(steps=tuple(steps[:-1]), rest=body[start:], kind="garbled")


def _without_parentheses(line: Line, text: str, domain: Domain, objects: Container[str]) -> Line:
    """A line that does not start with a well-formed `(action ...)` or `action(...)`."""
    sentence = text.endswith((".", "!", "?", ":"))
    acts = _opens_with_action(text, domain)
    on_objects = False
    if _WORDS.fullmatch(words := text.rstrip(".,")):
        step = _step(words)
        on_objects = (acts or bool(step.args)) and all(arg in objects for arg in step.args)
        if (acts and on_objects) or ((acts or on_objects) and not sentence):
            return line._replace(steps=(step,), bare=True)
    line = line._replace(rest=text)
    if (acts and "(" in text.split()[0]) or (text[:1] == "(" and ")" not in text):
        return line._replace(kind="garbled")
    if on_objects or _mentions(text, domain, objects) or (acts and not text.endswith(":")):
        return line._replace(kind="doubtful")
    if text[:1] in ("(", ")") and not text.endswith(".)") and not _LABEL.match(text, 1):
        return line._replace(kind="garbled")
    markup = not text.strip("-=_* ") or text[0] in "[<("
    return line._replace(kind="prose" if markup or (sentence and any(map(str.isalpha, text))) else "words")


def _mentions(text: str, domain: Domain, objects: Container[str]) -> bool:
    """Whether something inside the text looks like a step: an action, or a new name applied to objects."""
    if any((before or after) in domain.actions for before, after in _MENTION.findall(text)):
        return True
    return any(
        args and name not in domain.predicates and all(arg in objects for arg in args)
        for name, args in map(_step, _STEP.findall(text))
    )


def _opens_with_action(text: str, domain: Domain, prefix: str = "") -> bool:
    word = _FIRST_WORD.match(text)
    return word is not None and word[1] in domain.actions and text.startswith(prefix)


def _step(words: str) -> Step:
    action, *args = words.replace(",", " ").split()
    return Step(action, tuple(args))
