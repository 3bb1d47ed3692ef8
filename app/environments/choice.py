"""Open the environment that a run's options name: the simulator, a cell with a
Franka or the user's own robot, or a world with no arm.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, NamedTuple

from planproof import events
from planproof.environments.arm.cells import (
    SimOptions,
    is_simulated,
    real_cell,
    simulated_cell,
)
from planproof.environments.arm.devices import SIM, CellSource, RobotSource, described
from planproof.environments.arm.environment import ArmEnvironment
from planproof.environments.environment import Environment
from planproof.environments.snapshots import problem_for
from planproof.environments.world.environment import WorldEnvironment, check_runnable
from planproof.environments.world.readings import with_sources
from planproof.environments.world.symbolic import SymbolicWorld
from planproof.environments.world.users_world import UsersWorld
from planproof.settings import RunSettings
from planproof.verifier import InputError

if TYPE_CHECKING:
    from planproof.robot.sim.simulation import Simulation


@dataclass(frozen=True)
class EnvironmentOptions:
    """They are those of `run`, by the same names."""

    robot: RobotSource = SIM
    camera: str | PathLike[str] | None = None
    cell: CellSource = None
    sim: SimOptions = field(default_factory=SimOptions)
    problem: str | PathLike[str] | None = None
    world: object = None
    fail_rate: float = 0.0


class Opened(NamedTuple):
    environment: Environment
    options: dict[str, Any]
    """For the record, and for a replay."""
    simulation: "Simulation | None" = None
    """This and the next have the true state, which is for judging and never reaches the
    loop.
    """
    symbolic_world: SymbolicWorld | None = None


@contextmanager
def open_environment(
    options: EnvironmentOptions, settings: RunSettings, tell: events.Listener
) -> Iterator[Opened]:
    """`tell` hears of reflexes on the way to look, and of the faults that a simulator
    injects.
    """
    if options.problem is not None:
        yield _world(options, fspath(options.problem), settings, tell)
    elif options.world is not None or options.fail_rate:
        option = "--fail-rate" if options.world is None else "--world"
        raise InputError.of(
            "bad-option", f"{option} needs a problem", fix="add --problem FILE"
        )
    elif is_simulated(options.robot, options.camera):
        yield _simulator(options, settings, tell)
    else:
        options.sim.refuse()
        with real_cell(
            options.cell, options.robot, options.camera, settings.dry_run
        ) as (cell, file):
            recorded: dict[str, Any] = {"speed": file.arm.speed}
            if file.path:
                recorded["cell"] = str(file.path)
            if file.robot:
                recorded["robot"] = file.robot.label
            if file.robot and file.robot.is_simulated:
                settings = replace(settings, ask=None)
            yield Opened(ArmEnvironment(cell, settings, tell), recorded)


def _simulator(
    options: EnvironmentOptions, settings: RunSettings, tell: events.Listener
) -> Opened:
    sim = options.sim
    recorded = {
        "scene": fspath(sim.scene),
        "state": sim.state,
        "seed": sim.seed,
        "disturb": [*sim.disturb],
    }
    file = None if options.cell is None else described(options.cell)
    if file and file.path:
        recorded["cell"] = str(file.path)
    cell, simulation = simulated_cell(settings.pack, sim, file, settings.instruction)
    simulation.disturbances.listeners.append(tell)
    return Opened(
        ArmEnvironment(cell, replace(settings, ask=None), tell), recorded, simulation
    )


def _world(
    options: EnvironmentOptions, file: str, settings: RunSettings, tell: events.Listener
) -> Opened:
    _refuse_devices(options, settings)
    pack = with_sources(settings.pack)
    sim = options.sim
    problem = problem_for(pack, file)
    check_runnable(pack, problem)
    if options.world is None:
        symbolic = SymbolicWorld(
            pack, problem, sim.seed, sim.disturb, options.fail_rate
        )
        symbolic.listeners.append(tell)
        faults = {
            "seed": sim.seed,
            "disturb": [*sim.disturb],
            "fail_rate": float(options.fail_rate),
        }
        environment = WorldEnvironment(symbolic, pack, problem)
        return Opened(environment, {"problem": file, **faults}, symbolic_world=symbolic)

    if sim.disturb or sim.seed or options.fail_rate:
        message = "--disturb, --seed and --fail-rate are only for the symbolic world"
        raise InputError.of("bad-option", message, fix="leave them out, or --world")
    world = UsersWorld(options.world, pack, problem)
    label = options.world if isinstance(options.world, str) else world.name
    return Opened(
        WorldEnvironment(world, pack, problem, settings.ask),
        {"problem": file, "world": label},
    )


def _refuse_devices(options: EnvironmentOptions, settings: RunSettings) -> None:
    """A run on a problem file would silently ignore these."""
    used = {
        "robot": options.robot != SIM,
        "camera": options.camera,
        "cell": options.cell,
        "detector": not isinstance(settings.detector, str | None),
        "given": settings.given,
        "scene": options.sim.scene != SimOptions.scene,
        "state": options.sim.state != SimOptions.state,
    }
    for option, is_used in used.items():
        if is_used:
            message = (
                f"--{option} cannot be combined with --problem, "
                "which runs without an arm or a camera"
            )
            raise InputError.of("bad-option", message, fix="leave one of them out")
