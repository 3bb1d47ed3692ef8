"""Put a cell together: the simulator's, a real one, or a camera for a dry run."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING

from planproof.domains import Pack
from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import CellFile
from planproof.environments.arm.devices import SIM, CellSource, RobotSource
from planproof.environments.arm.stills import StillCamera, knows_table, stills_of
from planproof.perception.frame import Frame
from planproof.robot.arm import Halted, MotionRefused
from planproof.robot.cell import Cell
from planproof.robot.guarded_arm import GuardedArm
from planproof.verifier import InputError

# This loads MuJoCo, which `observe` on a stored frame should not wait for.
if TYPE_CHECKING:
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
                raise InputError.of(
                    "bad-option",
                    f"--{name} is only for the simulator",
                    fix="leave it out",
                )


def is_simulated(robot: RobotSource, camera: str | PathLike[str] | None) -> bool:
    return robot == SIM and camera in (None, SIM)


def simulated_cell(
    pack: Pack, sim: SimOptions, file: CellFile | None = None, instruction: str = ""
) -> "tuple[Cell, Simulation]":
    """From a cell's file, the simulator takes the hand, the areas and the rules."""
    from planproof.robot.sim.simulation import Simulation

    simulation = Simulation(
        sim.scene,
        pack.categories,
        state=sim.state,
        seed=sim.seed,
        disturb=list(sim.disturb),
        workspace=file.workspace if file else None,
    )
    task = simulation.layout.task
    if task and instruction != task.instruction:
        simulation.disturbances.strike_early()
    if file:
        return replace(simulation.cell, rules=file.rules), simulation
    return simulation.cell, simulation


@contextmanager
def real_cell(
    source: CellSource,
    robot: RobotSource,
    camera: str | PathLike[str] | None,
    dry_run: bool,
) -> Iterator[tuple[Cell, CellFile]]:
    """A dry run never moves: it plans on what the camera shows from where it is, and
    needs no robot.
    """
    if robot == SIM and not dry_run:
        fix = "add --robot franka, or --dry-run to see the motions"
        raise InputError.of(
            "bad-option", "the simulated arm acts only on the simulated camera", fix=fix
        )
    named_robot = None if robot == SIM else robot
    file = devices.described(source, named_robot, camera)
    with ExitStack() as opened:
        try:
            cell = _assembled(file, opened, robot != SIM, dry_run)
        except (Halted, MotionRefused) as error:
            raise InputError.of(
                "robot", str(error), fix="see `planproof doctor`"
            ) from None
        yield cell, file


def _assembled(file: CellFile, opened: ExitStack, has_arm: bool, dry_run: bool) -> Cell:
    from planproof.robot.motion.rehearsal import RehearsalArm

    began = time.monotonic()
    arm = None
    if has_arm:
        arm = opened.enter_context(devices.arm_of(file, moving=not dry_run))
    if arm and file.has_own_cameras:
        return _with_own_cameras(file, arm, dry_run, lambda: time.monotonic() - began)
    sensor = opened.enter_context(devices.sensor_of(file))
    still_camera = None
    frames: tuple[Frame, ...] = ()
    if dry_run:
        stills = stills_of(file, sensor, arm)
        stills.need_calibration()
        frames = stills.frames
        still_camera = StillCamera(sensor.name, frames)
    elif not sensor.is_live:
        message = (
            f"a real arm cannot act on the {sensor.name}: "
            "it does not show the table as it is now"
        )
        raise InputError.of(
            "bad-option", message, fix="use a live camera, or add --dry-run"
        )
    primitive = False
    if file.camera.source != "realsense":
        # A camera of one's own may be the simulator's.
        first = frames[0] if frames else sensor.grab()
        primitive = first.primitive
    return Cell(
        arm or RehearsalArm(file.workspace, file.looks[-1], lambda: None),
        still_camera or devices.camera_of(file, sensor, arm),
        file.workspace,
        lambda: time.monotonic() - began,
        file.looks,
        file.camera.mount == "wrist",
        file.rules,
        still_views=len(frames),
        primitive=primitive,
        is_known=has_arm or knows_table(file, frames),
    )


def _with_own_cameras(
    file: CellFile, arm: GuardedArm, dry_run: bool, clock: Callable[[], float]
) -> Cell:
    from planproof.environments.arm.own_cell import own_cameras, own_frames

    first, *others = own_cameras(file, arm)
    cell = Cell(
        arm, first, file.workspace, clock, file.looks, first.on_hand, file.rules
    )
    if not dry_run:
        return replace(cell, other_cameras=tuple(others))
    frames = own_frames(file, arm)
    return replace(
        cell, camera=StillCamera(first.name, frames), still_views=len(frames)
    )
