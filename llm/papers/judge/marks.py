"""What a judge, or the rules, have against a sequence of steps."""

from collections.abc import Sequence

from planproof.llm.briefing import one_line
from planproof.verifier import Finding

REMOVE, MISSING = "remove", "missing"


def removal(steps: Sequence[str], number: int, reason: str) -> Finding:
    message = f"REMOVE step {number}, {one_line(steps[number - 1])}: {one_line(reason)}"
    return Finding(
        REMOVE,
        message,
        number,
        fix=f"remove step {number}",
        details={"reason": one_line(reason)},
    )


def gap(steps: Sequence[str], before: int | None, reason: str) -> Finding:
    """A step is missing before that number, or else at the end."""
    if before and 1 <= before <= len(steps):
        message = f"MISSING before step {before}: {one_line(reason)}"
        return Finding(MISSING, message, before)
    return Finding(MISSING, f"MISSING at the end: {one_line(reason)}")
