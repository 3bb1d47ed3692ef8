"""The audit of a proposal's goal."""

from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Finding, Review


class GoalAudit:
    name = "goal audit"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        findings: list[Finding] = []
        if task.goal is not None and proposal.goal != task.goal:
            findings.append(
                Finding("goal-changed", "the goal is not the frozen one", fix=f"keep {task.goal}")
            )
        return Review(self.name, "fail" if findings else "pass", tuple(findings))
