"""The main paper's tables: one plan for each of 150 samples, and the closed loop under disturbance."""

import gc
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from planproof import events
from planproof.bench.judge import misplaced
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.samples import Sample, read_samples
from planproof.evaluation.suites.sorting import judge_plan, matched, truths_of
from planproof.evaluation.suites.suite import (
    Contender,
    SuiteCase,
    SuiteOptions,
    last_words,
    numbered,
    share,
)
from planproof.planning import plan
from planproof.report.study.tables import Cell, Row, Table
from planproof.robot.disturbance import KINDS
from planproof.robot.sim.scenes import STATES, TASKS
from planproof.robot.sim.simulation import Simulation
from planproof.running import run
from planproof.settings import Limits
from planproof.verifier import Abstention, InputError, Revision

_SAMPLES, _TRIALS, _FIRST_SEED = 150, 10, 50_000


class Staged(NamedTuple):
    scene: str
    state: str
    seed: int


class Trial(NamedTuple):
    scene: str
    seed: int
    disturb: str


class Tabletop:
    def __init__(self, wishes: SuiteOptions) -> None:
        self._rounds, self._data, self._seed = (
            wishes.rounds,
            wishes.data,
            _FIRST_SEED + 1000 * abs(wishes.seed),
        )
        self._robot, self._cell, self._ask = (
            None if wishes.robot == "sim" else wishes.robot,
            wishes.cell,
            wishes.ask,
        )
        self._trials = (
            wishes.trials
            if wishes.trials is not None
            else 0
            if self._data and not self._robot
            else _TRIALS
        )
        if self._trials < 0:
            raise InputError.of(
                "bad-option",
                f"the number of trials must be 0 or more, not {self._trials}",
            )
        self.title = "Sorting on a table"
        samples = "The samples are the lab's own frames, judged by their labels."
        simulated = "are in planproof's simulator, not on hardware, and are judged by its true state."
        self.notes = (
            [samples]
            if self._data
            else []
            if self._robot
            else [f"The samples {simulated}"]
        )
        if self._trials:
            trials = (
                f"are on the robot at '{self._robot}', and are judged by its operator."
                if self._robot
                else simulated
            )
            self.notes.append(f"The trials {trials}")
        self.notes.append("An abstention counts as a failure.")

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]:
        return wishes.contenders(None)

    def items(self) -> Sequence[SuiteCase]:
        scenes, items = list(TASKS), list[SuiteCase]()
        if self._data:
            items += (
                SuiteCase(os.path.relpath(each.folder, self._data), each)
                for each in read_samples(self._data)
            )
        elif not self._robot:
            staged = (
                Staged(scenes[n % 3], STATES[(n // 3 + n) % 3], self._seed + n)
                for n in range(_SAMPLES)
            )
            items += (SuiteCase("{} {} seed {}".format(*each), each) for each in staged)
        for number in range(3 * self._trials):
            trial = Trial(
                scenes[number % 3],
                self._seed + _SAMPLES + number,
                KINDS[number // 3 % len(KINDS)],
            )
            items.append(
                SuiteCase(
                    "trial: {} seed {} {}".format(*trial), trial, is_sampled=False
                )
            )
        return items

    def work(self, case: Staged | Sample | Trial, contender: Contender) -> Row:
        # A finished simulation holds much memory, which the collector does not see.
        gc.collect()
        if isinstance(case, Trial):
            return {"part": "trial", "scene": case.scene} | self._trial(case, contender)
        heard: list[events.Event] = []
        given: dict[str, Any] = (
            {"camera": case.folder}
            if isinstance(case, Sample)
            else {"camera": "sim", **case._asdict()}
        )
        instruction = (
            case.instruction
            if isinstance(case, Sample)
            else TASKS[case.scene].instruction
        )
        result = plan(
            instruction,
            method=contender.method(),
            rounds=self._rounds,
            listeners=[heard.append],
            **given,
        )
        row = {
            "part": "sample",
            "scene": case.scene,
            "state": case.state,
            "task": instruction,
        }
        if result.outcome == "abstained":
            words = last_words(
                Revision(
                    None, result.rounds, Abstention(result.reason, result.findings)
                )
            )
            return (
                row
                | words
                | {
                    "outcome": "abstained",
                    "semantic": False,
                    "complete": False,
                    "success": False,
                }
            )
        if isinstance(case, Sample):
            truths = list(case.truths)
        else:
            simulation = Simulation(
                case.scene, result.pack.categories, state=case.state, seed=case.seed
            )
            truths = truths_of(TASKS[case.scene], simulation.world.truth())
        look = next(event.look for event in heard if isinstance(event, events.Looked))
        judged = judge_plan(
            result.pack, result.steps, matched(look.scene.objects, truths), truths
        )
        row |= last_words(Revision(None, result.rounds)) | judged._asdict()
        return row | {
            "outcome": result.outcome,
            "success": judged.semantic and judged.complete,
            "repaired": result.rounds[-1].proposal.is_repair,
        }

    def _trial(self, trial: Trial, contender: Contender) -> Row:
        task, heard = TASKS[trial.scene], list[events.Event]()
        given: dict[str, Any] = {
            "scene": trial.scene,
            "seed": trial.seed,
            "disturb": [trial.disturb],
        }
        if self._robot:
            setting = (
                f"Next trial, by {contender.label}: {task.instruction}.\nSet the table, and"
                f" disturb the run ({trial.disturb})."
            )
            if not self._ask(f"{setting}\nIs the table ready?"):
                raise InputError.of(
                    "not-confirmed",
                    "the trials are paused",
                    fix="the same command goes on from here",
                )
            given = {"robot": self._robot, "cell": self._cell, "ask": self._ask}
        given["vouch"] = None  # A method is measured with nobody to ask.
        limits = Limits(rounds=self._rounds)
        result = run(
            task.instruction,
            method=contender.method(),
            limits=limits,
            listeners=[heard.append],
            **given,
        )
        if self._robot:
            # The operator is not told what the run claims.
            wrong = (
                []
                if self._ask("Look at the table. Is the task done?")
                else ["the operator says that it is not done"]
            )
        else:
            wrong = misplaced(task, result.world)
        is_claimed = result.outcome == "complete"
        return {
            "outcome": result.outcome,
            "success": is_claimed and not wrong,
            "false": is_claimed and bool(wrong),
            "disturbed": bool(result.disturbances) if result.simulated else None,
            "task": task.instruction,
            "plan": numbered(
                event.attempt.step for event in heard if isinstance(event, events.Acted)
            ),
            "why": "\n".join([result.reason, *wrong]),
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        samples, trials = (
            {
                label: chosen
                for label, some in rows.items()
                if (chosen := [r for r in some if r["part"] == part])
            }
            for part in ("sample", "trial")
        )
        for key, title, note, paper in (
            (
                (
                    "semantic",
                    "Semantic correctness",
                    "Every step can be done, and takes a right thing to its right place.",
                    papers.SEMANTIC,
                ),
                (
                    "complete",
                    "Completeness",
                    "After the plan all is in place; if it was so before, the plan is empty.",
                    papers.COMPLETENESS,
                ),
            )
            if samples
            else ()
        ):
            figures: list[Sequence[Cell]] = [
                (label, *(share(some, key, state=s) for s in STATES), share(some, key))
                for label, some in samples.items()
            ]
            repaired = sum(
                bool(row.get("repaired")) for some in samples.values() for row in some
            )
            more = (
                f" Symbolic repair supplied {repaired} of the plans."
                if repaired
                else ""
            )
            yield from (
                Table(title, ("method", *STATES, "all"), figures, note + more, STATES),
                paper,
            )
        if trials:
            counts: list[Sequence[Cell]] = [
                (
                    label,
                    *(share(some, scene=s) for s in TASKS),
                    share(some),
                    share(some, "false").part,
                    None if self._robot else share(some, "disturbed").part,
                )
                for label, some in trials.items()
            ]
            columns = ("method", *TASKS, "all", "falsely complete", "disturbed")
            note = "A success says that it is complete, and is. A run can end before its disturbance comes."
            yield from (
                Table(
                    "Closed loop under disturbance", columns, counts, note, list(TASKS)
                ),
                papers.CLOSED_LOOP,
            )
