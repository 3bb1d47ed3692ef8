"""What is known of a case: its verdict, and where and why its plan goes wrong."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from planproof.verifier import Verdict

NEEDLESS = ("redundant", "irrelevant", "contradictory")
"""The mistakes that add steps. The plan may be valid all the same."""


class Truth(NamedTuple):
    valid: bool
    source: str
    """`expected` or `validator`."""
    failure: str | None
    mistake: str
    steps: tuple[int, ...]
    """Those at fault.

    A step that is missing is the one after it, which at the end is one more than the last.
    """
    failing: int | None
    is_located: bool
    """Whether the case itself says where and why, so that the validator can be scored on that."""


def truth_of(fields: Mapping[str, Any], verdict: Verdict) -> Truth | None:
    """None where neither the case nor the validator has a verdict on the plan."""
    expected, mistake = (
        part if isinstance(part := fields.get(key), dict) else {} for key in ("expected", "mistake")
    )
    said = str(expected.get("verdict") or verdict.verdict).lower()
    if said not in ("valid", "invalid"):
        return None
    failure, step = expected.get("failure"), expected.get("step")
    is_located = failure == "goal" or (isinstance(failure, str) and isinstance(step, int))
    if not is_located:
        failure, step = (verdict.failure, verdict.step) if verdict.verdict == said else (None, None)
    failing = None if said == "valid" else (verdict.length or 0) + 1 if failure == "goal" else step
    listed = mistake.get("steps")
    planted = tuple(each for each in listed if isinstance(each, int)) if isinstance(listed, list) else ()
    kind = (
        mistake.get("kind") or fields.get("mistake") or ("none" if said == "valid" else failure or "unknown")
    )
    return Truth(
        said == "valid",
        "expected" if expected.get("verdict") else "validator",
        failure,
        str(kind),
        planted or ((failing,) if failing else ()),
        failing,
        is_located,
    )
