"""A plan in anything but the usual form.

It may be a list, JSON, Markdown, a planner's log or a model's whole reply.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from planproof.verifier.finding import Finding, InputError, Position, counted
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.lines import (
    Line,
    read_all_stamped,
    steps_in,
    without_waits,
)
from planproof.verifier.plans.printed import steps_of_repr
from planproof.verifier.plans.thinking import (
    find_thinking,
    is_thinking_tag,
    without_thinking,
)
from planproof.verifier.plans.vocabulary import PlanVocabulary

if TYPE_CHECKING:
    from fractions import Fraction

_NEW_RUN = r"number of literals|parsing domain file|domain parsed|running translator"
_END_OF_TURN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>|<eos>")


def read_reply(
    text: str, words: PlanVocabulary, source: str, tag: str | None, last: bool
) -> Plan:
    """`text` is in lower case.

    What is cut from it leaves its line ends, so that positions stay right.
    """
    end = None
    if tag is None:
        if text.count(" found") < 2 and (stamped := read_all_stamped(text)):
            return _plan(stamped, source, [])
        text, end = without_waits(text)
    try:
        plan = _read_prose(text, words, source, tag, last)
    except InputError:
        _check_planner_ran(text, words, source)
        raise
    if plan.garbled or not any(step.action in words.actions for step in plan.steps):
        _check_planner_ran(text, words, source)
    elif plan.lines and re.search(_NEW_RUN, tail := _after_line(text, max(plan.lines))):
        _check_planner_ran(tail, words, source)
    if end:
        return replace(plan, end=_numbers([end])[0], in_order=not plan.durations)
    return plan


def _after_line(text: str, number: int) -> str:
    return "\n" * number + "\n".join(text.split("\n")[number:])


def _check_planner_ran(text: str, words: PlanVocabulary, source: str) -> None:
    """A planner's last words name the cause better than anything about their form."""
    from planproof.verifier.plans.failed_runs import check_not_a_failed_run
    from planproof.verifier.plans.grammar import read_line
    from planproof.verifier.plans.logs import without_chatter

    for row in without_chatter(text).split("\n"):
        for step in read_line(0, row.strip(), words).steps:
            if step.action in words.actions and words.are_objects(step.args):
                return
    check_not_a_failed_run(text, source)


def _read_prose(
    text: str, words: PlanVocabulary, source: str, tag: str | None, last: bool
) -> Plan:
    # Imported here, so that a planner's timed plan does not wait for them.
    from planproof.verifier.plans.choice import answer, candidates
    from planproof.verifier.plans.grammar import mentioned
    from planproof.verifier.plans.logs import plan_in_log, without_chatter
    from planproof.verifier.plans.ros import steps_of_messages
    from planproof.verifier.plans.sections import read_blocks
    from planproof.verifier.plans.strays import check_nothing_unread

    if tag is None:
        for printed in (steps_of_messages(text, words, source), steps_of_repr(text)):
            if printed is not None:
                text = printed
    whole = _END_OF_TURN.sub("", text)
    notes = []
    if tag is None or not is_thinking_tag(tag):
        text = _without_thoughts(text, source)
    text = without_chatter(_END_OF_TURN.sub("", text))
    if tag is not None:
        text = _inside(tag, text, source)
    said = text
    if tag is None and (log := plan_in_log(text, words, source)):
        text, plans = log
        if plans > 1:
            message = f"the planner printed {plans} plans: this is the last"
            notes.append(_note("last-plan", message, source))
        if not text:
            whole = ""
    words.reads_connected = not any(
        step.action in words.actions for step in mentioned(text, words)
    )
    blocks = read_blocks(text, words)
    chosen = answer(blocks, words, source, last)
    if (
        last
        and chosen
        and (final := candidates(blocks, words)[-1]).number > chosen.number
    ):
        message = "these steps were taken for a recap of the plan above"
        notes.append(_note("recap", message, source, final.number))
    if chosen is None and (blocks or (tag is None and whole.strip() != text.strip())):
        fix = "write a step as (action object ...)"
        raise InputError.of("no-plan", "there is no step in this text", source, fix=fix)
    lines = chosen.lines if chosen else []
    if chosen and lines and not chosen.whole:
        check_nothing_unread(said, lines, words, source)
    skipped = _lines_cut(whole, text)
    for block in blocks:
        skipped.update(line.number for line in block.lines)
    skipped -= {line.number for line in lines}
    if skipped:
        amount = counted(len(skipped), "line")
        message = f"skipped text that is no part of the plan, on {amount}"
        notes.append(_note("skipped-text", message, source, min(skipped)))
    return _plan(lines, source, notes)


