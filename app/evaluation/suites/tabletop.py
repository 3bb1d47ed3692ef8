"""The main paper's tables.

They are of one plan for each of 150 samples, and of the closed loop under disturbance.
"""

import gc
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from planproof import events
from planproof.bench.judge import misplaced
from planproof.domains import Pack
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.samples import Sample, read_samples
from planproof.evaluation.suites.sorting import (
    TrueTable,
    judge_plan,
    matched,
    truths_of,
)
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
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


class Tabletop(Suite):
    title = "Sorting on a table"

    def __init__(self, options: SuiteOptions) -> None:
        self._rounds = options.rounds
        self._data = options.data
        self._seed = _FIRST_SEED + 1000 * abs(options.seed)
        self._robot = None if options.robot == "sim" else options.robot
        self._cell = options.cell
        self._ask = options.ask
        if options.trials is not None:
            self._trials = options.trials
        elif self._data and not self._robot:
            self._trials = 0
        else:
            self._trials = _TRIALS
        if self._trials < 0:
            message = f"the number of trials must be 0 or more, not {self._trials}"
            raise InputError.of("bad-option", message)
        self.notes = self._notes()

    def _notes(self) -> list[str]:
        simulated = (
            "are in planproof's simulator, not on hardware, and are judged by its true"
            " state."
        )
        notes = []
        if self._data:
            notes.append(
                "The samples are the lab's own frames, judged by their labels."
            )
        elif not self._robot:
            notes.append(f"The samples {simulated}")
        if self._trials and self._robot:
            notes.append(
                f"The trials are on the robot at '{self._robot}', and are judged by its"
                " operator."
            )
        elif self._trials:
            notes.append(f"The trials {simulated}")
        notes.append("An abstention counts as a failure.")
        return notes

    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]:
        return options.method_specs(None)

    def items(self) -> Sequence[SuiteCase]:
        scenes = list(TASKS)
        items = []
        if self._data:
            for sample in read_samples(self._data):
                name = os.path.relpath(sample.folder, self._data)
                items.append(SuiteCase(name, sample))
        elif not self._robot:
            for number in range(_SAMPLES):
                state = STATES[(number // 3 + number) % 3]
                staged = Staged(scenes[number % 3], state, self._seed + number)
                name = f"{staged.scene} {state} seed {staged.seed}"
                items.append(SuiteCase(name, staged))
        for number in range(3 * self._trials):
            disturb = KINDS[number // 3 % len(KINDS)]
            trial = Trial(scenes[number % 3], self._seed + _SAMPLES + number, disturb)
            name = f"trial: {trial.scene} seed {trial.seed} {disturb}"
            items.append(SuiteCase(name, trial, is_sampled=False))
        return items

    def work(self, case: Staged | Sample | Trial, spec: MethodSpec) -> Row:
        # A finished simulation holds much memory, which the collector does not see.
        gc.collect()
        if isinstance(case, Trial):
            return {"part": "trial", "scene": case.scene} | self._trial(case, spec)
        row = {"part": "sample", "scene": case.scene, "state": case.state}
        return row | self._sample(case, spec)

    def _sample(self, case: Staged | Sample, spec: MethodSpec) -> Row:
        given: dict[str, Any]
        if isinstance(case, Sample):
            instruction = case.instruction
            given = {"camera": case.folder}
        else:
            instruction = TASKS[case.scene].instruction
            given = {"camera": "sim", **case._asdict()}
        heard: list[events.Event] = []
        result = plan(
            instruction,
            method=spec.method(),
            rounds=self._rounds,
            listeners=[heard.append],
            **given,
        )
        if result.outcome == "abstained":
            abstention = Abstention(result.reason, result.findings)
            return {
                "task": instruction,
                **last_words(Revision(None, result.rounds, abstention)),
                "outcome": "abstained",
                "semantic": False,
                "complete": False,
                "success": False,
            }
        truths = _truths(case, result.pack)
        look = next(event.look for event in heard if isinstance(event, events.Looked))
        named = matched(look.scene.objects, truths)
        judged = judge_plan(result.pack, result.steps, named, truths)
        return {
            "task": instruction,
            **last_words(Revision(None, result.rounds)),
            **judged._asdict(),
            "outcome": result.outcome,
            "success": judged.semantic and judged.complete,
            "repaired": result.rounds[-1].proposal.is_repair,
        }

    def _trial(self, trial: Trial, spec: MethodSpec) -> Row:
        task = TASKS[trial.scene]
        given: dict[str, Any]
        if self._robot:
            self._wait_for_the_table(trial, spec)
            given = {"robot": self._robot, "cell": self._cell, "ask": self._ask}
        else:
            given = {
                "scene": trial.scene,
                "seed": trial.seed,
                "disturb": [trial.disturb],
            }
        heard: list[events.Event] = []
        result = run(
            task.instruction,
            method=spec.method(),
            limits=Limits(rounds=self._rounds),
            listeners=[heard.append],
            vouch=None,  # A method is measured with nobody to ask.
            **given,
        )
        wrong = []
        if not self._robot:
            wrong = misplaced(task, result.world)
        # The operator is not told what the run claims.
        elif not self._ask("Look at the table. Is the task done?"):
            wrong = ["the operator says that it is not done"]
        is_claimed = result.outcome == "complete"
        steps = [each.attempt.step for each in heard if isinstance(each, events.Acted)]
        return {
            "outcome": result.outcome,
            "success": is_claimed and not wrong,
            "false": is_claimed and bool(wrong),
            "disturbed": bool(result.disturbances) if result.simulated else None,
            "task": task.instruction,
            "plan": numbered(steps),
            "why": "\n".join([result.reason, *wrong]),
        }

    def _wait_for_the_table(self, trial: Trial, spec: MethodSpec) -> None:
        question = (
            f"Next trial, by {spec.label}: {TASKS[trial.scene].instruction}.\n"
            f"Set the table, and disturb the run ({trial.disturb}).\n"
            "Is the table ready?"
        )
        if not self._ask(question):
            fix = "the same command goes on from here"
            raise InputError.of("not-confirmed", "the trials are paused", fix=fix)

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        if samples := _of_part(rows, "sample"):
            yield _by_state(
                samples,
                "semantic",
                "Semantic correctness",
                "Every step can be done, and takes a right thing to its right place.",
            )
            yield papers.SEMANTIC
            yield _by_state(
                samples,
                "complete",
                "Completeness",
                "After the plan all is in place; if it was so before, the plan is"
                " empty.",
            )
            yield papers.COMPLETENESS
        if trials := _of_part(rows, "trial"):
            yield self._closed_loop(trials)
            yield papers.CLOSED_LOOP

    def _closed_loop(self, trials: Mapping[str, Sequence[Row]]) -> Table:
        lines: list[list[Cell]] = []
        for label, rows in trials.items():
            by_scene = [share(rows, scene=scene) for scene in TASKS]
            falsely_complete = share(rows, "false").part
            disturbed = None if self._robot else share(rows, "disturbed").part
            lines.append([label, *by_scene, share(rows), falsely_complete, disturbed])
        columns = ("method", *TASKS, "all", "falsely complete", "disturbed")
        note = (
            "A success says that it is complete, and is. A run can end before its"
            " disturbance comes."
        )
        return Table("Closed loop under disturbance", columns, lines, note, list(TASKS))


def _truths(case: Staged | Sample, pack: Pack) -> list[TrueTable]:
    if isinstance(case, Sample):
        return list(case.truths)
    simulation = Simulation(
        case.scene, pack.categories, state=case.state, seed=case.seed
    )
    return truths_of(TASKS[case.scene], simulation.world.truth())


def _of_part(rows: Mapping[str, Sequence[Row]], part: str) -> dict[str, list[Row]]:
    """By method, less the methods that have no such row."""
    found = {}
    for label, own in rows.items():
        if chosen := [row for row in own if row["part"] == part]:
            found[label] = chosen
    return found


def _by_state(
    samples: Mapping[str, Sequence[Row]], key: str, title: str, note: str
) -> Table:
    lines: list[list[Cell]] = []
    repaired = 0
    for label, rows in samples.items():
        by_state = [share(rows, key, state=state) for state in STATES]
        lines.append([label, *by_state, share(rows, key)])
        repaired += sum(bool(row.get("repaired")) for row in rows)
    if repaired:
        note += f" Symbolic repair supplied {repaired} of the plans."
    return Table(title, ("method", *STATES, "all"), lines, note, STATES)
