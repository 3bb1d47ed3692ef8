"""The audit of a proposal's plan."""

from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Finding, Review, drop_needless, holds


class PlanAudit:
    name = "plan audit"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        findings: list[Finding] = []
        domain, problem = task.pack.domain, task.problem_of(proposal)
        if proposal.is_complete and not holds(domain, problem):
            findings.append(
                Finding("false-completion", "the task is called complete, but the goal does not hold")
            )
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