def _lines_cut(whole: str, kept: str) -> set[int]:
    if whole == kept:
        return set()
    numbers = set()
    rows = zip(whole.split("\n"), kept.split("\n"), strict=False)
    for number, (was, now) in enumerate(rows, 1):
        if was.strip() and not now.strip():
            numbers.add(number)
    return numbers


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _without_thoughts(text: str, source: str) -> str:
    thinking = find_thinking(text)
    if thinking.unclosed:
        message = f"the text ends before its '{thinking.unclosed}'"
        raise InputError.of("cut-off", message, source)
    return without_thinking(text, thinking)


def _inside(tag: str, text: str, source: str) -> str:
    """The last such element: a reply may first repeat the prompt, or give a draft."""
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
    end = closing.start()
    # The last tag keeps a garbled last step from passing for the end of the text.
    return f"{_blank(text[:start])}{text[start:end]}</plan>{_blank(text[end:])}"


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
        message = "the steps run in the order of their times"
        notes.append(_note("time-order", message, source, lines[0].number))
    durations = list(
        _numbers([line.duration or (line.time and line.end) for line in origins])
    )
    rounding = []
    for index, line in enumerate(origins if durations else ()):
        rounding.append(_rounding(line.duration or line.end or ""))
        if line.time and line.end and not line.duration:
            durations[index] = (durations[index] or 0) - (times[index] or 0)
            rounding[index] += _rounding(line.time or "")
    return Plan(
        steps,
        source,
        [line.number for line in origins],
        garbled,
        order,
        tuple(notes),
        times,
        durations or (),
        rounding or (),
    )


@lru_cache(maxsize=1024)
def _rounding(number: str) -> Fraction:
    """Half a unit of its last digit.

    Planners print two decimals or more. With fewer, zeros have been dropped from three.
    """
    from decimal import Decimal
    from fractions import Fraction

    decimals = -int(Decimal(number or 0).as_tuple().exponent)
    if decimals < 2:
        decimals = 3
    return Fraction(1, 2 * 10**decimals)


def _check_certain(lines: Sequence[Line], source: str) -> None:
    """Raises `InputError` if anything leaves the steps or their order in doubt."""
    steps: set[Step] = set()
    if any(line.quotes for line in lines):
        steps.update(steps_in(lines))
    is_timed = all(line.time for line in lines)
    latest = None
    for line in lines:
        if doubt := line.doubt or _first_unplanned(line.quotes, steps):
            message = (
                "this could change what is done, and is no step of the plan: "
                f"{doubt[:200]}"
            )
            fix = "give each step by itself, as often as it is done"
            raise InputError.of("ambiguous", message, source, line.number, fix=fix)
        if is_timed:
            continue
        number = _step_number(line)
        if number is None:
            continue
        if latest is not None and number < latest:
            message = (
                f"step {number:g} stands after step {latest:g}, "
                "so their order is not clear"
            )
            fix = "write the steps in the order of their numbers"
            raise InputError.of("ambiguous", message, source, line.number, fix=fix)
        latest = number


def _first_unplanned(quotes: Sequence[Step], steps: set[Step]) -> str | None:
    for step in quotes:
        if step not in steps:
            return str(step)
    return None


def _step_number(line: Line) -> float | None:
    if line.ordinal is not None:
        return line.ordinal
    if line.place is not None:
        return line.place
    if line.time:
        return float(line.time)
    return None


def _numbers(texts: Sequence[str | None]) -> Sequence[int | Fraction | None]:
    if not any(texts):
        return ()
    from fractions import Fraction

    values: dict[str, int | Fraction] = {}
    for text in filter(None, set(texts)):
        whole, _, decimals = text.partition(".")
        if whole.isdecimal() and not decimals.strip("0"):
            values[text] = int(whole)
        else:
            values[text] = Fraction(text)
    return [values[text] if text else None for text in texts]


def _note(kind: str, message: str, source: str, number: int | None = None) -> Finding:
    return Finding(kind, message, position=Position(source, number), severity="note")
