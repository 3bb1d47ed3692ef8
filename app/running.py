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
from planproof.journal import Journal
from planproof.llm.model import Model, Usage
from planproof.llm.task import Proposer
from planproof.methods import Method, build_method
from planproof.perception.detectors import Detector, open_detector
from planproof.robot.sim.faults import Fault
from planproof.robot.sim.recording import Recording
from planproof.robot.sim.simulation import Simulation
from planproof.robot.sim.world import TrueObject
from planproof.verifier import Finding
from planproof.vocabulary import for_instruction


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
    method: str
    proposer: str
    critic: str | None
    repairs: int
    """How many of the plans came from symbolic repair instead of the proposer."""
    usage: Usage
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
            "usage": self.usage.to_json(),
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
    model: Model | str | None = None,
    method: Method | str | None = None,
    proposer: Proposer | str | None = None,
    detector: Detector | str | None = None,
    limits: Limits | None = None,
    out: str | PathLike[str] | None = None,
    listeners: Sequence[events.Listener] = (),
) -> RunResult:
    """Carry out an instruction, and say how it ended. Raises `InputError` before any motion on bad input.

    `scene` is a built-in scene's name or a scene file. `out` is a new or empty folder for the run's record.
    `model`, `method` and `proposer` are those of `build_method`. A model that stops answering raises too.
    """
    pack, limits = load_pack(domain), limits or Limits()
    simulation = Simulation(scene, pack.categories, state=state, seed=seed, disturb=disturb)
    cell, method, finder = (
        simulation.cell,
        build_method(method, model, proposer=proposer),
        open_detector(detector),
    )
    pack = for_instruction(pack, instruction, finder)
    loop = Loop(instruction, pack, cell, method, limits, lambda event: journal.tell(event), finder)
    with Journal(method, pack, cell.clock, out, listeners) as journal:
        recording = Recording(simulation.world) if journal.folder else None
        simulation.disturbances.listeners.append(journal.tell)
        journal.start(
            "run",
            instruction,
            cell.arm.name,
            cell.camera.name,
            domain=fspath(domain),
            scene=fspath(scene),
            state=state,
            seed=seed,
            disturb=[*disturb],
            detector=finder and finder.name,
            **vars(limits),
        )
        try:
            finished = loop.run()
        finally:
            if journal.folder and recording:
                journal.folder.write("motion.json", json.dumps(recording.to_json(), separators=(",", ":")))
    return RunResult(
        **vars(finished),
        goal=loop.goal.english if loop.goal else None,
        method=method.name,
        proposer=method.proposer.name,
        critic=method.critic.name if method.critic else None,
        repairs=loop.repairs,
        usage=journal.usage,
        robot=cell.arm.name,
        seconds=cell.clock(),
        world=tuple(simulation.world.truth()),
        disturbances=tuple(simulation.disturbances.fired),
        report=journal.report,
    )
