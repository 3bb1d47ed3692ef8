"""Run a suite for some methods, and report it beside its paper's figures."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, product
from typing import Any

from planproof.evaluation.runner import Pace, identity, run_study
from planproof.evaluation.sampling import sampled
from planproof.evaluation.store import Store
from planproof.evaluation.suites.suite import MethodSpec, Suite, SuiteCase, SuiteOptions
from planproof.llm.model import Model, open_together
from planproof.report.study.csv_files import copied
from planproof.report.study.page import written
from planproof.report.study.tables import (
    MOST_ENTRIES,
    Cell,
    ListedCase,
    Report,
    Row,
    Table,
)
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
    "libero": "libero.suite.LiberoSuite",
}
_FOR_LIBERO = ("libero_suite", "python", "starts", "tasks", "domain", "detector")
_PANES = {
    "task": "Task",
    "instruction": "Instruction",
    "plan": "Plan",
    "said": "What was said",
    "why": "Why",
}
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
    libero_suite: str | None = None,
    python: File | None = None,
    starts: str | int | None = None,
    tasks: str | int | None = None,
    domain: File | None = None,
    detector: str | None = None,
    **choice: Any,
) -> Report:
    """`choice` is the other arguments of `build_method`, such as `validator=False`.

    `sample` takes so many cases, by the `seed`. With `out`, the same call goes on where
    it was stopped. The arguments from `libero_suite` on are for the suite `libero`.
    """
    if suite not in SUITES:
        fix = did_you_mean(suite, SUITES, "suites")
        raise InputError.of("bad-option", f"there is no suite {suite!r}", fix=fix)
    pace = pace or Pace()
    on_hardware = robot not in (None, "sim")
    if on_hardware and (out is None or pace.ray):
        raise InputError.of(
            "usage",
            "trials on a robot are run from here, and their verdicts must be kept",
            fix="add --out DIR, and leave out --ray",
        )
    planner, judge = open_together([model, critic])
    models = [each for each in (planner, judge) if each]
    options = SuiteOptions(
        methods=list(dict.fromkeys(methods)),
        variants=variants,
        model=planner,
        critic=judge,
        choice=choice,
        rounds=Limits(rounds=rounds).rounds,
        data=_path_text(data),
        seed=seed,
        trials=trials,
        robot=robot,
        cell=_path_text(cell),
        ask=ask,
        libero_suite=libero_suite,
        python=_path_text(python),
        starts=None if starts is None else str(starts),
        tasks=None if tasks is None else str(tasks),
        domain=_path_text(domain),
        detector=detector,
    )
    if suite != "libero":
        options.refuse(*_FOR_LIBERO)
    chosen = _suite_class(suite)(options)
    specs = chosen.method_specs(options)
    items, sample_notes = _sample_of(chosen.items(), sample, seed)
    notes = [*_model_notes(models), *sample_notes]
    settings = {
        "command": f"bench {suite}",
        "methods": [each.label for each in specs],
        "rounds": rounds,
        "robot": robot,
        "options": {key: _by_name(choice[key]) for key in sorted(choice)},
        "models": [*map(identity, models)],
        "seed": seed,
        "sample": sample,
        "trials": trials,
        "cases": _digest(items),
    }
    if suite == "libero":
        settings |= {
            "suite": libero_suite,
            "domain": options.domain,
            "detector": detector,
        }
    job = _Job(chosen)
    units = list(product(items, specs))
    with Store(out, settings, len(units)) as store:
        _check_same_cases(store, units, out)
        workers = Workers(1) if on_hardware else pace.workers(models)
        if suite == "devices":
            # The interpreter has processes of its own, and hangs in a fork of a program
            # that has used it.
            workers = workers._replace(threads=True)
        progress = pace.progress and not on_hardware
        rows = list(run_study(job, units, job.label, store, workers, progress))
        rows = list(copied(rows, store.out, _columns(rows)))
        return written(_report(chosen, specs, rows, notes), store.out, store.notes)


def _path_text(path: File | None) -> str | None:
    return None if path is None else os.fspath(path)


def _suite_class(suite: str) -> Callable[[SuiteOptions], Suite]:
    """Imported late, so that no suite waits for another's libraries."""
    module_name, class_name = SUITES[suite].rsplit(".", 1)
    module = import_module(f"planproof.evaluation.suites.{module_name}")
    found: Callable[[SuiteOptions], Suite] = getattr(module, class_name)
    return found


