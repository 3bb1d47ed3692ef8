"""A critic's objection that the validator disproves is recorded, and does not count."""

from dataclasses import dataclass, replace

from planproof.llm.task import Need, Proposal, Task, TaskChecker
from planproof.verifier import (
    Domain,
    Finding,
    InputError,
    Problem,
    Review,
    Step,
    check_plan,
    holds,
    read_condition,
    state_after,
)
from planproof.verifier.planning.shorten import drop_needless


@dataclass(frozen=True)
class Overruling:
    """The critic's review, with each disproved objection turned into a note.

    The others stand.
    """

    critic: TaskChecker

    @property
    def name(self) -> str:
        return self.critic.name

    @property
    def needs(self) -> tuple[Need, ...]:
        return tuple(self.critic.needs)

    def check(self, task: Task, proposal: Proposal) -> Review:
        review = self.critic.check(task, proposal)
        # A proof from the planner's own facts does not outweigh a critic that sees them
        # otherwise.
        if review.answer != "fail" or task.facts == "unmeasured":
            return review
        findings = tuple(_weighed(each, task, proposal) for each in review.findings)
        has_error = any(finding.severity == "error" for finding in findings)
        if findings == review.findings or has_error:
            return replace(review, findings=findings)
        return replace(review, answer="pass", findings=findings)


def _weighed(finding: Finding, task: Task, proposal: Proposal) -> Finding:
    """The objection, or a note in its place if it is disproved."""
    proof = _disproof(finding, task, proposal)
    if not proof:
        return finding
    details = {**finding.details, "overruled": proof}
    return replace(
        finding,
        message=f"{finding.message}\noverruled: {proof}",
        severity="note",
        details=details,
    )


def _disproof(finding: Finding, task: Task, proposal: Proposal) -> str | None:
    domain = task.pack.domain
    problem = task.problem_of(proposal)
    steps = proposal.steps
    if finding.kind == "critic-precondition":
        return _precondition_holds(finding, domain, problem, steps)
    # The other proofs rest on the goal. Until that is frozen, it may be what the critic
    # has seen through.
    if task.goal is None:
        return None
    match finding.kind:
        case "critic-unfinished" | "missing" | "infeasible":
            if check_plan(domain, problem, steps).valid:
                return "the goal holds after the last step"
        case "critic-completion" if holds(domain, problem) is proposal.is_complete:
            if proposal.is_complete:
                return "the goal holds now"
            return "the goal does not hold now"
        case "critic-unneeded" | "remove" if check_plan(domain, problem, steps).valid:
            if drop_needless(domain, problem, steps) == steps:
                return "the plan fails without any one step"
    return None


def _precondition_holds(
    finding: Finding, domain: Domain, problem: Problem, steps: tuple[Step, ...]
) -> str | None:
    """A fact that is false, or not the domain's, stands even if the action does not
    list it.

    The domain may be at fault.
    """
    claimed = finding.details.get("fact")
    number = finding.step
    try:
        if not claimed:
            state_after(domain, problem, steps[:number])
            if number:
                return f"the precondition of step {number} holds"
            return "the precondition of every step holds"
        if number:
            condition = read_condition(claimed, domain, problem.objects)
            before = state_after(domain, problem, steps[: number - 1])
            if holds(domain, before, condition):
                return f"{condition} holds before step {number}"
    except InputError:
        pass
    return None
