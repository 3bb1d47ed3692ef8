"""Which lines of a reply are plans, and which of those is the answer."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from planproof.verifier.finding import InputError, suggest
from planproof.verifier.plans.blocks import Block
from planproof.verifier.plans.commands import commanded
from planproof.verifier.plans.commentary import ANEW, without_commentary
from planproof.verifier.plans.grammar import ENGLISH, mentioned
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.strays import first_stray
from planproof.verifier.plans.vocabulary import PlanVocabulary

_GOES_ON = re.compile(
    r"(?:and|then|now|next|after(?:wards)?|finally|lastly|also|second(?:ly)?|first)\b"
)
_ONE_MORE = re.compile(
    r"(?:and )?(?:then|next|finally|lastly|after that),? (?!the|both|all|we|it|every|you)"
)
_ANNOUNCES = re.compile(r"\b(?:plan|answer|solution|steps|actions|sequence)\b")
_FRAME = (
    "plan",
    "begin",
    "end",
    "done",
    "action",
    "actions",
    "step",
    "steps",
    "pddl",
    "solution",
    "answer",
)
_SIGNS_OFF = re.compile(
    r"(?:(?:all|the) )?(?:goals?|task|problem|plan|mission)(?: state)? "
    r"(?:reached|achieved|satisfied|met|solved|completed?|accomplished|finished|done)|all done|finished"
)
_APART = "is apart from the plan, but may be a step"
_FIX = "give the plan by itself, or pick one with --extract last or --extract tag:NAME"


def answer(
    blocks: Sequence[Block], words: PlanVocabulary, source: str, last: bool
) -> Block | None:
    """The one plan, or None if there is none. Several blocks may hold the same one."""
    found = candidates(blocks, words)
    if blocks and (fault := blocks[-1].fault):
        ending = blocks[-1].lines[-1].number if blocks[-1].lines else blocks[-1].number
        raise InputError.of(*fault, source, ending)
    if not found:
        return None
    chosen = (
        found[-1]
        if last
        else next((block for block in found if block.marked), found[0])
    )
    content = _content(chosen)
    for block in [chosen] if last else found:
        if block.fault:
            raise InputError.of(*block.fault, source, block.number)
        if _content(block) != content and not _explains(block, chosen, words):
            first, second = sorted((chosen.number, block.number))
            message = f"there are different plans here, from line {first} and from line {second}"
            raise InputError.of("ambiguous", message, source, fix=_FIX)
    _refuse_strays(blocks, found, chosen, words, source, last)
    return chosen


def candidates(blocks: Sequence[Block], words: PlanVocabulary) -> list[Block]:
    runs = [
        run
        for block in blocks
        for run in ([block] if block.whole else _runs(block, words))
    ]
    likely = [
        run
        for run in runs
        if (run.whole and run.marked and (run.lines or run.fault))
        or any(_is_likely(line, run.marked, words) for line in run.lines)
    ]
    # With nothing better, steps of unknown actions are a plan, and so is an empty list.
    return likely or [run for run in runs if run.marked or not run.whole][:1]


def _content(block: Block) -> list[object]:
    steps: list[object] = []
    for line in block.lines:
        steps += [*line.steps, line.rest] if line.kind else line.steps
    return steps


def _explains(block: Block, plan: Block, words: PlanVocabulary) -> bool:
    """Whether loose text only goes through a marked plan in sentences that quote its steps."""
    if (
        not plan.marked
        or block.marked
        or any(line.steps and not line.remarked for line in block.lines)
    ):
        return False
    quoted = [
        step
        for line in block.lines
        for step in (*line.steps, *mentioned(line.rest, words))
    ]
    remaining = (step for line in plan.lines for step in line.steps)
    return bool(quoted) and all(step in remaining for step in quoted)


def _is_likely(line: Line, marked: bool, words: PlanVocabulary) -> bool:
    """Whether the line is a step, and not a fact or a phrase that looks like one."""
    if not line.steps:
        first = re.split(r"[\s(]", line.rest.lstrip("( "), maxsplit=1)[0]
        return line.kind == "garbled" and first in words.actions
    action, args = line.steps[0]
    if args and all(arg[:1] == "?" for arg in args):
        return False
    if action in words.actions:
        return words.are_objects(args) or not line.bare
    return (
        not line.bare
        and action not in words.predicates
        and (marked or words.are_objects(args))
    )


def _runs(block: Block, words: PlanVocabulary) -> list[Block]:
    """The stretches of steps in a block. Prose ends one, and so does a list that starts again."""
    lines = without_commentary(block.lines, words)
    steps = [at for at, line in enumerate(lines) if line.is_step]
    spans = [[at, at] for at in steps[:1]]
    for before, at in pairwise(steps):
        if _parts(lines[before], lines[before + 1 : at], lines[at]):
            spans.append([at, at])
        spans[-1][1] = at
    runs = []
    floor = 0
    for (start, end), (ceiling, _) in zip(
        spans, [*spans[1:], (len(lines), 0)], strict=False
    ):
        while start > floor and _adjoins(
            lines[start - 1], lines[start], block.marked, words
        ):
            start -= 1
        while end + 1 < ceiling and _adjoins(
            lines[end + 1], lines[end], block.marked, words
        ):
            end += 1
        floor = end + 1
        kept = [
            line
            for line in lines[start:floor]
            if line.kind != "aside" and not _is_caption(line)
        ]
        runs.append(Block(lines[start].number, kept, block.marked))
    return runs


def _parts(before: Line, between: Sequence[Line], after: Line) -> bool:
    counted = (
        before.place is not None and after.place is not None and after.time is None
    )
    if counted and (after.place or 0) <= 1 < (before.place or 0):
        return True
    return any(
        (line.kind == "prose" and not line.listed and not _is_caption(line))
        or (line.kind != "doubtful" and not line.listed and ANEW.search(line.rest))
        or (
            line.kind == "doubtful"
            and not line.listed
            and line.rest.endswith((".", ":", "?", "!"))
        )
        for line in between
    )


def _is_caption(line: Line) -> bool:
    """`Now the pen:` only announces the steps below it."""
    title = re.fullmatch(
        r"(?:move|for|handle|put|bring) [\w -]{1,40}:", line.rest
    ) and not ANEW.search(line.rest)
    return (
        line.kind == "prose"
        and line.rest.endswith(":")
        and (_goes_on(line) or bool(title))
    )


def _goes_on(line: Line) -> bool:
    return bool(_GOES_ON.match(line.rest)) and not ANEW.search(line.rest)


def _adjoins(line: Line, neighbour: Line, marked: bool, words: PlanVocabulary) -> bool:
    """Whether a line just outside the steps might be one more."""
    touching = abs(line.number - neighbour.number) == 1
    if line.kind == "aside" or (line.rest.endswith(":") and not line.listed):
        return False
    if line.listed and neighbour.listed:
        return (line.place is None) == (
            neighbour.place is None
        ) or line.number > neighbour.number
    if line.kind == "prose":
        return touching and neighbour.phrased and not _ANNOUNCES.search(line.rest)
    if line.kind == "doubtful":
        return touching and not (
            line.rest.endswith(".") and mentioned(line.rest, words)
        )
    if line.number > neighbour.number and _SIGNS_OFF.fullmatch(line.rest):
        return False
    first, *others = line.rest.replace(",", " ").split() or [""]
    if first in _FRAME and not any(word in words.objects for word in others):
        return False
    if ":" in line.rest or _ANNOUNCES.search(line.rest):
        return marked and bool(others) and words.are_objects(others)
    terse = (
        bool(others) and ENGLISH.isdisjoint([first, *others]) and "," not in line.rest
    )
    touching = touching and (neighbour.bare or terse or line.number > neighbour.number)
    return marked or touching or suggest(first, words.actions) is not None


def _refuse_strays(
    blocks: Sequence[Block],
    found: Sequence[Block],
    plan: Block,
    words: PlanVocabulary,
    source: str,
    last: bool,
) -> None:
    """Text outside the plan that may yet be a step of it makes the reply ambiguous."""
    steps = {step for line in plan.lines for step in line.steps}
    taken = {line.number for block in found for line in block.lines}
    ending = plan.lines[-1].number if plan.lines else plan.number
    loose = [
        line
        for block in blocks
        if not block.whole
        and (
            not block.marked
            or block.lines[0].number <= plan.number <= block.lines[-1].number
        )
        for line in without_commentary(block.lines, words)
    ]
    above = [line for line in loose if line.number < plan.number]
    before = [
        block for block in found if block.number < plan.number and not block.marked
    ]
    if before and not plan.marked and plan.lines:
        gap = [line for line in above if line.number > before[-1].lines[-1].number]
        anew = any(ANEW.search(line.rest) for line in gap) or plan.lines[0].place in (
            0,
            1,
        )
        if gap and not anew and (not last or any(map(_goes_on, gap))):
            _refuse(
                "lies between steps, and may be one, or start another plan",
                gap[0],
                source,
            )
    numbers = [line.number for line in loose]
    loosely = [block for block in found if not block.marked]
    for first, second in pairwise(loosely if not last and not plan.marked else ()):
        gap = loose[
            bisect(numbers, first.lines[-1].number) : bisect(numbers, second.number - 1)
        ]
        if gap and not any(
            _ANNOUNCES.search(line.rest) or "expla" in line.rest for line in gap
        ):
            _refuse(
                "lies between steps, and may be one, or start another plan",
                gap[0],
                source,
            )
    # What comes before `The plan:` is reasoning.
    announced = last or any(
        not line.is_step and _ANNOUNCES.search(line.rest) for line in above[-2:]
    )
    for line in loose:
        if line.number in taken or (
            line.number < plan.number and (announced or plan.marked)
        ):
            continue
        quoted = mentioned(line.rest, words)
        if plan.marked:
            stray = (
                line.number > ending and _goes_on(line) and not steps.issuperset(quoted)
            )
        elif line.steps:
            action, args = line.steps[0]
            stray = action not in words.predicates and (
                not line.bare or words.are_objects(args)
            )
        elif line.kind == "prose":
            stray = line.number == ending + 1 and bool(_ONE_MORE.match(line.rest))
        elif (
            line.listed
            and line.number > ending
            and "(" not in line.rest
            and commanded(line.rest, words)
        ):
            # Whether this is an explanation depends on its heading, which `first_stray` knows.
            stray = False
        else:
            stray = line.kind == "doubtful" and not (
                quoted and steps.issuperset(quoted) and not _goes_on(line)
            )
        if stray:
            _refuse(_APART, line, source)
    lines = [
        line
        for block in blocks
        if not block.whole
        for line in without_commentary(block.lines, words)
    ]
    heads = [
        line.number
        for line in above
        if not line.is_step and _ANNOUNCES.search(line.rest)
    ]
    start = plan.number if last else max(heads, default=0)
    lines = [line for line in lines if line.number >= start]
    # JSON may share its line with the text around it.
    taken = {line.number for block in found if not block.whole for line in block.lines}
    if other := first_stray(lines, plan.lines, taken, words):
        _refuse(_APART, other, source)


def _refuse(reason: str, line: Line, source: str) -> None:
    text = line.rest or " ".join(map(str, line.steps))
    raise InputError.of(
        "ambiguous", f"this text {reason}: {text}", source, line.number, fix=_FIX
    )
