"""Run an instruction, in the simulator or in a real cell."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from planproof import events
from planproof.domains import load_pack
from planproof.domains.english.default_pack import default_pack
from planproof.domains.given import GivenFacts, Statements
from planproof.environments.arm.cells import SimOptions
from planproof.environments.arm.devices import SIM, CellSource, RobotSource
from planproof.environments.choice import EnvironmentOptions, Opened, open_environment
from planproof.llm.model import Model
from planproof.llm.task import Proposer
from planproof.loop.cycle import Loop
from planproof.loop.journal import Journal
from planproof.methods.method import Method, build_method
from planproof.methods.vouching.user import Vouch, ask_in_terminal
from planproof.perception.detectors import Detector, open_detector
from planproof.perception.naming.asking import Choose, in_terminal
from planproof.run_result import RunResult
from planproof.settings import Limits, RunSettings
from planproof.user.consent import Confirm, confirm
from planproof.user.interrupts import Interrupted, Interrupts


def run(
    instruction: str = "",
    *,
    scene: str | PathLike[str] = "cans",
    state: str = "initial",
    seed: int = 0,
    disturb: Sequence[str] = (),
    domain: str | PathLike[str] | None = None,
    model: Model | str | None = None,
    method: Method | str | None = None,
    proposer: Proposer | str | None = None,
    detector: Detector | str | None = None,
    limits: Limits | None = None,
    out: str | PathLike[str] | None = None,
    listeners: Sequence[events.Listener] = (),
    robot: RobotSource = SIM,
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
    """Carry out an instruction, and say how it ended.

    Raises `InputError` before any motion on bad input.

    `scene` is a built-in scene's name or a scene file. `out` is a new or empty folder
    for the run's record. `model`, `method` and `proposer` are those of `build_method`.
    A model that stops answering raises too. `robot` is `sim`, `franka`, an address,
    or a `Robot` of your own, as an object, a class or `file.py:Class`. `cell` is a
    planproof.toml. A real arm moves only once `ask` has returned True for
    the question that it is given, or with `yes`. A signal raises `Interrupted`.
    `choose` is asked where it is a close call which objects a noun means. The detector
    runs on the `device`. `vouch` is asked where only you can say that a model's goal is
    the one meant; `yes` does not answer that. `given` states facts that nothing
    measures, in PDDL or in files.

    With a `problem` there is no arm or camera. The loop acts in your `world`, which is
    an object, a class or `file.py:Class`, or else in a symbolic one, where each step
    fails at the `fail_rate`.
    """
    if domain is None:
        domain = default_pack(instruction if problem is None else "")
    faults = (disturb,) if isinstance(disturb, str) else tuple(disturb)
    sim = SimOptions(scene, state, seed, faults)
    options = EnvironmentOptions(robot, camera, cell, sim, problem, world, fail_rate)
    settings = RunSettings(
        instruction,
        load_pack(domain),
        build_method(method, model, proposer=proposer),
        limits or Limits(),
        dry_run=dry_run,
        given=given,
        detector=open_detector(detector, device) or detector,
        device=device,
        ask=None if yes else ask,
        choose=choose,
        vouch=vouch,
    )

    def tell(event: events.Event) -> None:
        with interrupts.held_back():
            journal.tell(event)

    with (
        Interrupts() as interrupts,
        open_environment(options, settings, tell) as opened,
    ):
        environment = opened.environment
        loop = Loop(settings, environment, tell)
        journal = Journal(
            settings.method, environment.pack, environment.clock, out, listeners
        )
        try:
            _record(loop, opened, journal, interrupts, fspath(domain))
        except Interrupted as interruption:
            if loop.finished:
                interruption.result = _result(loop, opened, journal)
            raise
        return _result(loop, opened, journal)


def _record(
    loop: Loop, opened: Opened, journal: Journal, interrupts: Interrupts, domain: str
) -> None:
    """Run the loop. No signal cuts into the record's start or its end."""
    settings = loop.state.settings
    environment = opened.environment
    detector = environment.detector and environment.detector.name
    options: dict[str, Any] = {
        "domain": domain,
        **opened.options,
        "detector": detector,
        **settings.to_json(),
    }
    if settings.given:
        options["given"] = GivenFacts(environment.pack, settings.given).texts
    motion = None
    if journal.folder and opened.simulation:
        from planproof.robot.sim.recording import MotionRecording

        motion = MotionRecording(opened.simulation.world)

    with ExitStack() as recorded:
        with interrupts.held_back():
            recorded.enter_context(journal)
            journal.start(
                "run",
                settings.instruction,
                environment.name,
                environment.camera_name,
                **options,
            )
        try:
            loop.run()
        finally:
            with interrupts.held_back(), recorded:
                if journal.folder and motion:
                    compact = json.dumps(motion.to_json(), separators=(",", ":"))
                    journal.folder.write("motion.json", compact)


def _result(loop: Loop, opened: Opened, journal: Journal) -> RunResult:
    state = loop.state
    method = state.settings.method
    result = RunResult(
        **vars(loop.finished),
        goal=state.goal.english if state.goal else None,
        vouched_by=state.vouched_by,
        method=method.label,
        proposer=method.proposer.name,
        critic=method.critic.name if method.critic else None,
        repairs=state.repairs,
        usage=journal.usage,
        robot=opened.environment.name,
        seconds=opened.environment.clock(),
        simulated=False,
        world=(),
        disturbances=(),
        motions=tuple(state.rehearsed),
        report=journal.report,
    )
    if simulation := opened.simulation:
        faults = tuple(simulation.disturbances.fired)
        return replace(
            result,
            simulated=True,
            disturbances=faults,
            world=tuple(simulation.world.truth()),
        )
    if world := opened.symbolic_world:
        is_reached = state.goal is not None and world.reaches(state.goal.condition)
        return replace(
            result,
            simulated=True,
            disturbances=tuple(world.fired),
            truly_complete=is_reached,
        )
    return result
