"""Do a study's remaining pieces of work, and store each result as it comes."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from planproof.evaluation.store import Store
from planproof.llm.backend import ModelError
from planproof.llm.model import Model, is_address
from planproof.llm.templates import BUILT_IN
from planproof.report.study.tables import Row
from planproof.verifier import InputError
from planproof.verifier.batch.workers import Workers, in_chunks, spread

Unit = TypeVar("Unit")
REQUESTS = 4
_MOST_FAILURES = 8
_LOG_SECONDS = 30
_OF_THE_SERVER = (
    "unreachable",
    "timeout",
    "unauthorized",
    "rate-limit",
    "server-error",
    "text-only",
)
"""Failures that say nothing of one case.

After so many in a row for one model, the study stops.
"""
_SAMPLING = ("temperature", "top_p", "seed", "max_tokens")
_USUAL = {"temperature": 0.0, "top_p": 1.0}


@dataclass(frozen=True)
class Pace:
    """How a study is run. None of this changes its results."""

    jobs: int | None = None
    """Processes, for work without a model. By default one for each core."""
    requests: int | None = None
    """Requests to models at once.

    By default `REQUESTS` for servers, and one for a model in this process.
    """
    ray: str | None = None
    progress: bool = False
    """Whether to show a bar on standard error."""

    def workers(self, models: Sequence[Model]) -> Workers:
        for name, value in (("jobs", self.jobs), ("requests", self.requests)):
            if value is not None and value < 1:
                message = f"{name} must be 1 or more, not {value}"
                raise InputError.of("bad-option", message)
        if not models:
            return Workers(self.jobs, self.ray)
        if all(model.spec and is_address(model.spec) for model in models):
            requests = self.requests or REQUESTS
        elif self.ray:
            requests = self.requests or 1
        else:
            requests = 1
        return Workers(requests, self.ray, threads=True)


def identity(model: Model) -> dict[str, Any]:
    """All of a model that bears on its answers.

    Its address and its time limits do not.
    """
    described = model.describe()
    sampling = {key: described["settings"][key] for key in _SAMPLING}
    for key, usual in _USUAL.items():
        if sampling[key] is None:
            sampling[key] = usual
    built_in = {
        file.name: file.read_text(encoding="utf-8")
        for file in sorted(BUILT_IN.glob("*.txt"))
    }
    own = _digest(described["prompts"]) if described["prompts"] else None
    return {
        "name": model.name,
        **sampling,
        "prompts": _digest(built_in),
        "own_prompts": own,
    }


def _digest(prompts: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(prompts).encode()).hexdigest()[:16]


def run_study(
    work: Callable[[Unit], Row],
    units: Iterable[Unit],
    label: Callable[[Unit], Row],
    store: Store,
    workers: Workers,
    progress: bool,
    chunk: int = 1,
) -> Iterator[Row]:
    """Every unit's row, old or new, in their order. They come while the workers go on.

    A unit's key is its place. `label` gives the part of its row that is known before
    any work. If a model gives no answer, the row has `failed`, and the unit is tried
    again on resuming.
    """
    undone = ((key, unit) for key, unit in enumerate(units) if not store.is_done(key))
    pending = in_chunks(undone, chunk)
    work_on_chunk = partial(_rows, work, label)
    failures: Counter[str] = Counter()
    failed: set[int] = set()
    with (
        _bar(store, progress) as bar,
        closing(spread(work_on_chunk, pending, workers, False)) as results,
    ):
        for wanted in range(store.total):
            while not (store.is_done(wanted) or wanted in failed):
                result = next(results, None)
                if result is None:
                    raise InputError.of("changed", "the cases changed during the run")
                rows = result[1]
                for done in rows:
                    store.keep(done.files)
                store.add((key, is_done, line) for key, is_done, line, *_ in rows)
                bar.update(len(rows))
                for key, is_done, _, asker, _ in rows:
                    if is_done:
                        failures[asker] = 0
                    else:
                        failed.add(key)
                        failures[asker] = _counted(store, key, failures[asker])
            yield store.row(wanted)


def _bar(store: Store, progress: bool) -> Any:
    from tqdm import tqdm

    # Its monitor is a thread, which a forked worker should not inherit.
    tqdm.monitor_interval = 0
    shown = progress and sys.stderr is not None
    pause = 0.1 if shown and sys.stderr.isatty() else _LOG_SECONDS
    pacing: dict[str, Any] = {
        "delay": pause,
        "mininterval": pause,
        "miniters": 1,
        "smoothing": 0,
    }
    return tqdm(
        total=store.total,
        initial=store.done,
        disable=not shown,
        unit="case",
        leave=False,
        **pacing,
    )


def _counted(store: Store, key: int, before: int) -> int:
    """The server's failures in a row, with this one."""
    failure = store.row(key)["failed"]
    if failure["code"] not in _OF_THE_SERVER:
        return 0
    count = before + 1
    if count < _MOST_FAILURES:
        return count
    fix = "add --out DIR to keep what is done"
    if store.out:
        fix = "the same command goes on from here"
    message = f"{count} calls in a row failed: {failure['message']}"
    raise ModelError.of(failure["code"], message, fix=fix)


class _Result(NamedTuple):
    key: int
    is_done: bool
    line: bytes
    asker: str
    """Who asked the model."""
    files: Mapping[str, bytes]


def _rows(
    work: Callable[[Unit], Row],
    label: Callable[[Unit], Row],
    units: list[tuple[int, Unit]],
) -> list[_Result]:
    rows = []
    for key, unit in units:
        row = {"key": key, **label(unit)}
        try:
            row |= work(unit)
        except ModelError as error:
            row["failed"] = {
                "code": error.finding.kind,
                "message": error.finding.message,
            }
        asker = str(row.get("checker") or row.get("method"))
        files = row.pop("files", {})
        line = json.dumps(row).encode() + b"\n"
        rows.append(_Result(key, "failed" not in row, line, asker, files))
    return rows
