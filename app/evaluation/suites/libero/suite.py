"""`bench libero`: the closed loop on LIBERO's tasks, judged by LIBERO's own check."""

import os
import re
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from planproof import events
from planproof.domains import load_pack
from planproof.evaluation.suites.libero.causes import CAUSES, cause_of
from planproof.evaluation.suites.libero.process import LiberoProcess
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
    SuiteCase,
    SuiteOptions,
    numbered,
    share,
)
from planproof.report.study.tables import Cell, Row, Table
from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean

_PROCESSES: dict[tuple[int, str], LiberoProcess] = {}
"""Each worker keeps its own, since LIBERO takes seconds to load a task."""
_OF_AN_EPISODE = (
    "task",
    "start",
    "outcome",
    "success",
    "cause",
    "instruction",
    "steps",
    "method",
    "report",
)


class LiberoEpisode(NamedTuple):
    suite: str
    task: int
    start: int


class LiberoSuite(Suite):
    def __init__(self, options: SuiteOptions) -> None:
        options.refuse("data", "trials", "robot", "cell")
        if options.libero_suite is None or options.python is None:
            raise InputError.of(
                "usage",
                "this needs a suite of LIBERO's, and an interpreter that has LIBERO",
                fix="add --suite libero_object --python PATH",
            )
        self._suite = options.libero_suite
        # Not resolved: a virtual environment's interpreter is a link out of it.
        self._python = os.path.abspath(shutil.which(options.python) or options.python)
        self._starts = _numbers(options.starts or "0", "--starts")
        self._tasks = options.tasks and _numbers(options.tasks, "--tasks")
        self._domain = options.domain
        self._detector = options.detector
        self._rounds = options.rounds
        pictures = 0
        if self._domain:
            categories = load_pack(self._domain).categories.values()
            pictures = sum(len(each.pictures) for each in categories)
        self.title = f"LIBERO: {self._suite}"
        self.notes = [
            "Success is LIBERO's own check on the last state. The loop had the "
            "instruction, two RGB-D cameras with their calibration, and the arm's "
            "state. There was no limit on steps."
        ]
        if pictures:
            self.notes.append(f"The pack has {pictures} example pictures.")

    def method_specs(self, options: SuiteOptions) -> list[MethodSpec]:
        return options.method_specs("hybrid")

    def items(self) -> list[SuiteCase]:
        process = LiberoProcess(self._python)
        try:
            found = process.call("suite", self._suite)
        finally:
            process.close()
        if "known" in found:
            fix = did_you_mean(self._suite, found["known"], "suites")
            message = f"this LIBERO has no suite {self._suite!r}"
            raise InputError.of("bad-option", message, fix=fix)
        starts = found["starts"]
        tasks = self._tasks or range(len(starts))
        _check_within(tasks, len(starts), "tasks")
        items = []
        for task in tasks:
            _check_within(self._starts, starts[task], "starts")
            for start in self._starts:
                episode = LiberoEpisode(self._suite, task, start)
                items.append(SuiteCase(f"task{task}-start{start}", episode))
        return items

    def work(self, case: LiberoEpisode, spec: MethodSpec) -> Row:
        from planproof.environments.arm.own_cell import cell_of
        from planproof.evaluation.suites.libero.panda import LiberoPanda
        from planproof.running import run
        from planproof.settings import Limits

        process = _process(self._python)
        instruction = process.call("begin", *case)
        history: list[events.Event] = []
        robot = LiberoPanda(process)
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "run")
            result = run(
                instruction,
                robot=robot,
                # A cell's file in the current folder is about some other robot.
                cell=cell_of(robot),
                domain=self._domain,
                method=spec.method(),
                detector=_detector(self._detector),
                limits=Limits(rounds=self._rounds),
                out=out,
                listeners=[history.append],
                choose=None,
                vouch=None,
            )
            method = "-".join(re.findall(r"\w+", spec.label))
            folder = f"episodes/{method}/task{case.task}-start{case.start}"
            files = _files(out, folder)
        truth = process.call("judge")
        acted = [each.attempt for each in history if isinstance(each, events.Acted)]
        return {
            "task": case.task,
            "start": case.start,
            "instruction": instruction,
            "outcome": result.outcome,
            "success": truth["success"],
            "cause": None if truth["success"] else cause_of(result, history, truth),
            "steps": truth["steps"],
            "was_met": truth["was_met"],
            "plan": numbered(f"{each.step}: {each.outcome}" for each in acted),
            "why": result.reason,
            "report": f"{folder}/report.html",
            "files": files,
        }

    def figures(self, rows: Sequence[Row]) -> dict[str, Any]:
        return {"episodes": [{key: row[key] for key in _OF_AN_EPISODE} for row in rows]}

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterator[Table]:
        columns = ("success", "falsely complete", "abstained", "median steps")
        yield Table(
            "Success",
            ("method", *columns),
            [[label, *_rates(own)] for label, own in rows.items()],
            note='Falsely complete is "complete" where LIBERO says no.',
            plotted=["success"],
        )
        by_cause: list[list[Cell]] = []
        by_task: list[list[Cell]] = []
        for label, own in rows.items():
            for outcome in ("abstained", "failed", "complete"):
                causes = [row["cause"] for row in own if row["outcome"] == outcome]
                if any(causes):
                    by_cause.append([label, outcome, *map(causes.count, CAUSES)])
            for task, said in {row["task"]: row["instruction"] for row in own}.items():
                of_task = [row for row in own if row["task"] == task]
                name = f"{task}: {said}" if len(rows) == 1 else f"{task}, {label}"
                by_task.append([name, *_rates(of_task)])
        yield Table(
            "Failures by cause",
            ("method", "outcome", *CAUSES),
            by_cause,
            note="The first stage that went wrong. A skill is one that the pack lacks.",
        )
        yield Table("By task", ("task", *columns), by_task)


