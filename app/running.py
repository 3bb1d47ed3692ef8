"""Run an instruction in the simulated cell."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from planproof import events
from planproof.cycle import Limits, Loop
from planproof.domains import load_pack
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.task import Proposer
from planproof.report import write_report
from planproof.robot.sim.faults import Fault
from planproof.robot.sim.recording import Recording
from planproof.robot.sim.simulation import Simulation
from planproof.robot.sim.world import TrueObject
from planproof.run_folder import RunFolder
from planproof.verifier import Finding


@dataclass(frozen=True)
class RunResult:
    outcome: events.Outcome
    reason: str
    cycles: int
    actions: int
    """How many the arm began."""
    findings: tuple[Finding, ...]
    goal: str | None
    """The frozen goal, in English."""
    proposer: str
    robot: str
    seconds: float
    """On the arm's clock: simulated time."""
    world: tuple[TrueObject, ...]
    """Where each object really ended: the scene's in their order, then any that a person added."""
    disturbances: tuple[Fault, ...]
    """Those that fired."""
    report: Path | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "findings": [finding.to_json() for finding in self.findings],
            "seconds": round(self.seconds, 2),
            "world": [each.to_json() for each in self.world],
            "disturbances": [vars(fault) | {"time": round(fault.time, 2)} for fault in self.disturbances],
            "report": self.report and str(self.report),
        }


def run(
    instruction: str,
    *,
    scene: str | PathLike[str] = "cans",
    state: str = "initial",
    seed: int = 0,
    disturb: Sequence[str] = (),
    domain: str | PathLike[str] = "tabletop",
    proposer: Proposer | None = None,
    limits: Limits | None = None,
    out: str | PathLike[str] | None = None,
    listeners: Sequence[events.Listener] = (),
) -> RunResult:
    """Carry out an instruction, and say how it ended. Raises `InputError` before any motion on bad input.

    `scene` is a built-in scene's name or a scene file. `out` is a new or empty folder for the run's record.
    """
    pack, proposer, listeners = load_pack(domain), proposer or EmbeddedProposer(), [*listeners]
    simulation = Simulation(scene, pack.categories, state=state, seed=seed, disturb=disturb)
    cell = simulation.cell

    def tell(event: events.Event) -> None:
        for listener in listeners:
            listener(event)

    loop = Loop(instruction, pack, cell, proposer, limits or Limits(), tell)
    folder = recording = report = None
    if out is not None:
        folder, recording = RunFolder(Path(out), pack, cell.clock), Recording(simulation.world)
        listeners.insert(0, folder)
    simulation.disturbances.listeners.append(tell)
    settings = {
        "domain": pack.name,
        "scene": fspath(scene),
        "state": state,
        "seed": seed,
        "disturb": [*disturb],
    }
    tell(events.Started(instruction, proposer.name, cell.arm.name, cell.camera.name, settings))
    try:
        finished = loop.run()
    finally:
        if folder and recording:
            folder.write("motion.json", json.dumps(recording.to_json(), separators=(",", ":")))
            report = write_report(folder.path)
    return RunResult(
        **vars(finished),
        goal=loop.goal.english if loop.goal else None,
        proposer=proposer.name,
        robot=cell.arm.name,
        seconds=cell.clock(),
        world=tuple(simulation.world.truth()),
        disturbances=tuple(simulation.disturbances.fired),
        report=report,
    )
