"""The planner of the cleaning loop: it rewrites a sequence of steps in answer to the
marks.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import ask
from planproof.llm.model import Model
from planproof.llm.papers.judge.gestures import NUMBERING
from planproof.llm.replies.schemas import any_of, array, record, text
from planproof.verifier import Finding

_MOST_ADDED = 12


def rewrite(
    model: Model,
    goal: str,
    steps: Sequence[str],
    findings: Iterable[Finding],
    state: Mapping[str, Any] | None,
) -> list[int | str] | Finding:
    """Each entry is the number of a step that stays, or the text of a new one.

    A finding is a bad reply.

    A model that copied the steps would change them in passing.
    """
    values = {
        **(state or {}),
        "has_state": state is not None,
        "instruction": goal,
        "steps": steps,
    }
    prompt = model.prompt(
        "rewrite", **values, findings=briefing.feedback_lines(findings)
    )
    kept = []
    if steps:
        kept.append({"type": "integer", "minimum": 1, "maximum": len(steps)})
    schema = record(
        steps=array(any_of([*kept, text(120)]), most=len(steps) + _MOST_ADDED)
    )
    shape = record(steps=array(any_of([*kept, text()])))
    answer = ask(model, Request("rewriter", (Message("user", prompt),), schema), shape)
    if answer.fault:
        return answer.fault
    entries = [_entry(each) for each in answer.value["steps"] if str(each).strip()]
    for entry in entries:
        if isinstance(entry, int) and not 1 <= entry <= len(steps):
            message = f"the rewrite keeps step {entry}, and there is none"
            return Finding("off-schema", message)
    return entries


def _entry(given: str | float) -> int | str:
    """`"4."` is a number, and `"4. text"` is text."""
    if not isinstance(given, str):
        return int(given)
    if number := re.fullmatch(r"\s*(\d{1,9})[.):]?\s*", given):
        return int(number[1])
    return NUMBERING.sub("", given).strip()
