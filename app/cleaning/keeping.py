"""What cleaning must leave in: speech, failed attempts, recoveries from mistakes."""

import re
from collections.abc import Container, Sequence

from planproof.cleaning.demonstrations import DemonstrationLine
from planproof.llm.papers.judge.gestures import gesture_of

_CORRECTION = re.compile(
    r"^\W*no\b(?! problem)|\b(not (that|this|there|the)"
    r"|wrong|oops|sorry|(the|an) ?other|mistake|instead|try again)\b",
    re.IGNORECASE,
)


def is_speech(line: DemonstrationLine) -> bool:
    return gesture_of(line.text).kind == "say"


def recoveries(lines: Sequence[DemonstrationLine]) -> dict[int, str]:
    """By number, with the reason."""
    gestures = [gesture_of(line.text) for line in lines]
    acts = [
        number
        for number, each in enumerate(gestures, 1)
        if each.kind not in ("say", "move")
    ]
    found: dict[int, str] = {}
    for number, (line, gesture) in enumerate(zip(lines, gestures, strict=True), 1):
        if line.failed:
            retry = number
            if gesture in gestures[number:]:
                retry = gestures.index(gesture, number) + 1
            for later in range(number + 1, retry + 1):
                found[later] = f"it recovers from the failure of step {number}"
            found[number] = "it is a failed attempt"
        elif gesture.kind == "say" and _CORRECTION.search(" ".join(gesture.things)):
            before = [act for act in acts if act < number]
            after = [act for act in acts if act > number]
            if before and after:
                for act in (before[-1], after[0]):
                    found[act] = f"it is part of the correction at step {number}"
    return found


def restored(
    draft: Sequence[DemonstrationLine],
    original: Sequence[DemonstrationLine],
    kept: Container[int | None],
) -> tuple[DemonstrationLine, ...]:
    """With each missing line that had to stay, after the nearest earlier one."""
    lines = list(draft)
    for line in original:
        origins = [each.origin for each in lines]
        if line.origin and line.origin in kept and line.origin not in origins:
            place = 0
            for number, origin in enumerate(origins, 1):
                if origin and origin < line.origin:
                    place = number
            lines.insert(place, line)
    return tuple(lines)
