"""A checked problem and plan for an instruction, with no robot."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from os.path import isdir
from typing import Any

from planproof import events
from planproof.domains import load_pack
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
    domain: Path = "tabletop",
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
    """Plan from a photograph, a camera (as for `observe`) or a PDDL problem, which may have a picture.

    The other arguments are those of `run`. Raises `InputError` on bad input, or if a model stops answering.
    """
    if (camera is None) == (image is None and problem is None):
        what = (
            "a camera cannot be combined with a file"
            if camera
            else "there is nothing to plan from"
        )
        raise InputError.of(
            "usage", what, fix="give --image FILE, --problem FILE, or else --camera"
        )
    if problem is not None and given:
        raise InputError.of(
            "bad-option",
            "--given cannot be combined with --problem",
            fix="add to its :init",
        )
    pack, limits, finder = (
        load_pack(domain),
        Limits(rounds=rounds),
        open_detector(detector, device),
    )
    method = build_method(method, model, proposer=proposer)
    rounds = limits.rounds or method.rounds
    files: dict[str, Any] = {
        "domain": domain,
        "image": image,
        "camera": camera,
        "problem": problem,
    }
    simulated: dict[str, Any] = (
        {"scene": fspath(scene), "state": state, "seed": seed}
        if camera == "sim"
        else {}
    )
    if camera is not None:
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
        if not isdir(camera):
            Stills(look.frames, look.unplaced).need_calibration()
        snapshot, finder = (
            from_look(instruction, look.pack or pack, look),
            look.detector,
        )
    elif problem is not None:
        shown = (
            None if image is None else from_photograph(instruction, pack, image, None)
        )
        snapshot = from_problem(instruction, pack, problem, shown)
    elif image is not None:
        snapshot = from_photograph(
            instruction, for_instruction(pack, instruction, finder), image, finder
        )
    pack = snapshot.task.pack
    stated = GivenFacts(pack, given)
    if snapshot.task.facts == "unmeasured":
        snapshot = replace(
            snapshot,
            task=replace(snapshot.task, with_given=partial(with_given, pack, stated)),
        )
    _check_plannable(snapshot.task, method)
    model_facts = ModelFacts(pack, method.judge) if snapshot.look else None

    settings = {
        key: fspath(path) for key, path in files.items() if path is not None
    } | simulated
    settings |= {"cell": fspath(cell)} if isinstance(cell, str | PathLike) else {}
    settings |= {"given": stated.texts} if stated.texts else {}
    source = (
        "the simulated wrist camera" if simulated else fspath(camera or image or "none")
    )
    with Journal(
        method, snapshot.task.pack, lambda: journal.usage.seconds, out, listeners
    ) as journal:
        journal.start(
            "plan",
            instruction,
            None,
            source,
            **settings,
            rounds=rounds,
            detector=finder and finder.name,
        )
        try:
            if model_facts and snapshot.look:
                snapshot = from_look(instruction, pack, model_facts(snapshot.look))
            if snapshot.event:
                journal.tell(snapshot.event)
            revision = _revise(method, finder, snapshot, rounds, journal, vouch)
        except InputError as error:
            journal.tell(
                events.Finished("failed", error.finding.message, 1, 0, (error.finding,))
            )
            raise
        result = result_of(revision, snapshot, method, journal.usage)
        if snapshot.look and snapshot.look.unplaced:
            result = replace(
                result,
                findings=(
                    *result.findings,
                    guessed_pose_warning(snapshot.look.unplaced),
                ),
            )
        _record(result, journal)
    return replace(result, report=journal.report)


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
    proposal, look = revision.accepted, snapshot.look
    if proposal is None or proposal.steps:
        return revision
    if not (method.validates or proposal.is_complete):
        return Decision(
            None,
            revision.rounds,
            Abstention("the plan is empty, yet the task is not called complete"),
        )
    if (
        look
        and method.validates
        and (doubts := FrozenGoal(proposal.goal, task.pack, look).doubts(look))
    ):
        return Decision(
            None,
            revision.rounds,
            Abstention(f"unconfirmed: {doubts[0].message}", tuple(doubts)),
        )
    return revision


def _record(result: PlanResult, journal: Journal) -> None:
    if result.problem is not None:
        domain, problem, steps = result.pack.domain, result.problem, result.steps
        cleared = (
            approve(domain, problem, steps)
            if result.validated
            else Unchecked(domain, problem, steps)
        )
        assert isinstance(cleared, Approved | Unchecked), (
            "the validator has just passed this plan"
        )
        journal.tell(
            events.GoalFrozen(problem.goal, result.goal or "", result.vouched_by)
        )
        journal.tell(events.PlanApproved(1, cleared, is_new=True))
        if journal.folder:
            journal.folder.write("problem.pddl", write_problem(problem))
            journal.folder.write("plan.txt", write_plan(steps))
    journal.tell(events.Finished(result.outcome, result.reason, 1, 0, result.findings))
