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


def verdict_word(given: object) -> str:
    word = str(given).strip().lower()
    return {"true": "valid", "false": "invalid"}.get(word, word)


def truth_of(fields: Mapping[str, Any], verdict: Verdict) -> Truth | None:
    """None where there is no verdict on the plan to go by."""
    expected = (
        part if isinstance(part := fields.get("expected"), dict) else {"verdict": part}
    )
    mistake = (
        part if isinstance(part := fields.get("mistake"), dict) else {"kind": part}
    )
    is_given = expected.get("verdict") is not None
    said = verdict_word(expected["verdict"]) if is_given else verdict.verdict
    if said not in ("valid", "invalid") or verdict.input in (
        "case",
        "domain",
        "problem",
    ):
        return None
    failure, step = expected.get("failure"), expected.get("step")
    is_located = failure == "goal" or (
        isinstance(failure, str) and isinstance(step, int)
    )
    if not is_located:
        failure, step = (
            (verdict.failure, verdict.step) if verdict.verdict == said else (None, None)
        )
    failing = (
        None
        if said == "valid"
        else (verdict.length or 0) + 1
        if failure == "goal"
        else step
    )
    listed = mistake.get("steps")
    planted = (
        tuple(each for each in listed if isinstance(each, int))
        if isinstance(listed, list)
        else ()
    )
    kind = mistake.get("kind") or ("none" if said == "valid" else failure or "unknown")
    return Truth(
        said == "valid",
        "expected" if is_given else "validator",
        failure,
        str(kind),
        planted or ((failing,) if failing else ()),
        failing,
        is_located,
    )
