"""Text among a plan's steps that only talks about them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from planproof.verifier.plans.grammar import ENGLISH
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.vocabulary import PlanVocabulary

ANEW = re.compile(
    r"^or\b|\b(?:plans?|answer|solution|option|alternative(?:ly)?|attempt|try|approach"
    r"|version|instead|wait|actually|correct(?:ed|ion)?|revised|again|summary|another"
    r"|otherwise)\b"
)
"""Words with which a writer starts another plan."""


def without_commentary(lines: Sequence[Line], words: PlanVocabulary) -> list[Line]:
    return _without_item_text(list(_without_states(lines, words)))


def _without_states(lines: Sequence[Line], words: PlanVocabulary) -> Iterator[Line]:
    """The facts that are listed below a label such as `State:` are not steps."""
    labelled = False
    for line in lines:
        names = [step.action for step in line.steps]
        facts = bool(names) and all(
            name in words.predicates and name not in words.actions for name in names
        )
        if not (labelled and facts and not line.kind):
            labelled = line.kind == "aside" and line.rest.endswith(":")
            yield line


def _may_be_step(line: Line) -> bool:
    terse = ":" not in line.rest and ENGLISH.isdisjoint(line.rest.split())
    return line.is_step or (
        line.kind in ("words", "doubtful") and terse and not line.listed
    )


def _without_item_text(lines: Sequence[Line]) -> list[Line]:
    """Where items are numbered without a gap and each has a step, text is about it."""
    heads = [at for at, line in enumerate(lines) if line.place is not None]
    items = [lines[start:end] for start, end in pairwise([*heads, len(lines)])]
    kept = list(lines[: heads[0]] if heads else lines)
    for at, (head, *body) in enumerate(items):
        previous = _numbered_neighbour(items, at, -1)
        following = _numbered_neighbour(items, at, 1)
        neighbours = [line for line in (previous, following) if line]
        followed = following is not None
        captioned = any(not line.is_step for line in neighbours)
        steps = [line for line in body if line.is_step]
        if head.is_step and followed:
            kept += [head, *filter(_may_be_step, body)]
        elif not head.is_step and steps and captioned and not ANEW.search(head.rest):
            if followed:
                kept += steps
            else:
                kept += body[body.index(steps[0]) :]
        elif not head.is_step and not steps and captioned:
            kept += [head._replace(kind="garbled"), *body]
        elif head.is_step and neighbours:
            # Below the last item, only its own bullets are commentary.
            kept += [head, *(line for line in body if line.is_step or not line.listed)]
        else:
            kept += [head, *body]
    return kept


def _numbered_neighbour(
    items: Sequence[Sequence[Line]], at: int, offset: int
) -> Line | None:
    """The first line of the item beside this one, if it counts on and has a step."""
    if not 0 <= at + offset < len(items):
        return None
    item = items[at + offset]
    counts_on = item[0].place == (items[at][0].place or 0) + offset
    if counts_on and any(line.is_step for line in item):
        return item[0]
    return None
