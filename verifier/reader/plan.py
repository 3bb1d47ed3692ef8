"""Reading a plan. Text that might be a step is never dropped: it is kept as garbled, or refused."""

import re
from collections.abc import Container, Sequence
from itertools import compress, count

from ..finding import Finding, InputError, Position, counted, suggest
from ..pddl.domain import Domain
from ..pddl.plan import Plan
from ..pddl.problem import Step
from ..text import normalised
from .plan_lines import Line, read_line

_PLAIN = re.compile(r"\s*+(?:\(\s*+([\w-][\w \t-]*+)\)\s*+)?(?:;.*)?")
_WRAPPED = re.compile(r"\([\w \t-]*+\n[\w\s-]*+\)")
_JSON = re.compile(r'\s*+(?:\{\s*+"|\[\s*+[\[\]{"])')
_ONLY_STEPS = "give the plan by itself, one (action object ...) a line"


def read_plan(text: str, domain: Domain, objects: Container[str], source: str = "<plan>") -> Plan:
    """Raises `InputError` (`no-plan`, `cut-off`, `ambiguous`) if the text does not hold exactly one plan.

    The domain and the objects only serve to tell steps from prose: whether a step fits is not checked here.
    """
    text = normalised(text).lower()
    return _read_plain(text, source) or _Reply(text, domain, objects, source).plan()


def _read_plain(text: str, source: str) -> Plan | None:
    """The usual file: a step a line, and comments. Long plans repeat their lines, so each is read once."""
    lines = text.split("\n")
    meaning: dict[str, Step | None] = dict.fromkeys(lines)
    for line in meaning:
        match = _PLAIN.fullmatch(line)
        if match is None:
            return None
        if match[1]:
            action, *args = match[1].split()
            meaning[line] = Step(action, tuple(args))
    steps = list(map(meaning.__getitem__, lines))
    return Plan(list(filter(None, steps)), source, list(compress(count(1), steps)))


