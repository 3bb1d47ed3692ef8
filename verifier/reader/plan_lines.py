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
_MARKER = re.compile(r"(?:[-+•]\s|\*\s|(?:step\s*)?(?:(\d+(?:\.\d*)?)\s*:|\d+[.)](?!\d))|\d+\s+(?=\())\s*")
_LABEL = re.compile(r"[\w ]+:\s*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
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
    time: float | None = None


def read_line(number: int, text: str, domain: Domain, objects: Container[str]) -> Line:
    """`text` is in lower case, stripped, and without its `;` comment."""
    if text.startswith(("#", "//")):
        return Line(number, ())
    text = _COMMENT.sub("", text).replace("**", "").replace("`", "").strip()
    marker = _MARKER.match(text)
    body = text[marker.end() :] if marker else text
    if (label := _LABEL.match(body)) and _opens_with_action(body[label.end() :], domain, "("):
        body = body[label.end() :]
    line = Line(number, (), listed=bool(marker), time=float(marker[1]) if marker and marker[1] else None)

    steps, at = [], 0
    while match := _STEP.match(body, at) or _CALL.match(body, at):
        steps.append(_step(" ".join(match.groups())))
        at = match.end()
    rest = body[at:]
    if steps:
        return line._replace(steps=tuple(steps), rest=rest, kind="garbled" if rest else None)

    sentence = rest.endswith((".", "!", "?", ":"))
    acts = _opens_with_action(rest, domain)
    if _WORDS.fullmatch(words := rest.rstrip(".,")):
        step = _step(words)
        on_objects = all(arg in objects for arg in step.args)
        if (acts and (on_objects or not sentence)) or (on_objects and step.args and not sentence):
            return line._replace(steps=(step,), bare=True)
    if (acts and "(" in rest[: len(rest.split()[0]) + 1]) or (rest[:1] == "(" and ")" not in rest):
        return line._replace(rest=rest, kind="garbled")
    mentions = any((before or after) in domain.actions for before, after in _MENTION.findall(rest))
    if mentions or (acts and not rest.endswith(":")):
        return line._replace(rest=rest, kind="doubtful")
    if rest[:1] in ("(", ")") and not rest.endswith(".)") and not _LABEL.match(rest, 1):
        return line._replace(rest=rest, kind="garbled")
    markup = not rest or rest[0] in "[<(" or not any(map(str.isalpha, rest))
    return line._replace(rest=text, kind="prose" if sentence or markup else "words")


def _opens_with_action(text: str, domain: Domain, prefix: str = "") -> bool:
    word = _FIRST_WORD.match(text)
    return word is not None and word[1] in domain.actions and text.startswith(prefix)


def _step(words: str) -> Step:
    action, *args = words.replace(",", " ").split()
    return Step(action, tuple(args))
