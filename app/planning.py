"""A checked problem and plan for an instruction, with no robot."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath

from planproof import events
from planproof.cycle import Limits
from planproof.domains import broken_invariants, load_pack, read_back
from planproof.evaluator import decide
from planproof.goal import FrozenGoal
from planproof.journal import Journal
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.model import Model
from planproof.llm.task import Proposal, Proposer, Task
from planproof.methods import Method, build_method
from planproof.observing import observe
from planproof.perception.detectors import Detector, open_detector
from planproof.picturing import in_pixels
from planproof.plan_result import PlanResult
from planproof.robot.executor import Unchecked
from planproof.situations import Situation, from_look, from_photograph, from_problem
from planproof.verifier import Abstention, Approved, InputError, Revision, approve, write_plan, write_problem
from planproof.verifier.finding import counted
from planproof.vocabulary import for_instruction

Path = str | PathLike[str]

_GROUNDS = {
    "measured": "on the measured facts",
    "given": "on the given facts",
    "unmeasured": "on the model's own facts, which nothing has measured",
}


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
    rounds: int = Limits.rounds,
    out: Path | None = None,
    listeners: Sequence[events.Listener] = (),
) -> PlanResult:
    """Plan from a photograph, a camera (`sim` or a frame folder) or a PDDL problem, which may have a picture.

    The other arguments are those of `run`. Raises `InputError` on bad input, or if a model stops answering.
    """
    if (camera is None) == (image is None and problem is None):
        what = (
            "--camera cannot be combined with --image or --problem"
            if camera
            else "there is nothing to plan from"
        )
        raise InputError.of(
            "usage", what, fix="give --image FILE, --camera sim or a frame folder, or --problem FILE"
        )
    pack, rounds, finder = load_pack(domain), Limits(rounds=rounds).rounds, open_detector(detector)
    method = build_method(method, model, proposer=proposer)
    if image is not None and problem is None and isinstance(method.proposer, EmbeddedProposer):
        raise InputError.of(
            "no-model", "a photograph has no depth, so only a model can read it", fix="add --model"
        )
    extended = for_instruction(pack, instruction, finder)
    if camera is not None:
        look = observe(
            camera,
            scene=scene,
            state=state,
            seed=seed,
            domain=domain,
            detector=finder,
            instruction=instruction,
        )
        situation = from_look(instruction, extended, look)
    elif problem is not None:
        shown = None if image is None else from_photograph(instruction, pack, image, None)
        situation = from_problem(instruction, pack, problem, shown)
    elif image is not None:
        situation = from_photograph(instruction, extended, image, finder)
    task = situation.task
    paths = {"domain": domain, "image": image, "camera": camera, "problem": problem}
    settings = {key: fspath(path) for key, path in paths.items() if path is not None}
    simulated = {"scene": fspath(scene), "state": state, "seed": seed} if camera == "sim" else {}
    with Journal(method, task.pack, lambda: journal.usage.seconds, out, listeners) as journal:
        source = (
            "the simulated wrist camera" if simulated else settings.get("camera") or settings.get("image")
        )
        journal.start(
            "plan",
            instruction,
            None,
            source or "none",
            **settings,
            **simulated,
            rounds=rounds,
            detector=finder and finder.name,
        )
        if situation.event:
            journal.tell(situation.event)
        try:
            result = _result(
                _revise(method.refined_by(finder), task, rounds, journal), situation, method, journal
            )
        except InputError as error:
            journal.tell(events.Finished("failed", error.finding.message, 1, 0, (error.finding,)))
            raise
        journal.tell(events.Finished(result.outcome, result.reason, 1, 0, result.findings))
    return replace(result, report=journal.report)


def _revise(method: Method, task: Task, rounds: int, journal: Journal) -> Revision[Proposal]:
    if task.goal is None and (refusal := method.screen(task.instruction, task.pack)):
        return Revision(None, (), refusal)
    if task.facts != "unmeasured" and (broken := broken_invariants(task.pack, task.problem)):
        return Revision(
            None, (), Abstention(f"the {task.facts} facts cannot all be true: {broken[0].message}", broken)
        )
    return decide(method, task, rounds, lambda latest: journal.tell(events.Proposed(1, latest)))


def _result(
    revision: Revision[Proposal], situation: Situation, method: Method, journal: Journal
) -> PlanResult:
    task, proposal = situation.task, revision.accepted
    refusal = revision.abstention or Abstention("no proposal was accepted")
    result = PlanResult(
        "abstained",
        refusal.reason,
        refusal.findings,
        task.pack,
        method.name,
        method.proposer.name,
        method.critic.name if method.critic else None,
        task.facts,
        revision.rounds,
        journal.usage,
    )
    if proposal is None:
        return result
    problem = task.problem_of(proposal)
    if isinstance(situation.event, events.Looked) and method.validates and not proposal.steps:
        look = situation.event.look
        if doubts := FrozenGoal(problem.goal, task.pack, look).doubts(look):
            return replace(result, reason=f"unconfirmed: {doubts[0].message}", findings=tuple(doubts))
    domain = task.pack.domain
    cleared = (
        approve(domain, problem, proposal.steps)
        if method.validates
        else Unchecked(domain, problem, proposal.steps)
    )
    assert isinstance(cleared, Approved | Unchecked), "the validator has just passed this plan"
    english = read_back(task.pack, problem.goal)
    journal.tell(events.GoalFrozen(problem.goal, english))
    journal.tell(events.PlanApproved(1, cleared, is_new=True))
    if journal.folder:
        journal.folder.write("problem.pddl", write_problem(problem))
        journal.folder.write("plan.txt", write_plan(proposal.steps))
    done = not proposal.steps and (method.validates or proposal.is_complete)
    claim = (
        "the goal holds already"
        if done
        else f"a plan of {counted(len(proposal.steps), 'step')} reaches the goal"
    )
    grounds = _GROUNDS[task.facts] if method.validates else "says the critic; no validator checked it"
    boxes = {**proposal.boxes, **(task.picture.boxes if task.picture else {})}
    return replace(
        result,
        outcome="complete" if done else "planned",
        reason=f"{claim}, {grounds}",
        findings=tuple(finding for finding in revision.rounds[-1].findings if finding.severity == "warning"),
        proposer=proposal.proposer,
        goal=english,
        problem=problem,
        steps=proposal.steps,
        boxes=in_pixels(boxes, situation.size) if situation.size else {},
        validated=method.validates,
    )
