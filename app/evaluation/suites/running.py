"""Run a suite for some methods, and report it beside its paper's figures."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from planproof.evaluation.runner import Pace, identity, run_study
from planproof.evaluation.sampling import sampled
from planproof.evaluation.store import Store
from planproof.evaluation.suites.suite import Contender, Suite, SuiteCase, SuiteOptions
from planproof.llm.model import Model, open_together
from planproof.report.study.csv_files import copied
from planproof.report.study.page import written
from planproof.report.study.tables import MOST_ENTRIES, ListedCase, Report, Row, Table
from planproof.settings import Limits
from planproof.user.consent import Confirm, confirm
from planproof.verifier import InputError
from planproof.verifier.batch.workers import Workers
from planproof.verifier.finding import counted, did_you_mean

SUITES = {
    "tabletop": "tabletop.Tabletop",
    "alfred": "alfred.Alfred",
    "virtualhome": "virtualhome.VirtualHome",
    "cleaning": "cleaning.Cleaning",
    "devices": "device_tasks.DeviceTasks",
}
_PANES = {"task": "Task", "plan": "Plan", "said": "What was said", "why": "Why"}
_COSTS = ("seconds", "calls", "prompt_tokens", "completion_tokens")
File = str | os.PathLike[str]


def run_bench(
    suite: str,
    *,
    methods: Sequence[str] = (),
    model: Model | str | None = None,
    critic: Model | str | None = None,
    variants: Sequence[str] = (),
    rounds: int | None = None,
    data: File | None = None,
    trials: int | None = None,
    robot: str | None = None,
    cell: File | None = None,
    ask: Confirm = confirm,
    sample: int | None = None,
    seed: int = 0,
    out: File | None = None,
    pace: Pace | None = None,
    **choice: Any,
) -> Report:
    """`choice` is the other arguments of `build_method`, such as `validator=False`.

    `sample` takes so many cases, by the `seed`. With `out`, the same call goes on where it was stopped.
    """
    if suite not in SUITES:
        raise InputError.of(
            "bad-option",
            f"there is no suite {suite!r}",
            fix=did_you_mean(suite, SUITES, "suites"),
        )
    pace, on_hardware = pace or Pace(), robot not in (None, "sim")
    if on_hardware and (out is None or pace.ray):
        fix = "add --out DIR, and leave out --ray"
        raise InputError.of(
            "usage",
            "trials on a robot are run from here, and their verdicts must be kept",
            fix=fix,
        )
    planner, judge = open_together([model, critic])
    data_path, cell_path = (
        None if each is None else os.fspath(each) for each in (data, cell)
    )
    wishes = SuiteOptions(
        [*dict.fromkeys(methods)],
        variants,
        planner,
        judge,
        choice,
        Limits(rounds=rounds).rounds,
        data_path,
        seed,
        trials,
        robot,
        cell_path,
        ask,
    )
    module, name = SUITES[suite].split(".")
    make: Callable[[SuiteOptions], Suite] = getattr(
        import_module(f"planproof.evaluation.suites.{module}"), name
    )
    chosen, models = make(wishes), [each for each in (planner, judge) if each]
    contenders, every = chosen.contenders(wishes), chosen.items()
    pool = [item for item in every if item.is_sampled]
    items = [
        *(pool[index] for index in sorted(sampled(len(pool), sample, seed))),
        *(i for i in every if not i.is_sampled),
    ]
    if not items:
        raise InputError.of("usage", "there is nothing to run")
    settings = {
        "command": f"bench {suite}",
        "methods": [each.label for each in contenders],
        "rounds": rounds,
        "robot": robot,
        "options": _options(choice),
        "models": [*map(identity, models)],
        "seed": seed,
        "sample": sample,
        "trials": trials,
        "cases": hashlib.sha256(ascii(items).encode()).hexdigest()[:16],
    }
    job, units = _Job(chosen), [(item, each) for item in items for each in contenders]
    with Store(out, settings, len(units)) as store:
        for key, (item, _) in enumerate(units):
            if store.is_done(key) and (stored := store.row(key)["id"]) != item.id:
                message = f"the results here are of other cases: one was {stored}, and is now {item.id}"
                raise InputError.of(
                    "other-settings", message, out, fix="name a new folder with --out"
                )
        workers = Workers(1) if on_hardware else pace.workers(models)
        if suite == "devices":
            # The interpreter has processes of its own, and hangs in a fork of a program that has used it.
            workers = workers._replace(threads=True)
        rows = list(
            run_study(
                job, units, job.label, store, workers, pace.progress and not on_hardware
            )
        )
        notes = [
            f"The model is {' with the critic '.join(each.name for each in models)}."
        ] * bool(models)
        notes += [
            f"This is a sample: {sample} of {len(pool)} cases, drawn with seed {seed}."
        ] * (len(items) < len(every))
        columns = [*dict.fromkeys(key for row in rows for key in row if key != "key")]
        return written(
            _report(chosen, contenders, list(copied(rows, store.out, columns)), notes),
            store.out,
            store.notes,
        )


def _options(choice: Mapping[str, Any]) -> dict[str, Any]:
    """A plug-in that is an object stands by its name."""

    def named(value: Any) -> Any:
        return (
            [*map(named, value)]
            if isinstance(value, list | tuple)
            else getattr(value, "name", value)
        )

    return {key: named(value) for key, value in sorted(choice.items())}


@dataclass(frozen=True)
class _Job:
    suite: Suite

    def label(self, unit: tuple[SuiteCase, Contender]) -> Row:
        return {"id": unit[0].id, "method": unit[1].label}

    def __call__(self, unit: tuple[SuiteCase, Contender]) -> Row:
        contender, began = unit[1].twin(), time.perf_counter()
        row = self.suite.work(unit[0].case, contender)
        usages = [each.usage for each in (contender.model, contender.critic) if each]
        costs = {key: sum(getattr(usage, key) for usage in usages) for key in _COSTS}
        return row | costs | {"seconds": round(time.perf_counter() - began, 3)}


def _report(
    suite: Suite,
    contenders: Sequence[Contender],
    rows: Sequence[Row],
    notes: Sequence[str],
) -> Report:
    failed, done = (
        [row for row in rows if "failed" in row],
        [row for row in rows if "failed" not in row],
    )
    by_label = {
        each.label: [row for row in done if row["method"] == each.label]
        for each in contenders
    }
    means = [
        (label, *(sum(row[key] for row in r) / len(r) or None for key in _COSTS))
        for label, r in by_label.items()
        if r
    ]
    cost = Table(
        "Cost of a case",
        ("method", "seconds", "calls", "tokens in", "tokens out"),
        means,
    )
    entries = [
        ListedCase(
            row["id"],
            {key: row[key] for key in ("method", "outcome")},
            {title: row.get(key, "") for key, title in _PANES.items()},
        )
        for row in done
        if not row["success"]
    ]
    notes = [*notes, *suite.notes]
    if failed:
        left_out = f"{counted(len(failed), 'case')} had a failed call, and no part in the figures."
        notes.append(
            f"{left_out} The same command tries them again. The first: {failed[0]['failed']['message']}"
        )
    figures = {
        "methods": {
            label: {"cases": len(r), "successes": sum(row["success"] for row in r)}
            for label, r in by_label.items()
        }
    }
    tables = [*suite.tables(by_label), cost]
    return Report(
        suite.title,
        notes,
        tables,
        figures,
        len(failed),
        "Failures",
        entries[:MOST_ENTRIES],
        len(entries),
    )
