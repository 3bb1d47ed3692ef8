"""The audit of a plan: what can be wrong with one that is valid."""

from collections.abc import Iterator

from planproof.audit.boxes import box_faults, is_proper
from planproof.audit.needless import needless_steps
from planproof.audit.objects import grounded_boxes
from planproof.audit.review import review_of
from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Finding, InputError, Problem, Review, holds, unmet
from planproof.verifier.explanation.phrases import in_english

_MOST_UNMET = 5


class PlanAudit:
    """Is the claim of completion true, and is every step needed?

    Are the steps' boxes on their objects?
    """

    name = "plan audit"
    needs: tuple[Need, ...] = ()

    def __init__(self, needless: bool = True) -> None:
        """Without `needless`, a step that the goal can do without is no fault."""
        self._needless = needless

    def check(self, task: Task, proposal: Proposal) -> Review:
        problem = task.problem_of(proposal)
        try:
            findings = [*_completion_faults(task, proposal, problem)]
            if self._needless:
                findings += needless_steps(task.pack, problem, proposal.steps)
        except InputError:
            return Review(self.name, "cannot-judge")  # The validator says why.
        known = {}
        # Where nothing is grounded, the steps must at least agree with the proposer's
        # own boxes.
        if not task.has("facts"):
            known = {
                name: box for name, box in proposal.boxes.items() if is_proper(box)
            }
        known.update(grounded_boxes(task))
        for number, boxes in enumerate(proposal.step_boxes, 1):
            findings += box_faults(boxes, known, number)
        return review_of(self.name, findings)


def _completion_faults(
    task: Task, proposal: Proposal, problem: Problem
) -> Iterator[Finding]:
    if not proposal.is_complete:
        return
    truth = holds(task.pack.domain, problem)
    if not truth:
        misses = in_english(unmet(task.pack.domain, problem)[:_MOST_UNMET], task.pack)
        denial = "is not known to hold" if truth is None else "does not hold"
        lines = [f"the task is called complete, but the goal {denial}"]
        lines += [miss.message for miss in misses]
        yield Finding(
            "false-completion",
            "\n".join(lines),
            fix="set is_complete to false",
            details={"unmet": [dict(miss.details) for miss in misses]},
        )
    elif proposal.steps:
        yield Finding(
            "complete-with-steps",
            "the task is called complete, and the goal holds, but the plan has steps",
            fix="remove every step",
            details={"steps": len(proposal.steps)},
        )
