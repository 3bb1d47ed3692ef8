"""What must approve a plan before it is carried out, and again after each look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.audit import GoalAudit, Validator
from planproof.llm.task import Proposal, Task
from planproof.methods.method import Method
from planproof.robot.executor import Unchecked
from planproof.verifier import Approved, Finding, Problem, Step, approve


@dataclass(frozen=True)
class Rejected:
    findings: tuple[Finding, ...]


class Approval:
    """The validator has a veto, unless a method without it is being compared in a
    simulation.
    """

    def __init__(self, method: Method, is_simulated: bool) -> None:
        self.has_veto = method.validates or not is_simulated
        if self.has_veto and not method.on_goal:
            # A veto is worth nothing against a goal that asks for nothing.
            method = replace(method, on_goal=(GoalAudit(),))
        self.method = method
        """With every checker that a new proposal faces."""

    def of_steps(
        self, task: Task, problem: Problem, steps: Sequence[Step]
    ) -> Approved | Unchecked | Rejected:
        """By the symbolic checks.

        `problem` has the frozen goal, and the facts of the latest look.
        """
        domain = task.pack.domain
        if not self.has_veto:
            return Unchecked(domain, problem, tuple(steps))
        for checker in self.method.proofs or (Validator(),):
            review = checker.check(task, self._proposal(problem, steps))
            if review.answer == "fail":
                return Rejected(review.findings)
        approved = approve(domain, problem, steps)
        if isinstance(approved, Approved):
            return approved
        return Rejected(approved.findings)

    def by_house_rules(
        self, task: Task, plan: Approved | Unchecked
    ) -> Approved | Unchecked | Rejected:
        """The user's checkers see the rest of a plan after each look.

        A new plan has faced them already.
        """
        for checker in self.method.house_rules:
            review = checker.check(task, self._proposal(plan.problem, plan.steps))
            if review.blocks:
                unexplained = Finding("rejected", f"sent back by the {checker.name}")
                return Rejected(review.findings or (unexplained,))
        return plan

    def _proposal(self, problem: Problem, steps: Sequence[Step]) -> Proposal:
        return Proposal(problem.goal, tuple(steps), False, self.method.proposer.name)