def _rates(rows: Sequence[Row]) -> list[Cell]:
    steps = [row["steps"] for row in rows if row["success"]]
    return [
        share(rows),
        share(rows, lambda row: row["outcome"] == "complete" and not row["success"]),
        share(rows, lambda row: row["outcome"] == "abstained"),
        round(statistics.median(steps)) if steps else None,
    ]


def _numbers(text: str, option: str) -> list[int]:
    """`3`, `0-9`, or several of those with commas."""
    numbers: list[int] = []
    for part in str(text).split(","):
        found = re.fullmatch(r"\s*(\d{1,4})(?:\s*-\s*(\d{1,4}))?\s*", part)
        span = found and range(int(found[1]), int(found[2] or found[1]) + 1)
        if not span:
            message = f"{option} takes a number or a range such as 0-9, not {text!r}"
            raise InputError.of("bad-option", message)
        numbers += span
    return sorted(set(numbers))


def _check_within(numbers: Sequence[int], count: int, what: str) -> None:
    if max(numbers) >= count:
        message = f"the {what} are 0 to {count - 1}, so there is no {max(numbers)}"
        raise InputError.of("bad-option", message)


def _process(python: str) -> LiberoProcess:
    key = os.getpid(), python
    if key not in _PROCESSES or not _PROCESSES[key].is_alive:
        _PROCESSES[key] = LiberoProcess(python)
    return _PROCESSES[key]


@cache
def _detector(spec: str | None) -> Any:
    """Its weights are loaded once for each worker."""
    from planproof.perception.detectors import open_detector

    return open_detector(spec, primitive=False) or spec


def _files(run_folder: Path, folder: str) -> dict[str, bytes]:
    """They go back with the row, as a cluster's node may not share the study's disk."""
    return {
        f"{folder}/{file.relative_to(run_folder).as_posix()}": file.read_bytes()
        for file in run_folder.rglob("*")
        if file.is_file()
    }
