"""What cleaning must leave in: speech, failed attempts, and the steps that recover from a mistake."""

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
            retry = next(
                (
                    n
                    for n in range(number + 1, len(lines) + 1)
                    if gestures[n - 1] == gesture
                ),
                number,
            )
            found |= dict.fromkeys(
                range(number + 1, retry + 1),
                f"it recovers from the failure of step {number}",
            )
            found[number] = "it is a failed attempt"
        elif gesture.kind == "say" and _CORRECTION.search(" ".join(gesture.things)):
            before, after = (
                [n for n in acts if n < number][-1:],
                [n for n in acts if n > number][:1],
            )
            if before and after:
                found |= dict.fromkeys(
                    (*before, *after), f"it is part of the correction at step {number}"
                )
    return found


def restored(
    draft: Sequence[DemonstrationLine],
    original: Sequence[DemonstrationLine],
    kept: Container[int | None],
) -> tuple[DemonstrationLine, ...]:
    """With each line that had to stay and did not, after the nearest earlier one that is there."""
    lines = list(draft)
    for line in original:
        origins = [each.origin for each in lines]
        if line.origin and line.origin in kept and line.origin not in origins:
            earlier = [
                index
                for index, origin in enumerate(origins)
                if origin and origin < line.origin
            ]
            lines.insert(earlier[-1] + 1 if earlier else 0, line)
    return tuple(lines)
