"""The audit of a proposal's problem."""

from planproof.domains import broken_invariants
from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Finding, Review


class ProblemAudit:
    name = "problem audit"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        findings: list[Finding] = []
        if proposal.stated is not None:
            findings += broken_invariants(task.pack, proposal.stated)
        return Review(self.name, "fail" if findings else "pass", tuple(findings))
