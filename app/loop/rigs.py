"""Choose what a run happens in: the simulator, a real cell, or for a dry run any camera."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from planproof.domains import Pack
from planproof.lab import devices
from planproof.lab.cell_file import CellFile
from planproof.lab.devices import SIM, CellSource
from planproof.lab.stills import StillCamera, knows_table, stills_of
from planproof.robot.arm import Halted, MotionRefused
from planproof.robot.cell import Cell
from planproof.verifier import InputError

# These load MuJoCo, which `observe` on a stored frame should not wait for.
if TYPE_CHECKING:
    from planproof.robot.sim.faults import Disturbances
    from planproof.robot.sim.simulation import Simulation


@dataclass(frozen=True)
class SimOptions:
    scene: str | PathLike[str] = "cans"
    state: str = "initial"
    seed: int = 0
    disturb: tuple[str, ...] = ()

    def refuse(self) -> None:
        """Where there is no simulator, its options would be silently ignored."""
        for name, value in vars(self).items():
            if value != getattr(SimOptions, name):
                raise InputError.of("bad-option", f"--{name} is only for the simulator", fix="leave it out")


@dataclass(frozen=True)
class Rig:
    cell: Cell
    settings: dict[str, Any] = field(default_factory=dict)
    """For the record."""
    simulation: "Simulation | None" = None
    question = "Move the arm?"

    @property
    def site(self) -> Cell:
        return self.cell

    @property
    def names(self) -> tuple[str, str]:
        """Of what acts, and of what sees."""
        return self.cell.arm.name, self.cell.camera.name

    @property
    def is_harmless(self) -> bool:
        return self.simulation is not None

    @property
    def disturbances(self) -> "Disturbances | None":
        return self.simulation.disturbances if self.simulation else None

    def clock(self) -> float:
        return self.cell.clock()


def refuse_devices(
    robot: str, camera: object, cell: object, detector: object, sim: SimOptions, facts: object
) -> None:
    """A run on a problem file would silently ignore these."""
    given = {"robot": robot != SIM, "camera": camera, "cell": cell, "detector": detector, "given": facts}
    given |= {name: getattr(sim, name) != getattr(SimOptions, name) for name in ("scene", "state")}
    for option in (option for option, value in given.items() if value):
        message = f"--{option} cannot be combined with --problem, which runs without an arm or a camera"
        raise InputError.of("bad-option", message, fix="leave one of them out")


def is_simulated(robot: str, camera: str | PathLike[str] | None) -> bool:
    return robot == SIM and camera in (None, SIM)


def simulated(pack: Pack, sim: SimOptions, cell: CellSource = None, instruction: str = "") -> Rig:
    """Only a cell's file that is named changes the simulator: it takes the hand, the areas and the rules."""
    from planproof.robot.sim.simulation import Simulation

    file = None if cell is None else devices.described(cell)
    options: dict[str, Any] = {"state": sim.state, "seed": sim.seed, "disturb": [*sim.disturb]}
    simulation = Simulation(sim.scene, pack.categories, **options, workspace=file.workspace if file else None)
    if (task := simulation.layout.task) and instruction != task.instruction:
        simulation.disturbances.strike_early()
    settings = {"scene": fspath(sim.scene), **options, **(_named(file) if file else {})}
    return Rig(replace(simulation.cell, rules=file.rules) if file else simulation.cell, settings, simulation)


@contextmanager
def real(cell: CellSource, robot: str, camera: str | PathLike[str] | None, dry_run: bool) -> Iterator[Rig]:
    """A dry run never moves: it plans on what the camera shows from where it is, and needs no robot."""
    if robot == SIM and not dry_run:
        fix = "add --robot franka, or --dry-run to see the motions"
        raise InputError.of("bad-option", "the simulated arm acts only on the simulated camera", fix=fix)
    file = devices.described(cell, None if robot == SIM else robot, camera)
    with ExitStack() as opened:
        try:
            parts = _assembled(file, opened, robot != SIM, dry_run)
        except (Halted, MotionRefused) as error:
            raise InputError.of("robot", str(error), fix="see `planproof doctor`") from None
        yield Rig(parts, {"speed": file.arm.speed, **_named(file)})


def _assembled(file: CellFile, opened: ExitStack, has_arm: bool, dry_run: bool) -> Cell:
    from planproof.robot.rehearsal import RehearsalArm

    began, sight = time.monotonic(), None
    arm = opened.enter_context(devices.arm_of(file, moving=not dry_run)) if has_arm else None
    sensor = opened.enter_context(devices.sensor_of(file))
    if dry_run:
        stills = stills_of(file, sensor, arm)
        stills.need_calibration()
        sight = StillCamera(sensor.name, stills.frames)
    elif not sensor.is_live:
        message = f"a real arm cannot act on the {sensor.name}: it does not show the table as it is now"
        raise InputError.of("bad-option", message, fix="use a live camera, or add --dry-run")
    # A camera of one's own may be the simulator's.
    primitive = file.camera.source != "realsense" and (sight.frames[0] if sight else sensor.grab()).primitive
    return Cell(
        arm or RehearsalArm(file.workspace, file.looks[-1], lambda: None),
        sight or devices.camera_of(file, sensor, arm),
        file.workspace,
        lambda: time.monotonic() - began,
        file.looks,
        file.camera.mount == "wrist",
        file.rules,
        still_views=len(sight.frames) if sight else 0,
        primitive=primitive,
        is_known=has_arm or knows_table(file, sight.frames if sight else ()),
    )


def _named(file: CellFile) -> dict[str, str]:
    return {"cell": str(file.path)} if file.path else {}
