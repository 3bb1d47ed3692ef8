"""Do a study's pieces of work that are not done yet, and store each result as it comes."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from planproof.llm.backend import ModelError
from planproof.llm.model import Model, is_address
from planproof.llm.templates import BUILT_IN
from planproof.study.store import Row, Store
from planproof.verifier import InputError
from planproof.verifier.workers import Workers, in_chunks, spread

Unit = TypeVar("Unit")
REQUESTS = 4
_MOST_FAILURES, _LOG_SECONDS = 8, 30
_OF_THE_SERVER = ("unreachable", "timeout", "unauthorized", "rate-limit", "server-error", "text-only")
"""Failures that say nothing of one case. After so many in a row for one model, the study stops."""
_SAMPLING = ("temperature", "top_p", "seed", "max_tokens")


@dataclass(frozen=True)
class Pace:
    """How a study is run. None of this changes its results."""

    jobs: int | None = None
    """Processes, for work without a model. By default one for each core."""
    requests: int | None = None
    """Requests to models at once. By default `REQUESTS` for servers, and one for a model in this process."""
    ray: str | None = None
    progress: bool = False
    """Whether to show a bar on standard error."""

    def workers(self, models: Sequence[Model]) -> Workers:
        for name in ("jobs", "requests"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError.of("bad-option", f"{name} must be 1 or more, not {value}")
        if not models:
            return Workers(self.jobs, self.ray)
        are_served = all(model.spec and is_address(model.spec) for model in models)
        usual = REQUESTS if are_served else 1
        return Workers((self.requests or usual) if are_served or self.ray else 1, self.ray, threads=True)


def identity(model: Model) -> dict[str, Any]:
    """All of a model that bears on its answers. Its address and its time limits do not."""
    described = model.describe()
    prompts = {file.name: file.read_text(encoding="utf-8") for file in sorted(BUILT_IN.glob("*.txt"))}
    digest = hashlib.sha256(json.dumps(prompts | described["prompts"]).encode()).hexdigest()[:16]
    return {"name": model.name, **{key: described["settings"][key] for key in _SAMPLING}, "prompts": digest}


def run_study(
    work: Callable[[Unit], Row],
    units: Iterable[Unit],
    label: Callable[[Unit], Row],
    store: Store,
    workers: Workers,
    progress: bool,
    chunk: int = 1,
) -> None:
    """A unit's key is its place among them. `label` gives the part of its row that is known before any work.

    If a model gives no answer, the row has `failed`, and the unit is tried again on resuming.
    """
    from tqdm import tqdm

    pending = ((key, unit) for key, unit in enumerate(units) if not store.is_done(key))
    failures: dict[str, int] = {}
    # Its monitor is a thread, which a forked worker should not inherit.
    tqdm.monitor_interval = 0
    shown = progress and sys.stderr is not None
    pause = 0.1 if shown and sys.stderr.isatty() else _LOG_SECONDS
    pacing: dict[str, Any] = {
        "delay": pause,
        "mininterval": pause,
        "miniters": 1,
        "smoothing": 0,
        "leave": False,
    }
    with tqdm(total=store.total, initial=store.done, disable=not shown, unit="case", **pacing) as bar:
        for _, rows in spread(partial(_rows, work, label), in_chunks(pending, chunk), workers, ordered=False):
            store.add((key, is_done, line) for key, is_done, line, _ in rows)
            bar.update(len(rows))
            for _, is_done, line, model in rows:
                failure = {} if is_done else json.loads(line)["failed"]
                failures[model] = failures.get(model, 0) + 1 if failure.get("code") in _OF_THE_SERVER else 0
                if failures[model] >= _MOST_FAILURES:
                    message = f"{_MOST_FAILURES} calls in a row failed: {failure['message']}"
                    fix = (
                        "the same command goes on from here"
                        if store.out
                        else "add --out DIR to keep what is done"
                    )
                    raise ModelError.of(failure["code"], message, fix=fix)


def _rows(
    work: Callable[[Unit], Row], label: Callable[[Unit], Row], units: list[tuple[int, Unit]]
) -> list[tuple[int, bool, bytes, str]]:
    rows = []
    for key, unit in units:
        row = {"key": key, **label(unit)}
        try:
            row |= work(unit)
        except ModelError as error:
            row["failed"] = {"code": error.finding.kind, "message": error.finding.message}
        by = str(row.get("checker") or row.get("method"))
        rows.append((key, "failed" not in row, json.dumps(row).encode() + b"\n", by))
    return rows
