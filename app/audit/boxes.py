"""Is a box on the object that it is said to be on?

Boxes are compared by intersection over union, not by containment: an item's box lies
within its tray's.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

from planproof.llm.task import BOX_SCALE
from planproof.perception.detectors.masks import box_iou
from planproof.perception.scene import Box
from planproof.verifier import Finding, Problem

_FITS = 0.25
"""A box of the right size that is off by a third both ways still has this much."""
_CLEARLY_BETTER = 0.25
"""Stacked items have nearly one box, and jitter can make either the better fit."""
_SAME = 0.85


def box_text(box: Box) -> str:
    return str(list(box))


def lies_on(box: Box, known: Mapping[str, Box]) -> str | None:
    """The object that the box fits best, if it fits any."""
    best = max(known, key=lambda name: box_iou(box, known[name]), default=None)
    if best is not None and box_iou(box, known[best]) >= _FITS:
        return best
    return None


def is_proper(box: Box) -> bool:
    x1, y1, x2, y2 = box
    return 0 <= x1 < x2 <= BOX_SCALE and 0 <= y1 < y2 <= BOX_SCALE


def box_faults(
    claimed: Mapping[str, Box], known: Mapping[str, Box], step: int | None = None
) -> Iterator[Finding]:
    """An object that is not in `known` may be anywhere."""
    for name, box in claimed.items():
        own = known.get(name)
        if own is not None and tuple(box) == tuple(own):
            continue
        subject = f"the box {box_text(box)} of {name}"
        if step:
            subject += f" in step {step}"
        details = {"object": name, "box": list(box), "expected": own and list(own)}
        fix = f"write x1, y1, x2, y2 from 0 to {BOX_SCALE}, with x1 < x2 and y1 < y2"
        if own:
            fix = f"its box is {box_text(own)}"
        if not is_proper(box):
            yield Finding(
                "bad-box",
                f"{subject} is not an area of the picture",
                step,
                fix=fix,
                details=details,
            )
        elif own is not None:
            fit = box_iou(box, own)
            under = lies_on(box, known)
            if under is None:
                message = f"{subject} fits no object"
            elif fit < _FITS or box_iou(box, known[under]) > fit + _CLEARLY_BETTER:
                message = f"{subject} lies on {under}"
            else:
                continue
            details["lies_on"] = under
            yield Finding("wrong-box", message, step, fix=fix, details=details)


def shared_boxes(
    claimed: Mapping[str, Box], grounded: Collection[str], stated: Problem
) -> Iterator[Finding]:
    """Two names for one object.

    Seen from above a stack has nearly one box, so a fact may excuse a pair.
    """
    related = {frozenset(fact[1:]) for fact in stated.init}
    names = [name for name, box in claimed.items() if is_proper(box)]
    names.sort(key=lambda name: name not in grounded)
    reported: set[str] = set()
    for first, second in combinations(names, 2):
        if second in grounded or second in reported:
            continue
        fit = box_iou(claimed[first], claimed[second])
        if fit == 1 or (fit >= _SAME and frozenset((first, second)) not in related):
            reported.add(second)
            yield Finding(
                "shared-box",
                f"{first} and {second} have the same box, {box_text(claimed[second])}",
                fix=f"remove the object {second}, or give it a box of its own",
                details={
                    "object": second,
                    "box": list(claimed[second]),
                    "lies_on": first,
                },
            )
