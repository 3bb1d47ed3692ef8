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
    drop_needless,
    goal_facts,
    holds,
    read_condition,
    state_after,
)


@dataclass(frozen=True)
class Overruling:
    """The critic's review, with each disproved objection turned into a note. The others stand."""

    critic: TaskChecker

    @property
    def name(self) -> str:
        return self.critic.name

    @property
    def needs(self) -> tuple[Need, ...]:
        return tuple(self.critic.needs)

    def check(self, task: Task, proposal: Proposal) -> Review:
        review = self.critic.check(task, proposal)
        # A proof from the planner's own facts does not outweigh a critic that sees them otherwise.
        if review.answer != "fail" or task.facts == "unmeasured":
            return review
        domain, problem = task.pack.domain, task.problem_of(proposal)
        findings = tuple(
            _overruled(finding, proof)
            if (proof := _disproof(finding, domain, problem, proposal))
            else finding
            for finding in review.findings
        )
        stands = findings == review.findings or any(finding.severity == "error" for finding in findings)
        return replace(review, answer="fail" if stands else "pass", findings=findings)


def _overruled(finding: Finding, proof: str) -> Finding:
    details = {**finding.details, "overruled": proof}
    return replace(
        finding, message=f"{finding.message}\noverruled: {proof}", severity="note", details=details
    )


def _disproof(finding: Finding, domain: Domain, problem: Problem, proposal: Proposal) -> str | None:
    steps = proposal.steps
    match finding.kind:
        case "critic-precondition":
            return _precondition_holds(finding, domain, problem, steps)
        case "critic-unfinished" if check_plan(domain, problem, steps).valid:
            return "the goal holds after the last step"
        case "critic-completion" if holds(domain, problem) is proposal.is_complete:
            return f"the goal {'holds' if proposal.is_complete else 'does not hold'} now"
        case "critic-unneeded" if finding.step and check_plan(domain, problem, steps).valid:
            wanted = {name for fact in goal_facts(domain, problem) for name in fact[1:]}
            if (
                wanted.issuperset(steps[finding.step - 1].args)
                and drop_needless(domain, problem, steps) == steps
            ):
                return "the goal is about the step's objects, and is not reached without it"
    return None


def _precondition_holds(
    finding: Finding, domain: Domain, problem: Problem, steps: tuple[Step, ...]
) -> str | None:
    """A fact that is indeed false stands even if the action does not list it: the domain may be at fault."""
    claimed = finding.details.get("fact")
    try:
        condition = read_condition(claimed, domain, problem.objects) if claimed else None
    except InputError:
        condition = None
    try:
        if finding.step is None:
            state_after(domain, problem, steps)
            return "every step's precondition holds"
        before = state_after(domain, problem, steps[: finding.step - 1])
        if condition is not None:
            return (
                f"{condition} holds before step {finding.step}" if holds(domain, before, condition) else None
            )
        state_after(domain, before, steps[finding.step - 1 : finding.step])
    except InputError:
        return None
    return f"the precondition of step {finding.step} holds"
