"""A plan in anything but the usual form: a list, JSON, Markdown, a planner's log, a model's whole reply."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from planproof.verifier.finding import Finding, InputError, Position, counted
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.lines import Line, read_all_stamped
from planproof.verifier.plans.vocabulary import PlanVocabulary

if TYPE_CHECKING:
    from fractions import Fraction

_THOUGHT = re.compile(
    r"[<\[](/?)(think|thinking|thoughts?|reasoning|scratchpad|analysis|reflection)[>\]]"
)
_END_OF_TURN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>|<eos>")


def read_reply(
    text: str, words: PlanVocabulary, source: str, tag: str | None, last: bool
) -> Plan:
    """`text` is in lower case. What is cut from it leaves its line ends, so that positions stay right."""
    if tag is None and (stamped := read_all_stamped(text)):
        return _plan(stamped, source, [])
    # Imported here, so that a planner's timed plan does not wait for them.
    from planproof.verifier.plans.blocks import read_blocks
    from planproof.verifier.plans.choice import answer
    from planproof.verifier.plans.logs import plan_in_log
    from planproof.verifier.plans.strays import check_nothing_unread

    whole = text = _END_OF_TURN.sub("", text)
    notes = []
    if not _THOUGHT.fullmatch(f"<{tag}>"):
        text = _without_thoughts(text, source)
    if tag is not None:
        text = _inside(tag, text, source)
    said = text
    if tag is None and (log := plan_in_log(text, words, source)):
        text, plans = log
        if plans > 1:
            notes.append(
                _note(
                    "last-plan",
                    f"the planner printed {plans} plans: this is the last",
                    source,
                )
            )
        whole = whole if text else ""
    blocks = read_blocks(text, words)
    chosen = answer(blocks, words, source, last)
    if chosen is None and (blocks or (tag is None and whole.strip() != text.strip())):
        fix = "write a step as (action object ...)"
        raise InputError.of("no-plan", "there is no step in this text", source, fix=fix)
    lines = chosen.lines if chosen else []
    if chosen and lines and not chosen.whole:
        check_nothing_unread(said, lines, words, source)
    taken = {line.number for line in lines}
    skipped = {line.number for block in blocks for line in block.lines}
    if whole != text:
        rows = enumerate(zip(whole.split("\n"), text.split("\n"), strict=False), 1)
        skipped.update(
            number for number, (was, now) in rows if was.strip() and not now.strip()
        )
    if skipped := skipped - taken:
        message = f"skipped text that is no part of the plan, on {counted(len(skipped), 'line')}"
        notes.append(_note("skipped-text", message, source, min(skipped)))
    return _plan(lines, source, notes)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _without_thoughts(text: str, source: str) -> str:
    """A chat template may hold the opening tag, so a closing one alone ends a thought too."""
    kept: list[str] = []
    start, thought, opened = 0, 0, None
    for mark in _THOUGHT.finditer(text):
        if not mark[1] and opened is None:
            kept.append(text[start : mark.start()])
            start, opened = mark.start(), mark[2]
        elif mark[1] and opened in (None, mark[2]):
            kept.append(_blank(text[start : mark.end()]))
            thought = thought if opened else len(kept)
            start, opened = mark.end(), None
    if opened and text[start] == "<":
        raise InputError.of(
            "cut-off", f"the text ends before its '</{opened}>'", source
        )
    return _blank("".join(kept[:thought])) + "".join(kept[thought:]) + text[start:]


def _inside(tag: str, text: str, source: str) -> str:
    """The last such element, since a reply may first repeat its instructions or give a draft."""
    name = re.escape(tag)
    openings = list(re.finditer(rf"<{name}(?:\s[^<>]*+)?>(?!`? tags?\b)", text))
    if not openings:
        fix = f"put the plan between <{tag}> and </{tag}>"
        raise InputError.of(
            "no-plan", f"there is no <{tag}> in this text", source, fix=fix
        )
    start = openings[-1].end()
    closing = re.compile(rf"</{name}\s*+>").search(text, start)
    if closing is None:
        raise InputError.of("cut-off", f"the text ends before its '</{tag}>'", source)
    # The last tag keeps a garbled last step from passing for the end of the text.
    return f"{_blank(text[:start])}{text[start : closing.start()]}</plan>{_blank(text[closing.start() :])}"


def _plan(lines: Sequence[Line], source: str, notes: list[Finding]) -> Plan:
    _check_certain(lines, source)
    steps: list[Step] = []
    origins: list[Line] = []
    garbled = {}
    for line in lines:
        steps += line.steps
        if line.kind:
            garbled[len(steps)] = line.rest
            steps.append(Step(""))
        origins += [line] * (len(steps) - len(origins))
    times = _numbers([line.time for line in origins])
    known = [time for time in times if time is not None]
    order = None
    if len(known) == len(steps) and known != sorted(known):
        order = sorted(range(len(steps)), key=known.__getitem__)
        notes.append(
            _note(
                "time-order",
                "the steps run in the order of their times",
                source,
                lines[0].number,
            )
        )
    durations = _numbers([line.duration for line in origins])
    return Plan(
        steps,
        source,
        [line.number for line in origins],
        garbled,
        order,
        tuple(notes),
        times,
        durations,
    )


def _check_certain(lines: Sequence[Line], source: str) -> None:
    """Raises `InputError` if anything beside the steps could change which are done, or their order."""
    steps = (
        {step for line in lines for step in line.steps}
        if any(line.quotes for line in lines)
        else set()
    )
    is_timed = all(line.time for line in lines)
    latest = None
    for line in lines:
        if doubt := line.doubt or next(
            (str(step) for step in line.quotes if step not in steps), None
        ):
            message = f"this could change what is done, and is no step of the plan: {doubt[:200]}"
            fix = "give each step by itself, as often as it is done"
            raise InputError.of("ambiguous", message, source, line.number, fix=fix)
        number = line.place if line.ordinal is None else line.ordinal
        if is_timed or (number is None and not line.time):
            continue
        number = float(line.time or 0) if number is None else number
        if latest is not None and number < latest:
            message = f"step {number:g} stands after step {latest:g}, so their order is not clear"
            fix = "write the steps in the order of their numbers"
            raise InputError.of("ambiguous", message, source, line.number, fix=fix)
        latest = number


def _numbers(texts: Sequence[str | None]) -> Sequence[int | Fraction | None]:
    if not any(texts):
        return ()
    from fractions import Fraction

    values: dict[str, int | Fraction] = {}
    for text in filter(None, set(texts)):
        whole, _, decimals = text.partition(".")
        values[text] = (
            int(whole)
            if whole.isdecimal() and not decimals.strip("0")
            else Fraction(text)
        )
    return [values[text] if text else None for text in texts]


def _note(kind: str, message: str, source: str, number: int | None = None) -> Finding:
    return Finding(kind, message, position=Position(source, number), severity="note")
