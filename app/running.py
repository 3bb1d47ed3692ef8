"""Run an instruction, in the simulator or in a real cell."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike, fspath

from planproof import events, rigs
from planproof.cycle import Loop
from planproof.domains import load_pack
from planproof.interrupts import Interrupted, Interrupts
from planproof.journal import Journal
from planproof.lab.consent import Confirm, Consent, confirm
from planproof.lab.devices import SIM, CellSource
from planproof.limits import Limits
from planproof.llm.model import Model
from planproof.llm.task import Proposer
from planproof.methods import Method, build_method
from planproof.perception.detectors import Detector, open_detector
from planproof.robot.sim.recording import Recording
from planproof.run_result import RunResult
from planproof.vocabulary import for_instruction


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
    robot: str = SIM,
    camera: str | PathLike[str] | None = None,
    cell: CellSource = None,
    ask: Confirm = confirm,
    yes: bool = False,
    dry_run: bool = False,
) -> RunResult:
    """Carry out an instruction, and say how it ended. Raises `InputError` before any motion on bad input.

    `scene` is a built-in scene's name or a scene file. `out` is a new or empty folder for the run's record.
    `model`, `method` and `proposer` are those of `build_method`. A model that stops answering raises too.
    `robot` is `sim`, `franka` or an address, and `cell` a planproof.toml. A real arm moves only once `ask`
    has returned True for the question that it is given, or with `yes`. A signal raises `Interrupted`.
    """
    pack, limits, sim = (
        load_pack(domain),
        limits or Limits(),
        rigs.SimOptions(scene, state, seed, (*disturb,)),
    )
    method, finder = build_method(method, model, proposer=proposer), open_detector(detector)
    with Interrupts() as interrupts, ExitStack() as opened:
        if rigs.is_simulated(robot, camera):
            rig = rigs.simulated(pack, sim, cell)
        else:
            sim.refuse()
            rig = opened.enter_context(rigs.real(cell, robot, camera, dry_run))
        pack = for_instruction(pack, instruction, finder)

        def tell(event: events.Event) -> None:
            with interrupts.held_back():
                journal.tell(event)

        consent = Consent(None if yes or rig.simulation else ask)
        loop = Loop(instruction, pack, rig.cell, method, limits, tell, finder, consent, dry_run)
        journal = Journal(method, pack, rig.cell.clock, out, listeners)
        settings = {"domain": fspath(domain), **rig.settings, "detector": finder and finder.name}
        settings |= vars(limits) | ({"dry_run": True} if dry_run else {})
        try:
            _record(instruction, loop, rig, journal, interrupts, settings)
        except Interrupted as interruption:
            interruption.result = _result(loop, rig, method, journal) if loop.finished else None
            raise
        return _result(loop, rig, method, journal)


def _record(
    instruction: str,
    loop: Loop,
    rig: rigs.Rig,
    journal: Journal,
    interrupts: Interrupts,
    settings: dict[str, object],
) -> None:
    recording = Recording(rig.simulation.world) if journal.folder and rig.simulation else None
    if rig.simulation:
        rig.simulation.disturbances.listeners.append(journal.tell)
    with ExitStack() as recorded:
        with interrupts.held_back():
            recorded.enter_context(journal)
            journal.start("run", instruction, rig.cell.arm.name, rig.cell.camera.name, **settings)
        try:
            loop.run()
        finally:
            with interrupts.held_back(), recorded:
                if journal.folder and recording:
                    journal.folder.write(
                        "motion.json", json.dumps(recording.to_json(), separators=(",", ":"))
                    )


def _result(loop: Loop, rig: rigs.Rig, method: Method, journal: Journal) -> RunResult:
    simulation = rig.simulation
    return RunResult(
        **vars(loop.finished),
        goal=loop.goal.english if loop.goal else None,
        method=method.name,
        proposer=method.proposer.name,
        critic=method.critic.name if method.critic else None,
        repairs=loop.repairs,
        usage=journal.usage,
        robot=rig.cell.arm.name,
        seconds=rig.cell.clock(),
        simulated=simulation is not None,
        world=tuple(simulation.world.truth()) if simulation else (),
        disturbances=tuple(simulation.disturbances.fired) if simulation else (),
        motions=tuple(loop.rehearsed),
        report=journal.report,
    )