class _Reply:
    """Anything else: numbered lists, time stamps, code fences, prose around the steps."""

    def __init__(self, text: str, domain: Domain, objects: Container[str], source: str) -> None:
        self._domain, self._objects, self._source = domain, objects, source
        thought, mark, text = text.rpartition("</think>")
        if "<think>" in text:
            raise self._error("cut-off", "the text ends before its '</think>'")
        self._skipped = [1] if mark else []
        text = "\n" * thought.count("\n") + re.sub(r";[^\n]*", "", text)
        text = _WRAPPED.sub(lambda match: match[0].replace("\n", " ") + "\n" * match[0].count("\n"), text)

        self._outside: list[Line] = []
        self._fenced: list[list[Line]] = []
        block, last = self._outside, None
        for number, raw in enumerate(map(str.strip, text.split("\n")), 1):
            if raw.startswith(("```", "~~~")) and re.fullmatch(r"[`~]++\s*+[\w-]*+", raw):
                block, last = [] if block is self._outside else self._outside, None
                if block is not self._outside:
                    self._fenced.append(block)
            elif raw:
                last = read_line(number, raw, domain, objects)
                if last.steps or last.kind:
                    block.append(last)
                else:
                    self._skipped.append(number)
        if last and last.kind == "garbled" and last.rest.count("(") > last.rest.count(")"):
            raise self._error("cut-off", f"the text ends inside a step: {last.rest}", last)
        if last and last.listed and not last.steps and not last.rest:
            raise self._error("cut-off", "the text ends with the number of a step", last)

    def plan(self) -> Plan:
        block = self._answer()
        lines = self._extent(block)
        taken = {line.number for line in lines}
        others = [
            line for part in (self._outside, *self._fenced) for line in part if line.number not in taken
        ]
        skipped = sorted(self._skipped + [line.number for line in others])
        if not lines and skipped:
            raise self._error(
                "no-plan", "there is no step in this text", fix="write a step as (action object ...)"
            )

        steps: list[Step] = []
        origins: list[Line] = []
        garbled = {}
        for line in lines:
            steps += line.steps
            if line.kind:
                garbled[len(steps)] = line.rest
                steps.append(Step(""))
            origins += [line] * (len(steps) - len(origins))
        notes = []
        if skipped:
            message = f"skipped text that is no part of the plan, on {counted(len(skipped), 'line')}"
            notes.append(self._note("skipped-text", message, skipped[0]))
        from fractions import Fraction

        stamps = [Fraction(line.time) if line.time else None for line in origins]
        durations = [Fraction(line.duration) if line.duration else None for line in origins]
        times = [time for time in stamps if time is not None]
        order = None
        if len(times) == len(steps) and times != sorted(times):
            order = sorted(range(len(steps)), key=times.__getitem__)
            notes.append(
                self._note("time-order", "the steps run in the order of their times", lines[0].number)
            )
        numbers = [line.number for line in origins]
        timing = (stamps if times else (), durations if any(line.duration for line in origins) else ())
        return Plan(steps, self._source, numbers, garbled, order, tuple(notes), *timing)

    def _answer(self) -> list[Line]:
        """The block that holds the plan. Several may, if they hold the same one."""
        blocks = [*self._fenced, self._outside]
        for block in blocks:
            if block and _JSON.match("".join(line.rest or "()" for line in block[:2])):
                raise self._error("unsupported", "plans in JSON are not supported", block[0], _ONLY_STEPS)
        answers = [b for b in blocks if any(self._is_likely(line, b is not self._outside) for line in b)]
        if not answers:
            answers = [block for block in blocks if any(map(_is_step, block))][:1]
        contents = [[(line.steps, line.rest) for line in block if _is_step(line)] for block in answers]
        for block, content in zip(answers, contents, strict=True):
            if content != contents[0]:
                first, second = sorted(next(filter(_is_step, part)).number for part in (answers[0], block))
                message = f"there are different plans here, from line {first} and from line {second}"
                raise self._error("ambiguous", message, fix=_ONLY_STEPS)
        return answers[0] if answers else []

    def _is_likely(self, line: Line, fenced: bool) -> bool:
        """Whether the line is a step, and not a fact or a phrase that looks like one."""
        if not line.steps:
            return line.kind == "garbled" and line.rest.lstrip("( ").partition(" ")[0] in self._domain.actions
        action, args = line.steps[0]
        on_objects = all(arg in self._objects for arg in args)
        if action in self._domain.actions:
            return on_objects or not line.bare
        return not line.bare and action not in self._domain.predicates and (fenced or on_objects)

    def _extent(self, block: list[Line]) -> Sequence[Line]:
        """The lines from the first step to the last, with the neighbours that might be steps too."""
        found = [index for index, line in enumerate(block) if _is_step(line)]
        if not found:
            return []
        start, end = found[0], found[-1]
        fenced = block is not self._outside
        while start > 0 and self._continues(block[start - 1], block[start], fenced):
            start -= 1
        while end + 1 < len(block) and self._continues(block[end + 1], block[end], fenced):
            end += 1
        for index, line in enumerate(block):
            if start < index < end and line.kind == "prose" and not line.listed:
                message = f"this text lies between steps, and may be one, or start another plan: {line.rest}"
                raise self._error("ambiguous", message, line, _ONLY_STEPS)
            if not start <= index <= end and line.kind == "doubtful":
                message = f"this text is apart from the plan, but may be a step: {line.rest}"
                raise self._error("ambiguous", message, line, _ONLY_STEPS)
        return block[start : end + 1]

    def _continues(self, line: Line, neighbour: Line, fenced: bool) -> bool:
        if line.listed and neighbour.listed:
            return True
        if line.kind != "words":
            return line.kind == "doubtful" and abs(line.number - neighbour.number) == 1
        first, *others = line.rest.split()
        if first in ("plan", "begin", "end", "done") and not any(word in self._objects for word in others):
            return False
        touching = abs(line.number - neighbour.number) == 1 and (
            neighbour.bare or line.number > neighbour.number
        )
        return (
            fenced or (touching and ":" not in line.rest) or suggest(first, self._domain.actions) is not None
        )

    def _error(self, kind: str, message: str, line: Line | None = None, fix: str | None = None) -> InputError:
        return InputError.of(kind, message, self._source, line.number if line else None, fix=fix)

    def _note(self, kind: str, message: str, number: int) -> Finding:
        return Finding(kind, message, position=Position(self._source, number), severity="note")


def _is_step(line: Line) -> bool:
    return bool(line.steps) or line.kind == "garbled"
