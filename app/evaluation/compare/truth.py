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

    A step that is missing is the one after it, which at the end is one more than the
    last.
    """
    failing: int | None
    is_located: bool
    """Whether the case itself says where and why, so that the validator can be scored
    on that."""


def verdict_word(given: object) -> str:
    word = str(given).strip().lower()
    return {"true": "valid", "false": "invalid"}.get(word, word)


def truth_of(fields: Mapping[str, Any], verdict: Verdict) -> Truth | None:
    """None where there is no verdict on the plan to go by."""
    expected = _as_table(fields.get("expected"), "verdict")
    mistake = _as_table(fields.get("mistake"), "kind")
    said: str = verdict.verdict
    source = "validator"
    if expected.get("verdict") is not None:
        said = verdict_word(expected["verdict"])
        source = "expected"
    if said not in ("valid", "invalid"):
        return None
    if verdict.input in ("case", "domain", "problem"):
        return None

    failure = expected.get("failure")
    step = expected.get("step")
    names_a_step = isinstance(failure, str) and isinstance(step, int)
    is_located = failure == "goal" or names_a_step
    if not is_located:
        failure = step = None
        if verdict.verdict == said:
            failure, step = verdict.failure, verdict.step

    is_valid = said == "valid"
    failing = step
    if is_valid:
        failing = None
    elif failure == "goal":
        failing = (verdict.length or 0) + 1
    steps = _planted_steps(mistake)
    if not steps and failing:
        steps = (failing,)
    usual_kind = "none" if is_valid else failure or "unknown"
    kind = str(mistake.get("kind") or usual_kind)
    return Truth(is_valid, source, failure, kind, steps, failing, is_located)


def _as_table(given: object, key: str) -> Mapping[str, Any]:
    """A bare value is short for a table with that one key."""
    if isinstance(given, dict):
        return given
    return {key: given}


def _planted_steps(mistake: Mapping[str, Any]) -> tuple[int, ...]:
    listed = mistake.get("steps")
    if not isinstance(listed, list):
        return ()
    return tuple(each for each in listed if isinstance(each, int))
