"""A checked problem and plan for an instruction, with no robot."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from os.path import isdir
from typing import Any

from planproof import events
from planproof.domains import Pack, load_pack
from planproof.domains.english.default_pack import default_pack
from planproof.domains.given import GivenFacts, Statements
from planproof.domains.unmeasured import with_given
from planproof.environments.arm.devices import CellSource
from planproof.environments.arm.model_facts import ModelFacts
from planproof.environments.arm.stills import Stills, guessed_pose_warning
from planproof.environments.snapshots import (
    Snapshot,
    from_look,
    from_photograph,
    from_problem,
)
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.model import Model
from planproof.llm.task import Proposer, Task
from planproof.loop.goal import FrozenGoal
from planproof.loop.journal import Journal
from planproof.methods.evaluator import NEEDS, Decision, check_needs, decide
from planproof.methods.method import Method, build_method
from planproof.methods.vouching.user import Vouch, ask_in_terminal, recorded
from planproof.observing import observe
from planproof.perception.detectors import Detector, open_detector
from planproof.perception.look import Look
from planproof.perception.naming.asking import Choose, in_terminal
from planproof.perception.naming.vocabulary import for_instruction
from planproof.plan_result import PlanResult, result_of
from planproof.robot.executor import Unchecked
from planproof.settings import Limits
from planproof.verifier import (
    Abstention,
    Approved,
    InputError,
    approve,
    write_plan,
    write_problem,
)
from planproof.verifier.planning.features import timing

Path = str | PathLike[str]


def plan(
    instruction: str = "",
    *,
    image: Path | None = None,
    camera: Path | None = None,
    problem: Path | None = None,
    domain: Path | None = None,
    scene: Path = "cans",
    state: str = "initial",
    seed: int = 0,
    model: Model | str | None = None,
    method: Method | str | None = None,
    proposer: Proposer | str | None = None,
    detector: Detector | str | None = None,
    rounds: int | None = None,
    out: Path | None = None,
    listeners: Sequence[events.Listener] = (),
    cell: CellSource = None,
    robot: str | None = None,
    choose: Choose | None = in_terminal,
    device: str | None = None,
    vouch: Vouch | None = ask_in_terminal,
    given: Statements = (),
) -> PlanResult:
    """Plan from a photograph, a camera (as for `observe`) or a PDDL problem, which may
    have a picture.

    The other arguments are those of `run`. Raises `InputError` on bad input, or if a
    model stops answering.
    """
    _check_sources(image, camera, problem, given)
    if domain is None:
        domain = default_pack(instruction if camera is not None else "")
    pack = load_pack(domain)
    limits = Limits(rounds=rounds)
    finder = open_detector(detector, device)
    method = build_method(method, model, proposer=proposer)
    rounds = limits.rounds or method.rounds

    simulated: dict[str, Any] = {}
    if camera == "sim":
        simulated = {"scene": fspath(scene), "state": state, "seed": seed}
    if camera is None:
        snapshot = _from_files(instruction, pack, image, problem, finder)
    else:
        look = observe(
            camera,
            domain=domain,
            detector=finder or detector,
            instruction=instruction,
            cell=cell,
            robot=robot,
            choose=choose,
            device=device,
            given=given,
            **simulated,
        )
        snapshot = _from_camera(instruction, pack, camera, look)
        finder = look.detector
    stated = GivenFacts(snapshot.task.pack, given)
    snapshot = _with_given_facts(snapshot, stated)
    _check_plannable(snapshot.task, method)

    files = {"domain": domain, "image": image, "camera": camera, "problem": problem}
    settings = _recorded_inputs(files, simulated, cell, stated)
    settings |= {"rounds": rounds, "detector": finder and finder.name}
    source = fspath(camera or image or "none")
    if simulated:
        source = "the simulated wrist camera"

    pack = snapshot.task.pack
    model_facts = ModelFacts(pack, method.judge) if snapshot.look else None
    journal: Journal = Journal(
        method, pack, lambda: journal.usage.seconds, out, listeners
    )
    with journal:
        journal.start("plan", instruction, None, source, **settings)
        with _recording_failure(journal):
            if model_facts and snapshot.look:
                snapshot = from_look(instruction, pack, model_facts(snapshot.look))
            if snapshot.event:
                journal.tell(snapshot.event)
            decision = _revise(method, finder, snapshot, rounds, journal, vouch)
        result = result_of(decision, snapshot, method, journal.usage)
        result = _with_pose_warning(result, snapshot.look)
        _record(result, journal)
    return replace(result, report=journal.report)


def _check_sources(
    image: Path | None, camera: Path | None, problem: Path | None, given: Statements
) -> None:
    has_file = image is not None or problem is not None
    if (camera is not None) == has_file:
        message = "there is nothing to plan from"
        if camera:
            message = "a camera cannot be combined with a file"
        fix = "give --image FILE, --problem FILE, or else --camera"
        raise InputError.of("usage", message, fix=fix)
    if problem is not None and given:
        message = "--given cannot be combined with --problem"
        raise InputError.of("bad-option", message, fix="add to its :init")


def _from_files(
    instruction: str,
    pack: Pack,
    image: Path | None,
    problem: Path | None,
    detector: Detector | None,
) -> Snapshot:
    if problem is None:
        assert image is not None, "the sources have been checked"
        pack = for_instruction(pack, instruction, detector)
        return from_photograph(instruction, pack, image, detector)
    shown = None
    if image is not None:
        shown = from_photograph(instruction, pack, image, None)
    return from_problem(instruction, pack, problem, shown)


def _from_camera(instruction: str, pack: Pack, camera: Path, look: Look) -> Snapshot:
    if not isdir(camera):
        Stills(look.frames, look.unplaced).need_calibration()
    return from_look(instruction, look.pack or pack, look)


def _with_given_facts(snapshot: Snapshot, stated: GivenFacts) -> Snapshot:
    """A look has them already. On a photograph they are added to the model's facts."""
    task = snapshot.task
    if task.facts != "unmeasured":
        return snapshot
    task = replace(task, with_given=partial(with_given, task.pack, stated))
    return replace(snapshot, task=task)


