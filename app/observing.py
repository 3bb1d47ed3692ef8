"""Objects and facts from a camera, with no task."""

from os import PathLike
from pathlib import Path

from planproof.domains import load_pack
from planproof.looking import Look, Lookout
from planproof.perception.detectors import Detector, open_detector
from planproof.perception.facts import check_measurable, measure
from planproof.perception.frame import load_frame
from planproof.perception.survey import Survey
from planproof.perception.tracker import Tracker
from planproof.perception.workspace import Workspace
from planproof.robot.handler import Handler
from planproof.verifier import InputError
from planproof.vocabulary import for_instruction


def observe(
    camera: str | PathLike[str] = "sim",
    *,
    scene: str | PathLike[str] = "cans",
    state: str = "initial",
    seed: int = 0,
    domain: str | PathLike[str] = "tabletop",
    detector: str | Detector | None = "built-in",
    instruction: str = "",
) -> Look:
    """`camera` is `sim` or a frame folder. The simulated arm adds views where one leaves doubt.

    A detector that finds things by phrase also looks for the nouns of the `instruction`.
    """
    pack, tracker = load_pack(domain), Tracker()
    check_measurable(pack)
    if camera == "sim":
        from planproof.robot.sim.simulation import Simulation

        cell = Simulation(scene, pack.categories, state=state, seed=seed).cell
        finder = open_detector(detector)
        pack = for_instruction(pack, instruction, finder)
        lookout = Lookout(cell, pack, tracker, Handler(cell, tracker), finder)
        lookout.glance()
        return lookout.look_closer()
    if not Path(camera).is_dir():
        raise InputError.of("bad-option", f"the camera {str(camera)!r} is neither 'sim' nor a frame folder")
    frame, workspace, finder = load_frame(Path(camera)), Workspace(), open_detector(detector)
    pack = for_instruction(pack, instruction, finder)
    survey = Survey(pack.categories.values(), workspace.table, finder)
    survey.add(frame)
    seen = tracker.scene(survey)
    return Look(1, tuple(survey.frames), seen, measure(seen, pack, workspace))
