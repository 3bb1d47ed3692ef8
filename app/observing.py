"""Objects and facts from a camera, with no task."""

from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path

from planproof.domains import Pack, load_pack
from planproof.lab import devices
from planproof.lab.consent import Confirm, Consent, Declined, confirm
from planproof.lab.devices import FRANKA, SIM, CellSource
from planproof.lab.stills import Stills, stills_of
from planproof.loop import rigs
from planproof.loop.interrupts import Interrupts
from planproof.loop.looking import Look, Lookout
from planproof.loop.vocabulary import for_instruction
from planproof.perception.detectors import Detector, open_detector
from planproof.perception.facts import check_measurable, measure
from planproof.perception.shapes.survey import Survey
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.arm import Halted, MotionRefused
from planproof.robot.cell import Cell
from planproof.robot.handler import Handler
from planproof.robot.safety import GuardedArm
from planproof.verifier import InputError


def observe(
    camera: str | PathLike[str] | None = SIM,
    *,
    scene: str | PathLike[str] = "cans",
    state: str = "initial",
    seed: int = 0,
    domain: str | PathLike[str] = "tabletop",
    detector: str | Detector | None = "built-in",
    instruction: str = "",
    cell: CellSource = None,
    robot: str | None = None,
    move: bool = False,
    ask: Confirm = confirm,
    yes: bool = False,
) -> Look:
    """`camera` is `sim`, `realsense`, a recording, a frame folder, or None for that of the `cell`.

    The simulated arm adds views where one leaves doubt. A real one does so only with `move`, as in `run`.
    A detector that finds things by phrase also looks for the nouns of the `instruction`.
    """
    pack, sim = load_pack(domain), rigs.SimOptions(scene, state, seed)
    check_measurable(pack)
    finder = open_detector(detector)
    known = for_instruction(pack, instruction, finder)
    if camera == SIM and robot in (None, SIM):
        return _look_around(rigs.simulated(pack, sim, cell).cell, known, finder, Consent())
    sim.refuse()
    try:
        if move:
            with Interrupts(), rigs.real(cell, robot or FRANKA, camera, dry_run=False) as rig:
                return _look_around(rig.cell, known, finder, Consent(None if yes else ask))
        return _look_at(*_stills(cell, robot, camera), known, finder)
    except Declined as refusal:
        raise InputError.of("not-confirmed", str(refusal)) from None
    except (Halted, MotionRefused) as error:
        raise InputError.of("robot", f"the arm cannot look at the table: {error}") from None


def _look_around(cell: Cell, pack: Pack, finder: Detector | None, consent: Consent) -> Look:
    cell, tracker = replace(cell, arm=GuardedArm(cell.arm, cell.workspace, cell.rules)), Tracker()
    lookout = Lookout(cell, pack, tracker, Handler(cell, tracker), finder, consent.to_look)
    lookout.glance()
    return lookout.look_closer()


def _stills(
    cell: CellSource, robot: str | None, camera: str | PathLike[str] | None
) -> tuple[Stills, Workspace]:
    """The robot is asked for its pose only where that places the camera."""
    file = devices.described(cell, robot, camera)
    with ExitStack() as opened:
        sensor = opened.enter_context(devices.sensor_of(file))
        carried = sensor.is_live and file.camera.mount == "wrist" and file.camera.calibration.exists()
        named = robot or file.arm.address
        arm = opened.enter_context(devices.arm_of(file, moving=False)) if carried and named else None
        stills = stills_of(file, sensor, arm)
    # With no cell, nothing says which hand a stored frame is for, so it is the simulator's.
    stored = cell is None and file.path is None and Path(file.camera.source).is_dir()
    return stills, Workspace() if stored else file.workspace


def _look_at(stills: Stills, workspace: Workspace, pack: Pack, finder: Detector | None) -> Look:
    survey = Survey(pack.categories.values(), workspace.table, finder)
    for frame in stills.frames:
        survey.add(frame)
    seen = Tracker().scene(survey)
    return Look(
        1, tuple(survey.frames), seen, measure(seen, pack, workspace), workspace, unplaced=stills.unplaced
    )