def _sample_of(
    every: Sequence[SuiteCase], sample: int | None, seed: int
) -> tuple[list[SuiteCase], list[str]]:
    """The cases to run, and what the report must say of them."""
    pool = [item for item in every if item.is_sampled]
    items = [pool[index] for index in sorted(sampled(len(pool), sample, seed))]
    items += [item for item in every if not item.is_sampled]
    if not items:
        raise InputError.of("usage", "there is nothing to run")
    if len(items) == len(every):
        return items, []
    note = f"This is a sample: {sample} of {len(pool)} cases, drawn with seed {seed}."
    return items, [note]


def _model_notes(models: Sequence[Model]) -> list[str]:
    if not models:
        return []
    names = " with the critic ".join(each.name for each in models)
    return [f"The model is {names}."]


def _by_name(option: Any) -> Any:
    """A plug-in that is an object stands by its name."""
    if isinstance(option, list | tuple):
        return [*map(_by_name, option)]
    return getattr(option, "name", option)


def _digest(items: list[SuiteCase]) -> str:
    return hashlib.sha256(ascii(items).encode()).hexdigest()[:16]


def _check_same_cases(
    store: Store, units: Sequence[tuple[SuiteCase, MethodSpec]], out: File | None
) -> None:
    for key, (item, _) in enumerate(units):
        if not store.is_done(key):
            continue
        stored = store.row(key)["id"]
        if stored != item.id:
            message = (
                f"the results here are of other cases: one was {stored},"
                f" and is now {item.id}"
            )
            fix = "name a new folder with --out"
            raise InputError.of("other-settings", message, out, fix=fix)


def _columns(rows: Sequence[Row]) -> list[str]:
    """Every field of any row, in the order in which they first appear."""
    fields = dict.fromkeys(chain.from_iterable(rows))
    return [field for field in fields if field != "key"]


@dataclass(frozen=True)
class _Job:
    suite: Suite

    def label(self, unit: tuple[SuiteCase, MethodSpec]) -> Row:
        item, spec = unit
        return {"id": item.id, "method": spec.label}

    def __call__(self, unit: tuple[SuiteCase, MethodSpec]) -> Row:
        item, spec = unit
        spec = spec.twin()
        began = time.perf_counter()
        row = self.suite.work(item.case, spec)
        usages = [each.usage for each in (spec.model, spec.critic) if each]
        costs = {}
        for key in _COSTS:
            costs[key] = sum(getattr(usage, key) for usage in usages)
        costs["seconds"] = round(time.perf_counter() - began, 3)
        return row | costs


def _report(
    suite: Suite, specs: Sequence[MethodSpec], rows: Sequence[Row], notes: Sequence[str]
) -> Report:
    failed = [row for row in rows if "failed" in row]
    done = [row for row in rows if "failed" not in row]
    by_method = {}
    figures = {}
    for spec in specs:
        own = [row for row in done if row["method"] == spec.label]
        by_method[spec.label] = own
        successes = sum(row["success"] for row in own)
        figures[spec.label] = {"cases": len(own), "successes": successes}
    # Where each case has a page of its own, the successes are worth a look too.
    has_pages = any("report" in row for row in done)
    entries = [_entry(row) for row in done if has_pages or not row["success"]]
    notes = [*notes, *suite.notes]
    if failed:
        notes.append(
            f"{counted(len(failed), 'case')} had a failed call, and no part in the"
            " figures. The same command tries them again."
            f" The first: {failed[0]['failed']['message']}"
        )
    return Report(
        suite.title,
        notes,
        [*suite.tables(by_method), _cost(by_method)],
        {"methods": figures, **suite.figures(done)},
        failed=len(failed),
        listing="Episodes" if has_pages else "Failures",
        entries=entries[:MOST_ENTRIES],
        entry_count=len(entries),
    )


def _entry(row: Row) -> ListedCase:
    tags = {"method": row["method"], "outcome": row["outcome"]}
    if "cause" in row:
        tags["result"] = row["cause"] or "success"
    panes = {title: str(row.get(key, "")) for key, title in _PANES.items()}
    return ListedCase(row["id"], tags, panes, row.get("report"))


def _cost(by_method: Mapping[str, Sequence[Row]]) -> Table:
    lines = []
    for label, rows in by_method.items():
        if not rows:
            continue
        line: list[Cell] = [label]
        for key in _COSTS:
            mean = sum(row[key] for row in rows) / len(rows)
            line.append(mean or None)
        lines.append(line)
    columns = ("method", "seconds", "calls", "tokens in", "tokens out")
    return Table("Cost of a case", columns, lines)
