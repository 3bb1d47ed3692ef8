"""`reward` in the forms that TRL and verl call."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from planproof.validation import domain_document
from planproof.verifier import InputError
from planproof.verifier.validation.inputs import as_document
from planproof.verifier.validation.reward import Score, reward


def trl_reward(
    completions: Sequence[object], *, extract: str | None = None, **columns: Any
) -> list[float]:
    """1 for each valid plan, and otherwise 0.

    The dataset has the columns `domain` and `problem`, as in a case file.
    """
    return [float(score) for score in _scores(completions, columns, extract)]


def trl_shaped_reward(
    completions: Sequence[object], *, extract: str | None = None, **columns: Any
) -> list[float]:
    """As `trl_reward`, but it also pays for progress: see `Score.shaped`."""
    return [score.shaped for score in _scores(completions, columns, extract)]


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: object,
    extra_info: Mapping[str, Any] | None = None,
    *,
    shaped: bool = False,
    extract: str | None = None,
    **_: object,
) -> float:
    """For verl, which looks for this name.

    `ground_truth` has `domain` and `problem`, as a dictionary or as JSON. Or it is the
    problem, and `extra_info` has the domain.
    """
    if isinstance(ground_truth, str) and ground_truth.lstrip().startswith("{"):
        ground_truth = json.loads(ground_truth)
    if not isinstance(ground_truth, Mapping):
        ground_truth = {"problem": ground_truth}
    score = _score(solution_str, [ground_truth, extra_info or {}], extract)
    return score.shaped if shaped else float(score)


def _scores(
    completions: Sequence[object], columns: Mapping[str, Any], extract: str | None
) -> list[Score]:
    keys = columns.keys() & {"domain", "domain_text", "problem", "problem_text"}
    scores = []
    for index, completion in enumerate(completions):
        row = {}
        for key in keys:
            # A value that `functools.partial` gives holds for all rows.
            row[key] = (
                columns[key] if isinstance(columns[key], str) else columns[key][index]
            )
        scores.append(_score(completion, [row], extract))
    return scores


def _score(
    reply: object, rows: Sequence[Mapping[str, Any]], extract: str | None
) -> Score:
    return reward(_text(rows, "domain"), _text(rows, "problem"), reply, extract=extract)


def _text(rows: Sequence[Mapping[str, Any]], key: str) -> str:
    for row in rows:
        if text := row.get(f"{key}_text"):
            return str(text)
        if given := row.get(key):
            return _read(key, str(given))
    fix = f"add '{key}' to the dataset, as text or as a path"
    raise InputError.of("bad-case", f"this example has no {key}", fix=fix)


@lru_cache(maxsize=512)
def _read(key: str, given: str) -> str:
    if key == "domain":
        return domain_document(given).read()
    return as_document(given, "problem").read()