def _recorded_inputs(
    files: Mapping[str, Path | None],
    simulated: Mapping[str, Any],
    cell: CellSource,
    stated: GivenFacts,
) -> dict[str, Any]:
    """What a replay needs to start from the same snapshot."""
    inputs: dict[str, Any] = {
        key: fspath(path) for key, path in files.items() if path is not None
    }
    inputs.update(simulated)
    if isinstance(cell, str | PathLike):
        inputs["cell"] = fspath(cell)
    if stated.texts:
        inputs["given"] = stated.texts
    return inputs


@contextmanager
def _recording_failure(journal: Journal) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        finding = error.finding
        journal.tell(events.Finished("failed", finding.message, 1, 0, (finding,)))
        raise


def _with_pose_warning(result: PlanResult, look: Look | None) -> PlanResult:
    if not (look and look.unplaced):
        return result
    warning = guessed_pose_warning(look.unplaced)
    return replace(result, findings=(*result.findings, warning))


def _check_plannable(task: Task, method: Method) -> None:
    check_needs(method, [need for need in NEEDS if task.has(need)])
    if task.facts == "unmeasured" and isinstance(method.proposer, EmbeddedProposer):
        raise InputError.of(
            "no-model",
            "a photograph has no depth, so only a model can read it",
            fix="add --model",
        )
    if feature := timing(task.pack.domain, task.problem):
        message = (
            f"a proposal's steps have no times, which this task's {feature} call for"
        )
        raise InputError.of(
            "unsupported", message, fix="use 'planproof solve' and 'planproof validate'"
        )


def _revise(
    method: Method,
    detector: Detector | None,
    snapshot: Snapshot,
    rounds: int,
    journal: Journal,
    vouch: Vouch | None,
) -> Decision:
    task = snapshot.task
    if task.goal is None and (refusal := method.screen(task.instruction, task.pack)):
        return Decision(None, (), refusal)
    revision = decide(
        method.refined_by(detector),
        task,
        rounds,
        lambda each: journal.tell(events.Proposed(1, each)),
        recorded(vouch, journal.tell),
    )
    proposal = revision.accepted
    if proposal is None or proposal.steps:
        return revision
    if not (method.validates or proposal.is_complete):
        reason = "the plan is empty, yet the task is not called complete"
        return Decision(None, revision.rounds, Abstention(reason))
    look = snapshot.look
    if look and method.validates:
        doubts = FrozenGoal(proposal.goal, task.pack, look).doubts(look)
        if doubts:
            reason = f"unconfirmed: {doubts[0].message}"
            return Decision(None, revision.rounds, Abstention(reason, tuple(doubts)))
    return revision


def _record(result: PlanResult, journal: Journal) -> None:
    if result.problem is not None:
        domain, problem, steps = result.pack.domain, result.problem, result.steps
        cleared: Approved | Unchecked = Unchecked(domain, problem, steps)
        if result.validated:
            approved = approve(domain, problem, steps)
            assert isinstance(approved, Approved), "the validator has just passed it"
            cleared = approved
        journal.tell(
            events.GoalFrozen(problem.goal, result.goal or "", result.vouched_by)
        )
        journal.tell(events.PlanApproved(1, cleared, is_new=True))
        if journal.folder:
            journal.folder.write("problem.pddl", write_problem(problem))
            journal.folder.write("plan.txt", write_plan(steps))
    journal.tell(events.Finished(result.outcome, result.reason, 1, 0, result.findings))
