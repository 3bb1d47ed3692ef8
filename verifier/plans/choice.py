"""Which lines of a reply are plans, and which of those is the answer."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import pairwise

from planproof.verifier.finding import InputError, suggest
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.commands import commanded
from planproof.verifier.plans.commentary import ANEW, without_commentary
from planproof.verifier.plans.grammar import ENGLISH, mentioned
from planproof.verifier.plans.lines import Line, steps_in
from planproof.verifier.plans.sections import Block
from planproof.verifier.plans.strays import first_stray
from planproof.verifier.plans.vocabulary import PlanVocabulary

_GOES_ON = re.compile(
    r"(?:and|then|now|next|after(?:wards)?|finally|lastly|also|second(?:ly)?|first)\b"
)
_ONE_MORE = re.compile(
    r"(?:and )?(?:then|next|finally|lastly|after that),? "
    r"(?!the|both|all|we|it|every|you)"
)
_ANNOUNCES = re.compile(r"\b(?:plan|answer|solution|steps|actions|sequence)\b")
_REPLACES = re.compile(
    r"\b(?:(?:final|new|right|whole|full|my) (?:plan|answer|solution|version)|answer"
    r"|(?:plan|solution)(?: is)?:|correct(?:ed|ion)|revis|instead|(?:remov|dropp|skipp|omitt)ing"
    r"|without (?:it|that|this|the)|can (?:do|be done)|do it in|try again|gives:)"
)
_RECAPS = re.compile(
    r"\b(?:recap|summar|in short|note|key|important|crucial|critical|main|highlight|because"
    r"|expla|remember|ends? with|steps? that|(?:first|last|final) (?:\w+ )?(?:step|move|action))"
)
_DOUBTS = re.compile(
    r"\b(?:actually|wait|shorte[rn]|simpl|optim|better|remov|unnecessary|needless|redundant"
    r"|not needed|mistake|wrong|oops|sorry|attempt|alternative|enough|suffic|only need)"
)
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
    r"(?:reached|achieved|satisfied|met|solved|completed?|accomplished|finished|done)"
    r"|all done|finished"
)
_APART = "is apart from the plan, but may be a step"
_BETWEEN = "lies between steps, and may be one, or start another plan"
_FIX = "give the plan by itself, or pick one with --extract last or --extract tag:NAME"


def answer(
    blocks: Sequence[Block], words: PlanVocabulary, source: str, last: bool
) -> Block | None:
    """The one plan, or None if there is none. Several blocks may hold the same."""
    found = everything = candidates(blocks, words)
    if blocks and (fault := blocks[-1].fault):
        raise InputError.of(*fault, source, _last_number(blocks[-1]))
    if not found:
        return None
    if last:
        found = _without_recaps(found, blocks)
        chosen = found[-1]
        rivals = [chosen]
    else:
        marked = [block for block in found if block.marked]
        chosen = (marked or found)[0]
        rivals = found
    content = _content(chosen)
    for block in rivals:
        if block.fault:
            raise InputError.of(*block.fault, source, block.number)
        if _content(block) != content and not _explains(block, chosen, words):
            first, second = sorted((chosen.number, block.number))
            message = (
                "there are different plans here, "
                f"from line {first} and from line {second}"
            )
            raise InputError.of("ambiguous", message, source, fix=_FIX)
    _refuse_strays(blocks, everything, chosen, words, source, last)
    return chosen


def candidates(blocks: Sequence[Block], words: PlanVocabulary) -> list[Block]:
    runs = []
    for block in blocks:
        if block.whole:
            runs.append(block)
        else:
            runs += _runs(block, words)
    if likely := [run for run in runs if _is_likely_plan(run, words)]:
        return likely
    # With nothing better, steps of unknown actions are a plan, and so is an empty list.
    for run in runs:
        if run.marked or not run.whole:
            return [run]
    return []


def _without_recaps(found: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """A writer may go over some steps of a plan again, after it. That is no new plan."""
    prose = [line for block in blocks for line in block.lines if not line.is_step]
    numbers = [line.number for line in prose]
    plans = list(found[:1])
    for before, block in pairwise(found):
        start = bisect(numbers, _last_number(before))
        lead = " ".join(
            line.rest for line in prose[start : bisect(numbers, block.number)]
        )
        if not _is_recap(block, plans[-1], lead):
            plans.append(block)
    return plans


def _is_recap(block: Block, plan: Block, lead: str) -> bool:
    """`lead` is the text that introduces the block."""
    part = [each for each in _content(block) if each not in ("...", "\u2026")]
    whole = _content(plan)
    if block.fault or not part or len(part) >= len(whole):
        return False
    if not all(step in whole for step in part) or _REPLACES.search(lead):
        return False
    if _RECAPS.search(lead):
        return True
    if _DOUBTS.search(lead):
        return False
    is_set_apart = block.marked and not plan.marked
    return not is_set_apart and (bool(lead) or block.lines[0].remarked)


def _last_number(block: Block) -> int:
    if block.lines:
        return block.lines[-1].number
    return block.number


def _content(block: Block) -> list[object]:
    content: list[object] = []
    for line in block.lines:
        content += line.steps
        if line.kind:
            content.append(line.rest)
    return content


def _explains(block: Block, plan: Block, words: PlanVocabulary) -> bool:
    """Whether loose text only goes through a marked plan, quoting its steps."""
    if not plan.marked or block.marked:
        return False
    quoted: list[Step] = []
    for line in block.lines:
        if line.steps and not line.remarked:
            return False
        quoted += [*line.steps, *mentioned(line.rest, words)]
    # Each search goes on from the last, so the quotes have to be in the plan's order.
    remaining = iter(steps_in(plan.lines))
    return bool(quoted) and all(step in remaining for step in quoted)


def _is_likely_plan(run: Block, words: PlanVocabulary) -> bool:
    if run.whole and run.marked and (run.lines or run.fault):
        return True
    return any(_is_likely_step(line, run.marked, words) for line in run.lines)


def _is_likely_step(line: Line, marked: bool, words: PlanVocabulary) -> bool:
    """Whether the line is a step, and not a fact or a phrase that looks like one."""
    if not line.steps:
        first = re.split(r"[\s(]", line.rest.lstrip("( "), maxsplit=1)[0]
        return line.kind == "garbled" and first in words.actions
    action, args = line.steps[0]
    if args and all(arg[:1] == "?" for arg in args):
        return False
    if action in words.actions:
        return words.are_objects(args) or not line.bare
    if line.bare or action in words.predicates:
        return False
    return marked or words.are_objects(args)


def _runs(block: Block, words: PlanVocabulary) -> list[Block]:
    """The stretches of steps in a block. Prose ends one, as does a new numbering."""
    lines = without_commentary(block.lines, words)
    steps = [at for at, line in enumerate(lines) if line.is_step]
    spans = [[at, at] for at in steps[:1]]
    for before, at in pairwise(steps):
        if _are_apart(lines[before], lines[before + 1 : at], lines[at]):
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


def _are_apart(before: Line, between: Sequence[Line], after: Line) -> bool:
    counted = (
        before.place is not None and after.place is not None and after.time is None
    )
    if counted and (after.place or 0) <= 1 < (before.place or 0):
        return True
    return any(map(_ends_a_run, between))


def _ends_a_run(line: Line) -> bool:
    if line.listed:
        return False
    if line.kind == "doubtful":
        return line.rest.endswith((".", ":", "?", "!"))
    if line.kind == "prose" and not _is_caption(line):
        return True
    return bool(ANEW.search(line.rest))


def _is_caption(line: Line) -> bool:
    """`Now the pen:` only announces the steps below it."""
    if line.kind != "prose" or not line.rest.endswith(":"):
        return False
    if re.fullmatch(r"(?:move|for|handle|put|bring) [\w -]{1,40}:", line.rest):
        return not ANEW.search(line.rest)
    return _goes_on(line)


def _goes_on(line: Line) -> bool:
    return bool(_GOES_ON.match(line.rest)) and not ANEW.search(line.rest)


def _adjoins(line: Line, neighbour: Line, marked: bool, words: PlanVocabulary) -> bool:
    """Whether a line just outside the steps might be one more."""
    touching = abs(line.number - neighbour.number) == 1
    if line.kind == "aside" or (line.rest.endswith(":") and not line.listed):
        return False
    if line.listed and neighbour.listed:
        same_kind_of_list = (line.place is None) == (neighbour.place is None)
        return same_kind_of_list or line.number > neighbour.number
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
    texts = [block for block in blocks if not block.whole]
    loose = []
    for block in texts:
        if not block.marked or _spans(block, plan.number):
            loose += without_commentary(block.lines, words)
    above = [line for line in loose if line.number < plan.number]
    if not plan.marked:
        unmarked = [block for block in found if not block.marked]
        _refuse_gap_above(plan, unmarked, above, source, last)
        if not last:
            _refuse_gaps_between(unmarked, loose, source)

    # What comes before `The plan:` is reasoning.
    announced = last or any(map(_announces, above[-2:]))
    steps = set(steps_in(plan.lines))
    taken = _line_numbers(found)
    for line in loose:
        is_reasoning = line.number < plan.number and (announced or plan.marked)
        if line.number in taken or is_reasoning:
            continue
        if _is_stray(line, plan, steps, words):
            _refuse(_APART, line, source)

    headings = [line.number for line in above if _announces(line)]
    start = plan.number if last else max(headings, default=0)
    lines = []
    for block in texts:
        for line in without_commentary(block.lines, words):
            if line.number >= start:
                lines.append(line)
    # JSON may share its line with the text around it.
    taken = _line_numbers(block for block in found if not block.whole)
    if other := first_stray(lines, plan.lines, taken, words):
        _refuse(_APART, other, source)


def _spans(block: Block, number: int) -> bool:
    return block.lines[0].number <= number <= block.lines[-1].number


def _announces(line: Line) -> bool:
    return not line.is_step and bool(_ANNOUNCES.search(line.rest))


def _line_numbers(blocks: Iterable[Block]) -> set[int]:
    numbers: set[int] = set()
    for block in blocks:
        numbers.update(line.number for line in block.lines)
    return numbers


def _refuse_gap_above(
    plan: Block, runs: Sequence[Block], above: Sequence[Line], source: str, last: bool
) -> None:
    """Text between the plan and the steps before it has to start a new plan."""
    before = [run for run in runs if run.number < plan.number]
    if not before or not plan.lines:
        return
    gap = [line for line in above if line.number > before[-1].lines[-1].number]
    if not gap or plan.lines[0].place in (0, 1):
        return
    if any(ANEW.search(line.rest) for line in gap):
        return
    if not last or any(map(_goes_on, gap)):
        _refuse(_BETWEEN, gap[0], source)


def _refuse_gaps_between(
    runs: Sequence[Block], loose: Sequence[Line], source: str
) -> None:
    """Text between two runs of steps has to announce a plan or an explanation."""
    numbers = [line.number for line in loose]
    for first, second in pairwise(runs):
        start = bisect(numbers, first.lines[-1].number)
        end = bisect(numbers, second.number - 1)
        gap = loose[start:end]
        if gap and not any(
            _ANNOUNCES.search(line.rest) or "expla" in line.rest for line in gap
        ):
            _refuse(_BETWEEN, gap[0], source)


def _is_stray(line: Line, plan: Block, steps: set[Step], words: PlanVocabulary) -> bool:
    """`steps` are the plan's."""
    ending = _last_number(plan)
    below = line.number > ending
    quoted = mentioned(line.rest, words)
    if plan.marked:
        return below and _goes_on(line) and not steps.issuperset(quoted)
    if line.steps:
        action, args = line.steps[0]
        if action in words.predicates:
            return False
        return not line.bare or words.are_objects(args)
    if line.kind == "prose":
        return line.number == ending + 1 and bool(_ONE_MORE.match(line.rest))
    if line.listed and below and "(" not in line.rest and commanded(line.rest, words):
        # Whether this is an explanation depends on its heading, which `first_stray`
        # knows.
        return False
    only_quotes = quoted and steps.issuperset(quoted) and not _goes_on(line)
    return line.kind == "doubtful" and not only_quotes


def _refuse(reason: str, line: Line, source: str) -> None:
    text = line.rest or " ".join(map(str, line.steps))
    raise InputError.of(
        "ambiguous", f"this text {reason}: {text}", source, line.number, fix=_FIX
    )
