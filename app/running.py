"""Run an instruction, in the simulator or in a real cell."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike, fspath

from planproof import events
from planproof.domains import load_pack
from planproof.domains.given import GivenFacts, Statements
from planproof.lab.consent import Confirm, Consent, confirm
from planproof.lab.devices import SIM, CellSource
from planproof.llm.model import Model
from planproof.llm.task import Proposer
from planproof.loop import rigs
from planproof.loop.cycle import Loop
from planproof.loop.interrupts import Interrupted, Interrupts
from planproof.loop.limits import Limits
from planproof.loop.vocabulary import for_instruction
from planproof.methods.method import Method, build_method
from planproof.perception.detectors import Detector, open_detector
from planproof.perception.naming.asking import Choose, in_terminal
from planproof.record.journal import Journal
from planproof.robot.sim.recording import Recording
from planproof.run_result import RunResult
from planproof.verifier import InputError
from planproof.vouching.user import Vouch, ask_in_terminal
from planproof.worlds.readings import with_sources
from planproof.worlds.rig import WorldRig, world_rig
from planproof.worlds.symbolic import SymbolicWorld


def run(
    instruction: str = "",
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
    problem: str | PathLike[str] | None = None,
    world: object = None,
    fail_rate: float = 0.0,
    choose: Choose | None = in_terminal,
    device: str | None = None,
    vouch: Vouch | None = ask_in_terminal,
    given: Statements = (),
) -> RunResult:
    """Carry out an instruction, and say how it ended. Raises `InputError` before any motion on bad input.

    `scene` is a built-in scene's name or a scene file. `out` is a new or empty folder for the run's record.
    `model`, `method` and `proposer` are those of `build_method`. A model that stops answering raises too.
    `robot` is `sim`, `franka` or an address, and `cell` a planproof.toml. A real arm moves only once `ask`
    has returned True for the question that it is given, or with `yes`. A signal raises `Interrupted`.
    `choose` is asked where it is a close call which objects a noun means. The detector runs on the `device`.
    `vouch` is asked where only you can say that a model's goal is the one meant; `yes` does not answer that.
    `given` states facts that nothing measures, in PDDL or in files.

    With a `problem` there is no arm or camera. The loop acts in your `world`, which is an object, a class or
    `file.py:Class`, or else in a symbolic one, where each step fails at the `fail_rate`.
    """
    pack, limits, sim = (
        load_pack(domain),
        limits or Limits(),
        rigs.SimOptions(scene, state, seed, (disturb,) if isinstance(disturb, str) else (*disturb,)),
    )
    method, finder = build_method(method, model, proposer=proposer), open_detector(detector, device)
    with Interrupts() as interrupts, ExitStack() as opened:
        rig: rigs.Rig | WorldRig
        if problem is not None:
            rigs.refuse_devices(robot, camera, cell, finder, sim, given)
            pack = with_sources(pack)
            rig = world_rig(pack, problem, world, sim, fail_rate)
        elif world is not None or fail_rate:
            option = "--world" if world is not None else "--fail-rate"
            raise InputError.of("bad-option", f"{option} needs a problem", fix="add --problem FILE")
        elif rigs.is_simulated(robot, camera):
            rig = rigs.simulated(pack, sim, cell, instruction)
        else:
            sim.refuse()
            rig = opened.enter_context(rigs.real(cell, robot, camera, dry_run))
        primitive = not isinstance(rig, rigs.Rig) or rig.cell.primitive
        finder = finder or open_detector(detector, device, primitive)
        pack = for_instruction(pack, instruction, finder, primitive)

        def tell(event: events.Event) -> None:
            with interrupts.held_back():
                journal.tell(event)

        consent = Consent(None if yes or rig.is_harmless or (dry_run and problem) else ask, rig.question)
        stated = GivenFacts(pack, given)
        loop = Loop(
            instruction, pack, rig.site, method, limits, tell, finder, consent, dry_run, choose, vouch, stated
        )
        journal = Journal(method, pack, rig.clock, out, listeners)
        settings = {"domain": fspath(domain), **rig.settings, "detector": finder and finder.name}
        settings |= (
            vars(limits) | {"rounds": limits.rounds or method.rounds} | ({"dry_run": True} if dry_run else {})
        )
        if stated.texts:
            settings["given"] = stated.texts
        try:
            _record(instruction, loop, rig, journal, interrupts, settings)
        except Interrupted as interruption:
            interruption.result = _result(loop, rig, method, journal) if loop.finished else None
            raise
        return _result(loop, rig, method, journal)


def _record(
    instruction: str,
    loop: Loop,
    rig: rigs.Rig | WorldRig,
    journal: Journal,
    interrupts: Interrupts,
    settings: dict[str, object],
) -> None:
    recording = Recording(rig.simulation.world) if journal.folder and rig.simulation else None
    if rig.disturbances:
        rig.disturbances.listeners.append(journal.tell)
    with ExitStack() as recorded:
        with interrupts.held_back():
            recorded.enter_context(journal)
            journal.start("run", instruction, *rig.names, **settings)
        try:
            loop.run()
        finally:
            with interrupts.held_back(), recorded:
                if journal.folder and recording:
                    journal.folder.write(
                        "motion.json", json.dumps(recording.to_json(), separators=(",", ":"))
                    )


def _result(loop: Loop, rig: rigs.Rig | WorldRig, method: Method, journal: Journal) -> RunResult:
    simulation, truth = rig.simulation, rig.disturbances
    goal = loop.goal.condition if loop.goal else None
    return RunResult(
        **vars(loop.finished),
        goal=loop.goal.english if loop.goal else None,
        vouched_by=loop.vouched_by,
        method=method.label,
        proposer=method.proposer.name,
        critic=method.critic.name if method.critic else None,
        repairs=loop.repairs,
        usage=journal.usage,
        robot=rig.names[0],
        seconds=rig.clock(),
        simulated=rig.disturbances is not None,
        world=tuple(simulation.world.truth()) if simulation else (),
        disturbances=tuple(rig.disturbances.fired) if rig.disturbances else (),
        truly_complete=truth.reaches(goal) if isinstance(truth, SymbolicWorld) else None,
        motions=tuple(loop.rehearsed),
        report=journal.report,
    )
