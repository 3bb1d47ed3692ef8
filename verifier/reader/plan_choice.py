"""Which lines of a reply are plans, and which of those is the answer."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..finding import InputError, suggest
from .plan_blocks import Block
from .plan_lines import Line, mentioned
from .plan_vocabulary import Vocabulary

_ANEW = re.compile(
    r"^or\b|\b(?:plans?|answer|solution|option|alternative(?:ly)?|attempt|try|approach|version|instead|wait"
    r"|actually|correct(?:ed|ion)?|revised|again|summary|another|otherwise)\b"
)
_GOES_ON = re.compile(r"(?:and|then|now|next|after(?:wards)?|finally|lastly|also|second(?:ly)?|first)\b")
_ANNOUNCES = re.compile(r"\b(?:plan|answer|solution|steps|actions|sequence)\b")
_FRAME = ("plan", "begin", "end", "done", "action", "actions", "step", "steps", "pddl", "solution", "answer")
_FIX = "give the plan by itself, or pick one with --extract last or --extract tag:NAME"


def answer(blocks: Sequence[Block], words: Vocabulary, source: str, last: bool) -> list[Line] | None:
    """The lines of the one plan, or None if there is none. Several blocks may hold the same one."""
    found = candidates(blocks, words)
    if blocks and (fault := blocks[-1].fault):
        ending = blocks[-1].lines[-1].number if blocks[-1].lines else blocks[-1].number
        raise InputError.of(*fault, source, ending)
    if not found:
        return None
    chosen = found[-1] if last else next((block for block in found if block.marked), found[0])
    for block in [chosen] if last else found:
        if block.fault:
            raise InputError.of(*block.fault, source, block.number)
        if _content(block) != _content(chosen) and not _explains(block, chosen, words):
            first, second = sorted((chosen.number, block.number))
            message = f"there are different plans here, from line {first} and from line {second}"
            raise InputError.of("ambiguous", message, source, fix=_FIX)
    _refuse_strays(blocks, found, chosen, words, source, last)
    return chosen.lines


def candidates(blocks: Sequence[Block], words: Vocabulary) -> list[Block]:
    runs = [run for block in blocks for run in ([block] if block.whole else _runs(block, words))]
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


def _explains(block: Block, plan: Block, words: Vocabulary) -> bool:
    """Whether loose text only goes through a marked plan in sentences that quote its steps."""
    steps = {step for line in plan.lines for step in line.steps}
    quoted = [
        mentioned(line.rest, words) for line in block.lines if not line.steps and line.kind == "garbled"
    ]
    in_sentences = bool(quoted) and all(found and steps.issuperset(found) for found in quoted)
    known = all(steps.issuperset(line.steps) for line in block.lines)
    return plan.marked and not block.marked and in_sentences and known


def _is_likely(line: Line, marked: bool, words: Vocabulary) -> bool:
    """Whether the line is a step, and not a fact or a phrase that looks like one."""
    if not line.steps:
        first = re.split(r"[\s(]", line.rest.lstrip("( "), maxsplit=1)[0]
        return line.kind == "garbled" and first in words.actions
    action, args = line.steps[0]
    if action in words.actions:
        return words.are_objects(args) or not line.bare
    return not line.bare and action not in words.predicates and (marked or words.are_objects(args))


def _runs(block: Block, words: Vocabulary) -> list[Block]:
    """The stretches of steps in a block. Prose ends one, and so does a list that starts again."""
    lines = _without_commentary(block.lines)
    steps = [at for at, line in enumerate(lines) if line.is_step]
    spans = [[at, at] for at in steps[:1]]
    for before, at in pairwise(steps):
        if _parts(lines[before], lines[before + 1 : at], lines[at]):
            spans.append([at, at])
        spans[-1][1] = at
    runs = []
    floor = 0
    for (start, end), (ceiling, _) in zip(spans, [*spans[1:], (len(lines), 0)], strict=False):
        while start > floor and _adjoins(lines[start - 1], lines[start], block.marked, words):
            start -= 1
        while end + 1 < ceiling and _adjoins(lines[end + 1], lines[end], block.marked, words):
            end += 1
        floor = end + 1
        kept = [line for line in lines[start:floor] if line.kind != "aside" and not _is_caption(line)]
        runs.append(Block(lines[start].number, kept, block.marked))
    return runs


def _parts(before: Line, between: Sequence[Line], after: Line) -> bool:
    counted = before.place is not None and after.place is not None and after.time is None
    if counted and (after.place or 0) <= 1 < (before.place or 0):
        return True
    return any(
        (line.kind == "prose" and not line.listed and not _is_caption(line))
        or (line.kind != "doubtful" and not line.listed and _ANEW.search(line.rest))
        or (line.kind == "doubtful" and not line.listed and line.rest.endswith((".", ":", "?", "!")))
        for line in between
    )


def _is_caption(line: Line) -> bool:
    """`Now the pen:` only announces the steps below it."""
    return line.kind == "prose" and line.rest.endswith(":") and _goes_on(line)


def _goes_on(line: Line) -> bool:
    return bool(_GOES_ON.match(line.rest)) and not _ANEW.search(line.rest)


def _without_commentary(lines: Sequence[Line]) -> list[Line]:
    """Where items are numbered without a gap and each has its step, their other text is about that step."""
    heads = [at for at, line in enumerate(lines) if line.place is not None]
    items = [lines[start:end] for start, end in pairwise([*heads, len(lines)])]
    kept = list(lines[: heads[0]] if heads else lines)
    for at, (head, *body) in enumerate(items):
        others = [
            (item, step) for step in (-1, 1) for item in items[max(at + step, 0) : at + step + 1]
            if item[0].place == (head.place or 0) + step and any(line.is_step for line in item)
        ]  # fmt: skip
        followed = any(step == 1 for _, step in others)
        captioned = any(not item[0].is_step for item, _ in others)
        steps = [line for line in body if line.is_step]
        if head.is_step and followed:
            kept += [head, *steps]
        elif not head.is_step and steps and captioned and not _ANEW.search(head.rest):
            first = next(at for at, line in enumerate(body) if line.is_step)
            kept += steps if followed else body[first:]
        elif not head.is_step and not steps and captioned:
            kept += [head._replace(kind="garbled"), *body]
        elif head.is_step and others:
            # Below the last item, only its own bullets are commentary.
            kept += [head, *(line for line in body if line.is_step or not line.listed)]
        else:
            kept += [head, *body]
    return kept


def _adjoins(line: Line, neighbour: Line, marked: bool, words: Vocabulary) -> bool:
    """Whether a line just outside the steps might be one more."""
    touching = abs(line.number - neighbour.number) == 1
    if line.kind == "aside" or (line.rest.endswith(":") and not line.listed):
        return False
    if line.listed and neighbour.listed:
        return (line.place is None) == (neighbour.place is None) or line.number > neighbour.number
    if line.kind == "prose":
        return touching and neighbour.phrased and not _ANNOUNCES.search(line.rest)
    if line.kind == "doubtful":
        return touching and not (line.rest.endswith(".") and mentioned(line.rest, words))
    first, *others = line.rest.replace(",", " ").split() or [""]
    if first in _FRAME and not any(word in words.objects for word in others):
        return False
    touching = touching and (neighbour.bare or line.number > neighbour.number)
    if ":" in line.rest or _ANNOUNCES.search(line.rest):
        return False
    return marked or touching or suggest(first, words.actions) is not None


def _refuse_strays(
    blocks: Sequence[Block], found: Sequence[Block], plan: Block, words: Vocabulary, source: str, last: bool
) -> None:
    """Text outside the plan that may yet be a step of it makes the reply ambiguous."""
    steps = {step for line in plan.lines for step in line.steps}
    taken = {line.number for block in found for line in block.lines}
    ending = plan.lines[-1].number if plan.lines else plan.number
    loose = [
        line
        for block in blocks
        if not block.whole
        and (not block.marked or block.lines[0].number <= plan.number <= block.lines[-1].number)
        for line in _without_commentary(block.lines)
    ]
    above = [line for line in loose if line.number < plan.number]
    before = [block for block in found if block.number < plan.number and not block.marked]
    if before and not plan.marked and plan.lines:
        gap = [line for line in above if line.number > before[-1].lines[-1].number]
        anew = any(_ANEW.search(line.rest) for line in gap) or plan.lines[0].place in (0, 1)
        if gap and not anew and (not last or any(map(_goes_on, gap))):
            _refuse("lies between steps, and may be one, or start another plan", gap[0], source)
    loosely = [block for block in found if not block.marked]
    for first, second in pairwise(loosely if not last and not plan.marked else ()):
        gap = [line for line in loose if first.lines[-1].number < line.number < second.number]
        if gap and not any(_ANNOUNCES.search(line.rest) or "expla" in line.rest for line in gap):
            _refuse("lies between steps, and may be one, or start another plan", gap[0], source)
    # What comes before `The plan:` is reasoning.
    announced = last or any(not line.is_step and _ANNOUNCES.search(line.rest) for line in above[-2:])
    for line in loose:
        if line.number in taken or (line.number < plan.number and (announced or plan.marked)):
            continue
        quoted = mentioned(line.rest, words)
        if plan.marked:
            stray = line.number > ending and _goes_on(line) and not steps.issuperset(quoted)
        elif line.steps:
            stray = not line.bare and line.steps[0].action not in words.predicates
        else:
            stray = line.kind == "doubtful" and not (
                quoted and steps.issuperset(quoted) and not _goes_on(line)
            )
        if stray:
            _refuse("is apart from the plan, but may be a step", line, source)


def _refuse(reason: str, line: Line, source: str) -> None:
    text = line.rest or " ".join(map(str, line.steps))
    raise InputError.of("ambiguous", f"this text {reason}: {text}", source, line.number, fix=_FIX)
