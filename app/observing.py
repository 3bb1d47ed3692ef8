"""Objects and facts from a camera, with no task."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike

from planproof.domains import Pack, load_pack
from planproof.domains.english.default_pack import default_pack
from planproof.domains.given import GivenFacts, Statements
from planproof.domains.unmeasured import UnmeasuredFacts
from planproof.environments.arm import devices
from planproof.environments.arm.cell_file import CellFile
from planproof.environments.arm.cells import SimOptions, real_cell, simulated_cell
from planproof.environments.arm.devices import FRANKA, SIM, CellSource, RobotSource
from planproof.environments.arm.looking import Observer, measured_look
from planproof.environments.arm.stills import Stills, knows_table, stills_of
from planproof.perception.detectors import Detector, finds_objects, open_detector
from planproof.perception.facts import check_measurable
from planproof.perception.look import Look
from planproof.perception.naming.asking import Choose
from planproof.perception.naming.queries import Query, for_queries
from planproof.perception.naming.vocabulary import for_instruction
from planproof.perception.perceiver import Perceiver
from planproof.perception.tracking.tracker import Tracker
from planproof.robot.arm import Halted, MotionRefused
from planproof.robot.cell import Cell
from planproof.robot.skills.handler import Handler
from planproof.user.consent import Confirm, Consent, Declined, confirm
from planproof.user.interrupts import Interrupts
from planproof.verifier import InputError


def observe(
    camera: str | PathLike[str] | None = SIM,
    *,
    scene: str | PathLike[str] = "cans",
    state: str = "initial",
    seed: int = 0,
    domain: str | PathLike[str] | None = None,
    detector: str | Detector | None = None,
    instruction: str = "",
    find: Sequence[str] = (),
    cell: CellSource = None,
    robot: RobotSource | None = None,
    move: bool = False,
    ask: Confirm = confirm,
    yes: bool = False,
    choose: Choose | None = None,
    device: str | None = None,
    given: Statements = (),
) -> Look:
    """`camera` is `sim`, `realsense`, a recording, a frame folder, or None for that of
    the `cell`.

    The simulated arm adds views where one leaves doubt. A real one does so only with
    `move`, as in `run`. The nouns of the `instruction` are looked for too, and the
    look's `found` answers each phrase in `find`. `given` states facts that nothing
    measures, in PDDL or in files.
    """
    pack = load_pack(default_pack(instruction) if domain is None else domain)
    sim = SimOptions(scene, state, seed)
    check_measurable(pack)
    phrases = [find] if isinstance(find, str) else find
    queries = [Query.of(phrase) for phrase in phrases]
    request = _Request(
        pack,
        instruction,
        queries,
        open_detector(detector, device) or detector,
        device,
        choose,
        given,
    )
    if camera == SIM and robot in (None, SIM):
        described = None if cell is None else devices.described(cell)
        simulated, _ = simulated_cell(pack, sim, described)
        return request.look_around(simulated, Consent())
    sim.refuse()
    if camera == SIM and devices.is_own(robot):
        camera = None
    try:
        if move:
            with (
                Interrupts(),
                real_cell(cell, robot or FRANKA, camera, dry_run=False) as (real, _),
            ):
                is_unasked = yes or real.arm.is_simulated
                return request.look_around(real, Consent(None if is_unasked else ask))
        file = devices.described(cell, robot, camera)
        return request.look_at(_stills(file, robot), file)
    except Declined as refusal:
        raise InputError.of("not-confirmed", str(refusal)) from None
    except (Halted, MotionRefused) as error:
        raise InputError.of(
            "robot", f"the arm cannot look at the table: {error}"
        ) from None


@dataclass(frozen=True)
class _Request:
    pack: Pack
    instruction: str
    queries: Sequence[Query]
    detector: str | Detector | None
    device: str | None
    choose: Choose | None
    given: Statements

    def look_around(self, cell: Cell, consent: Consent) -> Look:
        pack, detector = self._prepared(cell.primitive)
        cell = cell.guarded()
        tracker = Tracker()
        handler = Handler(cell, tracker)
        given = GivenFacts(pack, self.given)
        observer = Observer(
            cell,
            pack,
            tracker,
            handler,
            detector,
            consent.to_look,
            choose=self.choose,
            given=given,
            instruction="" if self.queries else self.instruction,
        )
        observer.glance()
        look = observer.look_closer()
        given.check(look.problem)
        return self._answered(look, pack, detector)

    def look_at(self, stills: Stills, file: CellFile) -> Look:
        primitive = stills.frames[0].primitive
        workspace = file.workspace
        pack, detector = self._prepared(primitive)
        table = workspace.table if knows_table(file, stills.frames) else None
        perceiver = Perceiver(
            pack.categories.values(),
            table,
            Tracker(),
            detector,
            primitive,
            pack.has_fixtures,
        )
        for frame in stills.frames:
            perceiver.add(frame)
        scene = perceiver.scene()
        if self.choose:
            scene = perceiver.clarified(scene, self.choose)
        unmeasured = UnmeasuredFacts(pack, GivenFacts(pack, self.given))
        look = measured_look(
            1, perceiver.frames, scene, pack, workspace, unmeasured, settle=True
        )
        return self._answered(replace(look, unplaced=stills.unplaced), pack, detector)

    def _prepared(self, primitive: bool) -> tuple[Pack, Detector | None]:
        detector = open_detector(self.detector, self.device, primitive)
        pack = for_instruction(self.pack, self.instruction, detector, primitive)
        if finds_objects(detector, primitive):
            pack = for_queries(pack, self.queries)
        return pack, detector

    def _answered(self, look: Look, pack: Pack, detector: Detector | None) -> Look:
        found = {query.text: query.answer(look.scene, pack) for query in self.queries}
        return replace(look, pack=pack, detector=detector, found=found)


def _stills(file: CellFile, robot: RobotSource | None) -> Stills:
    """The robot is asked for its pose only where that places the camera."""
    if file.has_own_cameras:
        from planproof.environments.arm.own_cell import own_frames

        with devices.arm_of(file, moving=False) as own:
            return Stills(own_frames(file, own))
    with ExitStack() as opened:
        sensor = opened.enter_context(devices.sensor_of(file))
        carried = (
            sensor.is_live
            and file.camera.mount == "wrist"
            and file.camera.calibration.exists()
        )
        arm = None
        if carried and (robot or file.arm.address):
            arm = opened.enter_context(devices.arm_of(file, moving=False))
        return stills_of(file, sensor, arm)
