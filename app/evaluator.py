"""The symbolic checks that every proposal must pass."""

from collections.abc import Callable
from dataclasses import dataclass

from planproof.domains import Pack
from planproof.llm.task import Proposal
from planproof.verifier import (
    Checker,
    Condition,
    Finding,
    Problem,
    Review,
    check_plan,
    drop_needless,
    holds,
)
from planproof.verifier.phrases import in_english

ProblemFor = Callable[[Condition], Problem]


@dataclass(frozen=True)
class Validator:
    """Does the plan run from the measured facts, and reach the goal?"""

    pack: Pack
    problem_for: ProblemFor
    frozen: Condition | None
    name = "validator"

    def check(self, proposal: Proposal, /) -> Review:
        verdict = check_plan(self.pack.domain, self.problem_for(self.frozen or proposal.goal), proposal.steps)
        return Review(self.name, "pass" if verdict.valid else "fail", in_english(verdict.findings, self.pack))


@dataclass(frozen=True)
class Audit:
    """Does the proposal keep the frozen goal, report it truly, and leave alone what is in place?"""

    pack: Pack
    problem_for: ProblemFor
    frozen: Condition | None
    name = "audit"

    def check(self, proposal: Proposal, /) -> Review:
        domain, problem = self.pack.domain, self.problem_for(self.frozen or proposal.goal)
        findings = []
        if self.frozen is not None and proposal.goal != self.frozen:
            findings.append(
                Finding("goal-changed", "the goal is not the frozen one", fix=f"keep {self.frozen}")
            )
        if proposal.is_complete and not holds(domain, problem):
            findings.append(
                Finding("false-completion", "the task is called complete, but the goal does not hold")
            )
        if check_plan(domain, problem, proposal.steps).valid:
            needed = iter(drop_needless(domain, problem, proposal.steps))
            upcoming = next(needed, None)
            for number, step in enumerate(proposal.steps, 1):
                if step == upcoming:
                    upcoming = next(needed, None)
                else:
                    findings.append(
                        Finding(
                            "needless-step", f"the goal is reached without {step}", number, fix="leave it out"
                        )
                    )
        return Review(self.name, "fail" if findings else "pass", tuple(findings))


def checkers(pack: Pack, problem_for: ProblemFor, frozen: Condition | None) -> list[Checker[Proposal]]:
    return [Validator(pack, problem_for, frozen), Audit(pack, problem_for, frozen)]
