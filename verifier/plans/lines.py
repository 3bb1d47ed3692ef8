"""A line of a plan once it is read, and the lines that planners write."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.steps import step_of

NUMBER = r"(?:\d{1,30}+(?:\.\d{0,30}+)?|\.\d{1,30}+)(?:e[-+]?\d{1,2}+)?"
_STAMPED = re.compile(
    rf"(?:({NUMBER})\s*+:|(\d{{1,9}}+)[.)])\s*+\(\s*+([\w-][\w \t-]{{0,500}}+)\)"
    rf"\s*+(?:\[\s*+({NUMBER})\s*+\])?(?:\s++;.*|\s*+)"
)
# PlanSys2's terminal.
_COLUMNS = re.compile(
    rf"({NUMBER}):?[ \t]++\(\s*+([\w-][\w \t-]{{0,500}}+)\)[ \t]++({NUMBER})"
)


class Line(NamedTuple):
    """`steps` are those understood. `rest` follows them, and `kind` says what it is:

    - "garbled" is surely meant as a step;
    - "doubtful" names an action;
    - "words" could be a step of an unknown action;
    - "prose" is a sentence or markup;
    - "aside" is a heading, a comment or a labelled remark.

    `place` is the line's number in a numbered list. `bare` steps have no parentheses,
    and `remarked` ones have a description beside them. A step's `end` is a time, given
    in place of its `duration`. Of a record's other fields,
    `ordinal` is its number, `quotes` are the steps that they name, and `doubt` is one
    that could change what is done.
    """

    number: int
    steps: tuple[Step, ...] = ()
    rest: str = ""
    kind: Literal["garbled", "doubtful", "words", "prose", "aside"] | None = None
    listed: bool = False
    place: int | None = None
    bare: bool = False
    phrased: bool = False
    remarked: bool = False
    time: str | None = None
    duration: str | None = None
    end: str | None = None
    ordinal: float | None = None
    quotes: tuple[Step, ...] = ()
    doubt: str | None = None

    @property
    def is_step(self) -> bool:
        return bool(self.steps) or self.kind == "garbled"


def steps_in(lines: Iterable[Line]) -> list[Step]:
    steps: list[Step] = []
    for line in lines:
        steps += line.steps
    return steps


def read_stamped(number: int, text: str) -> Line | None:
    """`0.5: (a b) [2.0]` or `1. (a b)`. A short cut, as long plans are of these."""
    match = _STAMPED.fullmatch(text)
    if match is None:
        if columns := _COLUMNS.fullmatch(text):
            time, names, duration = columns.groups()
            return Line(
                number, _steps(names), listed=True, time=time, duration=duration
            )
        return None
    time, digits, names, duration = match.groups()
    digits = digits or time
    place = int(digits) if digits.isdecimal() else None
    return Line(
        number, _steps(names), listed=True, place=place, time=time, duration=duration
    )


def read_all_stamped(text: str) -> list[Line]:
    """No lines if there is other text than comments, or the numbering starts again."""
    lines: list[Line] = []
    for number, row in enumerate(map(str.strip, text.split("\n")), 1):
        if row and row[0] != ";":
            line = read_stamped(number, row)
            if line is None or (lines and line.time is None and (line.place or 0) <= 1):
                return []
            lines.append(line)
    return lines


@lru_cache(maxsize=4096)
def _steps(names: str) -> tuple[Step]:
    return (step_of(names),)


def without_waits(text: str) -> tuple[str, str | None]:
    """ENHSP lists the time that passes. Returns too until when it last waits."""
    if "waiting" not in text and "@planend" not in text:
        return text, None
    wait = re.compile(
        rf"^[ \t]*+(?:{NUMBER}: -++waiting-++ \[({NUMBER})\]|({NUMBER}): @planend"
        rf"|\({NUMBER}, ?({NUMBER})\)-++>waiting)",
        re.MULTILINE,
    )
    ends = map("".join, wait.findall(text))
    return wait.sub("", text), max(ends, key=float, default=None)
