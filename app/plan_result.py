"""What `plan` hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from planproof.domains import Pack, read_back
from planproof.environments.snapshots import Snapshot
from planproof.llm.model import Usage
from planproof.llm.task import Proposal, Task
from planproof.loop.goal import GIVEN_GOAL, PROBLEM_FILE
from planproof.methods.evaluator import Decision
from planproof.methods.method import Method
from planproof.perception.scene import Box
from planproof.pictures import in_pixels
from planproof.record.rounds import round_json, steps_json
from planproof.verifier import Abstention, Finding, Problem, Round, Step, write_problem
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import form, number_text

_GROUNDS = {
    "measured": "on the measured facts",
    "given": "on the given facts",
    "unmeasured": "on the model's own facts, which nothing has measured",
}


@dataclass(frozen=True)
class PlanResult:
    outcome: Literal["planned", "complete", "abstained"]
    """`complete`: the goal holds already, so the plan is empty."""
    reason: str
    findings: tuple[Finding, ...]
    pack: Pack = field(repr=False)
    method: str
    proposer: str
    """What made the plan: a model, the built-in planner, or symbolic repair."""
    critic: str | None
    facts: Literal["measured", "given", "unmeasured"]
    """`unmeasured` facts are the model's, and the plan is valid only if they
    are true.
    """
    rounds: tuple[Round[Proposal], ...] = field(repr=False)
    usage: Usage
    report: Path | None = None
    goal: str | None = None
    """In English."""
    problem: Problem | None = None
    steps: tuple[Step, ...] = ()
    boxes: Mapping[str, Box] = field(default_factory=dict)
    """In pixels of the picture, upright and at its full size."""
    validated: bool = False
    """Whether the validator passed the steps on `problem`."""
    vouched_by: str | None = None
    """Who says that the goal is the one meant: built-in reader, goal critic, user, or
    problem file.
    """

    def __bool__(self) -> bool:
        return self.outcome != "abstained"

    def to_json(self) -> dict[str, Any]:
        steps = steps_json(self.steps, self.pack)
        for entry, step in zip(steps, self.steps, strict=True):
            entry["boxes"] = {
                name: list(self.boxes[name]) for name in step.args if name in self.boxes
            }
        objects = self.problem.objects if self.problem else {}
        return {
            "outcome": self.outcome,
            "reason": self.reason,
            "findings": [finding.to_json() for finding in self.findings],
            "method": self.method,
            "proposer": self.proposer,
            "critic": self.critic,
            "validated": self.validated,
            "is_complete": self.outcome == "complete",
            "goal": self.goal,
            "vouched_by": self.vouched_by,
            "problem": self.problem and write_problem(self.problem),
            "plan": [str(step) for step in self.steps],
            "steps": steps,
            "objects": [
                {"name": name, "type": kind, "box": self.boxes.get(name)}
                for name, kind in objects.items()
            ],
            "source": self.facts,
            "facts": [{"fact": fact, "source": self.facts} for fact in self._facts()],
            "rounds": [round_json(each, self.pack) for each in self.rounds],
            "usage": self.usage.to_json(),
            "report": self.report and str(self.report),
        }

    def _facts(self) -> list[str]:
        if self.problem is None:
            return []
        known = sorted(self.problem.init - self.problem.unknown)
        facts = [form(*fact) for fact in known]
        for fluent, value in sorted(self.problem.values.items()):
            facts.append(form("=", form(*fluent), number_text(value)))
        return facts


def result_of(
    revision: Decision, snapshot: Snapshot, method: Method, usage: Usage
) -> PlanResult:
    task = snapshot.task
    refusal = revision.abstention or Abstention("no proposal was accepted")
    result = PlanResult(
        outcome="abstained",
        reason=refusal.reason,
        findings=refusal.findings,
        pack=task.pack,
        method=method.label,
        proposer=method.proposer.name,
        critic=method.critic.name if method.critic else None,
        facts=task.facts,
        rounds=revision.rounds,
        usage=usage,
    )
    proposal = revision.accepted
    if proposal is None:
        return result
    problem = task.problem_of(proposal)
    return replace(
        result,
        outcome="planned" if proposal.steps else "complete",
        reason=f"{_claim(proposal)}, {_grounds(task, method)}",
        findings=_warnings(task, revision.rounds[-1]),
        proposer=proposal.proposer,
        goal=read_back(task.pack, problem.goal, problem.constraints),
        problem=problem,
        steps=proposal.steps,
        boxes=_boxes(proposal, snapshot),
        validated=method.validates,
        vouched_by=revision.vouched_by if task.goal is None else PROBLEM_FILE,
    )


def _claim(proposal: Proposal) -> str:
    if not proposal.steps:
        return "the goal holds already"
    return f"a plan of {counted(len(proposal.steps), 'step')} reaches the goal"


def _grounds(task: Task, method: Method) -> str:
    if method.validates:
        return _GROUNDS[task.facts]
    if method.critic:
        return "says the critic; no validator checked it"
    return "says the planner; no validator checked it"


def _warnings(task: Task, last: Round[Proposal]) -> tuple[Finding, ...]:
    warnings = [each for each in last.findings if each.severity == "warning"]
    if task.goal is not None and task.instruction.strip():
        warnings.append(GIVEN_GOAL)
    return tuple(dict.fromkeys(warnings))


def _boxes(proposal: Proposal, snapshot: Snapshot) -> dict[str, Box]:
    """Where perception has boxed an object, that counts over the proposer's word."""
    if not snapshot.size:
        return {}
    boxes = dict(proposal.boxes)
    if snapshot.task.picture:
        boxes.update(snapshot.task.picture.boxes)
    return in_pixels(boxes, snapshot.size)
